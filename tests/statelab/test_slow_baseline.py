"""The SVM that text is compared with, and how a slow one follows the result."""

import json
import signal
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import statelab
from engines.stream import last, snapshots
from engines.text import baseline, tokens
from engines.text.baseline import SvmBaseline
from engines.text.corpus import Corpus
from engines.text.dataset import text_dataset
from engines.text.ngrams import FeatureChoice
from engines.tsetlin.classifier import training
from engines.tsetlin.config import ClassifierConfig
from statelab.learners import CLASSIFIER
from statelab.runs.run import LiveRun
from tests.support import as_csv, topical_corpus

SVM = "TF-IDF linear SVM"


@pytest.fixture
def slow(monkeypatch):
    monkeypatch.setattr(baseline, "_TOKENS_A_SECOND", 1)


@pytest.fixture
def command(slow, tmp_path, monkeypatch):
    """A file that no other test has, since a score that is known comes at once."""
    monkeypatch.chdir(tmp_path)
    Path("topics.csv").write_text(as_csv(topical_corpus()) + f"{tmp_path.name},sea\n")
    return "tm", "train", "topics.csv", "--epochs", 1


@pytest.mark.parametrize("classes", [2, 5])
def test_it_is_scikit_learns_pipeline(classes, monkeypatch):
    monkeypatch.setattr(tokens, "_AT_ONCE", 100)
    random = np.random.default_rng(0)
    labels = np.arange(600) % classes
    words = [f"w{number}" for number in range(30)] + ["end."]
    texts = [" ".join(np.take(words, random.integers(label, 31 - label, random.integers(15)))) for label in labels]
    corpus = Corpus(tuple(texts), tuple(map(str, labels)))
    data = text_dataset(corpus, FeatureChoice(1, 5), 0.2)

    def words_and_pairs(text):
        own = text.replace(".", "").split()
        return [*own, *map(" ".join, pairwise(own))]

    plain = make_pipeline(TfidfVectorizer(analyzer=words_and_pairs, sublinear_tf=True), LinearSVC(random_state=0))
    plain.fit(np.take(texts, data.train.places), data.train.labels)
    expected = plain.score(np.take(texts, data.test.places), data.test.labels)
    assert last(SvmBaseline(corpus, data).fitting()) == (SVM, pytest.approx(expected))


def test_a_page_shows_the_result_first_and_then_has_the_baseline_in_its_place(slow):
    corpus, config, shown = topical_corpus(), ClassifierConfig(epochs=1), []
    run = LiveRun(lambda _: CLASSIFIER.train(corpus, config), rate=1000, playing=False)
    while not run.finished:
        run.step(0 if run.shown is None else 1)
        while run.due < float("inf"):
            run.work()
        shown.append((run.shown.done, [name for name, _ in run.shown.baselines]))
    assert shown[-3:] == [(False, []), (True, []), (True, [SVM])]
    run.seek(run.shown.step, -1)
    assert not run.shown.done
    result = next(each for each in snapshots(CLASSIFIER.train(corpus, config)) if each.done)
    assert result.baselines, "a score that is known is not waited for"


def test_the_command_prints_the_result_first_and_saves_both(cli, command):
    lines = cli(*command, "--out", "m.statelab").splitlines()
    assert [line for line in lines if line.startswith("For comparison")] == lines[-1:]
    assert SVM in lines[-1]
    assert statelab.load("m.statelab").snapshot.best_baseline.name == SVM


def test_json_waits_for_it(cli, command):
    assert cli(*command, "--json")["baselines"][SVM] > 0.9


def test_stopping_it_loses_nothing_else(command, monkeypatch, capsys):
    from statelab.cli import main

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(LinearSVC, "fit", interrupt)
    monkeypatch.setattr("sys.argv", ["statelab", *map(str, command), "--json", "--out", "m.statelab"])
    with pytest.raises(SystemExit) as ended:
        main()
    assert ended.value.code == 128 + signal.SIGINT
    assert list(json.loads(capsys.readouterr().out)["baselines"]) == ["commonest class"]
    assert statelab.load("m.statelab").snapshot.is_last, "it does not go on saying that they are being fitted"


def test_python_fits_it_when_the_findings_are_asked_for(command):
    run = statelab.train_classifier("topics.csv", epochs=1)
    assert run.snapshot.done
    assert not run.snapshot.baselines
    assert SVM in run.findings()["baselines"]


@pytest.mark.parametrize("data", [["builtin:wine"], ["builtin:digits", "--patch", 4, "--clauses", 4]])
def test_a_quick_baseline_also_follows_a_commands_result(cli, data):
    lines = cli("tm", "train", *data, "--epochs", 1).splitlines()
    assert [line for line in lines if line.startswith("For comparison")] == lines[-1:]
    assert "random forest" in lines[-1]


def test_a_regressors_verdict_waits_for_its_baselines_which_are_saved_too(cli, tmp_path):
    first, *_, others, verdict = cli("tm", "train", "builtin:curve", "--out", tmp_path / "m.statelab").splitlines()
    assert first.startswith(("Learning", "RMSE"))
    assert others.startswith("For comparison: mean")
    assert "random forest" in others
    assert verdict.startswith("It worked")
    saved = statelab.load(tmp_path / "m.statelab").snapshot
    assert saved.is_last
    assert "random forest" in dict(saved.baselines)


def test_a_model_that_is_not_saved_needs_no_second_machine_and_scores_the_same(cli, command, monkeypatch):
    tested = (*command, "--test", "topics.csv", "--json")
    saved = cli(*tested, "--out", "m.statelab")
    monkeypatch.setattr(training, "run_trial", lambda *_: pytest.fail("a second machine was trained"))
    assert cli(*tested) | {"epoch_seconds": None} == saved | {"epoch_seconds": None}
