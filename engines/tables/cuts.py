"""Where to cut a column of numbers."""

import math
from decimal import ROUND_FLOOR, Decimal

import numpy as np

from engines.dataset import Labels


def cut_between(low: float, high: float) -> float:
    """A short number near the middle, with low ≤ cut < high: 2.4 for 1.9 and 3, and 4 for 4 and 5."""
    ends = [Decimal(repr(end)).normalize() for end in (low, high)]
    last_digit_used = min(int(end.as_tuple().exponent) for end in ends)
    fine_enough = (ends[1] - ends[0]).adjusted() - 1  # a tenth of the distance, or less
    unit = Decimal(1).scaleb(max(min(last_digit_used, 0), fine_enough))
    cut = float(((ends[0] + ends[1]) / 2 / unit).to_integral_value(ROUND_FLOOR) * unit)
    return cut if low <= cut < high else low


def _even_places(ranks: np.ndarray, count: int) -> set[int]:
    """Quantiles: about as many rows lie between each two."""
    shares = np.arange(1, count + 1) / (count + 1)
    return set(np.quantile(ranks, shares, method="lower").tolist())


def _telling_places(ranks: np.ndarray, labels: Labels, count: int) -> set[int]:
    """Where the classes change most: the splits of a decision tree on this column alone.

    Among n rows, a split must save 2 log₂ n bits of their labels. Weaker ones would let clauses fit noise.
    """
    from sklearn.tree import DecisionTreeClassifier

    least_gain = 2 * math.log2(len(ranks)) / len(ranks)
    tree = DecisionTreeClassifier(
        criterion="entropy", max_leaf_nodes=count + 1, min_impurity_decrease=least_gain, random_state=0
    )
    nodes = tree.fit(ranks[:, None], labels).tree_
    return {math.floor(threshold) for threshold in nodes.threshold[nodes.feature >= 0]}


def choose_cuts(numbers: np.ndarray, labels: Labels | None, most: int) -> tuple[float, ...]:
    """Up to `most` cuts, rising. With labels, up to a third go where the classes change; the rest are quantiles."""
    values, ranks = np.unique(numbers, return_inverse=True)
    places = set(range(len(values) - 1))  # place i lies between values i and i + 1
    if len(places) > most:
        telling = set() if labels is None else _telling_places(ranks, labels, math.ceil(most / 3))
        below_the_highest = np.minimum(ranks, len(values) - 2)
        places = telling | _even_places(below_the_highest, most - len(telling))
    return tuple(cut_between(*values[place : place + 2].tolist()) for place in sorted(places))
