"""The one criterion of the `auto` recipe: the bits that it takes to write down a machine and list its mistakes.

A mistake is cheap to list and dear to build into a machine, because it needs states that serve nothing else.
Real behaviour repeats, so it is dear to list and cheap to build in.
"""

import math

from engines.fsm.discrete.tape import Fit, Tape

TRANSITION_BITS = 1.5
_FEW_SYMBOLS = 120
_REPEAT_BITS = 12


def machine_bits(fit: Fit, tape: Tape) -> float:
    """states × log2(transitions) + labels × log2(inputs × outputs) + 1.5 × transitions.

    Each state names the transition that leads to it, and each different input/output label is spelled
    out once. Beyond that a transition costs little, since the states of real machines resemble each other.
    """
    states = fit.states * math.log2(max(fit.transitions, 2))
    labels = fit.labels * math.log2(tape.inputs * tape.outputs)
    return states + labels + TRANSITION_BITS * fit.transitions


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


def description_length(fit: Fit, tape: Tape) -> float:
    """The bits of the machine, of its mistakes and of the doubt together."""
    return machine_bits(fit, tape) + mistake_bits(fit.errors, tape) + doubt_bits(fit, tape)
