"""Inputs on which to test a guess against the target. They are made from the guess alone.

A test goes to one of the guess's states, takes a few more symbols, and ends with an input that tells apart the
state in which it should then be. This is the W-method of Chow (1978), with as many more symbols as a budget allows.
"""

import random
from collections.abc import Iterator
from itertools import combinations, count, product

from engines.fsm.model.compare import separating_input, ways_in
from engines.fsm.model.kinds import Symbols
from engines.fsm.model.machine import Machine

_RANDOM_SHARE = 0.25
_MOST_SHUFFLED = 50_000  # paths of one length; more are drawn at random


class Tests:
    """The tests of one guess, over the target's input symbols."""

    def __init__(self, guess: Machine, inputs: Symbols, chance: random.Random) -> None:
        self._guess, self._inputs, self._chance = guess, inputs, chance
        self._ways_in = ways_in(guess)
        self._endings = _identifying_inputs(guess, list(self._ways_in))

    def of_transitions(self) -> list[Symbols]:
        """Every transition, followed by each input that tells its target from another state."""
        paths = [way + step for way in self._ways_in.values() for step in [(), *product(self._inputs)]]
        return [path + ending for path in dict.fromkeys(paths) for ending in self._endings_after(path)]

    def for_hidden_states(self) -> Iterator[Symbols]:
        """Without end: all paths of two symbols from each state, then of three and so on, and random walks."""
        for length in count(2):
            for path in self._paths(length):
                yield self._with_ending(path)
                if self._chance.random() < _RANDOM_SHARE:
                    yield self._with_ending(self._random_path(self._chance.randint(1, 10 + 2 * len(self._ways_in))))

    def _paths(self, length: int) -> Iterator[Symbols]:
        if len(self._ways_in) * len(self._inputs) ** length > _MOST_SHUFFLED:
            return (self._random_path(length) for _ in range(_MOST_SHUFFLED))
        paths = [way + rest for way in self._ways_in.values() for rest in product(self._inputs, repeat=length)]
        return iter(self._chance.sample(paths, len(paths)))

    def _random_path(self, length: int) -> Symbols:
        return (*self._chance.choice(list(self._ways_in.values())), *self._chance.choices(self._inputs, k=length))

    def _with_ending(self, path: Symbols) -> Symbols:
        return path + self._chance.choice(self._endings_after(path))

    def _endings_after(self, path: Symbols) -> list[Symbols]:
        """Where the guess is undefined, those of all states."""
        taken = self._guess.walk(path)
        if len(taken) < len(path):
            return sorted({ending for endings in self._endings.values() for ending in endings})
        return self._endings[taken[-1].target if taken else self._guess.start]


def _identifying_inputs(machine: Machine, states: list[str]) -> dict[str, list[Symbols]]:
    """For each state, inputs that between them tell it from every other."""
    found: dict[str, set[Symbols]] = {state: set() for state in states}
    for one, other in combinations(states, 2):
        if (ending := separating_input(machine, one, other)) is not None:
            found[one].add(ending)
            found[other].add(ending)
    return {state: sorted(endings) or [()] for state, endings in found.items()}
