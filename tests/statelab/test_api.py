import inspect
import os
import shlex
import subprocess
import sys
import xml.etree.ElementTree as ET
from pathlib import Path

import graphviz
import nbclient
import nbformat
import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

import statelab
from engines.stream import snapshots
from statelab import saved
from statelab.learners import AUTOENCODER, CLASSIFIER, FSM
from statelab.learners.commands import flags_of
from statelab.learners.learner import Result
from tests.support import TOPICS, assert_same

ROOT = Path(__file__).parent.parent.parent
PAIR = ("0101101110010111", "0001001010000101")
BRIEF = {"recipe": "post", "restarts": 1, "steps": 5}


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_importing_loads_no_library_and_a_signature_loads_no_engine():
    def loaded(code):
        script = f"import sys, statelab; {code}; print(*sys.modules)"
        return set(subprocess.check_output([sys.executable, "-c", script], text=True, cwd=ROOT).split())

    assert not {"numpy", "plotly", "engines"} & loaded("pass")
    assert not {"jax", "numba", "sklearn", "pandas", "streamlit"} & loaded("statelab.learn_machine")


@pytest.mark.parametrize("name", statelab.__all__)
def test_every_name_is_listed_and_has_help(name):
    assert name in dir(statelab)
    assert getattr(statelab, name).__name__ == name
    assert getattr(statelab, name).__doc__


@pytest.mark.parametrize(
    ("name", "learner"), [("learn_machine", FSM), ("train_classifier", CLASSIFIER), ("embed_word", AUTOENCODER)]
)
def test_every_flag_is_a_keyword_with_help(name, learner):
    call, flags = getattr(statelab, name), learner.config.settings() | flags_of(learner).settings()
    assert set(inspect.signature(call).parameters) == {"data", "resume", "threads", *flags}
    assert [flag for flag in flags if f"    {flag}: " not in call.__doc__] == []


def test_a_signatures_defaults_are_the_learners():
    defaults = {name: item.default for name, item in inspect.signature(statelab.learn_machine).parameters.items()}
    assert statelab.learn_machine(**defaults | {"data": "task:3"}).snapshot.config == FSM.config()
    with pytest.raises(TypeError, match="stats"):
        statelab.learn_machine("task:3", stats=2)


def test_a_machine_answers_is_saved_and_is_repeated_by_its_command(cli):
    run = statelab.learn_machine([PAIR])
    assert run.machine.answer("1111") == tuple("0101")
    run.save("run.statelab")
    again = statelab.load("run.statelab")
    assert again.machine == run.machine == run.snapshot.machine
    assert again.figures()["timeline"] == run.figures()["timeline"]
    assert cli(*shlex.split(again.command)[1:], "--json")["machine"] == run.findings()["machine"]
    run.save("machine.py")
    exec(Path("machine.py").read_text(), exported := {})
    assert exported["run"]("1111") == list("0101")


def test_traces_are_the_same_in_every_form():
    pairs = [("0101", "0001"), ("001", "000")]
    Path("one.txt").write_text("0101\n0001")
    Path("two.txt").write_text("001\n000")
    forms = [
        pairs,
        iter(pairs),
        dict(pairs),
        [{"input": given, "output": expected} for given, expected in pairs],
        [(np.array([0, 1, 0, 1]), [0, 0, 0, 1]), (list("001"), tuple("000"))],
        pd.DataFrame(pairs, columns=["input", "output"]),
        [Path("one.txt"), Path("two.txt")],
    ]
    expected = FSM.data.parse([], {"examples": "0101\n0001\n001\n000"}).load().fingerprint
    assert [statelab.learn_machine(form, **BRIEF).result.fingerprint for form in forms] == [expected] * len(forms)


def test_words_stay_words_and_a_list_is_exact():
    assert statelab.learn_machine([("coin button", "beep coffee")], **BRIEF).machine.inputs == ("button", "coin")
    assert statelab.learn_machine([(["a b", "c"], "xy")], **BRIEF).machine.inputs == ("a b", "c")


@pytest.mark.slow
def test_a_corpus_is_the_same_in_every_form_and_as_on_the_command_line(cli, corpus, corpus_file):
    cli("tm", "train", corpus_file, "--epochs", 2, "--T", 50, "--out", "cli.statelab")
    pairs = list(zip(corpus.texts, corpus.labels, strict=True))
    for form in (corpus_file, str(corpus_file), pairs, dict(pairs), pd.DataFrame(pairs, columns=["body", "topic"])):
        model = statelab.train_classifier(form, epochs=2, T=50)
        assert_same(model.snapshot, statelab.load("cli.statelab").snapshot)
    assert model.predict(pd.Series(["cow barn hay", "ship sail tide"])) == ["farm", "sea"]


def test_a_test_set_may_be_the_thing_itself_and_skipped_rows_give_a_warning(corpus_file):
    test = [("cow barn hay", "farm"), ("ship sail tide", "farm"), ("tram", None)]
    with pytest.warns(UserWarning, match="Test file, 1 row") as heard:
        model = statelab.train_classifier(corpus_file, test=test, epochs=2, T=50)
    assert heard[0].filename == __file__
    assert model.summary()["accuracy"] == 0.5


def test_an_unfinished_run_resumes(corpus_file):
    spec, config = CLASSIFIER.data.parse([str(corpus_file)], {}), CLASSIFIER.config(epochs=2, clauses=20)
    whole = list(snapshots(CLASSIFIER.train(spec.load(), config)))
    Path("half.statelab").write_bytes(saved.to_bytes(Result(CLASSIFIER, spec, spec.load().fingerprint, whole[9])))
    assert_same(statelab.train_classifier(corpus_file, resume="half.statelab").snapshot, whole[-1])
    with pytest.raises(statelab.InputError, match="is a text classifier"):
        statelab.learn_machine("task:0", resume="half.statelab")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: statelab.learn_machine([]), "is empty"),
        (lambda: statelab.learn_machine(PAIR), "Give each as: input, output"),
        (lambda: statelab.learn_machine(7), "Give a path"),
        (lambda: statelab.learn_machine([Path("a"), "b"]), "mixes paths"),
        (lambda: statelab.learn_machine([("01", "0")]), "the input has 2 symbols"),
        (lambda: statelab.learn_machine("task:0", states=0), "States is '0'"),
        (lambda: statelab.train_classifier(pd.DataFrame({"text": ["a", 1]})), "values of one type"),
        (lambda: statelab.load("missing.statelab"), "Cannot read"),
        (lambda: statelab.load(ROOT / "tests/fixtures/v1-classifier.statelab").predict("cow"), "a list of texts"),
        (lambda: statelab.train_classifier("topics.csv", epochs=1).save("topics.csv"), "overwrite the input"),
    ],
)
def test_bad_input_names_its_cause(corpus_file, call, cause):
    with pytest.raises(statelab.InputError, match=cause):
        call()


def kinds(figures):
    """The names of the Plotly figures that hold something, and of the Graphviz sources."""
    plots = {name for name, figure in figures.items() if isinstance(figure, go.Figure) and figure.data}
    return plots, {name for name, figure in figures.items() if isinstance(figure, graphviz.Source)}


def test_a_runs_figures_are_plotly_and_graphviz_objects(corpus):
    assert kinds(statelab.learn_machine([PAIR]).figures()) == (
        {"loss", "timeline", "restarts", "trade_off"},
        {"machine", "soft_machine"},
    )
    shared = {"state_space", "histogram", "depth", "included", "feedback"}
    model = statelab.load(ROOT / "tests/fixtures/v1-classifier.statelab")
    assert kinds(model.figures())[0] == shared | {"accuracy", "confusion"}
    assert np.array_equal(model.figures()["confusion"].data[0].z, model.snapshot.confusion)
    word = statelab.embed_word(corpus.texts, "cow", window=2)
    assert kinds(word.figures())[0] == shared | {"context"}
    assert word.figures()["context"].layout.yaxis.ticktext[0] == word.context(1)[0][0] in TOPICS["farm"]
    traced = word.literal_figures("hay")["automata"].data
    assert [trace.name for trace in traced] == ["hay", "NOT hay", "N"]
    assert (traced[0].x[0], traced[0].x[-1]) == (0, word.snapshot.config.rounds)


@pytest.mark.slow
def test_vectors_sweeps_and_reproductions_have_their_figures(corpus, corpus_file):
    found = statelab.embed_words(corpus.texts, ["cow", "ship", "hay"], window=2)
    assert kinds(found.figures())[0] == {"map", "neighbours", "shared_context"}
    assert found.figures("cow")["neighbours"].layout.yaxis.ticktext == ("hay", "ship")
    Path("s.toml").write_text('learner = "classifier"\ndata = "topics.csv"\n[vary]\nepochs = [1, 2]')
    swept = statelab.sweep("s.toml")
    assert kinds(swept.figures())[0] == {"heatmap", "curves", "distributions"}
    assert swept.figures("accuracy")["curves"].data[0].y == pytest.approx([cell["accuracy"] for cell in swept.cells])
    again = statelab.reproduce("robustness", seeds=1)
    assert kinds(again.figures())[0] == {"restarts"}
    assert again.verdicts[0].held


def test_users_text_stays_text_in_a_notebook():
    hostile = "<img src=x>"
    Path(f"{hostile}.jsonl").write_text(f'{{"input": ["{hostile}"], "output": ["{hostile}"]}}')
    run = statelab.learn_machine(f"{hostile}.jsonl", **BRIEF)
    assert "<img" not in run._repr_html_()
    assert hostile in "".join(ET.fromstring(run.machine._repr_svg_()).itertext())


@pytest.mark.slow
def test_the_example_notebook_runs_and_draws(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("PATH", os.fspath(tmp_path))  # no Graphviz is installed there
    notebook = nbformat.read(ROOT / "examples/tour.ipynb", 4)
    nbclient.execute(notebook, cwd=tmp_path)
    shown = [
        [output.data for output in cell.outputs if "data" in output] for cell in notebook.cells if "outputs" in cell
    ]
    machine, answer, run, timeline, soft, renamed, model, labels, space, _ = shown
    plotly = "application/vnd.plotly.v1+json"
    assert ">B<" in machine[0]["image/svg+xml"]
    assert answer[0]["text/plain"] == "('0', '1', '0', '1')"
    assert "<svg" in run[0]["text/html"]
    assert "<svg" in soft[0]["image/svg+xml"]
    assert ">odd<" in renamed[0]["image/svg+xml"]
    assert "Test accuracy" in model[0]["text/html"]
    assert all(output[plotly]["data"] for output in (run[1], timeline[0], model[1], space[0]))
    assert labels[0]["text/plain"] == "['neg']"
