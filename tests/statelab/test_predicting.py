"""Many rows are labelled in pieces, with progress, and any script's letters reach a redirected output."""

import io
import json
import sys
import tracemalloc
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline

import statelab
from engines import answers
from engines.tables.measurements import Measurements
from statelab.cli import main
from tests.support import fruit_csv


def run(monkeypatch, *words):
    monkeypatch.setattr(sys, "argv", ["statelab", *map(str, words)])
    with suppress(SystemExit):
        main()


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["--details"], ["--json"]], ids=str)
@pytest.mark.parametrize("kind", ["table", "corpus"])
def test_pieces_give_the_same_output_and_report_progress(cli, corpus_file, tmp_path, monkeypatch, capsys, kind, flags):
    if kind == "table":
        corpus_file.write_text(fruit_csv())
    cli("tm", "train", corpus_file, "--epochs", 2, "--out", tmp_path / "m.statelab")
    run(monkeypatch, "tm", "predict", tmp_path / "m.statelab", corpus_file, *flags)
    whole = capsys.readouterr()
    monkeypatch.setattr(answers, "_PIECE_SIZE", 2000)
    run(monkeypatch, "tm", "predict", tmp_path / "m.statelab", corpus_file, *flags)
    in_pieces = capsys.readouterr()
    assert in_pieces.out == whole.out != ""
    assert 1 < in_pieces.err.count("Labelled") <= 10
    assert "Labelled" not in whole.err


def peak_of(work, *arguments):
    tracemalloc.start()
    try:
        work(*arguments)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.slow
def test_predicting_takes_little_memory_beside_the_rows():
    """All the rows' thresholds at once would take 100 MB for their ones alone."""
    X, names = np.random.default_rng(0).random((40_000, 50)), [f"x{at}" for at in range(50)]
    y = np.where(X[:300, 0] > 0.5, "high", "low")
    snapshot = statelab.train_classifier(pd.DataFrame(X[:300], columns=names).assign(label=y), epochs=1).snapshot
    assert peak_of(snapshot.predict, Measurements.of_numbers(names, X)) < 100e6
    binarizer, machine = make_pipeline(statelab.ThresholdBinarizer(), statelab.TsetlinClassifier(epochs=1)).fit(
        X[:300], y
    )
    assert peak_of(binarizer.transform, X) < 100e6
    assert peak_of(machine.predict_proba, binarizer.transform(X)) < 100e6


def test_python_predicts_texts_in_pieces_as_at_once(corpus, monkeypatch):
    model = statelab.train_classifier(zip(corpus.texts, corpus.labels, strict=True), epochs=2)
    labels, votes = model.predict(corpus.texts), model.votes(corpus.texts)
    monkeypatch.setattr(answers, "_PIECE_SIZE", 5000)
    assert model.predict(corpus.texts) == labels
    np.testing.assert_array_equal(model.votes(corpus.texts), votes)
    assert (model.predict([]), model.predict_proba([]).shape) == ([], (0, 3))


def test_a_redirected_output_with_a_windows_code_page_gets_every_letter(tmp_path, monkeypatch):
    data, model = tmp_path / "отзывы.csv", tmp_path / "m.statelab"
    data.write_text("text,label\n" + "отличный добрый фильм,хорошо\nскучный долгий фильм,плохо\n" * 10, "utf-8")

    def printed(*words):
        streams = [io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True) for _ in range(2)]
        monkeypatch.setattr(sys, "stdout", streams[0])
        monkeypatch.setattr(sys, "stderr", streams[1])
        run(monkeypatch, *words)
        return "".join(stream.buffer.getvalue().decode() for stream in streams)

    assert "хорошо" in printed("tm", "train", data, "--epochs", 5, "--out", model)
    assert printed("tm", "predict", model, data).startswith("2\tхорошо")
    assert json.loads(printed("tm", "predict", model, data, "--json"))["labels"][0] == "хорошо"
    assert "хорошо" in printed("corpus", "inspect", data)
    assert "отзывы.csv" in printed("tm", "predict", data, data)
