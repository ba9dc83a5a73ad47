"""The autoencoder's examples: unions of units that hold the target word, or of units that lack it."""

import math
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Int
from numba import uint64
from scipy import sparse

from engines.errors import InputError
from engines.runtime.compiling import kernel
from engines.text.lists import Lists
from engines.text.tokens import presence_matrix
from engines.text.vocabulary import WordMatrix
from engines.tsetlin.kernels.random_numbers import draw_units

VALIDATION_EXAMPLES = 500  # of each label
_WORDS_AT_ONCE = 1 << 17  # in the examples that are drawn together, which then stay in the cache


@kernel(nogil=True, _nrt=False)
def _count_up_to(rising: np.ndarray, values: np.ndarray, counts: np.ndarray) -> None:
    """Add `np.searchsorted(rising, values, side="right")` to `counts`, which are zeros.

    All the binary searches take each step together, so that in a long array they wait for memory at the same time.
    """
    unsure = len(rising)  # how many numbers each search has yet to rule in or out
    while unsure:
        half = (unsure + 1) // 2
        for at in range(len(values)):
            counts[at] += half * (rising[uint64(counts[at] + half - 1)] <= values[at])
        unsure -= half


class AllBut:
    """The numbers below `end` that are not `skipped`, in order. Unlike a list, it needs memory only for the skipped.

    Without 1 and 2, the numbers below 5 are 0, 3 and 4, so `AllBut(5, [1, 2])` gives [0 4] at [0 2].
    """

    def __init__(self, end: int, skipped: Int[np.ndarray, " number"]) -> None:
        self._count = end - len(skipped)
        self._kept_before = np.sort(skipped) - np.arange(len(skipped), dtype=np.int32)  # each skipped number

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, places: Int[np.ndarray, "..."]) -> Int[np.ndarray, "..."]:
        passed = np.zeros(places.shape, np.int64)
        _count_up_to(self._kept_before, places.ravel(), passed.ravel())
        return places + passed


class Drawn(NamedTuple):
    labels: Bool[np.ndarray, " example"]
    words: Lists  # of each example; one may stand there several times


def _set_aside(count: int, share: float, picks: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Of the places below `count`, the `share` that is set aside, and `picks` draws from that."""
    if count < 2:
        raise InputError("Target word: too rare or too common to hold any out. Set the validation share to 0.")
    shuffled = np.arange(count, dtype=np.int32)
    random.shuffle(shuffled)
    held = shuffled[: max(int(share * count), 1)].copy()
    return held, random.choice(held, picks)


class Examples:
    """The label is a fair coin. The example is the union of `window` units, which are drawn with replacement."""

    def __init__(self, data: WordMatrix, target: int, window: int) -> None:
        self._data, self._window = data, window
        self._having = data.units_with(target)
        self._skipped = np.concatenate([self._having, data.blank])
        self._lacking = AllBut(data.by_unit.size, self._skipped)
        words_per_example = window * len(data.by_unit.items) / data.by_unit.size
        self.at_once = math.ceil(_WORDS_AT_ONCE / words_per_example)  # how many to ask for

    def _unions(self, labels: Bool[np.ndarray, " example"], places: Int[np.ndarray, "example pick"]) -> Drawn:
        units = np.empty_like(places)
        units[labels] = self._having[places[labels]]
        units[~labels] = self._lacking[places[~labels]]
        starts, words = self._data.words_in(units.ravel())
        return Drawn(labels, Lists(starts[:: self._window].copy(), words))

    def of_rounds(self, key: int, begin: int, end: int) -> Drawn:
        """One for each of the rounds `begin:end`. It depends only on `key` and the round's number."""
        labels, places = np.empty(end - begin, bool), np.empty((end - begin, self._window), np.int32)
        draw_units(key, begin, len(self._having), len(self._lacking), labels, places)
        return self._unions(labels, places)

    def hold_out(self, share: float) -> sparse.csr_array:
        """Set units aside, and return examples made of them: first with the word, then as many without."""
        random, picks = np.random.default_rng(0), VALIDATION_EXAMPLES * self._window
        held_having, picked_having = _set_aside(len(self._having), share, picks, random)
        held_lacking, picked_lacking = _set_aside(len(self._lacking), share, picks, random)
        places = np.concatenate([picked_having, picked_lacking]).reshape(-1, self._window)
        _, examples = self._unions(np.repeat([True, False], VALIDATION_EXAMPLES), places)

        self._having = np.delete(self._having, held_having)
        self._skipped = np.concatenate([self._skipped, self._lacking[np.sort(held_lacking)]], dtype=np.int32)
        self._lacking = AllBut(self._data.by_unit.size, self._skipped)
        return presence_matrix(examples.items, examples.starts, len(self._data.words))
