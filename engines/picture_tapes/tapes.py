"""Tapes of handwritten digits, with the outputs that a rule gives them."""

import hashlib
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from engines.errors import InputError
from engines.fsm.model.machine import Machine, Transition, state_name
from engines.settings import Config, setting
from engines.tables.pixels import FULL_INK

TAPES, LENGTH = 400, 12
_ONE_UNSEEN_IN = 3


class CountingRule(NamedTuple):
    """A machine that counts one digit, round and round. It has an output for each count, before the digit is read."""

    title: str
    on_counted: tuple[str, ...]
    on_other: tuple[str, ...]

    def machine(self, counted: str, other: str) -> Machine:
        states = tuple(map(state_name, range(len(self.on_counted))))
        edges = []
        for count, state in enumerate(states):
            edges.append(Transition(state, other, self.on_other[count], state))
            edges.append(Transition(state, counted, self.on_counted[count], states[(count + 1) % len(states)]))
        return Machine(states, tuple(edges))


RULES = {
    "drop-second": CountingRule("Drop every second {}", ("keep", "drop"), ("keep", "keep")),
    "parity": CountingRule("Odd or even {}s so far", ("odd", "even"), ("even", "odd")),
    "count-to-three": CountingRule("Ring at every third {}", ("wait", "wait", "ring"), ("wait", "wait", "wait")),
}


@dataclass(frozen=True, kw_only=True)
class PictureTapeOptions(Config):
    rule: str = setting("drop-second", "Rule", "What gives each picture on a tape its output.", choices=tuple(RULES))
    counted: int = setting(8, "Counted digit", "The digit that the rule counts.", 0, 9, advanced=True)
    other: int = setting(3, "Other digit", "The digit that stands between those.", 0, 9, advanced=True)
    sample: int = setting(
        0, "Sample", "Another number draws other tapes, and holds other pictures back.", 0, 2**31 - 1, advanced=True
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.counted == self.other:
            raise InputError(f"The counted digit and the other digit are both {self.other}. Choose two different ones.")

    @property
    def title(self) -> str:
        return RULES[self.rule].title.format(self.counted)


@dataclass(frozen=True, eq=False)
class Reel:
    """Tapes and their outputs. This is all that training is given: nothing here says which digit a picture shows."""

    pictures: Float[np.ndarray, "picture pixel"]  # from 0 for blank to 1 for full ink
    tapes: Int[np.ndarray, "tape time"]  # the pictures' numbers
    wanted: Int[np.ndarray, "tape time"]  # the outputs' numbers
    outputs: tuple[str, ...]

    @cached_property
    def average(self) -> Float[np.ndarray, " pixel"]:
        return self.pictures.mean(axis=0)


@dataclass(frozen=True, eq=False)
class PictureTapes:
    """The tapes to learn from, pictures that are on none of them, and the truth by which a result is scored."""

    training: Reel
    unseen: Float[np.ndarray, "picture pixel"]
    digits: tuple[str, str]
    training_labels: Int[np.ndarray, " picture"]  # which of the two digits each picture shows
    unseen_labels: Int[np.ndarray, " picture"]
    target: Machine  # it reads digits

    @cached_property
    def fingerprint(self) -> str:
        parts = (self.training.pictures, self.training.tapes, self.training.wanted)
        return hashlib.sha256(b"".join(part.astype("<f4").tobytes() for part in parts)).hexdigest()


@cache
def _handwritten() -> tuple[Float[np.ndarray, "picture pixel"], Int[np.ndarray, " picture"]]:
    """1,797 digits of 8 × 8 pixels (Alpaydin and Kaynak, 1998), which scikit-learn carries."""
    from sklearn.datasets import load_digits

    ink, digits = load_digits(return_X_y=True)
    return (ink / FULL_INK).astype(np.float32), digits


def picture_tapes(options: PictureTapeOptions) -> PictureTapes:
    """A third of the two digits' pictures is held back. The tapes draw at random from the rest."""
    pictures, digit_of = _handwritten()
    random = np.random.default_rng(options.sample)
    shuffled = random.permutation(np.flatnonzero(np.isin(digit_of, (options.other, options.counted))))
    unseen, training = np.split(shuffled, [len(shuffled) // _ONE_UNSEEN_IN])
    target = RULES[options.rule].machine(str(options.counted), str(options.other))

    tapes = random.integers(len(training), size=(TAPES, LENGTH))
    answers = map(target.answer, digit_of[training][tapes].astype(str).tolist())
    wanted = [[target.outputs.index(output) for output in answer] for answer in answers]
    reel = Reel(pictures[training], tapes, np.array(wanted), target.outputs)

    labels = (digit_of == options.counted).astype(int)
    digits = str(options.other), str(options.counted)
    return PictureTapes(reel, pictures[unseen], digits, labels[training], labels[unseen], target)
