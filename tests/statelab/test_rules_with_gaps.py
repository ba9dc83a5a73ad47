"""Every rule that is shown or exported is true as written, on rows with gaps too."""

import csv
import html
import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import statelab
from engines.stream import last
from engines.tables.dataset import table_dataset
from engines.tables.measurements import Layout, Measurements
from engines.tsetlin.kernels.bank import ORIGINAL
from statelab.figures.tsetlin import clauses, explanations, plane
from statelab.figures.tsetlin.verdict import verdict
from statelab.learners import PATTERNS
from tests.written_rules import holds, votes_by

RELEASED = Path(__file__).parent.parent / "fixtures" / "v2-table-with-gaps.statelab"


def loans(seed, gaps_in=("age", "income", "plan"), rows=150):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": random.integers(18, 80, rows).astype(float),
            "income": random.normal(70, 25, rows).round(1),
            "plan": random.choice(["basic", "plus", "pro"], rows).astype(object),
        }
    )
    for name in gaps_in:
        frame.loc[random.random(rows) < 0.25, name] = None
    is_approved = (~(frame["age"] <= 35) & (frame["income"] > 55)) | (frame["plan"] == "pro")
    frame["label"] = np.where(is_approved ^ (random.random(rows) < 0.1), "yes", "no")
    return frame.dropna(how="all", subset=["age", "income", "plan"]).reset_index(drop=True)


def as_table(frame, names=("age", "income", "plan")):
    layout = Layout((*names, "label"), "label", names[:2], names[2:])
    columns = {name: (frame[name].fillna("") if name == "plan" else frame[name]).to_numpy() for name in names}
    return Measurements(layout, columns, tuple(frame["label"]))


def rows_of(panel):
    cells = (re.findall("<td.*?>(.*?)</td>", row) for row in re.findall("<tr.*?</tr>", panel["html"]))
    return [[html.unescape(re.sub("<.*?>", "", cell)) for cell in row] for row in cells if row]


TRAINING_GAPS = [("age", "income", "plan"), ("age",), ("plan",), ()]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_exported_rules_as_written_give_the_models_votes(cli, tmp_path, seed):
    data, model, new = tmp_path / "loans.csv", tmp_path / "m.statelab", loans(100 + seed)
    loans(seed, TRAINING_GAPS[seed % 4]).to_csv(data, index=False)
    cli("tm", "train", data, "--clauses", 16, "--epochs", 6, "--out", model, *(["--coalesced"] if seed > 5 else []))
    new.to_csv(data, index=False)
    votes = [list(row.values()) for row in cli("tm", "predict", model, data, "--json")["votes"]]
    for name in ("rules.csv", "rules.json"):
        cli("tm", "rules", model, "--out", tmp_path / name)
    in_csv = csv.DictReader((tmp_path / "rules.csv").read_text("utf-8-sig").splitlines())
    in_json = json.loads((tmp_path / "rules.json").read_bytes())["rules"]
    for rules in (in_csv, in_json, statelab.load(model).rules()):
        assert votes_by(rules, ("no", "yes"), new).tolist() == votes


@pytest.mark.slow
@pytest.mark.parametrize("output", ["default", "pandas"])
@pytest.mark.parametrize("gaps_in", TRAINING_GAPS, ids=str)
def test_the_estimators_rules_as_written_give_its_votes(gaps_in, output):
    train, new = loans(0, gaps_in), loans(1).drop(columns="label")
    model = make_pipeline(statelab.ThresholdBinarizer(), statelab.TsetlinClassifier(clauses=16, epochs=6))
    thresholds, machine = model.set_output(transform=output).fit(train.drop(columns="label"), train["label"])
    votes = votes_by(machine.rules(thresholds), machine.classes_, new)
    np.testing.assert_array_equal(votes, machine.votes(thresholds.transform(new)))
    for row, why in enumerate(machine.explain(thresholds.transform(new[:20]), thresholds, most_clauses=1000)):
        assert votes_by(why["clauses"], machine.classes_, new[row : row + 1])[0].tolist() == votes[row].tolist()
        assert list(why["votes"].values()) == votes[row].tolist()


def test_a_first_gap_after_fitting_reaches_other_estimators_as_the_median():
    train, new = loans(0, ()), loans(1, ("age",)).drop(columns="label")
    X, y = train.drop(columns="label"), train["label"]
    filled = new.fillna({"age": X["age"].median()})
    beside_text = make_column_transformer(
        (statelab.ThresholdBinarizer(), ["age", "income"]), (CountVectorizer(), "plan"), sparse_threshold=1
    )
    for model in (
        make_pipeline(statelab.ThresholdBinarizer(), LogisticRegression()).fit(X, y),
        make_pipeline(beside_text, statelab.TsetlinClassifier(epochs=2)).fit(X, y),
    ):
        np.testing.assert_array_equal(model.predict_proba(new), model.predict_proba(filled))


@pytest.mark.parametrize("binarize", [None, 0])
def test_a_later_batch_with_a_first_gap_is_learned_and_then_predicted_by_the_rules(binarize):
    first, later = loans(0, ()), loans(1)
    thresholds = statelab.ThresholdBinarizer().fit(first.drop(columns="label"))
    matrix = thresholds.transform(later.drop(columns="label"))
    machine = statelab.TsetlinClassifier(clauses=16, binarize=binarize).partial_fit(matrix, later["label"])
    np.testing.assert_array_equal(machine.votes(matrix), votes_by(machine.rules(thresholds), machine.classes_, later))


def test_a_run_in_format_2_votes_as_it_did_and_its_rules_are_true():
    model = statelab.load(RELEASED)
    rows = [(None, 90, "basic"), (None, 25, "plus"), (22, None, "basic"), (60, None, ""), (None, None, "pro")]
    assert model.votes(rows).tolist() == [[-56, 43], [-2, -1], [35, -24], [-27, 37], [-59, 44]]
    np.testing.assert_array_equal(votes_by(model.rules(), model.classes, loans(0)), model.votes(loans(0)))


def test_a_saved_run_is_shown_and_resumed_with_its_own_thresholds():
    snapshot, table = statelab.load(RELEASED).snapshot, as_table(loans(0))
    assert PATTERNS.dataset(snapshot, table).featuriser == snapshot.thresholds
    resumed = last(PATTERNS.train(table, snapshot.config.with_settings(epochs=7), snapshot))
    assert resumed.thresholds == snapshot.thresholds


@pytest.mark.filterwarnings("ignore:.*a gap in 'age'")
def test_a_run_in_format_2_resumes_from_its_file_where_a_question_mark_was_a_category(cli, tmp_path):
    unfinished, data = RELEASED.with_name("v2-unfinished.statelab"), RELEASED.with_name("v2-unfinished.csv")
    cli("tm", "train", data, "--resume", unfinished, "--out", tmp_path / "m.statelab")
    rows = [(None, 90, "?"), (30, None, "basic"), (60, 70, "")]
    for model in (statelab.load(tmp_path / "m.statelab"), statelab.train_classifier(data, resume=unfinished)):
        assert model.votes(rows).tolist() == [[-14, -1], [-21, -1], [-38, 20]]


@pytest.mark.slow
@pytest.mark.parametrize("gap_in_held_out_row", [False, True])
def test_the_pages_rules_find_what_they_say_and_explain_only_with_rules_that_hold(gap_in_held_out_row):
    frame, new = loans(0, ("age",)), loans(1)
    if gap_in_held_out_row:
        frame.loc[table_dataset(as_table(frame), 20, 0).test.places[0], "income"] = None
    table = as_table(frame)
    snapshot = last(PATTERNS.train_cell(table, PATTERNS.config(clauses=20, epochs=10)))
    train = PATTERNS.dataset(snapshot, table).train
    learned, leading = frame.iloc[train.places], rows_of(clauses.leading_rules(snapshot, train))
    assert len(leading) > 2
    for name, rule, finds, right in leading:
        found, is_own = holds(rule, learned), (learned["label"] == name).to_numpy()
        assert (finds, right) == (f"{found[is_own].mean():.0%}", f"{is_own[found].mean():.0%}")
    for row in range(30):
        fired = rows_of(explanations.of_row(snapshot, as_table(new), row))[5:]  # after 3 cells and 2 classes
        assert all(holds(rule, new[row : row + 1]) for _, _, rule, _ in fired)


def test_a_clause_that_only_gaps_satisfy_has_no_rectangle():
    table = as_table(loans(0), ("age", "income"))
    trained = last(PATTERNS.train_cell(table, PATTERNS.config(clauses=2, epochs=1)))
    states, missing = np.zeros_like(trained.states), trained.terms.index("age is missing")
    states[0, :, ORIGINAL, missing] = states[0, 1, ORIGINAL, missing - 1] = trained.config.N
    snapshot = replace(trained, states=states)
    assert "lab-rectangle" not in plane.regions(snapshot, table)["svg"]
    shown = {rule for *_, rule in rows_of(plane.clause_list(snapshot))}
    assert shown == {"age is missing"}


@pytest.mark.slow
def test_categories_without_a_feature_are_named_by_the_command_and_the_page(cli, tmp_path):
    towns = np.arange(1200) % 120
    frame = pd.DataFrame({"town": [f"t{town}" for town in towns], "size": towns % 7 / 2, "label": towns % 2})
    frame.to_csv(data := tmp_path / "towns.csv", index=False)
    found = cli("tm", "train", data, "--json")
    assert (found["accuracy"] > 0.95, found["notes"]) == (True, [])
    said = "the rarest 70 of the 120"
    assert said in cli("tm", "train", data, "--thresholds", 1, "--epochs", 1, "--out", tmp_path / "m.statelab")
    assert said in verdict(statelab.load(tmp_path / "m.statelab").snapshot)["html"]


def test_clauses_have_one_number_and_classes_their_names():
    model = statelab.load(RELEASED)
    rule = model.rules(last_epoch=True)[-1]
    figure = model.literal_figures(clause=rule["clause"], of_class=rule["class"])["state_space"]
    assert f"clause {rule['clause']}" in figure.layout.title.text
    states, _ = model.snapshot.states_and_weights(model.classes.index(rule["class"]))
    np.testing.assert_array_equal(figure.data[0].y, states[rule["clause"] - 1, ORIGINAL])
    for wrong in ({"clause": 0}, {"clause": 11}, {"of_class": "maybe"}, {"of_class": 2}):
        with pytest.raises(statelab.InputError, match="There is no"):
            model.literal_figures(**wrong)
