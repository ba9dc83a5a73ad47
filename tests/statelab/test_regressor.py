"""A numeric target through the commands, Python, saved runs, batches and figures."""

import csv
import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import statelab
from engines.scores import ErrorBaseline
from engines.tables.builtin import houses
from statelab.figures.regression import errors, rules
from statelab.learners import REGRESSOR
from tests.panels import by_name, close, tables, text, traces
from tests.replays import last_panels

pytestmark = pytest.mark.slow

QUICK = ("--clauses", 60, "--epochs", 20)


def frame_of_houses(rows=200):
    table = houses(rows)
    return pd.DataFrame({**table.columns, "price": table.amounts})


@pytest.fixture(scope="module")
def run():
    return statelab.train_regressor(frame_of_houses(), clauses=60, epochs=20)


def test_train_predict_and_export(cli, tmp_path):
    frame, model = frame_of_houses(), tmp_path / "model.statelab"
    frame[:150].to_csv(train := tmp_path / "homes.csv", index=False)
    frame[150:].to_csv(test := tmp_path / "later.csv", index=False)
    found = cli("tm", "train", train, "--test", test, *QUICK, "--out", model, "--json")
    assert (found["task"], found["label_column"], found["feature_columns"]) == ("regress", "price", [*frame][:-1])
    assert found["baselines"].keys() == {"mean", "random forest", "linear model"}
    assert found["rmse"] < found["baselines"]["mean"] / 2

    answers = cli("tm", "predict", model, test, "--out", out := tmp_path / "answers.csv", "--json")
    misses = np.array(answers["values"]) - frame["price"][150:]
    assert [np.sqrt(np.mean(misses**2)), answers["rmse"]] == pytest.approx([found["rmse"]] * 2)
    assert close(pd.read_csv(out)[["predicted_value", "missed_by"]].T, [answers["values"], misses], within=0.1)

    (new := tmp_path / "new.csv").write_text("garden,district,age,area\nyes,centre,5,90\n,,,\n")
    assert re.fullmatch(r"2\t\d{6}(\.\d)?\n3\t\n", cli("tm", "predict", model, new))
    assert cli("tm", "predict", model, new, "--json")["values"][1] is None

    for name in ("rules.csv", "rules.json") * 2:  # an earlier export may be replaced
        cli("tm", "rules", model, "--out", tmp_path / name)
    base, *written = csv.DictReader((tmp_path / "rules.csv").read_text("utf-8-sig").splitlines())
    assert base["rule"].startswith("starts from 2") and float(base["amount"]) == found["base"]
    assert all(re.fullmatch(r"(adds|subtracts) [\d,.]+ if .+", each["rule"]) for each in written)
    assert json.loads((tmp_path / "rules.json").read_text())["rules"] == statelab.load(model).rules()


def test_ratings_are_classes_until_the_task_says_otherwise(cli, tmp_path):
    frame = frame_of_houses()
    frame["target"] = pd.qcut(frame.pop("price"), 5, labels=False) + 1
    frame.to_csv(file := tmp_path / "ratings.csv", index=False)
    assert "taken as classes. To take them as amounts, add --task regress" in cli("tm", "train", file, *QUICK)
    assert "add --task classify" in cli("tm", "train", file, *QUICK, "--task", "regress")
    assert "an example to classify" in cli("tm", "train", "builtin:iris", "--task", "regress", fails=True)
    assert "no setting 'coalesced'" in cli("tm", "train", "builtin:houses", "--coalesced", fails=True)


def test_python_has_the_commands_reach(run, tmp_path):
    frame = frame_of_houses()
    same = statelab.train_classifier(frame, clauses=60, epochs=20)
    run.save(path := tmp_path / "run.statelab")
    values = run.predict(frame)
    for other in (same, statelab.load(path), statelab.train_regressor(frame, resume=path)):
        np.testing.assert_array_equal(other.predict(frame), values)
    assert close(statelab.predict(path, frame).to_frame()["predicted_value"], values, within=0.1)
    assert {"error", "predictions", "state_space"} <= run.figures().keys()


def test_a_replay_holds_rows_only_if_it_is_asked_to(run, tmp_path):
    for with_examples, title in ((False, "Typical miss"), (True, "Predicted against true")):
        with pytest.warns(UserWarning, match="the replay holds"):
            run.save(path := tmp_path / f"{with_examples}.html", with_examples)
        panels = last_panels(path)
        assert panels["fit"]["title"].startswith(title) and ("explanation" in panels) == with_examples


def test_a_sweep_and_a_search_choose_the_lowest_error(tmp_path):
    (spec := tmp_path / "sweep.toml").write_text(
        'learner = "classifier"\ndata = "builtin:curve"\nsettings.clauses = 20\nvary.epochs = [1, 30]\n'
    )
    short, long = statelab.sweep(spec).cells
    assert long["validation_rmse"] < short["validation_rmse"]
    assert long["validation_accuracy"] > short["validation_accuracy"], "the best is chosen by this"
    found = statelab.tune("builtin:curve", "regressor", vary={"epochs": [1, 30]}, trials=4, clauses=20)
    best = statelab.train_regressor("builtin:curve", **found.best).summary()
    assert (found.validation_accuracy, found.test_accuracy) == (best["validation_accuracy"], best["r2"])


def test_the_sum_on_show_adds_up_as_it_is_written(run):
    table = houses(200)
    for row in range(5):
        (terms,) = tables(rules.of_row(run.snapshot, table, row))
        *parts, total = (float(re.sub("[ ,=+]", "", amount).replace("−", "-")) for amount, _ in terms)
        assert sum(parts) == total == pytest.approx(run.snapshot.predict(table)[row], abs=50)


def test_the_curve_and_the_points_are_the_predictions(run):
    curved = statelab.train_regressor("builtin:curve", clauses=20, epochs=20)
    *_, one, _, whole = by_name(REGRESSOR.picture(curved.snapshot, None)).values()
    middles = np.reshape(whole["x"], (-1, 2)).mean(axis=1)
    assert close(whole["y"][::2], curved.predict(middles.tolist()), within=0.001)
    assert np.ptp(one["y"]) == pytest.approx(abs(curved.rules()[1]["amount"]), abs=0.001)

    _, points = traces(run._learners_panels()["predictions"])
    assert np.sqrt(np.mean(np.subtract(points["x"], points["y"]) ** 2)) == pytest.approx(
        run.summary()["rmse"], rel=1e-3
    )


@pytest.mark.parametrize(
    ("rmse", "forest", "opening"),
    [
        (101, 90, "It did not work:"),
        (95, 90, "It may not have worked"),
        (75, 90, "It worked only in part:"),
        (40, 20, "It worked, though a standard method does better:"),
        (40, 38, "It worked:"),
    ],
)
def test_the_verdict_says_first_whether_it_worked(run, rmse, forest, opening):
    scores = {"errors": np.full((1, 3), float(rmse)), "baselines": (ErrorBaseline("random forest", forest),)}
    assert text(errors.verdict(replace(run.snapshot, guessing_rmse=100, **scores))).startswith(opening)


def test_a_machine_that_is_worse_than_guessing_explains_nothing():
    noise = np.random.default_rng(0).normal(size=(100, 2)).round(2)
    found = statelab.train_regressor(list(map(tuple, noise.tolist())), clauses=60, epochs=100).snapshot
    assert found.summary()["r2"] < 0
    assert "It explains none of the variance." in text(errors.scores(found))
