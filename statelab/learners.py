"""The three learners, as commands, pages, sweeps and saved files know them."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from engines.fsm.config import FsmConfig
from engines.settings import Config, Value
from engines.stream import Snapshot, Stream
from engines.tsetlin.config import AutoencoderConfig, ClassifierConfig
from statelab.sources import Origin


@dataclass(frozen=True)
class Learner:
    """Engines are named, not imported, so that a page is on screen before JAX or Numba has loaded."""

    name: str
    title: str
    page: str
    command: str
    config: type[Config]
    engine: str
    snapshot: str
    measures: tuple[str, ...]  # the entries of its summary worth showing

    def train(self, data: Any, config: Config, resume: Snapshot | None = None, **options: Any) -> Stream[Any]:
        return resolve_name(f"{self.engine}:train")(data, config, resume, **options)

    @property
    def snapshot_type(self) -> type[Snapshot]:
        return resolve_name(self.snapshot)


_LITERALS = ("included_original", "included_negated", "state_original", "state_negated")
LEARNERS = {
    learner.name: learner
    for learner in (
        Learner(
            "fsm",
            "State machine",
            "playground",
            "fsm learn",
            FsmConfig,
            "engines.fsm.learn",
            "engines.fsm.snapshot:FsmSnapshot",
            ("smallest_share", "error_share", "states", "errors", "validation_accuracy"),
        ),
        Learner(
            "autoencoder",
            "Word autoencoder",
            "words",
            "tm embed",
            AutoencoderConfig,
            "engines.tsetlin.autoencoder",
            "engines.tsetlin.snapshot:AutoencoderSnapshot",
            ("validation_accuracy", *_LITERALS),
        ),
        Learner(
            "classifier",
            "Text classifier",
            "classifier",
            "tm train",
            ClassifierConfig,
            "engines.tsetlin.text_classifier",
            "engines.tsetlin.snapshot:ClassifierSnapshot",
            ("validation_accuracy", "accuracy", *_LITERALS),
        ),
    )
}

MEASURES = {
    "smallest_share": "Share of restarts at the fewest states",
    "error_share": "Share of restarts that do not fit",
    "states": "States",
    "errors": "Wrong symbols",
    "validation_accuracy": "Validation accuracy",
    "accuracy": "Test accuracy",
    "included_original": "Originals per positive clause",
    "included_negated": "Negations per positive clause",
    "state_original": "Mean state of originals",
    "state_negated": "Mean state of negations",
}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _flags(values: Mapping[str, Value]) -> list[str]:
    words = []
    for name, value in values.items():
        if isinstance(value, bool):
            words.append(flag(name if value else f"no_{name}"))
        else:
            words += [flag(name), str(value)]
    return words


def command_line(command: str, origin: Origin, values: Mapping[str, Value]) -> str:
    """For a POSIX shell, with every user's word quoted."""
    files = [f"./{name}" if name.startswith("-") else name for name in origin.files]
    words = ["statelab", *command.split(), *files, *_flags(dict(origin.options)), *_flags(values)]
    return " && ".join(shlex.join(part) for part in (origin.before, words) if part)


@dataclass(frozen=True, eq=False)
class Result:
    """A moment of a run, with what it takes to repeat it."""

    learner: Learner
    origin: Origin
    fingerprint: str  # of the data
    snapshot: Any

    @property
    def command(self) -> str:
        config = self.snapshot.config
        always = {"word": config.word} if isinstance(config, AutoencoderConfig) else {}
        return command_line(self.learner.command, self.origin, always | config.changed())
