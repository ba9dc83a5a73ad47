"""The one criterion of the `auto` recipe: the bits that it takes to write down a machine and list its mistakes.

A mistake is cheap to list and dear to build into a machine, because it needs states that serve nothing else.
Real behaviour repeats, so it is dear to list and cheap to build in.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from engines.fsm.discrete.tape import Tape

TRANSITION_BITS = 1.5
_FEW_SYMBOLS = 120
_REPEAT_BITS = 12
_LOST_PER_MISS = 3  # symbols: the one that has no transition, and those until the machine finds its way again
_EXACT_BITS = 1e5  # the price of a wrong symbol where none is allowed


class Fit(NamedTuple):
    """How much of a machine a tape uses, and how many of its symbols come out wrong."""

    states: int
    transitions: int
    labels: int  # different input/output pairs on the transitions
    errors: int
    ignored_repeats: int = 0  # up to 2, of an output that it never gives and that makes most of its errors
    drawn_states: int = 0  # those of `states` that a drawing has
    drawn_transitions: int = 0  # likewise
    changes: int = 0  # the drawn transitions that have another target or output now
    rare: int = 0  # those of `transitions` that are taken only a few times
    missed: int = 0  # how often as much new data should need a transition that this data happened not to take

    @property
    def added_states(self) -> int:
        return self.states - self.drawn_states


def machine_bits(fit: Fit, tape: Tape) -> float:
    """states × log2(transitions) + labels × log2(inputs × outputs) + 1.5 × transitions.

    Each state names the transition that leads to it, and each different input/output label is spelled
    out once. Beyond that a transition costs little, since the states of real machines resemble each other.
    """
    states = fit.states * math.log2(max(fit.transitions, 2))
    labels = fit.labels * math.log2(tape.inputs * tape.outputs)
    return states + labels + TRANSITION_BITS * fit.transitions


def edit_bits(fit: Fit, tape: Tape) -> float:
    """(changes + added states) × log2(transitions) + 1.5 × (changes + added transitions).

    This describes the machine to someone who has the drawing. A change or a new state must name its transition, and
    one that was left open is cheap to fill in. So a drawing that fits the examples costs nothing, and is left alone.
    """
    naming = (fit.changes + fit.added_states) * math.log2(max(fit.transitions, 2))
    return naming + TRANSITION_BITS * (fit.changes + fit.transitions - fit.drawn_transitions)


def mistake_bits(wrong: int, tape: Tape) -> float:
    """log2(n choose k) + k log2(outputs - 1) for k wrong symbols of n: which they are, and what stands there."""
    symbols = tape.answered
    which = (math.lgamma(symbols + 1) - math.lgamma(wrong + 1) - math.lgamma(symbols - wrong + 1)) / math.log(2)
    return which + wrong * math.log2(max(tape.outputs - 1, 1))


def doubt_bits(fit: Fit, tape: Tape) -> float:
    """The benefit of the doubt, for two kinds of symbol that people seldom get wrong.

    In short examples, each wrong symbol of n costs (120 / n)² bits more: 100 in a typed line of 12, and next to
    nothing in a file. And mistakes are scattered, so if most of them are one output that the machine never gives,
    that costs 12 bits for its second time and 12 for its third.
    """
    return fit.errors * (_FEW_SYMBOLS / tape.answered) ** 2 + _REPEAT_BITS * fit.ignored_repeats


def lost_to_guesses(fit: Fit, tape: Tape) -> float:
    """How many outputs should go wrong on as much new data, where the machine rests on too little of this.

    (rare + 3 × missed) × the share of symbols that have outputs. A rare transition's target is nearly a guess.
    """
    return (fit.rare + _LOST_PER_MISS * fit.missed) * tape.answered / len(tape.x)


class Cost(NamedTuple):
    """The bits of a machine and its mistakes together. `mistakes` is as the setting of that name.

    With "some" there is no benefit of the doubt. With "none" a wrong symbol costs more than any machine.
    """

    machine: Callable[[Fit, Tape], float] = machine_bits
    mistakes: str = "unknown"
    discount: float = 0.0  # the share of the machine's bits that is not charged; below 0, they cost more
    per_guess: float = 0.0  # bits for each symbol that is `lost_to_guesses`

    def bits(self, fit: Fit, tape: Tape) -> float:
        machine = self.machine(fit, tape)
        if self.mistakes == "none":
            return machine + _EXACT_BITS * fit.errors
        doubt = doubt_bits(fit, tape) if self.mistakes == "unknown" else 0
        guesses = self.per_guess * lost_to_guesses(fit, tape)
        return machine + mistake_bits(fit.errors, tape) + doubt + guesses - self.discount * machine


EXACT = Cost(mistakes="none")
