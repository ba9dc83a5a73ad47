"""The learners, one to a file. Whatever is in `LEARNERS` has a command, and can be saved, swept and drawn.

Start with `learner.py`. What only commands need is in `commands.py` and `findings.py`, and what only sweeps and
searches need is in `tuning/`. A learner is imported when it is first used, so a command loads only its own.
"""

from collections.abc import Iterator, MutableMapping
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from engines.errors import InputError

if TYPE_CHECKING:
    from statelab.learners.autoencoder import AUTOENCODER as AUTOENCODER
    from statelab.learners.classifier import CLASSIFIER as CLASSIFIER
    from statelab.learners.fsm import FSM as FSM
    from statelab.learners.learner import SomeLearner
    from statelab.learners.patterns import PATTERNS as PATTERNS
    from statelab.learners.picture_tapes import PICTURES as PICTURES
    from statelab.learners.pictures import CONVOLUTION as CONVOLUTION
    from statelab.learners.regressor import REGRESSOR as REGRESSOR
    from statelab.learners.sequences import SEQUENCE_LEARNER as SEQUENCE_LEARNER


class _Home(NamedTuple):
    """What is known of a learner before it is imported."""

    module: str
    constant: str
    command: str

    def load(self) -> "SomeLearner":
        return getattr(import_module(f"statelab.learners.{self.module}"), self.constant)


_HOMES = {
    "classifier": _Home("classifier", "CLASSIFIER", "tm train"),
    "patterns": _Home("patterns", "PATTERNS", "tm train"),
    "regressor": _Home("regressor", "REGRESSOR", "tm train"),
    "convolution": _Home("pictures", "CONVOLUTION", "tm train"),
    "autoencoder": _Home("autoencoder", "AUTOENCODER", "tm embed"),
    "fsm": _Home("fsm", "FSM", "fsm learn"),
    "sequences": _Home("sequences", "SEQUENCE_LEARNER", "fsm model"),
    "pictures": _Home("picture_tapes", "PICTURES", "fsm pictures"),
}


class _Learners(MutableMapping[str, "SomeLearner"]):
    """By name."""

    def __init__(self) -> None:
        self._entries: dict[str, SomeLearner | _Home] = {**_HOMES}

    def __getitem__(self, name: str) -> "SomeLearner":
        entry = self._entries[name]
        return entry.load() if isinstance(entry, _Home) else entry

    def __setitem__(self, name: str, learner: "SomeLearner") -> None:
        self._entries[name] = learner

    def __delitem__(self, name: str) -> None:
        del self._entries[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def by_command(self) -> dict[str, list[str]]:
        """The names of each command's learners. None is imported to find out."""
        names: dict[str, list[str]] = {}
        for name, entry in self._entries.items():
            names.setdefault(entry.command, []).append(name)
        return names


LEARNERS = _Learners()


def __getattr__(constant: str) -> "SomeLearner":
    for home in _HOMES.values():
        if home.constant == constant:
            return home.load()
    raise AttributeError(f"module 'statelab.learners' has no attribute {constant!r}")


def learner_named(name: str) -> "SomeLearner":
    if name not in LEARNERS:
        raise InputError(f"There is no learner {name[:60]!r}. Choose from: {', '.join(LEARNERS)}.")
    return LEARNERS[name]
