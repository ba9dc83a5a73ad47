import shlex
from dataclasses import replace

import numpy as np
import pytest

import statelab
from engines.picture_tapes.config import PictureTapeConfig
from engines.picture_tapes.learn import train
from engines.picture_tapes.tapes import RULES, PictureTapeOptions, picture_tapes
from engines.stream import last, snapshots
from statelab import saved
from statelab.data.picture_tapes import PICTURE_TAPES
from statelab.figures import picture_tapes as figures
from statelab.learners import PICTURES
from statelab.learners.learner import Result
from tests.panels import tables
from tests.replays import last_panels

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def data():
    return picture_tapes(PictureTapeOptions())


@pytest.fixture(scope="module")
def run(data):
    return list(snapshots(train(data, PictureTapeConfig())))


@pytest.mark.parametrize(
    ("rule", "outputs"),
    [
        ("drop-second", "keep keep drop keep keep drop"),
        ("parity", "odd odd even odd odd even"),
        ("count-to-three", "wait wait wait ring wait wait"),
    ],
)
def test_each_rule_is_found_from_pictures(rule, outputs):
    found = last(train(picture_tapes(PictureTapeOptions(rule=rule, sample=1)), PictureTapeConfig(seed=1)))
    symbol_of = dict(zip(found.score.digits, "xy", strict=True))
    assert found.machine.answer([symbol_of[digit] for digit in "838838"]) == tuple(outputs.split())
    assert found.score.exact
    assert found.machine.states == tuple("ABC"[: len(RULES[rule].on_other)])
    assert found.score.accuracy >= 0.97


def test_no_unseen_picture_is_on_a_tape(data):
    assert len(data.unseen) == 119
    assert not set(map(bytes, data.unseen)) & set(map(bytes, data.training.pictures))


def test_the_truth_changes_only_the_score(data):
    config = PictureTapeConfig(steps=30, restarts=3)  # too short for a restart to fit, so one has to be chosen
    blind = replace(
        data,
        unseen=data.unseen[:5],
        training_labels=0 * data.training_labels,
        unseen_labels=np.zeros(5, int),
        target=RULES["parity"].machine("8", "3"),
    )
    told, untold = last(train(data, config)), last(train(blind, config))
    assert told.tried == 3
    assert (told.restart, told.optimiser.tolist()) == (untold.restart, untold.optimiser.tolist())
    assert told.errors <= last(train(data, config.with_settings(restarts=1))).errors


def test_the_errors_and_the_score_are_those_of_the_hard_pair(data, run):
    reel = data.training
    for now in (run[0], run[20], run[-1]):
        produced = [now.machine.answer(now.read(reel.pictures[tape])) for tape in reel.tapes]
        assert now.errors == np.sum(np.array(produced) != np.array(reel.outputs)[reel.wanted])
        read = [now.score.digits["xy".index(symbol)] for symbol in now.read(data.unseen)]
        assert now.score.right == np.sum(np.array(read) == np.array(data.digits)[data.unseen_labels])
    assert [now.score.exact for now in (run[0], run[-1])] == [False, True]


def test_a_saved_run_resumes_to_the_same_end(data, run, tmp_path):
    spec = PICTURE_TAPES.parse([], {})
    (half := tmp_path / "half.statelab").write_bytes(saved.to_bytes(Result(PICTURES, spec, data.fingerprint, run[170])))
    ended = statelab.learn_from_pictures(resume=half).snapshot
    assert ended.optimiser.tolist() == run[-1].optimiser.tolist()
    assert ended.curves.tolist() == run[-1].curves.tolist()
    with pytest.raises(statelab.InputError, match="not the data"):
        statelab.learn_from_pictures("parity", resume=half)


def test_the_command_reports_saves_and_replays(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = "fsm pictures --rule parity --counted 4 --other 9 --steps 100"
    found = cli(*words.split(), "--out", "run.statelab", "--json")
    assert (found["exact"], found["states"], sorted(found["symbols"].values())) == (True, 2, ["4", "9"])
    loaded = statelab.load("run.statelab")
    assert shlex.split(loaded.command)[1:] == words.split()
    assert loaded.findings()["encoder_accuracy"] == found["encoder_accuracy"]

    four = {digit: symbol for symbol, digit in found["symbols"].items()}["4"]
    (tmp_path / "new.txt").write_text(2 * four)
    assert cli("fsm", "predict", "run.statelab", "new.txt", "--json")["outputs"] == [["odd", "even"]]
    cli("figure", "run.statelab", "sorting", "--out", "sorting.csv")
    assert len((tmp_path / "sorting.csv").read_text(encoding="utf-8").splitlines()) == 1 + loaded.snapshot.score.unseen
    cli(*words.split(), "--out", "run.html")
    assert "It worked" in last_panels(tmp_path / "run.html")["outcome"]["html"]


def test_too_few_states_are_reported_as_a_failure(data):
    found = last(train(data, PictureTapeConfig(states=1, steps=60, restarts=1)))
    assert figures.verdict_parts(found)[0] == "It did not work."
    assert "lab-wrong" in figures.tape(data, 0, found)["html"]


def test_the_tape_shows_what_is_read_and_produced(data, run):
    (rows,) = tables(figures.tape(data, 7, run[-1]))
    _, read, wanted, produced = (row[1:] for row in rows)
    digits = np.array(data.digits)[data.training_labels[data.training.tapes[7]]].tolist()
    assert [run[-1].score.digits["xy".index(symbol)] for symbol in read] == digits
    assert tuple(wanted) == tuple(produced) == data.target.answer(digits)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda run: statelab.learn_from_pictures("sum"), "one of drop-second"),
        (lambda run: statelab.learn_from_pictures(other=8), "both 8"),
        (lambda run: PICTURE_TAPES.parse(["mine.csv"], {}), "statelab.layer"),
        (lambda run: run.read(np.zeros((8, 8))), "list of pictures"),
        (lambda run: run.read(np.full((1, 64), 255)), "range from 255"),
        (lambda run: run.answer(["3.png"]), "not one array"),
    ],
)
def test_bad_input_is_named(data, run, call, words):
    spec = PICTURE_TAPES.parse([], {})
    with pytest.raises(statelab.InputError, match=words):
        call(statelab.PictureRun(Result(PICTURES, spec, data.fingerprint, run[-1]), spec, run))
