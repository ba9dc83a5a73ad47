"""The regressor's kernel against its readable rules, its rules against its predictions, and its accuracy."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from engines import limits
from engines.errors import InputError
from engines.stream import last, snapshots
from engines.tables.amount_cuts import thresholds_for
from engines.tables.builtin import houses
from engines.tables.measurements import Measurements, in_round_figures
from engines.tables.transformer import ThresholdBinarizer
from engines.tsetlin.kernels import simd
from engines.tsetlin.kernels.bank import pack_bits, words_per_half
from engines.tsetlin.kernels.random_numbers import draw, kernel_draws, mask_pool
from engines.tsetlin.regression import machine, rules
from engines.tsetlin.regression.config import RegressorConfig
from engines.tsetlin.regression.estimator import TsetlinRegressor
from engines.tsetlin.regression.machine import RegressionMachine, untrained_state
from engines.tsetlin.regression.training import prepare, train
from engines.tsetlin.rules import Draws, Feedback, Hyperparameters
from tests.engines.tsetlin.other_processors import LINKER, QEMU, under_qemu
from tests.support import assert_same

ROWS, STEPS = 40, 150
SMALL = RegressorConfig(clauses=40, epochs=8)


def test_a_worked_example():
    """Of x0 (+3), NOT x0 (+5), x1 (-1) and NOT x1 (-2), the first and third fire: the vote 2 is 4 short of 6."""
    states, weights = np.eye(4, dtype=int)[[0, 2, 1, 3]] + 1, np.array([3, 5, -1, -2])
    draws = Draws(np.full(4, 0.39), np.full(4, 0.39), np.zeros((4, 4), bool))
    found = rules.update(Hyperparameters(N=2, T=10), states, weights, np.array([True, True]), 6, draws)
    assert (found.vote, found.feedback_chance, found.weights.tolist()) == (2, 0.4, [4, 5, -1, -2])
    assert found.feedback == [Feedback.MEMORISE, Feedback.FORGET, Feedback.INVALIDATE, Feedback.NONE]


def problem(features):
    dense = np.random.default_rng(features).random((ROWS, features)) < 0.5
    return dense, 9 * dense[:, 0] - 6 * (dense[:, -1] & dense[:, 1]) - 2


def tiny(**settings):
    return RegressorConfig.from_settings({"clauses": 7, "T": 8, "literal_budget": 0} | settings)


def by_the_kernel(config, features):
    dense, targets = problem(features)
    fast = RegressionMachine(config, untrained_state(config, features), pack_bits(dense), targets)
    for begin, end in ((0, 7), (7, 2 * ROWS), (2 * ROWS, STEPS)):
        list(fast.learn(begin, end))
    return fast


def assert_follows_the_rules(config, features):
    (dense, targets), fast = problem(features), by_the_kernel(config, features)
    states, weights, events = (part[0] for part in untrained_state(config, features))
    states, weights = states.reshape(config.clauses, -1), weights[0]
    settings = Hyperparameters(config.N, config.T, config.boost, config.literal_budget)
    pool = mask_pool(config.s, 2 * words_per_half(features), config.seed)
    for step in range(STEPS):
        row = fast.order(step // ROWS)[step % ROWS]
        draws = kernel_draws(draw(draw(config.seed, 0), step), pool, config.clauses, features)
        result = rules.update(settings, states, weights, dense[row], targets[row], draws)
        states, weights, events = result.states, result.weights, events + np.eye(4, 3)[result.feedback]
    assert events.sum(axis=0).all(), "every kind of feedback should have occurred"
    for ours, theirs in zip(fast.state(), (states, weights, events), strict=True):
        np.testing.assert_array_equal(ours.ravel(), theirs.ravel())
    included = states.reshape(config.clauses, 2, -1) >= config.N
    np.testing.assert_array_equal(fast.predictor().included, pack_bits(included))


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings", [{}, {"s": 1}, {"s": 3.5, "N": 3, "T": 3}, {"N": 2048, "boost": False}, {"literal_budget": 2}], ids=str
)
@pytest.mark.parametrize("features", [9, 700])
def test_the_kernel_follows_the_rules(settings, features):
    assert_follows_the_rules(tiny(**settings), features)


@pytest.mark.slow
@pytest.mark.skipif(not (QEMU and LINKER), reason="It needs qemu-user-static and binutils-aarch64-linux-gnu")
def test_so_it_does_with_neon(monkeypatch, tmp_path):
    by_the_kernel(tiny(), 9)  # so that no part is compiled for this machine as if it were an ARM
    monkeypatch.setattr(simd, "HAS_MOVEMASK", False)
    monkeypatch.setattr(machine, "train_on_targets", under_qemu(machine.train_on_targets.py_func, tmp_path))
    assert_follows_the_rules(tiny(N=5), 700)
    assert (tmp_path / "program").exists()


@pytest.mark.slow
@pytest.mark.skipif(not simd.HAS_MOVEMASK, reason="It needs an x86 processor")
def test_so_it_does_with_avx2_alone():
    script = "from tests.engines.tsetlin.test_regression import *; assert_follows_the_rules(tiny(N=5), 700)"
    only_avx2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2"}
    assert subprocess.run([sys.executable, "-c", script], env=os.environ | only_avx2, check=False).returncode == 0


@pytest.mark.slow
def test_threads_and_pauses_change_nothing():
    table, config = houses(11_000), RegressorConfig(clauses=20, epochs=1, validation=0.1)  # test rows for two threads
    run = list(snapshots(train(table, config, threads=1)))
    assert [len(each.voters) for each in run[::10]] == [1, 3, 6, 9, 12] and run[-1].done
    assert_same(last(train(table, config, threads=3)), run[-1])
    for earlier in (run[0], run[33]):
        assert_same(last(train(table, earlier.config, earlier)), run[-1])


def with_gaps():
    table, random = houses(300), np.random.default_rng(1)
    columns = {name: values.copy() for name, values in table.columns.items()}
    columns["area"][random.random(300) < 0.1] = np.nan
    columns["district"][random.random(300) < 0.1] = ""
    return replace(table, columns=columns)


def holds(condition, row):
    """A condition as a person reads it. No comparison holds for a gap."""
    if condition.startswith("("):
        return any(holds(part, row) for part in condition[1:-1].split(" OR "))
    name = next(word for word in condition.split() if word in row)
    is_missing = row[name] == "" or row[name] != row[name]
    if condition.endswith("missing") or is_missing:
        return condition == f"{name} is {'' if is_missing else 'not '}missing"
    if isinstance(row[name], str):
        return (condition.split()[-1] == row[name]) == ("=" in condition)
    return eval(condition.replace("≤", "<="), {}, row)


@pytest.mark.slow
def test_the_written_rules_add_up_to_the_prediction():
    table = with_gaps()
    trained = last(train(table, SMALL.with_settings(s=10, literal_budget=0, epochs=30)))
    rows = table.part(np.arange(60))
    rows.columns["age"][0] = np.nan  # training had no such gap
    records, predicted = trained.sum.records(), trained.predict(rows)
    for at, why in enumerate(trained.sum.explain(rows, most_rules=3)):
        row = {name: values[at] for name, values in rows.columns.items()}
        total = sum(each["amount"] for each in records if all(holds(part, row) for part in each["conditions"]))
        explained = why["base"] + sum(rule["amount"] for rule in why["rules"]) + why["others"]
        assert [total, explained, why["value"]] == pytest.approx([predicted[at]] * 3)
    complete = [tuple(each["conditions"]) for each in records if not any("area" in c for c in each["conditions"])]
    assert len(set(complete)) > 0.9 * len(complete), "clauses that ask the same should be one rule"


@pytest.mark.slow
@pytest.mark.parametrize(("factor", "shift"), [(2.0**-60, 0), (2.0**80, 0), (1, -(2.0**30))])
def test_the_unit_of_the_target_does_not_matter(factor, shift):
    table = houses(200)
    usual, other = (
        last(train(each, SMALL, baseline=True))
        for each in (table, replace(table, amounts=table.amounts * factor + shift))
    )
    np.testing.assert_allclose((other.predict(table) - shift) / factor, usual.predict(table), rtol=1e-6)
    np.testing.assert_allclose(
        [rmse / factor for _, rmse in other.baselines], [rmse for _, rmse in usual.baselines], rtol=0.05
    )


@pytest.mark.parametrize(
    ("number", "spread", "written"),
    [
        (12_389.4, 0, "12,400"),
        (-0.001254, 0, "−0.00125"),
        (1.5e-9, 0, "1.5e−09"),
        (-0.001, 50, "0"),
        (1e6 + 0.256, 2, "1,000,000.26"),
    ],
)
def test_round_figures(number, spread, written):
    assert in_round_figures(number, spread) == written


@pytest.mark.parametrize(
    ("amounts", "cause"), [([1, 2, 3], "at least 5"), ([7] * 9, "same in every row"), ([*range(8), 1e200], "beyond")]
)
def test_a_target_that_cannot_be_learned_says_why(amounts, cause):
    table = Measurements.of_amounts({"x": np.arange(len(amounts), dtype=float)}, "y", np.array(amounts, float))
    with pytest.raises(InputError, match=cause):
        last(train(table, SMALL))


def test_auto_takes_fewer_thresholds_where_memory_is_short_and_given_settings_are_refused(limit_runs):
    x = np.random.default_rng(0).random(5000)
    table = Measurements.of_amounts({"x": x}, "y", x)
    limit_runs(4 * limits.MB, True)
    assert 1 < prepare(table, RegressorConfig())[1].thresholds < 200
    with pytest.raises(InputError, match="Lower the clauses, the thresholds"):
        prepare(table, RegressorConfig(thresholds=200))


def made_up(kind, random):
    X = random.lognormal(0, 0.5, (600, 5))
    if kind == "skewed prices":
        return X, 1e5 * X[:, 0] * np.sqrt(X[:, 1]) * random.lognormal(0, 0.2, 600)
    if kind == "counts":
        return X, random.poisson(X[:, 0] * (X[:, 1] > 1))
    return X, X[:, 0] + random.normal(0, 0.15, 600)  # one column of five matters


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["skewed prices", "counts", "a line"])
def test_the_default_is_about_as_good_as_a_forest(kind):
    X, y = made_up(kind, np.random.default_rng(0))
    models = TsetlinRegressor(), RandomForestRegressor(30, random_state=0)
    ours, forest = (np.sqrt(np.mean((model.fit(X[:300], y[:300]).predict(X[300:]) - y[300:]) ** 2)) for model in models)
    assert ours < 1.25 * forest


@pytest.mark.slow
@parametrize_with_checks([TsetlinRegressor(clauses=40, epochs=20)])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.slow
def test_the_estimator_reads_a_data_frame_and_is_the_same_machine():
    table = with_gaps()
    frame = pd.DataFrame(table.columns)
    model = TsetlinRegressor(clauses=40, epochs=8).fit(frame, table.amounts)
    same = last(train(replace(table, test=table), SMALL))
    np.testing.assert_array_equal(model.predict(frame), same.predict(table))
    assert model.rules() == same.sum.records()
    piped = make_pipeline(ThresholdBinarizer(), TsetlinRegressor(clauses=40, epochs=30)).fit(frame, table.amounts)
    assert piped.score(frame, table.amounts) > 0.7


def test_cuts_go_to_the_column_that_decides_the_amount():
    numbers = np.random.default_rng(0).random((600, 12))
    columns = {f"x{at}": values for at, values in enumerate(numbers.T)}
    first, *others = (len(each.cuts) for each in thresholds_for(columns, np.exp(4 * numbers[:, 0]), 200).columns)
    assert first > 150
    assert 1 <= min(others) <= max(others) < 5
