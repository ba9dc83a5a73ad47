"""The settings of the learner that reads pictures."""

from dataclasses import dataclass

from engines.settings import Config, logarithmic, seed_setting, setting


@dataclass(frozen=True, kw_only=True)
class PictureTapeConfig(Config):
    states: int = setting(
        8, "States", "An upper limit: spare ones stay unused.", 1, 16, slider=logarithmic(1, 16, whole=True)
    )
    entropy_weight: float = setting(
        0.05,
        "Entropy weight",
        "How hard the machine is pushed to use few states, from halfway on. "
        "Entropy measures how widely it spreads its time over them.",
        0,
        10,
        slider=(0, *logarithmic(0.001, 1)),
    )
    learning_rate: float = setting(
        0.2,
        "Learning rate",
        "How far Adam moves the machine in one step. The encoder moves a fortieth as far.",
        1e-4,
        10,
        advanced=True,
    )
    steps: int = setting(300, "Steps", "How many gradient steps each restart takes.", 1, 2000, advanced=True)
    restarts: int = setting(
        8,
        "Restarts",
        "The most random starts to try. The first that gives every training output is shown, or else the closest.",
        1,
        100,
        advanced=True,
    )
    seed: int = seed_setting()
