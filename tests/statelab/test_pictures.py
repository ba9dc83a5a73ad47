"""Pictures through the commands and Python: training, saving, resuming, applying, searching and drawing."""

import csv
import re

import numpy as np
import pytest

import statelab
from engines.stream import last, snapshots
from engines.tsetlin.convolution.rules import matches
from statelab import saved
from statelab.data.pictures import DIGIT_PICTURES
from statelab.figures.pictures.matches import ShownPicture
from statelab.figures.pictures.patches import leading_clauses
from statelab.learners import CONVOLUTION
from statelab.learners.learner import Result
from tests.engines.pictures.test_picture_reader import saved as as_file
from tests.engines.pictures.test_picture_reader import zipped
from tests.engines.tsetlin.test_convolution import crosses_and_rings

pytestmark = pytest.mark.slow


def shapes_zip(count, seed=0):
    X, y = crosses_and_rings(count, seed=seed)
    return zipped({f"{y[at]}/{at}.png": as_file((255 * X[at]).astype(np.uint8)) for at in range(count)}).data


def test_from_a_zip_to_labels_for_new_pictures(cli, tmp_path):
    train, new, one, model = (tmp_path / name for name in ("shapes.zip", "new.zip", "one.jpg", "model.statelab"))
    train.write_bytes(shapes_zip(300))
    new.write_bytes(shapes_zip(30, seed=1))
    X, y = crosses_and_rings(1, seed=2)
    one.write_bytes(as_file((255 * X[0]).astype(np.uint8).repeat(20, axis=0).repeat(20, axis=1), "JPEG"))
    found = cli("tm", "train", train, "--out", model, "--json")
    assert found["accuracy"] > 0.95 > found["baselines"]["random forest"]
    assert cli("tm", "predict", model, new, "--out", tmp_path / "answers.csv", "--json")["accuracy"] > 0.9
    with (tmp_path / "answers.csv").open(encoding="utf-8-sig") as file:
        assert next(csv.reader(file))[:3] == ["picture", "label", "predicted_label"]
    assert cli("tm", "predict", model, one, "--json")["labels"] == y.tolist()
    assert cli("tm", "predict", model, one) == f"1\t{y[0]}\tone.jpg\n"
    cli("tm", "rules", model, "--out", tmp_path / "rules.csv")
    assert "pixel (" in (tmp_path / "rules.csv").read_text(encoding="utf-8")
    cli("tm", "train", train, "--test", new, "--epochs", 2, "--out", tmp_path / "replay.html")
    assert "lab-patch" in (replay := (tmp_path / "replay.html").read_text(encoding="utf-8"))
    assert "data:image/png" not in replay


def test_a_patch_size_needs_pictures(cli):
    assert cli("tm", "train", "builtin:digits", "--patch", 5, "--epochs", 2, "--json")["settings"]["patch"] == 5
    assert "builtin:digit-pictures" in cli("tm", "train", "builtin:iris", "--patch", 2, fails=True)


def test_a_run_saved_in_mid_epoch_resumes_to_the_same_end(tmp_path):
    album, config = DIGIT_PICTURES.load(), CONVOLUTION.config(clauses=20, epochs=8)
    run = list(snapshots(CONVOLUTION.train(album, config)))
    (path := tmp_path / "run.statelab").write_bytes(
        saved.to_bytes(Result(CONVOLUTION, DIGIT_PICTURES, album.fingerprint, run[-4]))
    )
    middle = saved.load_path(path).snapshot
    resumed = last(CONVOLUTION.train(album, middle.config, middle, threads=1))
    np.testing.assert_array_equal(resumed.states, run[-1].states)
    np.testing.assert_array_equal(resumed.confusion, run[-1].confusion)


def test_python_takes_arrays_and_a_search_varies_the_patch():
    run, (X, y) = statelab.train_classifier(crosses_and_rings(200), epochs=20), crosses_and_rings(40, seed=1)
    assert np.mean(run.predict(X) == y) == statelab.predict(run, (X, y)).accuracy > 0.9
    assert list(run.explain(X[:1])[0]["votes"].values()) == run.votes(X[:1])[0].tolist()
    search = statelab.tune("builtin:digit-pictures", trials=6, epochs=2, clauses=10)
    assert len({trial["patch"] for trial in search.trials}) > 1


def test_a_clause_is_drawn_where_the_rule_says_that_it_holds():
    album = DIGIT_PICTURES.load()
    now = last(CONVOLUTION.train_cell(album, CONVOLUTION.config(clauses=20, epochs=5)))
    shown, window = ShownPicture(album.pixels[0]), now.questions.window
    included = (now.states >= now.config.N).reshape(-1, 2 * window.features)
    holds = matches(included, window.patches(now.questions.bits(album.pixels[:1])[0])).reshape(-1, *window.places)
    expected = {clause.number for clauses in leading_clauses(now) for clause in clauses if holds[clause.number].any()}
    framed = re.findall(r'clause-(\d+) lab-fits"', shown.leading_patches(now)["html"])
    lit = re.findall(r'lab-when-lit clause-(\d+)".*?translate\((\d+) (\d+)\)', shown.in_brief(now)["html"])
    assert set(map(int, framed)) == {int(clause) for clause, _, _ in lit} == expected != set()
    assert all(holds[int(clause), int(row), int(column)] for clause, column, row in lit)
