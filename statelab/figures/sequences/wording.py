"""How chances and events are written for people."""

from collections.abc import Iterable

from engines.sequences.model import NextSymbol
from engines.wording import shortened

END = "the end"
ON_BITS = "Surprise is counted in bits: 0 is certain, 1 is a coin toss, and 10 is one chance in a thousand."


def percent(chance: float) -> str:
    """Never 0%, since nothing is impossible."""
    return f"{chance:.0%}" if chance >= 0.0095 else f"{chance:.1%}" if chance >= 0.00095 else "<0.1%"


def odds(bits: float) -> str:
    """`odds(10)` is "1 in 1,000"."""
    if bits < 1:
        return percent(2**-bits)
    return "under 1 in a billion" if bits > 30 else f"1 in {float(f'{2**bits:.2g}'):,.12g}"


def event_name(event: str | None, longest: int = 60) -> str:
    """None is the end. A space, which is an event among letters, is shown by a sign."""
    return END if event is None else shortened(event, longest) if event.strip() else "␣"


def expected(choices: Iterable[NextSymbol]) -> str:
    """Such as "pay (70%), remind (30%)". The likeliest is always named, and the others if they are not rare."""
    likeliest, *others = choices
    named = [likeliest, *(each for each in others if each.probability >= 0.02)]
    return ", ".join(f"{event_name(each.symbol)} ({percent(each.probability)})" for each in named)
