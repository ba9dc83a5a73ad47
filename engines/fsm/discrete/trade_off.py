"""More states or more wrong symbols: the machines worth considering, and the choice among them."""

from collections.abc import Iterable
from typing import NamedTuple

from engines.fsm.discrete.description_length import Cost, Fit, doubt_bits, lost_to_guesses
from engines.fsm.discrete.tape import Tape

MARGIN = 1 / 8  # the share of the description that mistakes must save to be believed
CLEAR_BITS = 20  # a smaller saving settles nothing
CLEAR_SYMBOLS = 20  # nor does a smaller lead in the forecast


def frontier(fits: Iterable[Fit]) -> list[Fit]:
    """Smallest first, the fits that get fewer symbols wrong than every smaller one."""
    kept: list[Fit] = []
    for fit in sorted(fits, key=lambda fit: (fit.states, fit.errors, fit.transitions)):
        if not kept or fit.errors < kept[-1].errors:
            kept.append(fit)
    return kept


class Choice(NamedTuple):
    chosen: Fit
    runner_up: Fit | None  # where the data cannot tell whether it holds mistakes: the other reading


def choose(fits: list[Fit], tape: Tape, contradictions: int, mistakes: str) -> Choice:
    """The choice by description length, unless a smaller machine should do clearly better on new data.

    A rule that shows only a few times can be fitted in many ways, nearly all of them wrong, by states that the data
    hardly visits. A machine without them gets those few symbols wrong, and far fewer of the next ones.
    """

    def forecast(fit: Fit) -> float:
        return fit.errors + lost_to_guesses(fit, tape)

    choice = _by_description(fits, tape, contradictions, mistakes)
    if mistakes == "none":
        return choice
    safest = min((fit for fit in frontier(fits) if fit.states <= choice.chosen.states), key=forecast)
    if forecast(choice.chosen) - forecast(safest) <= CLEAR_SYMBOLS:
        return choice
    was_believed = choice.chosen.errors <= contradictions and mistakes == "unknown"
    return Choice(safest, choice.chosen if was_believed else choice.runner_up)


def _by_description(fits: list[Fit], tape: Tape, contradictions: int, mistakes: str) -> Choice:
    """Take the data at its word, unless calling some of it wrong makes the description an eighth shorter.

    The shortest description says how many symbols are wrong, and the smallest machine that does as well is
    chosen. The call is close if mistakes save something, but not enough, or not clearly enough, to be sure.
    `mistakes` is what the user knows: "none" takes the data at its word, and "some" gives it no benefit.
    """

    def bits(fit: Fit) -> float:
        return Cost().bits(fit, tape)

    def bits_without_doubt(fit: Fit) -> float:
        return bits(fit) - doubt_bits(fit, tape)

    def smallest_like(fit: Fit) -> Fit:
        return next(other for other in frontier(fits) if other.errors <= fit.errors)

    if mistakes == "none":
        return Choice(frontier(fits)[-1], None)
    price = bits_without_doubt if mistakes == "some" else bits
    literal = min((fit for fit in fits if fit.errors <= contradictions), key=price, default=None)
    doubting = min((fit for fit in fits if fit.errors > contradictions), key=price, default=None)
    if literal is None or doubting is None:
        return Choice(smallest_like(min(fits, key=price)), None)

    saved, needed = price(literal) - price(doubting), MARGIN * price(literal)
    if mistakes == "some":
        return Choice(smallest_like(doubting if saved > -needed else literal), None)
    if saved > needed:
        chosen, other, close = doubting, literal, saved < CLEAR_BITS
    else:
        rests_on_doubt = bits_without_doubt(literal) - bits_without_doubt(doubting) >= CLEAR_BITS
        chosen, other, close = literal, doubting, saved > 0 or rests_on_doubt
    chosen, other = smallest_like(chosen), smallest_like(other)
    return Choice(chosen, other if close and other != chosen else None)
