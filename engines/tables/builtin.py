"""The tables that need no upload: noisy XOR, and four that scikit-learn carries from the UCI repository."""

from collections.abc import Sequence

import numpy as np

from engines.tables.measurements import Measurements
from engines.tables.pixels import PIXELS


def noisy_xor(seed: int = 0, rows: int = 5000, bits: int = 12, noise: float = 0.4) -> Measurements:
    """The label is x1 XOR x2, flipped with chance `noise`; the other bits mean nothing. The test set is clean."""
    random = np.random.default_rng(seed)

    def part(chance_of_flip: float, test: Measurements | None) -> Measurements:
        values = random.integers(0, 2, (rows, bits))
        labels = values[:, 0] ^ values[:, 1] ^ (random.random(rows) < chance_of_flip)
        return Measurements.of_numbers([f"x{bit + 1}" for bit in range(bits)], values, labels.tolist(), test)

    return part(noise, test=part(0, test=None))


def _from_scikit_learn(name: str, columns: Sequence[str] = ()) -> Measurements:
    from sklearn import datasets

    data = getattr(datasets, f"load_{name}")()
    columns = columns or [str(column).removesuffix(" (cm)").replace("_", " ") for column in data.feature_names]
    return Measurements.of_numbers(columns, data.data, data.target_names[data.target])


def iris() -> Measurements:
    """150 flowers of three species, measured in centimetres (Anderson, 1935; Fisher, 1936)."""
    return _from_scikit_learn("iris")


def wine() -> Measurements:
    """178 wines of three cultivars (Forina et al.)."""
    return _from_scikit_learn("wine")


def breast_cancer() -> Measurements:
    """569 samples of the Wisconsin diagnostic set (Wolberg, Street and Mangasarian, 1995)."""
    return _from_scikit_learn("breast_cancer")


def digits() -> Measurements:
    """1,797 handwritten digits of 8 × 8 pixels (Alpaydin and Kaynak, 1998)."""
    return _from_scikit_learn("digits", PIXELS)
