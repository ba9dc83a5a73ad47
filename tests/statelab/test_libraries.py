"""A saved run records the versions that computed it."""

import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import statelab
from engines.stream import snapshots
from statelab import saved
from statelab.learners import PATTERNS
from statelab.learners.learner import Result


def half_a_run(path, **versions):
    spec = PATTERNS.data.parse(["builtin:iris"], {})
    first, *_ = snapshots(PATTERNS.train(spec.load(), PATTERNS.config(epochs=3)))
    result = Result(PATTERNS, spec, spec.load().fingerprint, first)
    path.write_bytes(saved.to_bytes(replace(result, libraries=result.libraries | versions)))
    return path


def recorded(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("run.json"))["libraries"]


def test_a_saved_run_records_the_versions(cli, tmp_path):
    cli("tm", "train", "builtin:iris", "--epochs", 1, "--out", path := tmp_path / "run.statelab")
    assert recorded(path)["numpy"] == np.__version__
    assert {"python", "jax", "numba", "scikit-learn"} < recorded(path).keys()


def test_saving_a_run_again_keeps_its_own_versions_and_invents_none(tmp_path):
    again = tmp_path / "again.statelab"
    statelab.load(half_a_run(tmp_path / "half.statelab", numpy="1.0")).save(again)
    assert recorded(again)["numpy"] == "1.0"
    statelab.load(Path(__file__).parents[1] / "fixtures/v1-fsm.statelab").save(again)
    assert recorded(again) == {}


@pytest.mark.filterwarnings("error:This run began")
def test_only_resuming_under_other_versions_is_remarked_on(cli, tmp_path, monkeypatch):
    same, other = half_a_run(tmp_path / "same.statelab"), half_a_run(tmp_path / "other.statelab", numpy="1.0")
    statelab.load(other)
    statelab.train_classifier("builtin:iris", resume=same)
    with pytest.warns(UserWarning, match=rf"began with numpy 1.0 \(now {np.__version__}\), so") as caught:
        statelab.train_classifier("builtin:iris", resume=other)
    assert [warning.filename for warning in caught] == [__file__]

    notes = []
    monkeypatch.setattr("statelab.cli.training.note", notes.append)
    for path in (same, other):
        cli("tm", "train", "builtin:iris", "--resume", path)
    assert ["numpy 1.0" in note for note in notes] == [True]
