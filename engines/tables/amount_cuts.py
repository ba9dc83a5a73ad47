"""Where to cut a table's columns when the target is an amount."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from jaxtyping import Float

from engines.tables.column_features import ColumnFeatures
from engines.tables.cuts import cut_between
from engines.tables.thresholds import Thresholds

_CUTS_IN_ALL = 1000
_MOST_ROWS_FOR_CUTS = 20_000
_CELLS_FOR_IMPORTANCE = 60_000
_FEWEST_ROWS_FOR_IMPORTANCE = 500


def _standardised(amounts: np.ndarray) -> np.ndarray:
    """A tree takes a tiny variance for none."""
    return (amounts - amounts.mean()) / (amounts.std() or 1)


def _telling_cuts(numbers: np.ndarray, amounts: np.ndarray, count: int) -> set[float]:
    """Where the amount changes most: the splits of a regression tree on this column alone.

    Among the few largest houses prices differ most, and quantiles would put all of those in one step.
    """
    from sklearn.tree import DecisionTreeRegressor

    values, ranks = np.unique(numbers, return_inverse=True)
    tree = DecisionTreeRegressor(max_leaf_nodes=count + 1, random_state=0)
    nodes = tree.fit(ranks[:, None], _standardised(amounts)).tree_
    return {cut_between(*values[int(place) :][:2].tolist()) for place in nodes.threshold[nodes.feature >= 0]}


def _cut_counts(columns: Mapping[str, np.ndarray], amounts: np.ndarray, most: int) -> dict[str, int]:
    """For each column of numbers: `most` × (its importance / the highest)^0.7, and at least 1.

    A column's importance is the variance that its splits explain in ten trees. With as many cuts on every column,
    clauses would spread over those that hardly matter, and blur one that nearly decides the amount.
    """
    from sklearn.ensemble import RandomForestRegressor

    ranks = np.column_stack([np.unique(values, return_inverse=True)[1] for values in columns.values()])
    forest = RandomForestRegressor(10, random_state=0).fit(ranks, _standardised(amounts))
    importances = zip(columns, forest.feature_importances_, strict=True)
    weights = {name: importance**0.7 for name, importance in importances if columns[name].dtype.kind == "f"}
    if not any(weights.values()):
        weights = dict.fromkeys(weights, 1)
    scale = min(most / max(weights.values()), _CUTS_IN_ALL / sum(weights.values())) if weights else 0
    return {name: max(round(scale * weight), 1) for name, weight in weights.items()}


def thresholds_for(columns: Mapping[str, np.ndarray], amounts: Float[np.ndarray, " row"], most_cuts: int) -> Thresholds:
    """In a column with too many values to cut between all, half the cuts are quantiles and half `_telling_cuts`."""
    sample = np.random.default_rng(0).permutation(len(amounts))[:_MOST_ROWS_FOR_CUTS]
    few = sample[: max(_CELLS_FOR_IMPORTANCE // len(columns), _FEWEST_ROWS_FOR_IMPORTANCE)]
    counts = _cut_counts({name: values[few] for name, values in columns.items()}, amounts[few], most_cuts)

    def of_numbers(name: str, numbers: np.ndarray, count: int) -> ColumnFeatures:
        rows, telling = sample[np.isfinite(numbers[sample])], set[float]()
        if count > 1 and len(rows) and len(np.unique(numbers[np.isfinite(numbers)])) > count + 1:
            telling = _telling_cuts(numbers[rows], amounts[rows], count // 2)
        even = ColumnFeatures.of_numbers(name, numbers, None, count - len(telling))
        return replace(even, cuts=tuple(sorted({*even.cuts, *telling})))

    return Thresholds(
        tuple(
            of_numbers(name, values, counts[name])
            if name in counts
            else ColumnFeatures.of_categories(name, values, most_cuts)
            for name, values in columns.items()
        )
    )
