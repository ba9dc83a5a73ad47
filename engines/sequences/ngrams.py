"""The baselines: n-grams with interpolated Kneser–Ney smoothing.

    P(x | last n − 1) = (max(count − D, 0) + D · kinds · P(x | last n − 2)) / total

`kinds` is how many different symbols follow that context. Below the top order, a count is the number of different
symbols that come before the run. Each order's discount D is the best on the sequences that it is judged on.
"""

from collections.abc import Iterator

import numpy as np

from engines.sequences.fitting.pieces import UNSEEN, Pieces
from engines.sequences.snapshot import NgramFit

_LONGEST = 5
_DISCOUNTS = np.array([0.1, 0.3, 0.5, 0.7, 0.85, 0.95])[:, None]


def baselines(training: Pieces, judged: Pieces) -> Iterator[NgramFit]:
    """The bits per symbol of the 1-gram, the 2-gram and so on."""
    codes = np.concatenate([training.codes, judged.codes]).astype(np.int64)
    offsets = np.concatenate([training.offsets[:-1], judged.offsets + len(training.codes)])
    openings = np.repeat(offsets[:-1], np.diff(offsets))
    places = np.flatnonzero(np.arange(len(codes)) > openings)
    known = np.searchsorted(places, len(training.codes))  # the places before this one are training's
    weights = np.concatenate([training.code_weights, judged.code_weights])[places]
    labels = len(training.frequencies)

    def numbered(runs: np.ndarray, back: int) -> np.ndarray:
        """Runs made one symbol longer. Before a piece's opening mark stands that mark again."""
        return np.unique(runs * labels + codes[np.maximum(places - back, openings[places])], return_inverse=True)[1]

    def interpolated(runs: np.ndarray, contexts: np.ndarray, counts: np.ndarray, shorter: np.ndarray) -> np.ndarray:
        context_of = np.zeros(len(counts), np.int64)
        context_of[runs] = contexts
        total, kinds = (np.bincount(context_of, each)[contexts[known:]] for each in (counts, counts > 0))
        chances = np.maximum(counts[runs[known:]] - _DISCOUNTS, 0) + _DISCOUNTS * kinds * shorter
        return np.where(total > 0, chances / np.maximum(total, 1), shorter)

    contexts = np.zeros(len(places), np.int64)
    runs = numbered(contexts, 0)
    shorter = np.array(1 / (training.symbols + UNSEEN + 1))
    for order in range(1, _LONGEST + 1):
        kinds = runs.max() + 1
        chances = interpolated(runs, contexts, np.bincount(runs[:known], weights[:known], kinds), shorter)
        yield NgramFit(f"{order}-gram", float((-np.log2(chances) * weights[known:]).sum(1).min() / judged.steps))
        longer = numbered(runs, order)
        firsts = np.unique(longer[:known], return_index=True)[1]
        shorter = interpolated(runs, contexts, np.bincount(runs[firsts], minlength=kinds), shorter)
        runs, contexts = longer, numbered(contexts, order)
