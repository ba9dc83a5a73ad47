"""Points of two classes in the square from −1 to 1."""

import re
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from engines.errors import InputError
from engines.settings import Config, setting
from engines.tables.measurements import Measurements

CLASSES = ("a", "b")
_ADDED = re.compile(r"(-?[01](?:\.[0-9]{1,3})?):(-?[01](?:\.[0-9]{1,3})?):([ab])")


@dataclass(frozen=True, kw_only=True)
class PointsConfig(Config):
    shape: str = setting("moons", "Shape", "How the two classes lie.", choices=("xor", "circle", "moons", "spiral"))
    noise: float = setting(0.05, "Noise", "How far a point strays from its place, as a standard deviation.", 0, 0.4)
    points: int = setting(200, "Points", "How many to learn from; as many again are the test set.", 10, 2000)
    added: str = setting("", "Added points", "Points put in by hand, each as x:y:class.")

    def added_points(self) -> list[tuple[float, float, str]]:
        """The entry "0.5:-0.25:b" is a point of class b at (0.5, −0.25)."""
        points = []
        for entry in self.added.split():
            if not (parts := _ADDED.fullmatch(entry)):
                raise InputError(f"The added point {entry[:40]!r} is not like 0.5:-0.25:b. Clear the added points.")
            points.append((float(parts[1]), float(parts[2]), parts[3]))
        return points

    def with_point(self, x: float, y: float, label: str) -> "PointsConfig":
        """One more point, kept within the square."""
        x, y = np.clip([x, y], -1, 1)
        return self.with_settings(added=f"{self.added} {x:.2f}:{y:.2f}:{label}".strip())


def _places(shape: str, is_b: np.ndarray, random: np.random.Generator) -> Float[np.ndarray, "2 point"]:
    along, across = random.random((2, len(is_b)))
    side = np.where(is_b, -1, 1)
    match shape:
        case "xor":
            half = random.choice([-1, 1], len(is_b))
            return np.array([half * (0.05 + 0.85 * along), side * half * (0.05 + 0.85 * across)])
        case "circle":
            radius = np.where(is_b, 0.65 + 0.25 * across, 0.45 * np.sqrt(across))
            return radius * np.array([np.cos(2 * np.pi * along), np.sin(2 * np.pi * along)])
        case "moons":
            return side * np.array([0.58 * np.cos(np.pi * along) - 0.29, 0.9 * np.sin(np.pi * along) - 0.22])
    turned = np.sqrt(along)  # a spiral, with its points spread evenly along it
    return side * (0.08 + 0.82 * turned) * np.array([np.cos(2.5 * np.pi * turned), np.sin(2.5 * np.pi * turned)])


def points(config: PointsConfig) -> Measurements:
    """The added points come last, and are all learned from."""
    random = np.random.default_rng(0)

    def drawn() -> tuple[list[list[float]], list[str]]:
        classes = np.arange(config.points) % 2
        places = _places(config.shape, classes == 1, random) + config.noise * random.normal(size=(2, config.points))
        return places.T.clip(-0.98, 0.98).round(2).tolist(), [CLASSES[number] for number in classes]

    (places, labels), (test_places, test_labels) = drawn(), drawn()
    for x, y, label in config.added_points():
        places.append([x, y])
        labels.append(label)
    test = Measurements.of_numbers("xy", np.array(test_places), test_labels)
    return Measurements.of_numbers("xy", np.array(places), labels, test)
