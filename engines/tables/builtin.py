"""The tables that need no upload: three made-up ones, and four that scikit-learn carries from the UCI repository."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engines.runtime.cache import on_disk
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


def curve(rows: int = 300) -> Measurements:
    """A made-up wave that dies away, with noise."""
    random = np.random.default_rng(0)
    x = random.uniform(0, 10, rows).round(1)
    y = 20 + 10 * np.sin(x) * np.exp(-x / 8) + random.normal(0, 0.6, rows)
    return Measurements.of_amounts({"x": x}, "y", y.round(1))


def houses(rows: int = 800) -> Measurements:
    """Made-up prices, which follow from each house's area, age, district and garden, with noise."""
    random = np.random.default_rng(0)
    area, age = 5 * random.lognormal(np.log(18), 0.3, rows).round(), 5.0 * random.integers(0, 17, rows)
    district = random.choice(np.array(["centre", "suburb", "village"], object), rows)
    garden = random.choice(np.array(["yes", "no"], object), rows)
    per_square_metre = np.select([district == "centre", district == "suburb"], [2800, 2100], 1700)
    price = 40_000 + area * per_square_metre + 30_000 * (age <= 10) + 25_000 * (garden == "yes")
    columns = {"area": area, "age": age, "district": district, "garden": garden}
    return Measurements.of_amounts(columns, "price", (price * random.lognormal(0, 0.05, rows)).round(-2))


def _from_scikit_learn(name: str, columns: Sequence[str] = ()) -> Measurements:
    def load() -> tuple[list[str], np.ndarray, np.ndarray]:
        from sklearn import datasets  # which takes longer than training does

        data = getattr(datasets, f"load_{name}")()
        names = [str(column).removesuffix(" (cm)").replace("_", " ") for column in data.feature_names]
        return names, data.data, data.target_names[data.target]

    names, rows, labels = on_disk(name, load, "tables")
    return replace(Measurements.of_numbers(columns or names, rows, labels.tolist()), builtin=True)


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
