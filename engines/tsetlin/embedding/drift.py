"""From an autoencoder's state differences to a word's vector."""

import numpy as np
from jaxtyping import Float
from scipy.linalg import orth

DRIFT_TERMS = 3  # a + b·p + c·p²


class Drift:
    """What the features' base rates p explain of any word's state differences d.

    A common feature stands high whatever the target is, which would swamp a cosine. So, at length 1,

        vector_i = (d_i - a - b·p_i - c·p_i²) / p_i^¼

    where a, b and c make that vector shortest. The divisor evens out the larger swings of common features.
    """

    def __init__(self, base_rates: Float[np.ndarray, " feature"]) -> None:
        self._scale = base_rates**0.25
        terms = np.vander(base_rates, DRIFT_TERMS) / self._scale[:, None]
        self._basis = np.ascontiguousarray(orth(terms).T)  # of all drifts: rows of length 1, at right angles

    def removed_from(self, differences: Float[np.ndarray, " feature"], target: int) -> Float[np.ndarray, " feature"]:
        """The target's own literals never move, so the fit leaves it out. It gets the highest component.

        Without the target's column q, the basis B has B·Bᵀ = I - q·qᵀ, so the normal equations are 3 × 3.
        The long sums are left to `einsum`, since those of BLAS depend on how many threads a computer has.
        """
        scaled = differences / self._scale
        scaled[target] = 0
        own = self._basis[:, target]
        products = np.eye(len(own)) - np.outer(own, own)
        coefficients = np.linalg.lstsq(products, np.einsum("kf,f->k", self._basis, scaled), rcond=1e-10)[0]
        vector = np.round(scaled - np.einsum("k,kf->f", coefficients, self._basis), 6)  # an exact fit leaves zeros
        vector[target] = -np.inf
        vector[target] = vector.max()
        return vector / (np.sqrt(np.einsum("f,f", vector, vector)) or 1)
