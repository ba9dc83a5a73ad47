"""Why a picture got its class: where each clause holds in it, and what each pixel brought to the votes."""

from itertools import product
from typing import TYPE_CHECKING, cast

import numpy as np
from jaxtyping import Float

from engines.pictures.patches import Bitmaps, Window
from engines.tsetlin.classifier.explain import Explainer, VoterTally

if TYPE_CHECKING:
    from engines.tsetlin.convolution.banks import PatchPredictor
    from engines.tsetlin.kernels.prediction import Predictor


def pixel_names(window: Window) -> list[str]:
    """What a picture's `Explanation` has in place of features."""
    cells = product(range(1, window.rows + 1), range(1, window.columns + 1))
    return [f"row {row} column {column}" for row, column in cells]


def _over_pixels(at_places: Float[np.ndarray, "class row column"], window: Window) -> Float[np.ndarray, "class pixel"]:
    """What stands at each place, spread evenly over the pixels of its patch."""
    rows, columns = window.places
    spread = np.zeros((len(at_places), window.rows, window.columns))
    for below, beside in np.ndindex(window.side, window.side):
        spread[:, below : below + rows, beside : beside + columns] += at_places
    return spread.reshape(len(spread), -1) / window.side**2


class PictureExplainer(Explainer):
    """One picture. A clause's weight is shared equally among the patches on which it holds, and their pixels."""

    def __init__(self, picture: Bitmaps) -> None:
        super().__init__(np.ones(picture.window.rows * picture.window.columns))
        self._picture = picture

    def _tally(self, predictor: "Predictor") -> VoterTally:
        window, clauses = self._picture.window, predictor.clauses_per_bank
        holds = cast("PatchPredictor", predictor).places(self._picture)
        holds = holds.reshape(len(holds) // clauses, clauses, -1)  # bank, clause, place
        counts = np.count_nonzero(holds, axis=-1)[:, None]
        weights = predictor.weights.reshape(len(holds), clauses, -1).transpose(0, 2, 1)  # bank, output, clause
        at_places = (weights / np.maximum(counts, 1)).astype(np.float32) @ holds
        brought = _over_pixels(at_places.reshape(-1, *window.places), window)
        return VoterTally((weights * (counts > 0)).reshape(-1, clauses), np.zeros_like(brought), brought)
