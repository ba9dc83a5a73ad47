"""Sequences, and what a model does with them."""

import json
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from engines.errors import InputError
from engines.sequences.alarms import Alarms
from engines.sequences.data import Sequences
from engines.sequences.finishing import Smoothing, finished, mixture
from engines.sequences.fitting.pieces import Pieces
from engines.sequences.fitting.starts import context_machine, random_machine
from engines.sequences.model_json import from_json, to_json
from engines.sequences.ngrams import baselines


def counted(words):
    data = Sequences.of(words)
    return finished(context_machine(Pieces.of(data), len(data.symbols) + 2), data.symbols, Smoothing())


def noisy(seed):
    pieces = Pieces.of(Sequences.of(["ab", "b", ""]))
    return finished(random_machine(pieces, 3, np.random.default_rng(seed)), ("a", "b"), Smoothing(0.5, 1))


def test_sequences_keep_their_order_names_and_repeats():
    data = Sequences.of([["z", "a"], [], ["z", "a"], ["m"]], names="wxyz")
    data.check()
    assert (data.symbols, data[-1]) == (("a", "m", "z"), ("m",))
    assert (list(data.take([3, 1])), data.take([3, 1]).names) == ([("m",), ()], ("z", "x"))
    distinct, rows = data.distinct()
    assert (len(distinct), [distinct[row] for row in rows]) == (3, list(data))


def test_a_sample_of_pieces_counts_only_the_repeats_before_its_end():
    pieces = Pieces.of(Sequences.of(["a", "a", "b", "c", "a"]))
    assert pieces.distinct().weights.tolist() == [3, 1, 1]
    assert pieces.distinct(most_codes=6).weights.tolist() == [2, 1]


def test_all_sequences_together_have_probability_one():
    model = mixture([noisy(0), noisy(1)], np.array([1, 3]))
    model.check()
    ended = sum(2 ** -model.follow(word).bits.sum() for length in range(4) for word in product("ab?", repeat=length))
    going_on = sum(2 ** -model.follow(word).bits[:-1].sum() for word in product("ab?", repeat=4))
    assert ended + going_on == pytest.approx(1)


@pytest.mark.slow
def test_scoring_many_agrees_with_following_one():
    model, words = mixture([noisy(0), noisy(1)], np.array([1, 3])), ["ab", "", "b?a", "ab", "!" * 2000]
    scores = model.score(Sequences.of(words))
    for row, word in enumerate(words):
        bits = model.follow(word).bits
        np.testing.assert_allclose(scores.steps(row), bits)
        assert scores.log_probabilities[row] == pytest.approx(-np.log(2) * bits.sum())
        assert bits[scores.worst_positions[row]] == pytest.approx(bits.max())
    assert len(model.score(Sequences.of([])).unusual) == 0


@pytest.mark.parametrize(("word", "odd"), [("abc?defg", 3), ("abcfdefg", 3), ("abefg", 2), ("abcd", 4)])
def test_a_fault_is_one_surprising_step_and_the_machine_finds_its_place_again(word, odd):
    bits = counted(["abcdefg"] * 200).follow(word).bits
    assert bits[odd] > 10
    assert np.delete(bits, odd).max() < 1.1


def test_what_comes_next_and_what_is_drawn_follow_the_edges():
    model = counted(["ab"] * 300 + ["a"] * 100)
    assert [(symbol, round(chance, 2)) for symbol, chance in model.next_after("a", 2)] == [("b", 0.75), (None, 0.25)]
    drawn = Counter(model.sample(1000))
    assert drawn.keys() == {("a",), ("a", "b")}
    assert drawn["a", "b"] == pytest.approx(750, abs=50)


def test_json_gives_the_same_model_back():
    alarms = Alarms(np.array([1.0, 1.0, 4.0]), np.array([2.0]), 0.5)
    model = replace(mixture([noisy(0), noisy(1)], np.array([1, 3])), alarms=alarms)
    again = from_json(json.loads(json.dumps(to_json(model))))
    assert to_json(again) == to_json(model)
    assert again.threshold == model.threshold


@pytest.mark.parametrize(
    "change",
    [
        {"version": 2},
        {"format": "other"},
        {"edges": [[0, "a", 9, 1.0]]},
        {"edges": 3},
        {"start": [2, 0, -1]},
        {"escape": [0, 0, 0]},
        {"members": [1]},
        {"alarms": {"rate": 7, "held_out": [[1, 5]], "seen": []}},
    ],
)
def test_damaged_json_is_refused(change):
    with pytest.raises(InputError):
        from_json(to_json(noisy(0)) | change)


@pytest.mark.parametrize("rate", [0.01, 0.05, 0.2])
def test_new_normal_sequences_are_flagged_at_the_rate_that_was_set(rate):
    held_out = np.sort(np.random.default_rng(0).random((2000, 199)))
    flagged = [1 - Alarms(bits, np.zeros(0), rate).threshold for bits in held_out]
    assert np.mean(flagged) == pytest.approx(rate, rel=0.05)


def test_ties_are_not_flagged_and_few_held_out_sequences_lean_on_the_others():
    assert Alarms(np.full(500, 3.0), np.zeros(0), 0.2).threshold > 3
    assert Alarms(np.array([1.0, 2.0]), np.arange(100.0), 0.01).threshold == pytest.approx(99)


def test_an_ngram_needs_as_much_memory_as_the_rule():
    random = np.random.default_rng(0)
    data = Sequences.of(f"{letter}xx{letter}" for letter in random.choice(["a", "b"], 1000))
    pieces = Pieces.of(data)
    bits = dict(baselines(pieces.take(np.arange(800)).distinct(), pieces.take(np.arange(800, 1000)).distinct()))
    assert bits["1-gram"] > bits["2-gram"] > bits["3-gram"] == pytest.approx(2 / 5, abs=0.01)
    assert bits["4-gram"] == pytest.approx(1 / 5, abs=0.01)


@pytest.mark.slow
def test_a_model_can_be_shown_without_jax_or_numba():
    script = "import sys, engines.sequences.snapshot, engines.sequences.model_json; print(*sys.modules)"
    assert not {"jax", "numba"} & set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
