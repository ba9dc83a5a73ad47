"""Classifiers of tables and of text, from the command line and from Python."""

import csv
import json
import os
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import statelab
from engines.stream import last, snapshots
from engines.tables.measurements import Measurements
from engines.text.corpus import Corpus
from statelab.data.tables import Points
from statelab.figures.tsetlin import clauses, explanations, plane, scores
from statelab.learners import CLASSIFIER, PATTERNS
from statelab.runs.history import FEWEST_FRAMES, HISTORY_BYTES, History, size_of
from tests.support import as_csv, assert_same, fruit_csv, topical_corpus


@pytest.fixture(autouse=True)
def folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    Path("fruit.csv").write_text(fruit_csv())


@pytest.mark.slow
def test_a_table_trains_and_predicts_with_no_option(cli):
    trained = cli("tm", "train", "fruit.csv", "--out", "m.statelab", "--json")
    assert (trained["accuracy"], trained["columns"]["unused"]) == (1, ["id"])
    assert trained["per_class"]["plum"] == {"precision": 1, "recall": 1, "f1": 1, "examples": 4}
    assert list(trained["baselines"]) == ["commonest class", "random forest", "decision tree"]
    assert cli("tm", "predict", "m.statelab", "fruit.csv", "--json")["accuracy"] == 1

    Path("new.csv").write_text("skin,length,weight\nyellow,19.5,\n\nblue,3.2,11\n")
    new = cli("tm", "predict", "m.statelab", "new.csv", "--json")
    assert (new["labels"], new["rows"], "accuracy" in new) == (["banana", None, "plum"], [2, 3, 4], False)
    for label, votes, chances in zip(new["labels"][::2], new["votes"][::2], new["probabilities"][::2], strict=True):
        assert max(votes, key=votes.get) == max(chances, key=chances.get) == label
        assert sum(chances.values()) == pytest.approx(1)
    assert cli("tm", "predict", "m.statelab", "new.csv") == "2\tbanana\n3\t\n4\tplum\n"
    assert re.match(r"2\tbanana\t[\d.]+%\tbanana \+\d+, ", cli("tm", "predict", "m.statelab", "new.csv", "--details"))


def test_a_labelled_corpus_is_scored_apart_from_labels_that_the_model_lacks(cli, corpus_file):
    assert "TF-IDF linear SVM" in cli("tm", "train", corpus_file, "--epochs", 5, "--out", "m.statelab")
    Path("new.csv").write_text("text,label\ncow barn,Farm\nship sail,city\ntram tower,\nhay cow,moon\n")
    found = cli("tm", "predict", "m.statelab", "new.csv", "--json")
    assert (found["labels"], found["accuracy"]) == (["farm", "sea", "city", "farm"], 0.5)


@pytest.mark.slow
@pytest.mark.parametrize(
    "data",
    [
        ["fruit.csv", "--test", "fruit.csv", "--skip-columns", "skin"],
        ["builtin:wine"],
        ["builtin:points:shape=xor,added=0.5:0.5:b 0:0:a"],
    ],
    ids=str,
)
def test_a_saved_tables_command_repeats_it(cli, data):
    cli("tm", "train", *data, "--epochs", 3, "--out", "first.statelab")
    first = statelab.load("first.statelab")
    cli(*shlex.split(first.command)[1:], "--out", "second.statelab")
    assert_same(statelab.load("second.statelab").snapshot, first.snapshot)


@pytest.mark.parametrize("learner", ["classifier", "patterns"])
def test_a_table_is_swept(cli, learner):
    Path("s.toml").write_text(f'learner = "{learner}"\ndata = "fruit.csv"\n[vary]\nthresholds = [2, "auto"]')
    cells = cli("sweep", "s.toml", "--out", "results", "--json")["cells"]
    assert [(cell["thresholds"], cell["accuracy"] > 0.9) for cell in cells] == [(2, True), ("auto", True)]


@pytest.mark.parametrize("settings", [[], ["--coalesced"]], ids=str)
def test_the_exported_rules_add_up_to_the_votes(cli, corpus_file, settings):
    cli("tm", "train", corpus_file, "--epochs", 4, "--clauses", 10, "--out", "m.statelab", *settings)
    for name in ("rules.json", "rules.csv", "rules.csv"):
        cli("tm", "rules", "m.statelab", "--out", name)
    rules, model, text = (
        json.loads(Path("rules.json").read_text())["rules"],
        statelab.load("m.statelab"),
        "cow ship hay",
    )
    present = {model.snapshot.terms[at] for at in model.snapshot.features_in([text]).indices}
    fired = [rule for rule in rules if present >= set(rule["required"]) and present.isdisjoint(rule["forbidden"])]
    votes = [sum(rule["weight"] for rule in fired if rule["class"] == name) for name in model.classes]
    assert votes == model.votes([text])[0].tolist()
    with Path("rules.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["rule"] for row in csv.DictReader(file)] == [rule["rule"] for rule in rules]


@pytest.mark.parametrize(("fuzzy", "version", "column"), [(1, 1, None), (3, 2, "3")])
def test_exported_rules_say_whether_they_are_fuzzy(cli, fuzzy, version, column):
    cli("tm", "train", "builtin:iris", "--epochs", 2, "--clauses", 6, "--fuzzy", fuzzy, "--out", "m.statelab")
    for name in ("rules.json", "rules.csv") * 2:  # each may replace the one before
        cli("tm", "rules", "m.statelab", "--out", name)
    exported = json.loads(Path("rules.json").read_text())
    assert (exported["version"], {rule.get("fuzzy", 1) for rule in exported["rules"]}) == (version, {fuzzy})
    with Path("rules.csv").open(encoding="utf-8-sig", newline="") as file:
        assert {row.get("fuzzy") for row in csv.DictReader(file)} == {column}


def test_a_data_frame_of_measurements():
    frame = pd.read_csv("fruit.csv", sep=";", decimal=",").dropna()
    model = statelab.train_classifier(frame, epochs=10)
    assert model.predict(frame.drop(columns=["id", "fruit"])) == frame["fruit"].tolist()
    assert model.predict([{"length": 19, "weight": 120, "skin": "yellow"}]) == ["banana"]
    assert model.predict_proba([(3.125, 10, "purple")]).argmax() == model.classes.index("plum")
    assert any(re.fullmatch(r"[\d.]+ < length ≤ [\d.]+", part) for rule in model.rules() for part in rule["required"])


def test_the_plane_shows_what_the_machine_decides():
    table = Points().load()
    snapshot = last(PATTERNS.train_cell(table, PATTERNS.config(clauses=20, epochs=5)))
    places = np.random.default_rng(0).uniform(-1, 1, (300, 2))
    cells = [
        np.searchsorted(column.cuts, along) for column, along in zip(snapshot.thresholds.columns, places.T, strict=True)
    ]
    drawn = plane.winners_by_cell(snapshot)[*cells]
    decided = np.array(snapshot.predict(Measurements.of_numbers("xy", places)))
    assert (np.array(snapshot.classes)[drawn] == decided)[drawn >= 0].all()
    assert (drawn >= 0).mean() > 0.9
    assert plane.regions(snapshot, table)["svg"].count('class="lab-point') == 200


def test_the_most_telling_rules_each_say_something_new():
    values = np.random.default_rng(0).integers(0, 10, (400, 2))
    table = Measurements.of_numbers("xy", values, np.where(values.max(axis=1) > 7, "high", "low"))
    snapshot = last(PATTERNS.train_cell(table, PATTERNS.config(epochs=20)))
    shown = clauses.leading_rules(snapshot, PATTERNS.dataset(snapshot, table).train)["html"]
    rules = [re.sub("<.*?>", "", rule) for rule in re.findall('<td class="lab-rule">(.*?)</td>', shown)]
    assert sorted(rules) == ["x &gt; 7", "x ≤ 7 AND y ≤ 7", "y &gt; 7"]


def test_a_cell_lists_its_examples_and_a_tie_is_called_one(corpus):
    untrained, *_, early = list(snapshots(CLASSIFIER.train(corpus, CLASSIFIER.config(epochs=1))))[:3]
    test = CLASSIFIER.dataset(early, corpus).test
    for cell in np.ndindex(3, 3):
        listed = scores.examples_in_cell(early, test, lambda _: "<b>", cell)["html"]
        assert listed.count("&lt;b&gt;") == early.confusion[cell]
    assert "A tie. No rule fits" in explanations.of_text(untrained, "cow")["html"]


def test_twenty_classes_keep_their_labels_and_can_be_rewound():
    labels = tuple(f"comp.sys.vendor{number % 20}.hardware.peripherals" for number in range(100))
    corpus = Corpus(tuple(" ".join(f"w{row}x{at}" for at in range(50)) for row in range(100)), labels)
    history = History()
    for snapshot in snapshots(CLASSIFIER.train(corpus, CLASSIFIER.config(preset="quick"))):
        history.add(snapshot)
    assert size_of(snapshot) > HISTORY_BYTES / 2
    assert len(history.frames) == FEWEST_FRAMES
    assert scores.confusion(snapshot)["layout"]["yaxis"]["ticktext"] == sorted(set(labels))


def test_a_label_in_doubt_is_asked_for_and_the_result_says_what_was_read(cli):
    frame = pd.DataFrame(
        {"id": range(30), "survived": [0, 1] * 15, "class": list("abc") * 10, "age": np.arange(30) / 4}
    )
    with pytest.raises(statelab.Question, match="--label-column survived") as asked:
        statelab.train_classifier(frame)
    option, value, _ = asked.value.candidates[0]
    assert statelab.train_classifier(frame, epochs=1, **{option: value}).findings()["label_column"] == "survived"

    frame.to_csv("ship.csv", index=False)
    trained = cli("tm", "train", "ship.csv", *asked.value.candidates[1].flag.split(), "--epochs", "1", "--json")
    assert (trained["label_column"], trained["feature_columns"]) == ("class", ["survived", "age"])
    assert trained["left_out"] == {"id": "an id: it only tells the rows apart"}


def test_a_corpus_is_tested_on_a_file_with_its_own_columns(cli):
    Path("a.csv").write_text("text,label\n" + "good fun,pos\nbad mess,neg\n" * 5)
    Path("b.csv").write_text("gold,source,words\npos,web,good fun\nneg,web,bad mess\n")
    said = cli("tm", "train", "a.csv", "--test", "b.csv", "--test-columns", "text=words, label=gold")
    assert said.startswith("Learning 'label' from 'text'.\nAccuracy on 2 held-out documents: 100.00%")


@pytest.mark.skipif(not Path("/dev/fd").is_dir(), reason="It needs pipes that have a path")
@pytest.mark.parametrize("content", [fruit_csv(), as_csv(topical_corpus(60))], ids=["table", "text"])
def test_a_pipe_is_learned_from_as_its_file_is(cli, content):
    Path("data.csv").write_text(content)
    reading, writing = os.pipe()
    os.write(writing, content.encode())
    os.close(writing)
    piped, saved = (cli("tm", "train", name, "--epochs", 2, "--json") for name in (f"/dev/fd/{reading}", "data.csv"))
    os.close(reading)
    assert (piped["accuracy"], piped["baselines"]) == (saved["accuracy"], saved["baselines"])
