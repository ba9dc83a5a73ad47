"""Where to cut a column of numbers."""

import math
from decimal import ROUND_FLOOR, Decimal
from typing import NamedTuple

import numpy as np

from engines.dataset import Labels

_DECIMALS_OF_A_GAIN = 7  # beyond them, two gains differ only by the order in which they were added up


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


class _Split(NamedTuple):
    """The best way to part some rows, which are sorted by their values."""

    gain: float  # the bits of their labels that it saves
    begin: int
    middle: int
    end: int


def _times_log(counts: np.ndarray) -> np.ndarray:
    return counts * np.log2(np.maximum(counts, 1))


def _bits_of_first(labels: Labels) -> np.ndarray:
    """What the first 1, 2, ... labels take: n log₂ n - Σ nₖ log₂ nₖ bits, where nₖ of the n are of class k."""
    by_class, sizes = np.argsort(labels, kind="stable"), np.bincount(labels)
    earlier = np.empty(len(labels))  # for each row, how many before it are of its class
    earlier[by_class] = np.arange(len(labels)) - np.repeat(sizes.cumsum() - sizes, sizes)
    return _times_log(np.arange(1, len(labels) + 1)) - np.cumsum(_times_log(earlier + 1) - _times_log(earlier))


def _best_split(ranks: np.ndarray, labels: Labels, begin: int, end: int) -> _Split:
    """Of splits that gain the same, the first is taken."""
    on_left = np.flatnonzero(np.diff(ranks[begin:end])) + 1
    if not len(on_left):
        return _Split(0, begin, begin, end)
    of_first, of_last = _bits_of_first(labels[begin:end]), _bits_of_first(labels[begin:end][::-1])
    gains = of_first[-1] - of_first[on_left - 1] - of_last[end - begin - on_left - 1]
    best = gains.round(_DECIMALS_OF_A_GAIN).argmax()
    return _Split(gains[best], begin, begin + int(on_left[best]), end)


def _telling_places(ranks: np.ndarray, labels: Labels, count: int) -> set[int]:
    """Where the classes change most: the splits of a decision tree on this column alone, the most gainful first.

    Among n rows, a split must save 2 log₂ n bits of their labels. Weaker ones would let clauses fit noise.
    scikit-learn's tree splits alike except in a tie, but takes longer to load than a table takes to learn.
    """
    order = np.argsort(ranks)
    ranks, labels = ranks[order], labels[order]
    leaves, places = [_best_split(ranks, labels, 0, len(ranks))], set[int]()
    while len(places) < count and (best := max(leaves)).gain >= 2 * math.log2(len(ranks)):
        places.add(int(ranks[best.middle - 1]))
        leaves.remove(best)
        leaves += [_best_split(ranks, labels, *rows) for rows in ((best.begin, best.middle), (best.middle, best.end))]
    return places


def choose_cuts(numbers: np.ndarray, labels: Labels | None, most: int) -> tuple[float, ...]:
    """Up to `most` cuts, rising. With labels, up to a third go where the classes change; the rest are quantiles."""
    values, ranks = np.unique(numbers, return_inverse=True)
    places = set(range(len(values) - 1))  # place i lies between values i and i + 1
    if len(places) > most:
        telling = set() if labels is None else _telling_places(ranks, labels, math.ceil(most / 3))
        below_the_highest = np.minimum(ranks, len(values) - 2)
        places = telling | _even_places(below_the_highest, most - len(telling))
    return tuple(cut_between(*values[place : place + 2].tolist()) for place in sorted(places))
