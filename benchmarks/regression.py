"""The regressor with no setting touched, beside a random forest and a linear model: RMSE, and seconds to fit."""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from sklearn import datasets
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold

import statelab
from benchmarks.support.common import heading, row
from engines.scores import misses_of
from engines.tables.regression_baselines import FOREST, LINEAR
from engines.tsetlin.regression.estimator import TsetlinRegressor


def standard_sets() -> Iterator[tuple[str, tuple[np.ndarray, np.ndarray]]]:
    """The noise of the second and third Friedman sets is a third of their signal, as in Friedman (1991)."""
    yield "Diabetes", datasets.load_diabetes(return_X_y=True)
    for number, noise in ((1, 1), (2, 125), (3, 0.1)):
        make = getattr(datasets, f"make_friedman{number}")
        yield f"Friedman {number}", make(1000, noise=noise, random_state=0)
        yield f"Friedman {number}, without noise", make(1000, random_state=0)


def cross_validated(model: Any, X: np.ndarray, y: np.ndarray, folds: int) -> tuple[float, float]:
    """The RMSE over all rows, and the processor's seconds for one fit."""
    predicted, seconds = np.zeros(len(y)), 0.0
    for train, test in KFold(folds, shuffle=True, random_state=0).split(X):
        started = time.process_time()
        model.fit(X[train], y[train])
        seconds += time.process_time() - started
        predicted[test] = model.predict(X[test])
    return misses_of(y, predicted).rmse, seconds / folds


def on_standard_sets(folds: int) -> None:
    TsetlinRegressor(epochs=1).fit([[0], [1]], [0, 1]).predict([[0]])  # compiles the kernels
    heading(f"RMSE in {folds} folds", "Ours", "Random forest", "Linear model", "Ours ÷ forest", "Seconds: ours; forest")
    ratios = []
    for name, (X, y) in standard_sets():
        models = TsetlinRegressor(threads=1), RandomForestRegressor(random_state=0), LinearRegression()
        errors, seconds = zip(*(cross_validated(model, X, y, folds) for model in models), strict=True)
        ratios.append(errors[0] / errors[1])
        row(name, *(f"{error:.3g}" for error in errors), f"{ratios[-1]:.2f}", f"{seconds[0]:.1f}; {seconds[1]:.1f}")
    row("Mean", "", "", "", f"{fmean(ratios):.2f}", "")


def on_files(files: list[Path]) -> None:
    heading("RMSE on a fifth held out", "Rows", "Ours", "Random forest", "Linear model", "Ours ÷ forest", "Seconds")
    for file in files:
        found: dict[str, Any] = statelab.train_regressor(file).findings()
        errors = found["rmse"], found["baselines"][FOREST], found["baselines"][LINEAR]
        ratio, seconds = f"{errors[0] / errors[1]:.2f}", f"{found['train_seconds']:.1f}"
        row(file.stem, f"{found['rows']:,}", *(f"{error:.3g}" for error in errors), ratio, seconds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="tables to use instead, with the target last")
    parser.add_argument("--folds", type=int, default=5)
    given = parser.parse_args()
    if given.files:
        on_files(given.files)
    else:
        on_standard_sets(given.folds)
