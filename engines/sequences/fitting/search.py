"""The search for a machine's states: split them, let EM find a use for the twins, and merge what was not needed."""

from dataclasses import dataclass

import numpy as np

from engines.sequences.fitting.counts import EdgeCounts
from engines.sequences.fitting.em import Fitted, Fitter, Working
from engines.sequences.fitting.reshaping import cheapest_pairs, loosened, merged, split

_STEPS = 100  # of stepwise EM after a split
_QUICK, _THOROUGH = 4, 15  # passes of EM: to judge a merge, and to finish
_TRIES = 3  # single merges that may fail before merging ends


@dataclass
class StateSearch:
    """One line of search. `found` has the outcome of each round; the last is as far as its round has come."""

    fitter: Fitter
    random: np.random.Generator
    price: float  # of an edge, in log-likelihood
    most: int  # states
    size: int | None = None  # the states that each round must end with, if that is not left to the price

    def __post_init__(self) -> None:
        self.found: list[Fitted] = []

    @property
    def best(self) -> Fitted:
        """The worthiest so far. Where the size is fixed, one that has reached it."""
        return max(self.found, key=lambda fitted: (fitted.machine.states <= (self.size or 0), fitted.merit(self.price)))

    def rounds(self, machine: EdgeCounts, count: int, steps: int = 0) -> Working[None]:
        """Condense the machine, after so many steps of stepwise EM. Then split and condense it `count` times more."""
        for _ in range(count + 1):
            if steps:
                machine = yield from self.fitter.explore(loosened(machine, self.fitter.pieces), steps, self.random)
            yield from self._condense(machine)
            machine, steps = self.found[-1].machine, _STEPS
            machine = split(machine, max(self.most - machine.states, 0), self.random)

    def settle(self, machine: EdgeCounts, passes: int = _QUICK) -> Working[Fitted]:
        return self.fitter.settle(machine, passes, self.price / 3)

    def smaller(self, fitted: Fitted, most: int, pasts: bool = True) -> Working[Fitted]:
        """With up to `most` states merged, whatever it costs. A single merge is the best of a few."""
        pairs = cheapest_pairs(fitted.machine, pasts)
        tried = []
        for first in range(min(_TRIES if most == 1 else 1, len(pairs))):
            tried.append((yield from self.settle(merged(fitted.machine, pairs[first:], most))))
            if tried[-1].merit(self.price) > fitted.merit(self.price):
                break
        return max(tried, key=lambda each: each.merit(self.price))

    def _condense(self, machine: EdgeCounts) -> Working[None]:
        """Merge states for as long as that pays: many at once at first, and half as many after each failure."""
        fitted = yield from self.settle(machine, 2 * _QUICK)
        self.found.append(fitted)
        least, most = self.size or 1, fitted.machine.states
        while (states := fitted.machine.states) > least:
            most = min(most, max(states // 4, 1), states - least)
            smaller = yield from self.smaller(fitted, most)
            if self.size or smaller.merit(self.price) > fitted.merit(self.price):
                self.found[-1] = fitted = smaller
            elif most == 1:
                break
            else:
                most //= 2
        self.found[-1] = yield from self.settle(fitted.machine, _THOROUGH)
