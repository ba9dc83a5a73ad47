"""Sequences that need no upload: a made-up shop's orders, the Reber grammar, and the words of film reviews."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from engines.sequences.data import Sequences
from engines.text.builtin import reviews
from engines.text.words import strip_markup, words_in

# For each state, from 0, its choices: an event, the next state and the chance. A state with none ends the sequence.
Rules = Mapping[int, Sequence[tuple[str, int, float]]]

# Whether an order ends at "deliver" depends on how it began, which may be any number of events ago.
ORDERS: Rules = {
    0: [("order", 1, 1.0)],
    1: [("pay", 2, 0.5), ("card declined", 1, 0.15), ("buy on credit", 5, 0.3), ("cancel", 9, 0.05)],
    2: [("pack", 3, 1.0)],
    3: [("ship", 4, 1.0)],
    4: [("deliver", 9, 0.7), ("nobody home", 4, 0.3)],
    5: [("pack", 6, 1.0)],
    6: [("ship", 7, 1.0)],
    7: [("deliver", 8, 0.7), ("nobody home", 7, 0.3)],
    8: [("pay", 9, 0.7), ("remind", 8, 0.3)],
}
# Reber (1967), in the letters of Cleeremans, Servan-Schreiber and McClelland (1989).
REBER: Rules = {
    0: [("B", 1, 1.0)],
    1: [("T", 2, 0.5), ("P", 3, 0.5)],
    2: [("S", 2, 0.5), ("X", 4, 0.5)],
    3: [("T", 3, 0.5), ("V", 5, 0.5)],
    4: [("X", 3, 0.5), ("S", 6, 0.5)],
    5: [("P", 4, 0.5), ("V", 6, 0.5)],
    6: [("E", 7, 1.0)],
}


class PlantedFault(NamedTuple):
    what: str
    events: tuple[str, ...]
    step: int  # the first that the rules do not allow, from 0; the length, if that is the end


FAULTS = (
    PlantedFault("never paid", ("order", "buy on credit", "pack", "ship", "nobody home", "deliver"), 6),
    PlantedFault("paid twice", ("order", "pay", "pack", "ship", "nobody home", "deliver", "pay"), 6),
    PlantedFault("sent although the card was declined", ("order", "card declined", "pack", "ship", "deliver"), 2),
    PlantedFault("an unknown event", ("order", "pay", "pack", "change address", "ship", "deliver"), 3),
)
_FAULTS_APART = 23  # orders
_EVERY_NTH_REVIEW = 40


def drawn(rules: Rules, count: int, seed: int = 0) -> list[tuple[str, ...]]:
    """So many walks from state 0 to a state that has no choices."""
    chance, walks = random.Random(seed), []
    for _ in range(count):
        state, events = 0, []
        while choices := rules.get(state):
            [(event, state, _)] = chance.choices(choices, [weight for *_, weight in choices])
            events.append(event)
        walks.append(tuple(events))
    return walks


def orders(count: int = 1000) -> Sequences:
    """A normal day of the shop."""
    return Sequences.of(drawn(ORDERS, count), (f"order {number}" for number in range(1, count + 1)))


def next_days_orders() -> Sequences:
    """A hundred more orders, among which are the `FAULTS`."""
    walks = drawn(ORDERS, 100, seed=1)
    for number, fault in enumerate(FAULTS, start=1):
        walks[number * _FAULTS_APART] = fault.events
    return Sequences.of(walks, (f"order {number}" for number in range(2001, 2001 + len(walks))))


def reber_strings(count: int = 500) -> Sequences:
    return Sequences.of(drawn(REBER, count))


def review_words(count: int = 2000) -> Sequences:
    """The commonest words of a sample of the reviews, each once, as sequences of the letters a to z."""
    words = Counter(word for text in reviews().texts[::_EVERY_NTH_REVIEW] for word in words_in(strip_markup(text)))
    plain = [word for word, _ in words.most_common() if word.isascii() and word.isalpha() and len(word) > 2]
    return Sequences.of(plain[:count])
