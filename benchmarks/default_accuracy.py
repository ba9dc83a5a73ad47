"""How good the classifier is with no setting touched: on tables, on corpora, and in its probabilities."""

import re
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import accuracy_score, f1_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from benchmarks.support.calibration import calibration_error
from benchmarks.support.common import arguments, heading, row, split_in
from engines.stream import last
from engines.tables import builtin as tables
from engines.tables.measurements import Measurements
from engines.text.builtin import reviews
from engines.text.corpus import Corpus
from engines.text.tokens import Tokeniser
from engines.tsetlin.classifier import table_classifier, text_classifier
from engines.tsetlin.classifier.estimator import TsetlinClassifier
from engines.tsetlin.config import ClassifierConfig
from statelab.data.corpora import LABELLED_CORPUS

DEFAULT = ClassifierConfig()
FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)


def table_accuracy(table: Measurements, config: ClassifierConfig = DEFAULT) -> float:
    return float(last(table_classifier.train(table, config, threads=1, only_last=True)).curve("accuracy")[-1])


def noisy_xor() -> None:
    heading("Noisy XOR, ten seeds", "Mean", "Worst")
    published = ClassifierConfig(clauses=10, T=15, s=3.9, epochs=200, weighted=False, boost=False)
    machines = {
        "Unweighted, with 16 epochs voting as by default": published,
        "The last epoch alone (`--preset classic`)": ClassifierConfig(preset="classic"),
        "The same, weighted": ClassifierConfig(preset="classic", weighted=True),
    }
    for name, config in machines.items():
        found = [table_accuracy(tables.noisy_xor(seed), config.with_settings(seed=seed)) for seed in range(10)]
        row(name, f"{fmean(found):.1%}", f"{min(found):.1%}")


def five_fold(table: Measurements) -> list[float]:
    """Ours, a random forest's and a decision tree's."""
    X, y, names = np.column_stack(list(table.columns.values())), np.array(table.labels), table.layout.features
    ours = []
    for train, test in FOLDS.split(X, y):
        held_out = Measurements.of_numbers(names, X[test], y[test].tolist())
        ours.append(table_accuracy(Measurements.of_numbers(names, X[train], y[train].tolist(), held_out)))
    others = (RandomForestClassifier(random_state=0), DecisionTreeClassifier(random_state=0))
    return [fmean(ours), *(cross_val_score(model, X, y, cv=FOLDS).mean() for model in others)]


def measurements() -> None:
    heading("Table", "Statelab", "Random forest", "Decision tree")
    found = {
        load.__name__: five_fold(load()) for load in (tables.iris, tables.wine, tables.breast_cancer, tables.digits)
    }
    for name, accuracies in (found | {"mean": np.mean(list(found.values()), axis=0).tolist()}).items():
        row(name.replace("_", " ").capitalize(), *(f"{accuracy:.1%}" for accuracy in accuracies))


def part(corpus: Corpus, rows: np.ndarray, test: Corpus | None = None) -> Corpus:
    assert corpus.labels
    return Corpus(tuple(corpus.texts[at] for at in rows), tuple(corpus.labels[at] for at in rows), test)


def sample(corpus: Corpus) -> Corpus:
    """1,000 training documents, and 5,000 of the test set."""
    assert corpus.test
    random = np.random.default_rng(0)
    test = part(corpus.test, random.permutation(len(corpus.test))[:5000])
    return part(corpus, random.permutation(len(corpus))[:1000], test)


def with_a_fifth_for_testing(corpus: Corpus) -> Corpus:
    """The fifth that `tm train` holds out, but as a test file, so that the time includes calibrating by a trial."""
    data = text_classifier.dataset_for(corpus, ClassifierConfig(preset="quick"))
    return part(corpus, data.train.places, part(corpus, data.test.places))


def fitted_svm(corpus: Corpus) -> Pipeline:
    svm = make_pipeline(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), LinearSVC(random_state=0))
    return svm.fit(corpus.texts, corpus.labels)


def small_corpora(imdb: Corpus, data: Path) -> None:
    sms = LABELLED_CORPUS.parse([str(data / "sms" / "SMSSpamCollection")], {}).load()
    snippets = part(reviews(), np.arange(25_000, 33_530))
    cases = {
        "SMS spam (macro F1)": (with_a_fifth_for_testing(sms), partial(f1_score, average="macro")),
        "IMDb, 1,000 reviews": (sample(imdb), accuracy_score),
        "20 Newsgroups, 1,000 messages": (sample(split_in(data / "newsgroups")), accuracy_score),
        "Rotten Tomatoes snippets": (with_a_fifth_for_testing(snippets), accuracy_score),
    }
    heading("Corpus", "Statelab", "TF-IDF linear SVM", "Difference", "Processor time")
    for name, (corpus, score) in cases.items():
        assert corpus.test
        started = time.process_time()
        model = last(text_classifier.train(corpus, DEFAULT, threads=1, baseline=True))
        seconds = time.process_time() - started
        svm = fitted_svm(corpus)
        ours, theirs = (score(corpus.test.labels, each.predict(corpus.test.texts)) for each in (model, svm))
        row(name, f"{ours:.1%}", f"{theirs:.1%}", f"{100 * (ours - theirs):+.1f}", f"{seconds:.1f} s")


def command_accuracy(folder: Path, preset: str) -> tuple[float, float, float]:
    """What `tm train` prints; the seconds until it has, from its start; and those until its own SVM has followed."""
    files = [str(folder / "train.parquet"), "--test", str(folder / "test.parquet")]
    command, started = [sys.executable, "-m", "statelab", "tm", "train", *files, "--preset", preset], time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        assert process.stdout
        found = next(match for line in process.stdout if (match := re.match(r"Accuracy.*?([\d.]+)%", line)))
        seconds = time.monotonic() - started
        process.communicate()
    return float(found[1]) / 100, seconds, time.monotonic() - started


def large_corpora(data: Path) -> None:
    heading("Corpus", "Model", "Accuracy", "Seconds", "With the baseline")
    for name, folder in {"IMDb": data / "imdb", "20 Newsgroups": data / "newsgroups"}.items():
        for preset in ("auto", "accurate"):
            accuracy, seconds, in_all = command_accuracy(folder, preset)
            row(name, f"`{preset}`", f"{accuracy:.2%}", f"{seconds:.1f}", f"{in_all:.1f}")
        corpus, started = split_in(folder), time.monotonic()
        assert corpus.test
        accuracy = fitted_svm(corpus).score(corpus.test.texts, corpus.test.labels)
        row(name, "TF-IDF linear SVM", f"{accuracy:.2%}", f"{time.monotonic() - started:.1f}", "")


def tokenising(imdb: Corpus) -> None:
    heading("Tokenising IMDb's training set", "MB a processor second")
    tokeniser = Tokeniser()
    for name in ("With every word new", "With its words known"):
        started = time.process_time()
        tokeniser.tokens(imdb.texts)
        row(name, f"{imdb.characters / 1e6 / (time.process_time() - started):.0f}")


def calibration(imdb: Corpus) -> None:
    assert imdb.test
    heading("IMDb's test set", "Accuracy", "Expected calibration error")
    model = last(text_classifier.train(imdb, DEFAULT))
    data = text_classifier.dataset_for(imdb, model.config)
    pipeline = make_pipeline(CountVectorizer(binary=True, max_features=5000), TsetlinClassifier())
    found = {
        "`tm train`": model.probabilities(model.votes(data.test.matrix)),
        "`TsetlinClassifier` on the 5,000 commonest words": pipeline.fit(imdb.texts, imdb.labels).predict_proba(
            imdb.test.texts
        ),
    }
    for name, chances in found.items():
        accuracy = np.mean(chances.argmax(axis=1) == data.test.labels)
        row(name, f"{accuracy:.1%}", f"{calibration_error(chances, data.test.labels):.3f}")


def main() -> None:
    data = arguments(__doc__).parse_args().data
    noisy_xor()
    measurements()
    imdb = split_in(data / "imdb")
    small_corpora(imdb, data)
    large_corpora(data)
    tokenising(imdb)
    calibration(imdb)


if __name__ == "__main__":
    main()
