"""What users stored opens whole. The fixtures were written by commit c06fedc, and are never written again.

`v2-answers.json` has what that commit answered about each. The runs learned from the made-up files in `data/`.
"""

import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

import statelab
from tests.stored import FIXTURES, learned, machine_answers, run_answers

ANSWERS = json.loads((FIXTURES / "v2-answers.json").read_text(encoding="utf-8"))
MACHINES = {"mealy": "v1-mealy", "acceptor": "v2-acceptor", "moore": "v2-moore"}
EARLIER_AUTO = shlex.split("--ngrams 2 --selection common --head-start 0 --s 1.2 --T 60")  # the changelog's step
CONTRADICTION = "leaves > 4 AND leaves ≤ 4"  # a recorded rule that cannot vote


@pytest.fixture(autouse=True)
def beside_the_data(tmp_path, monkeypatch):
    shutil.copytree(FIXTURES / "data", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def words_of(command):
    return shlex.split(command)[1:]


def assert_alike(found, expected):
    """All that is expected is found, apart from timings and the rounding of fractions."""
    if isinstance(expected, dict):
        for key in expected:
            if "seconds" not in key:
                assert_alike(found[key], expected[key])
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_alike(*pair)
    elif isinstance(expected, float):
        np.testing.assert_allclose(found, expected, rtol=1e-6)
    else:
        assert found == expected


def with_plain_rules(answers):
    """Only the rules that can vote, with `(height > 5 OR height is missing)` as `height > 5`, as it was recorded."""
    rules = [rule for rule in answers.get("rules", []) if not rule.endswith(CONTRADICTION)]
    return answers | {"rules": [re.sub(r"\(([^()]*) OR \w+ is missing\)", r"\1", rule) for rule in rules]}


def assert_answers(run, expected):
    """The command may have its flags in another order, and more of them where a default has changed."""
    found = run_answers(run)
    assert set(found["command"].split(" --")) >= set(expected["command"].split(" --"))
    assert set(found["figures"]) >= set(expected["figures"])
    assert_alike(found["summary"], expected["summary"])
    assert_alike(with_plain_rules(found["learned"]), with_plain_rules(expected["learned"]))


@pytest.mark.slow
@pytest.mark.parametrize("name", ANSWERS["runs"])
def test_a_saved_run_answers_as_it_did_and_still_does_when_saved_again(name):
    run = statelab.load(FIXTURES / f"v2-{name}.statelab")
    assert_answers(run, ANSWERS["runs"][name])
    run.save("again.statelab")
    assert_answers(statelab.load("again.statelab"), ANSWERS["runs"][name])


@pytest.mark.slow
@pytest.mark.parametrize("name", ANSWERS["resumed"])
def test_an_unfinished_run_resumes_on_its_files_and_ends_as_it_did(cli, name):
    path = FIXTURES / f"v2-{name}.statelab"
    assert not statelab.load(path).snapshot.done
    cli(*words_of(ANSWERS["runs"][name]["command"]), "--resume", path, "--out", "finished.statelab")
    finished = statelab.load("finished.statelab")
    assert finished.snapshot.done
    found, expected = learned(finished), dict(ANSWERS["resumed"][name])
    expected.pop("probabilities", None)  # they are fitted when a run ends, by the code that ends it
    assert_alike(with_plain_rules(found), with_plain_rules(expected))


@pytest.mark.filterwarnings("ignore:.*JFLAP reads it letter by letter")
@pytest.mark.parametrize("suffix", ["json", "dot", "jff"])
@pytest.mark.parametrize("kind", MACHINES)
def test_an_exported_machine_opens_as_the_machine_that_was_learned(kind, suffix):
    machine = statelab.load_machine(FIXTURES / f"{MACHINES[kind]}.{suffix}")
    assert machine_answers(machine) == ANSWERS["runs"][kind]["learned"]


@pytest.mark.parametrize("kind", MACHINES)
def test_a_saved_machine_gives_the_json_that_it_gave(cli, tmp_path, kind):
    cli("fsm", "convert", FIXTURES / f"v2-{kind}.statelab", "--out", "machine.json")
    stored = FIXTURES / f"{MACHINES[kind]}.json"
    assert json.loads((tmp_path / "machine.json").read_bytes()) == json.loads(stored.read_bytes())


def test_a_sweep_spec_gives_the_results_that_it_gave(cli):
    """The "quick" spec spells out what `auto` chose for the other when the answers were recorded."""
    shutil.copy(FIXTURES / "v1-sweep-notes-quick.toml", "sweep.toml")
    assert_alike(cli("sweep", "sweep.toml", "--out", "results", "--json"), ANSWERS["sweep"])


def test_a_sweep_reuses_its_cells(cli):
    shutil.copy(FIXTURES / "v1-sweep-notes-quick.toml", "sweep.toml")
    shutil.copytree(FIXTURES / "v1-sweep-cells-quick", "results/cells")
    assert_alike(cli("sweep", "sweep.toml", "--out", "results", "--json"), ANSWERS["sweep"] | {"reused": 4})


def test_a_sweep_that_leaves_settings_to_auto_runs_its_cells_again(cli):
    shutil.copy(FIXTURES / "v1-sweep-notes.toml", "sweep.toml")
    shutil.copytree(FIXTURES / "v1-sweep-cells", "results/cells")
    found = cli("sweep", "sweep.toml", "--out", "results", "--json")
    assert (found["reused"], [cell["error"] for cell in found["cells"]]) == (0, [None] * 4)


def carry_on(cli, folder, name, *flags, **expected):
    """Ask for five trials in a folder whose log has three."""
    folder.mkdir()
    shutil.copy(FIXTURES / f"v1-search-{name}.json", folder / "search.json")
    return cli(
        *words_of(ANSWERS["searches"][name]["command"]), *flags, "--trials", 5, "--out", folder, "--json", **expected
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", ["fsm", "auto", "classifier", "autoencoder", "table"])
def test_a_search_carries_on(cli, tmp_path, name):
    found = carry_on(cli, tmp_path / "search", name, *(EARLIER_AUTO if name == "classifier" else []))
    assert found["reused"] == 3
    assert_alike(found["trials"], ANSWERS["searches"][name]["trials"])


def test_a_search_that_auto_would_start_elsewhere_is_refused_and_kept(cli, tmp_path):
    assert "another folder" in carry_on(cli, tmp_path / "search", "classifier", fails=True)
    assert (tmp_path / "search/search.json").read_bytes() == (FIXTURES / "v1-search-classifier.json").read_bytes()


def test_a_search_by_another_version_of_its_learner_is_refused_and_kept(cli, tmp_path):
    plants = Path("plants.csv")
    plants.write_text(plants.read_text().replace(";66,8;", ";;"))  # gaps are compared differently since
    message = carry_on(cli, tmp_path / "search", "table", fails=True)
    assert "another version of the learner" in message
    assert "Choose another folder" in message
    assert (tmp_path / "search/search.json").read_bytes() == (FIXTURES / "v1-search-table.json").read_bytes()


def test_an_index_of_version_1_gives_the_run_that_its_text_gives():
    """This fixture was written by the commit that added it."""
    runs = [statelab.embed_word(data, "really", window=2, rounds=200) for data in (FIXTURES / "v1-index", "notes.csv")]
    assert runs[0].snapshot.terms == runs[1].snapshot.terms
    np.testing.assert_array_equal(runs[0].snapshot.states, runs[1].snapshot.states)


def test_vectors_of_version_1_give_the_neighbours_that_they_gave():
    """This fixture was written by the commit that added it, from `notes.csv`."""
    found = statelab.load_vectors(FIXTURES / "v1.vectors").vectors
    assert (found.words, found.matrix.shape) == (("soup", "bread", "train"), (3, 28))
    assert dict(found.neighbours("soup")) == pytest.approx({"bread": 0.657706, "train": 0.068973}, abs=1e-6)
    assert [term for term, _ in found.shared_context("soup", "bread", 2)] == ["plate", "café"]
