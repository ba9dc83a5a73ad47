"""The sequence learner's settings."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from engines.settings import AUTO, Config, Value, logarithmic, seed_setting, setting

READABLE, ACCURATE = "readable", "accurate"
MOST_STATES = 128


@dataclass(frozen=True, kw_only=True)
class SequenceConfig(Config):
    PRESET = "preset"
    PRESETS: ClassVar[Mapping[str, Mapping[str, Value]]] = {READABLE: {}, ACCURATE: {}}

    preset: str = setting(
        READABLE,
        "Aim",
        "One small machine that you can read, or the best predictions. "
        "'accurate' takes longer, and averages several larger machines.",
        choices=(READABLE, ACCURATE),
    )
    states: int = setting(
        AUTO,
        "States",
        "How many situations the machine can tell apart. "
        "On auto, it is chosen on sequences that are kept out of training.",
        1,
        MOST_STATES,
        auto_or=int,
        slider=logarithmic(1, 64, whole=True),
    )
    false_alarms: float = setting(
        0.01,
        "False alarms",
        "The share of normal sequences that may be flagged as unusual: 0.01 is one in a hundred. "
        "It moves only the threshold, and the machine stays the same.",
        0,
        0.5,
        slider=logarithmic(0.001, 0.2),
    )
    steps: int = setting(
        150,
        "Steps",
        "How many small improvements a random machine gets before its states are merged.",
        1,
        10_000,
        advanced=True,
        slider=logarithmic(10, 1000, whole=True),
    )
    seed: int = seed_setting()
