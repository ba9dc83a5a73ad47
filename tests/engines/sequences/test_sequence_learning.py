"""Whole runs of the sequence learner."""

import numpy as np
import pytest

from benchmarks.support.sequence_problems import gap, made_up
from engines.errors import InputError
from engines.sequences.config import SequenceConfig
from engines.sequences.data import Sequences
from engines.sequences.fitting.pieces import Pieces
from engines.sequences.fitting.starts import random_machine
from engines.sequences.learn import MOST_SYMBOLS, train
from engines.sequences.model_json import to_json
from engines.sequences.presets import accurate
from engines.stream import last, snapshots

pytestmark = pytest.mark.slow

REBER = {0: "T1 P2", 1: "S1 X3", 2: "T2 V4", 3: "X2 S5", 4: "P3 V5"}


def reber(count, seed):
    random = np.random.default_rng(seed)
    for _ in range(count):
        state, word = 0, ""
        while state in REBER:
            letter, target = REBER[state].split()[random.integers(2)]
            state, word = int(target), word + letter
        yield word


def learned(sequences, **settings):
    return last(train(Sequences.of(sequences), SequenceConfig(**settings)))


@pytest.mark.parametrize("seed", range(30, 37))
def test_the_reber_grammar_comes_back(seed):
    snapshot = learned(reber(500, seed))
    edges = snapshot.model.edges()
    assert (snapshot.model.states, len(edges), snapshot.model.start[0]) == (6, 10, 1)
    assert max(abs(edge.probability - 0.5) for edge in edges) < 0.07
    assert snapshot.bits_per_symbol in [point.held_out for point in snapshot.sizes]


def test_a_few_typed_words_give_the_machine_of_those_words():
    snapshot = learned(["cat", "car", "cart", "dog"])
    assert snapshot.held_out == 0
    assert {"".join(word) for word in snapshot.model.sample(100)} == {"cat", "car", "cart", "dog"}
    assert snapshot.model.score(Sequences.of(["cart", "cot"])).unusual.tolist() == [False, True]


def test_one_long_sequence_is_judged_on_pieces_of_it():
    snapshot = learned(["abc" * 2000])
    assert (snapshot.model.states, snapshot.held_out) == (3, 20)
    assert snapshot.model.score(Sequences.of(["abc" * 9 + "c" + "abc" * 9])).steps(0)[:-1].argmax() == 27


@pytest.mark.parametrize("settings", [{}, {"preset": "accurate"}, {"states": 5}, {"preset": "accurate", "states": 2}])
@pytest.mark.parametrize("sequences", [["a"], ["", "", "a"], [""] * 30 + ["ab"], ["ab"] * 25])
def test_the_smallest_data_gives_sound_snapshots(sequences, settings):
    shown = list(snapshots(train(Sequences.of(sequences), SequenceConfig(steps=10, **settings))))
    for snapshot in shown:
        snapshot.check()
        assert np.isfinite(snapshot.curves).all()
    fractions = [snapshot.fraction for snapshot in shown]
    assert fractions == sorted(fractions)
    assert fractions.index(1) == len(shown) - 1
    assert shown[-1].model.states == settings.get("states", shown[-1].model.states)
    assert not shown[-1].model.score(Sequences.of(sequences)).unusual.any()


def test_noise_gets_one_state_and_no_fewer_bits_than_it_holds():
    random = np.random.default_rng(0)
    snapshot = learned("".join(random.choice(list("abc"), random.geometric(0.25) - 1)) for _ in range(1000))
    assert snapshot.model.states == 1
    assert snapshot.bits_per_symbol == pytest.approx(2, abs=0.01)


def test_repeats_of_normal_sequences_are_flagged_no_more_often_than_was_set():
    data = Sequences.of(["abc"] * 900 + ["abbc"] * 70 + ["ac"] * 30)
    snapshot = last(train(data, SequenceConfig()))
    for rate, flagged in ((0.01, 0), (0.2, 0.1)):
        assert snapshot.with_false_alarms(rate).model.score(data).unusual.mean() == pytest.approx(flagged)


def test_the_threshold_rests_on_all_sequences_each_judged_without_itself():
    alarms = learned(["ab"] * 180 + [f"a{rare}" for rare in "cdefghijklmnopqrstuv"]).model.alarms
    assert alarms.least_rate == 1 / 201
    assert alarms.held_out[-20:].mean() > alarms.seen[-20:].mean()


def test_a_process_that_needs_more_than_thirty_states_gets_them():
    steps = [f"step {number}" for number in range(40)]
    assert learned([steps] * 100).model.states == 41


def test_many_symbols_are_sorted_into_their_kinds():
    random = np.random.default_rng(0)
    snapshot = learned(([f"{kind}{random.integers(300)}" for kind in "abc"] for _ in range(3000)), steps=10)
    assert snapshot.model.states == 4
    assert snapshot.bits_per_symbol == pytest.approx(np.log2(300) * 3 / 4, rel=0.05)


def test_with_a_given_size_every_snapshot_has_it_and_the_best_machine_is_kept():
    problem = made_up("hmm", 5, 6, 0.6, 0.4, strings=1000)
    shown = list(snapshots(train(problem.training, SequenceConfig(states=5))))
    assert max(each.model.states for each in shown) == shown[-1].model.states == 5
    assert shown[-1].bits_per_symbol <= min(each.bits_per_symbol for each in shown[-4:]) + 0.005


@pytest.mark.parametrize("preset", ["readable", "accurate"])
def test_threads_and_resuming_change_nothing(preset, monkeypatch):
    monkeypatch.setattr("engines.sequences.fitting.em._PART", 400)
    data, config = Sequences.of(reber(150, 0)), SequenceConfig(preset=preset, steps=20)
    whole = list(snapshots(train(data, config, threads=1)))
    rest = list(snapshots(train(data, config, resume=whole[3], threads=2)))
    assert [each.step for each in rest] == [each.step for each in whole[4:]]
    assert to_json(rest[-1].model) == to_json(whole[-1].model)
    assert np.array_equal(rest[-1].curves, whole[-1].curves)
    assert list(train(data, config, resume=whole[-1])) == []


def test_the_accurate_preset_searches_no_more_data_than_its_work_allows(monkeypatch):
    pieces = Pieces.of(Sequences.of(reber(500, 0))).distinct()
    machines = [random_machine(pieces, 20, np.random.default_rng(0))]
    assert accurate.affordable_codes(machines, pieces) > 100 * len(pieces.codes)
    monkeypatch.setattr(accurate, "_WORK", (1e6, 1e6))
    assert accurate.affordable_codes(machines, pieces) < len(pieces.codes)


def test_the_accurate_preset_finds_what_no_ngram_can(monkeypatch):
    monkeypatch.setattr("engines.sequences.presets.accurate._ROUNDS", (0, 1))
    problem = made_up("pfa", 6, 3, 0.7, 0.3, strings=1000)
    snapshot = last(train(problem.training, SequenceConfig(preset="accurate")))
    assert snapshot.bits_per_symbol < snapshot.best_baseline.bits
    models = snapshot.model, learned(problem.training, states=1).model
    ours, memoryless = (gap(problem, model.score(problem.test).log_probabilities) for model in models)
    assert ours < memoryless / 5


@pytest.mark.parametrize("sequences", [[], ["", ""], [map(str, range(MOST_SYMBOLS + 1))]])
def test_data_without_symbols_or_with_too_many_is_refused(sequences):
    with pytest.raises(InputError, match="symbols"):
        learned(sequences)
