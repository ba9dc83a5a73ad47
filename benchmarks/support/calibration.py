"""How well probabilities match accuracy."""

import numpy as np
from jaxtyping import Float

from engines.dataset import Labels


def calibration_error(chances: Float[np.ndarray, "row class"], labels: Labels, bins: int = 15) -> float:
    """The expected calibration error: |accuracy - confidence| within each band of confidence, averaged over rows."""
    confidence = chances.max(axis=1)
    band = np.minimum((confidence * bins).astype(int), bins - 1)
    is_right = chances.argmax(axis=1) == labels
    return float(np.abs(np.bincount(band, is_right - confidence)).sum() / len(labels))
