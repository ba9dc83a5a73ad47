"""How well a classifier does on each class, how far a regressor misses, and what to compare them with."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int


class Baseline(NamedTuple):
    """Another model's accuracy, from the same training rows and on the same test rows."""

    name: str
    accuracy: float


class ErrorBaseline(NamedTuple):
    """Another regressor's error, from the same training rows and on the same test rows."""

    name: str
    rmse: float


class Comparison(NamedTuple):
    """Baselines that are yet to be fitted."""

    fit: Callable[[], tuple[Baseline, ...]]
    peak_bytes: float


class ErrorComparison(NamedTuple):
    """The same for a regressor."""

    fit: Callable[[], tuple[ErrorBaseline, ...]]
    peak_bytes: float


class ClassScore(NamedTuple):
    precision: float  # of the examples that were given this class, the share that have it
    recall: float  # of the examples that have this class, the share that were given it
    f1: float  # their harmonic mean
    examples: int


def confusion_matrix(true: np.ndarray, predicted: np.ndarray, classes: int) -> Int[np.ndarray, "true predicted"]:
    """How often each class was taken for each."""
    confusion = np.zeros((classes, classes), np.int64)
    np.add.at(confusion, (true, predicted), 1)
    return confusion


def class_scores(confusion: Int[np.ndarray, "true predicted"]) -> list[ClassScore]:
    """A share of no examples counts as 0, as in scikit-learn."""
    counts = zip(*(count.tolist() for count in (confusion.diagonal(), confusion.sum(0), confusion.sum(1))), strict=True)
    return [
        ClassScore(right / max(given, 1), right / max(having, 1), 2 * right / max(given + having, 1), having)
        for right, given, having in counts
    ]


def macro_f1(confusion: Int[np.ndarray, "true predicted"]) -> float:
    """The mean F1 of the classes that occur or are predicted."""
    in_use = confusion.sum(axis=0) + confusion.sum(axis=1) > 0
    return float(np.mean([score.f1 for score in class_scores(confusion)], where=in_use))


class Misses(NamedTuple):
    """How far predicted amounts lie from the true ones."""

    rmse: float  # √mean(miss²)
    mae: float  # mean |miss|
    r2: float  # 1 − mean(miss²) / variance(true): the share of the variance that is explained. NaN if there is none


def misses_of(true: Float[np.ndarray, " row"], predicted: Float[np.ndarray, " row"] | float) -> Misses:
    """`misses_of(np.array([1, 3]), 2)` is (1, 1, 0)."""
    misses, variance = predicted - true, float(true.var())
    squared = float(np.mean(misses**2))
    return Misses(math.sqrt(squared), float(np.abs(misses).mean()), 1 - squared / variance if variance else math.nan)
