"""The FSM learner's settings."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from engines import limits
from engines.errors import InputError
from engines.fsm.model.sketch import parse_sketch
from engines.settings import Config, Value, logarithmic, seed_setting, setting

MOST_SOFT_STATES = 64
LOG_LOSS_FLOOR = 0.01  # caps what one wrong symbol can cost, so that a mistake in the data pulls only weakly


@dataclass(frozen=True, kw_only=True)
class FsmConfig(Config):
    PRESET = "recipe"
    PRESETS: ClassVar[Mapping[str, Mapping[str, Value]]] = {
        "post": {},
        "merging": {"states": limits.MACHINE_STATES},
        "auto": {
            "states": limits.MACHINE_STATES,
            "lazy_bias": 2.0,
            "learning_rate": 0.2,
            "beta1": 0.8,
            "beta2": 0.95,
            "noise": 0.3,
            "steps": 200,
            "restarts": 0,
        },
    }

    recipe: str = setting(
        "auto",
        "Recipe",
        "Descent improves a random machine in small steps, and each fresh try is a restart; "
        "merging joins examples that look alike. "
        "'auto' is our best: many restarts, repaired, with the number of states chosen and mistakes in the data "
        "set aside. 'post' is plain gradient descent, as in \"Differentiable Finite State Machines\" (2022). "
        "'merging' is their classic rival, state merging (EDSM), which has no gradient and believes every example.",
        choices=("auto", "post", "merging"),
    )
    mistakes: str = setting(
        "unknown",
        "Mistakes in the data",
        "Whether some of your examples may be wrong. For the auto recipe: 'none' fits every symbol that the examples "
        "do not contradict, 'some' is readier to call a symbol wrong, and 'unknown' lets the data decide.",
        choices=("unknown", "none", "some"),
    )
    states: int = setting(
        8,
        "States",
        "An upper limit: spare ones stay unused.",
        1,
        limits.MACHINE_STATES,
        slider=logarithmic(1, 32, whole=True),
    )
    entropy_weight: float = setting(
        0.01,
        "Entropy weight",
        "How hard the machine is pushed to use few states. Entropy measures how widely it spreads its time over them.",
        0,
        10,
        slider=(0, *logarithmic(0.001, 1)),
    )
    lazy_bias: float = setting(
        1.0,
        "Lazy bias",
        "A head start for staying in the same state, which favours simple machines.",
        0,
        10,
        slider=tuple(tenths / 10 for tenths in range(51)),
    )
    learning_rate: float = setting(
        0.25,
        "Learning rate",
        "How far Adam moves the parameters in one step.",
        1e-4,
        10,
        advanced=True,
        slider=logarithmic(0.01, 2),
    )
    beta1: float = setting(
        0.5, "Beta 1", "How much of the earlier gradients Adam keeps as momentum.", 0, 0.999, advanced=True
    )
    beta2: float = setting(
        0.5, "Beta 2", "How long Adam remembers the size of earlier gradients.", 0, 0.9999, advanced=True
    )
    noise: float = setting(
        0.001,
        "Starting noise",
        "The spread of the random numbers that training starts from.",
        0,
        10,
        advanced=True,
    )
    steps: int = setting(400, "Steps", "How many gradient steps each restart takes.", 1, 20_000, advanced=True)
    restarts: int = setting(
        100,
        "Restarts",
        "How many runs start from different noise. 0 lets the recipe choose from the size of the data.",
        0,
        100_000,
        advanced=True,
    )
    first_restart: int = setting(
        0, "First restart", "Where to begin in the seed's sequence of restarts.", 0, 100_000, advanced=True
    )
    validation: float = setting(
        0.0,
        "Validation share",
        "The share of the traces held out to score the machine.",
        0,
        0.5,
        advanced=True,
    )
    start: str = setting(
        "",
        "Start machine",
        "A machine to train on from: a DOT, JFLAP or JSON file, or a drawing as the dashboard's command spells it.",
        has_own_editor=True,
    )
    seed: int = seed_setting()

    @property
    def uses_log_loss(self) -> bool:
        """Otherwise descent lowers the squared error."""
        return self.recipe == "auto"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.start:
            parse_sketch(self.start)
        if self.start and self.recipe == "merging":
            raise InputError("State merging cannot start from a machine. Choose another recipe.")
        if self.recipe == "post" and self.states > MOST_SOFT_STATES:
            raise InputError(
                f"States is {self.states}, but plain gradient descent takes at most {MOST_SOFT_STATES}. "
                "Lower it, or use the auto recipe."
            )
