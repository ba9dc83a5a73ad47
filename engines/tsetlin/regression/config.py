"""The settings of the regressor."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from engines.settings import AUTO, Config, Value, inherited, logarithmic, seed_setting, setting
from engines.tsetlin.config import ClassifierConfig

STAGES = 40  # a run's snapshots, after the untrained one
LEFT_TO_THE_DATA = ("clauses", "T", "epochs", "thresholds", "literal_budget")
EFFORTS = {"auto": 1, "quick": 0.25, "accurate": 5}  # by preset


@dataclass(frozen=True, kw_only=True)
class RegressorConfig(Config):
    """`auto_settings.py` fills in the settings that are left to the data."""

    PRESET = "preset"
    PRESETS: ClassVar[Mapping[str, Mapping[str, Value]]] = dict.fromkeys(EFFORTS, dict.fromkeys(LEFT_TO_THE_DATA, AUTO))

    preset: str = setting(
        "auto",
        "Preset",
        "How much work to do. 'auto' takes seconds, 'quick' a quarter as long, and 'accurate' five times as long.",
        choices=tuple(PRESETS),
    )
    clauses: int = setting(
        600,
        "Clauses",
        "How many rules it learns at a time. Half add to the prediction, and half subtract from it.",
        2,
        100_000,
        auto_or=int,
        slider=logarithmic(2, 2000, whole=True),
    )
    T: int = setting(
        6000,
        "Fineness T",
        "A higher T changes the rules' amounts in smaller steps. T votes stand for the target's standard deviation.",
        1,
        1_000_000,
        auto_or=int,
        slider=logarithmic(10, 50_000, whole=True),
    )
    s: float = setting(
        6.0,
        "Specificity s",
        "A higher s gives rules with more conditions. A condition slips with chance 1/s when its rule forgets.",
        1,
        1000,
        slider=logarithmic(1, 100),
    )
    epochs: int = setting(
        100,
        "Epochs",
        "How many times it reads all the examples.",
        1,
        10_000,
        auto_or=int,
        slider=logarithmic(1, 1000, whole=True),
    )
    thresholds: int = inherited(ClassifierConfig, "thresholds", 100)
    average: int = setting(
        12,
        "Machines averaged",
        f"The prediction is the mean of the machine's at the last so many of its {STAGES} stages. 1 is the last alone.",
        1,
        STAGES,
        advanced=True,
    )
    literal_budget: int = setting(
        12,
        "Literal budget",
        "A clause with more literals than this forgets instead of memorising. 0 means no budget.",
        0,
        1_000_000,
        advanced=True,
        auto_or=int,
    )
    N: int = inherited(ClassifierConfig, "N", 128)
    boost: bool = inherited(ClassifierConfig, "boost", True)
    validation: float = inherited(ClassifierConfig, "validation", 0.0)
    seed: int = seed_setting()
