import json
from dataclasses import replace
from pathlib import Path

import pytest

from engines.errors import InputError
from engines.stream import last
from statelab.data.traces import TypedExamples
from statelab.experiments.batch.cells import Batch, Outcome
from statelab.experiments.batch.records import cached_cells
from statelab.experiments.spec_file import read_spec, to_toml
from statelab.learners import CLASSIFIER
from tests.support import running

SPEC = """
learner = "classifier"
data = "topics.csv"
seeds = 3
[settings]
epochs = 150
[vary]
s = [1, 4]
T = [4, 30, 200]
"""


@pytest.fixture
def spec(corpus_file):
    (path := corpus_file.with_name("sweep.toml")).write_text(SPEC)
    return path


@pytest.mark.slow
def test_a_killed_sweep_resumes_without_redoing_cells(cli, spec):
    spec.write_text(SPEC.replace("150", "400"))
    out = spec.with_name("out")
    with running("sweep", spec, "--out", out, until=lambda: any(out.glob("cells/*.json"))):
        pass
    kept = {path: path.stat().st_mtime_ns for path in out.glob("cells/*.json")}
    resumed = cli("sweep", spec, "--out", out, "--json")
    assert 0 < resumed["reused"] == len(kept) < 18
    assert {path: path.stat().st_mtime_ns for path in kept} == kept
    assert resumed["cells"] == cli("sweep", spec, "--out", spec.with_name("fresh"), "--json")["cells"]
    assert len((out / "results.csv").read_text().splitlines()) == 19


@pytest.mark.slow
def test_a_second_sweep_in_a_folder_is_refused_until_the_first_is_killed(cli, spec):
    spec.with_name("long.toml").write_text(SPEC.replace("150", "1000").replace("seeds = 3", "seeds = 300"))
    spec.write_text(SPEC.replace("150", "1"))
    out = spec.with_name("out")
    with running("sweep", spec.with_name("long.toml"), "--out", out, until=(out / "cells").exists):
        assert "Another sweep is running in" in cli("sweep", spec, "--out", out, fails=True)
    assert len(cli("sweep", spec, "--out", out, "--json")["cells"]) == 18


def test_a_cell_with_a_changed_digit_is_run_again_and_one_with_no_checksum_is_reused(cli, spec):
    spec.write_text(SPEC.replace("150", "1"))
    first = cli("sweep", spec, "--out", spec.parent, "--json")
    damaged, unchecked, *_ = spec.parent.glob("cells/*.json")
    record = json.loads(damaged.read_text())
    record["outcome"]["summary"]["validation_accuracy"] += 0.1
    damaged.write_text(json.dumps(record))
    record = json.loads(unchecked.read_text())
    unchecked.write_text(json.dumps({key: record[key] for key in ("version", "settings", "outcome")}))
    assert cli("sweep", spec, "--out", spec.parent, "--json") == first | {"reused": 17}


def test_only_the_dashboards_sweep_goes_on_where_its_cells_cannot_be_written(spec, monkeypatch):
    spec.write_text(SPEC.replace("150", "1"))
    monkeypatch.setenv("STATELAB_CACHE", str(spec))
    assert last(read_spec(spec).run(print, cached_cells())).done
    with pytest.raises(InputError, match="Cannot write"):
        last(read_spec(spec).run(print, spec / "named"))


def test_a_failed_cell_gives_its_reason_and_the_rest_go_on(cli, spec):
    spec.write_text('learner = "autoencoder"\ndata = "topics.csv"\n[vary]\nword = ["=zebra", "cow"]')
    found = cli("sweep", spec, "--out", spec.parent, "--json")
    assert "does not contain '=zebra'" in found["cells"][0]["error"]
    assert found["best"] == {"word": "cow"}
    assert spec.with_name("results.csv").read_text().splitlines()[1].startswith("'=zebra,")
    assert "cow" not in next(spec.parent.glob("cells/*")).read_text()


def test_the_best_cell_goes_by_validation_alone(spec):
    sweep = read_spec(spec)
    outcomes = tuple(Outcome({"validation_accuracy": -abs(at - 7), "accuracy": at}) for at in range(18))
    assert sweep.best(Batch(step=18, fraction=1, caption="", outcomes=outcomes, reused=0)).values == (1, 200)


def test_an_exported_spec_is_the_same_sweep(spec):
    sweep = read_spec(spec)
    spec.write_text(to_toml(sweep))
    assert read_spec(spec) == sweep


def test_version_1_specs_are_the_same_sweeps():
    fixtures = Path(__file__).parents[2] / "fixtures"
    text = read_spec(fixtures / "v1-sweep-classifier.toml")
    assert text.spec.paths == (fixtures / "topics.csv", fixtures / "held.csv")
    assert text.spec.flags == {"encoding": "cp1252", "text_column": "text", "test": "held.csv"}
    assert [cell.config for cell in text.cells] == [
        CLASSIFIER.config(preset="quick", epochs=2, validation=0.2, s=s, T=16, seed=seed)
        for s in (1, 3)
        for seed in (0, 1)
    ]
    typed = read_spec(fixtures / "v1-sweep-fsm.toml")
    assert typed.spec == TypedExamples("0101\n0100")
    assert [cell.config.changed() for cell in typed.cells] == [{"recipe": "post", "lazy_bias": 0}, {"recipe": "post"}]


def test_any_typed_text_survives_in_a_spec(tmp_path):
    (path := tmp_path / "s.toml").write_text('learner = "fsm"\ndata = "task:0"\n[vary]\nstates = [2]')
    sweep = replace(read_spec(path), spec=TypedExamples('"\\\x7f😀\nabcd'))
    path.write_text(to_toml(sweep), encoding="utf-8")
    assert read_spec(path) == sweep


@pytest.mark.slow
def test_a_new_version_of_the_learner_never_meets_a_stale_cell(cli, spec, monkeypatch):
    spec.write_text(SPEC.replace("150", "1"))
    cli("sweep", spec, "--out", spec.parent)
    assert cli("sweep", spec, "--out", spec.parent, "--json")["reused"] == 18
    monkeypatch.setattr(type(CLASSIFIER), "version", CLASSIFIER.version + 1)
    assert cli("sweep", spec, "--out", spec.parent, "--json")["reused"] == 0


def test_a_sweep_in_which_every_run_fails_is_an_error_and_keeps_the_earlier_results(cli, spec):
    spec.write_text('learner = "autoencoder"\ndata = "topics.csv"\n[vary]\nword = ["cow"]')
    cli("sweep", spec, "--out", spec.parent)
    good = spec.with_name("results.csv").read_bytes()
    spec.write_text(spec.read_text().replace("cow", "zebra"))
    message = cli("sweep", spec, "--out", spec.parent, fails=True)
    assert "Every run failed" in message
    assert "zebra" in message
    assert spec.with_name("results.csv").read_bytes() == good


def test_a_sweep_does_not_overwrite_its_own_data(cli, spec, corpus_file):
    content = corpus_file.rename(data := corpus_file.with_name("results.csv")).read_bytes()
    spec.write_text(SPEC.replace("topics.csv", "results.csv"))
    assert "overwrite the input" in cli("sweep", spec, "--out", spec.parent, fails=True)
    assert data.read_bytes() == content
    assert list(spec.parent.glob("cells/*")) == []


@pytest.mark.slow
def test_changed_data_never_meets_a_stale_cell(cli, spec, corpus_file):
    spec.write_text(SPEC.replace("150", "1"))
    cli("sweep", spec, "--out", spec.parent)
    corpus_file.write_text(corpus_file.read_text() + "one more cow,farm\n")
    assert cli("sweep", spec, "--out", spec.parent, "--json")["reused"] == 0
    assert json.loads(next(spec.parent.glob("cells/*")).read_text())["version"] == 1


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("s = [1, 4]", "q = [1]", "no setting 'q'"),
        ("[1, 4]", "[0]", "Specificity"),
        ("seeds = 3", "seeds = 999", "2,000 runs"),
        ("seeds", "sedes", "sedes"),
        pytest.param("[1, 4]", "[" * 5000 + "]" * 5000, "nested too deeply", id="brackets"),
        pytest.param("epochs", "epochs" + ".a" * 1500, "nested too deeply", id="dotted keys"),
    ],
)
def test_a_bad_spec_is_refused_before_any_training(spec, old, new, cause):
    spec.write_text(SPEC.replace(old, new))
    with pytest.raises(InputError, match=cause):
        read_spec(spec)
