"""Distinct strings with the labels that an acceptor or a Moore machine gives them."""

import random
from collections import deque
from collections.abc import Iterator

from engines import limits
from engines.errors import InputError
from engines.fsm.model.acceptors import completed
from engines.fsm.model.kinds import Symbols
from engines.fsm.model.machine import Machine

_MOST_COUNTS = 3_000_000  # about a second
_PER_COUNT = 80  # bytes, besides its digits: there can be inputs^length strings
_LONGEST = 1000
_NEAR_MISS_SHARE = 0.25
_NEAR_MISS_TRIES = 10


def labelled_strings(machine: Machine, count: int, longest: int, chance: random.Random) -> dict[Symbols, str]:
    """Up to `count` strings, shortest first. Labels take turns, and so do lengths, until they have no more strings.

    Random strings seldom come close to a sparse language, so some are one edit away from a string with another label.
    """
    whole = completed(machine) if machine.kind.accepts else machine
    outputs = whole.answer_of
    labels = sorted({output for output in outputs.values() if output is not None})
    counts = longest * len(labels) * len(whole.states)
    if longest > _LONGEST or max(counts, longest * len(labels) * len(whole.transitions)) > _MOST_COUNTS:
        raise InputError(f"Strings of up to {longest:,} symbols are too long for this machine. Lower the length.")
    limits.claim(counts * (_PER_COUNT + longest * len(whole.inputs).bit_length() / 8))
    streams = {
        label: _strings_ending_in(whole, {state for state in outputs if outputs[state] == label}, longest, chance)
        for label in labels
    }
    found: dict[Symbols, str] = {}
    by_label: dict[str, list[Symbols]] = {label: [] for label in labels}

    def near_miss(label: str) -> Symbols | None:
        others = [strings for other, strings in by_label.items() if other != label and strings]
        for _ in range(_NEAR_MISS_TRIES if others and whole.inputs else 0):
            string = _edited(chance.choice(chance.choice(others)), whole.inputs, chance)
            if len(string) <= longest and string not in found and whole.answer(string) == (label,):
                return string
        return None

    turns = deque(labels)
    while turns and len(found) < count:
        label = turns.popleft()
        string = near_miss(label) if by_label[label] and chance.random() < _NEAR_MISS_SHARE else None
        if string is None:
            string = next((string for string in streams[label] if string not in found), None)
        if string is not None:
            found[string] = label
            by_label[label].append(string)
            turns.append(label)
    return dict(sorted(found.items(), key=lambda item: (len(item[0]), item[0])))


def _edited(string: Symbols, alphabet: Symbols, chance: random.Random) -> Symbols:
    """With one symbol changed, dropped or added."""
    at = chance.randint(0, len(string))
    dropped, added = chance.choice([(1, 1), (1, 0), (0, 1)])
    return (*string[:at], *chance.choices(alphabet, k=added), *string[at + dropped :])


def _strings_ending_in(machine: Machine, goals: set[str], longest: int, chance: random.Random) -> Iterator[Symbols]:
    """Every string that ends in one of `goals`, once. Lengths take turns, and within one the order is random."""
    leaving = machine.leaving
    ways = [{state: int(state in goals) for state in leaving}]  # ways[n][state]: strings of n symbols from there
    for _ in range(longest):
        ways.append({state: sum(ways[-1][edge.target] for edge in edges) for state, edges in leaving.items()})

    def numbered(length: int, number: int) -> Symbols:
        state, string = machine.start, []
        for remaining in reversed(range(length)):
            for edge in leaving[state]:
                if number < ways[remaining][edge.target]:
                    break
                number -= ways[remaining][edge.target]
            state = edge.target
            string.append(edge.input)
        return tuple(string)

    turns = deque((length, _shuffled(ways[length][machine.start], chance)) for length in range(longest + 1))
    while turns:
        length, numbers = turns.popleft()
        if (number := next(numbers, None)) is not None:
            yield numbered(length, number)
            turns.append((length, numbers))


def _shuffled(count: int, chance: random.Random) -> Iterator[int]:
    """The numbers below `count` in random order. There may be far too many to list."""
    seen: set[int] = set()
    while len(seen) < count:
        if (number := chance.randrange(count)) not in seen:
            seen.add(number)
            yield number
