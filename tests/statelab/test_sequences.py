"""Sequences with no outputs, through the commands and Python."""

import csv
import json
import math
from pathlib import Path

import pygraphviz
import pytest

import statelab
from engines.files.upload import Upload
from engines.sequences import examples
from engines.stream import snapshots
from statelab import saved
from statelab.data.registry import sort_files
from statelab.data.sequences import SEQUENCES
from statelab.learners import SEQUENCE_LEARNER
from statelab.learners.learner import Result
from statelab.teaching.lessons import read_lessons

pytestmark = pytest.mark.slow

LOG, NEXT_DAY = (
    Path(__file__).parents[2] / "examples" / name for name in ("orders_log.csv", "orders_log_next_day.csv")
)
SESSIONS = [["open", "read", "close"], ["open", "close"]] * 20


@pytest.fixture(scope="module")
def run():
    return statelab.model_sequences(LOG)


def test_the_shipped_logs_are_the_built_in_shop():
    assert list(SEQUENCES.parse([str(LOG)], {}).load()) == list(examples.orders(400))
    assert list(SEQUENCES.parse([str(NEXT_DAY)], {}).load()) == list(examples.next_days_orders())


@pytest.mark.parametrize("suffix", ["statelab", "json"])
def test_a_saved_model_flags_each_planted_fault_at_its_step(run, cli, tmp_path, suffix):
    run.save(model := tmp_path / f"model.{suffix}")
    found, orders = cli("fsm", "predict", model, NEXT_DAY, "--json"), examples.next_days_orders()
    flagged = {orders[at]: found["surprises"][at] for at, is_unusual in enumerate(found["unusual"]) if is_unusual}
    for fault in examples.FAULTS:
        step = flagged.pop(fault.events)
        assert (step["position"], step["symbol"]) == (fault.step + 1, (*fault.events, None)[fault.step])
    assert len(flagged) <= 2
    by_hand = [-math.log(2) * run.machine.follow(events).bits.sum() for events in orders]
    assert found["log_probabilities"] == pytest.approx(by_hand, rel=1e-4)
    assert (len(found["rows"]), found["sessions"][0]) == (100, "2001")


def test_a_log_comes_back_with_the_odd_step_on_its_own_row(run, tmp_path):
    statelab.predict(run, NEXT_DAY).save(out := tmp_path / "flagged.csv")
    with out.open(encoding="utf-8-sig") as file:
        rows = [row for row in csv.DictReader(file) if row["order_id"] == "2070"]
    assert [(row["event"], row["unusual"], row["least_likely_step"]) for row in rows[1:3]] == [
        ("card declined", "yes", ""),
        ("pack", "yes", "3: pack"),
    ]
    assert rows[2]["expected_there"].startswith("pay (")


def test_a_higher_rate_of_false_alarms_flags_more(run):
    flagged = [statelab.predict(run, LOG, false_alarms=rate).findings()["flagged"] for rate in (None, 0.3)]
    assert flagged[0] <= 4 < flagged[1] <= 120


def test_a_test_file_takes_the_place_of_the_held_out_scores(run, cli):
    found = cli("fsm", "model", LOG, "--test", NEXT_DAY, "--json")
    assert (found["sequences"], found["held_out"], found["states"]) == (400, 100, run.machine.states)
    assert found["bits_per_symbol"] == pytest.approx(run.machine.score(examples.next_days_orders()).bits_per_symbol)
    assert found["validation"]["baselines"] == run.findings()["baselines"] != found["baselines"]


def test_a_run_is_saved_in_the_middle_and_resumed(run, tmp_path):
    spec = SEQUENCES.parse([str(LOG)], {})
    early = next(
        frame for frame in snapshots(SEQUENCE_LEARNER.train(spec.load(), SEQUENCE_LEARNER.config())) if frame.step
    )
    (path := tmp_path / "early.statelab").write_bytes(
        saved.to_bytes(Result(SEQUENCE_LEARNER, spec, spec.load().fingerprint, early))
    )
    assert statelab.predict(path, NEXT_DAY).findings()["threshold_bits"] is None
    assert statelab.model_sequences(LOG, resume=path).findings()["machine"] == run.findings()["machine"]


def test_every_export_can_be_written_over_itself_and_dot_has_every_edge(tmp_path):
    odd = statelab.model_sequences([['say "hi"', "<b>", "a\\b"], ["<b>"]] * 10)
    for suffix in 2 * [*SEQUENCE_LEARNER.exports]:
        odd.save(tmp_path / f"machine.{suffix}")
    graph = pygraphviz.AGraph(str(tmp_path / "machine.dot"))
    assert sum(edge[0] != "start" for edge in graph.edges()) == len(odd.machine.edges())
    assert json.loads((tmp_path / "machine.json").read_text()).items() > odd.findings()["machine"].items()


@pytest.mark.parametrize("suffix", ["statelab", "json"])
def test_a_saved_model_reads_new_data_as_its_training_data_was_read(tmp_path, suffix):
    steps = [(at, event, stage) for at, own in enumerate(SESSIONS) for event in own for stage in ("start", "complete")]
    rows = [("ticket", "what", "lifecycle:transition"), *steps]
    (log := tmp_path / "log.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    options = {"event_column": "what", "session_column": "ticket", "lifecycle": "complete"}
    statelab.model_sequences(log, **options).save(model := tmp_path / f"model.{suffix}")
    assert statelab.predict(model, log).findings()["unusual"] == [False] * len(SESSIONS)


def test_python_takes_lists_texts_names_and_data_frames():
    import pandas as pd

    frame = pd.DataFrame(
        [(at, event) for at, events in enumerate(SESSIONS) for event in events], columns=["case", "event"]
    )
    forms = [SESSIONS, list(map(" ".join, SESSIONS)), dict(enumerate(SESSIONS)), frame]
    assert len({statelab.model_sequences(data, steps=5).result.fingerprint for data in forms}) == 1
    with pytest.raises(statelab.InputError, match="Give each as a list of events"):
        statelab.model_sequences([1, 2])


def test_fsm_learn_names_fsm_model_only_where_outputs_are_lacking(cli, tmp_path):
    assert "statelab fsm model" in cli("fsm", "learn", LOG, fails=True)
    (slip := tmp_path / "slip.csv").write_text("input,output\n0101,0101\n011,01\n")
    assert "fsm model" not in cli("fsm", "learn", slip, fails=True)


def test_sweeps_and_searches_prefer_more_than_one_state(cli, tmp_path):
    (spec := tmp_path / "sweep.toml").write_text(
        'learner = "sequences"\ndata = "builtin:reber"\nvary.states = [1, 8]\nseeds = 1\n'
    )
    assert "states = 8" in cli("sweep", spec, "--out", tmp_path / "sweep")
    words = "--learner", "sequences", "--vary", "states=1,8", "--trials", 3, "--out", tmp_path / "search", "--json"
    assert cli("tune", "builtin:reber", *words)["best"]["states"] == 8


def test_the_data_page_knows_lines_of_event_numbers():
    assert [each.kind for each in sort_files([Upload("a.txt", b"5 22 5\n22 5 5 11 9\n5 22\n")])] == [SEQUENCES]


def test_lessons_are_listed_by_their_numbers():
    numbers = [int(name.partition("-")[0]) for name in read_lessons()[0]]
    assert numbers == sorted(numbers) and numbers[-1] >= 10
