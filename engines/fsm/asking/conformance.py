"""Inputs on which to test a guess against the target. They are made from the guess alone.

A test goes to one of the guess's states, takes a middle part, and ends with an input that tells apart the state in
which it should then be. This is the W-method of Chow (1978). The middle is what finds a state that the guess lacks,
and no one way of choosing it suits every target, so several take turns.
"""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, cycle, islice, product

from engines.fsm.model.compare import ways_in
from engines.fsm.model.kinds import Symbols
from engines.fsm.model.machine import Machine, Transition
from engines.fsm.model.minimise import reachable

_MOST_SHUFFLED = 50_000  # paths of one length; more are drawn at random
_LONGEST_MIDDLE = 80  # symbols


class Tests:
    """The tests of one guess, without end. The guess has a transition for every state and input, in the inputs' order.

    Two learners that make the same guess get the same tests, whatever they call its states.
    """

    def __init__(self, guess: Machine, seed: int) -> None:
        self._guess, self._chance = guess, random.Random(f"{seed} {len(guess.states)}")
        self._ways_in = ways_in(guess)
        self._states = list(self._ways_in)
        self._endings = _identifying_inputs(guess)
        self._all_endings = sorted({ending for endings in self._endings.values() for ending in endings})
        # The odds are cumulative, as `random.choices` takes them.
        ahead = {state: len(reachable(guess, [state])) for state in guess.states}
        self._start_odds = list(accumulate(math.sqrt(ahead[state]) for state in self._states))
        self._lasting = {
            state: list(accumulate(ahead[edge.target] ** 3 for edge in edges)) for state, edges in guess.leaving.items()
        }
        self._moving = {state: list(accumulate(_one_share_a_target(edges))) for state, edges in guess.leaving.items()}

    def __iter__(self) -> Iterator[Symbols]:
        """Short paths and walks by turns. The first walks are short too, since most wrong guesses fail at once.

        Where states have the outputs, an ending hides what the path itself gives. So it is also asked without one.
        """
        walks = cycle((self._lasting_walk, self._moving_walk, self._lasting_walk, self._repeats))
        for turn, ((source, path), walk) in enumerate(zip(self._short_paths(), walks, strict=True)):
            (start,) = self._chance.choices(self._states, cum_weights=self._start_odds)
            longest = min(4 + turn / 4, _LONGEST_MIDDLE)
            length = round(2 * (longest / 2) ** self._chance.random())  # from 2 to 4 as often as from 16 to 32
            yield self._test(start, walk(start, length))
            yield (with_ending := self._test(source, path))
            if self._guess.kind.outputs_on_states and (bare := self._ways_in[source] + path) != with_ending:
                yield bare

    def _short_paths(self) -> Iterator[tuple[str, Symbols]]:
        """From each state all paths of one symbol, then of two, and so on."""
        states, inputs, chance = self._states, self._guess.inputs, self._chance
        for length in cycle(range(1, _LONGEST_MIDDLE + 1)):
            if len(states) * len(inputs) ** length > _MOST_SHUFFLED:
                for _ in range(_MOST_SHUFFLED):
                    yield chance.choice(states), tuple(chance.choices(inputs, k=length))
            else:
                paths = list(product(states, product(inputs, repeat=length)))
                yield from chance.sample(paths, len(paths))

    def _lasting_walk(self, start: str, length: int) -> Symbols:
        """It prefers the arrows after which most states can still be reached. Others soon end in a dead state."""
        return self._walk(start, length, self._lasting)

    def _moving_walk(self, start: str, length: int) -> Symbols:
        """Most inputs of a protocol change nothing. This walk goes to each neighbouring state equally often."""
        return self._walk(start, length, self._moving)

    def _walk(self, state: str, length: int, odds: Mapping[str, Sequence[float]]) -> Symbols:
        symbols = []
        for _ in range(length):
            (edge,) = self._chance.choices(self._guess.leaving[state], cum_weights=odds[state])
            symbols.append(edge.input)
            state = edge.target
        return tuple(symbols)

    def _repeats(self, start: str, length: int) -> Symbols:
        """A short path over and over, which runs a counter up, and then any symbol."""
        path = self._lasting_walk(start, self._chance.choice((1, 1, 2, 3)))
        return (*islice(cycle(path), length - 1), self._chance.choice(self._guess.inputs))

    def _test(self, start: str, middle: Symbols) -> Symbols:
        """Half the endings are those of any state, since the guess may be wrong about where the middle leads."""
        state = start
        for symbol in middle:
            state = self._guess.table[state, symbol].target
        endings = self._chance.choice((self._endings[state], self._all_endings))
        return self._ways_in[start] + middle + self._chance.choice(endings)


def _one_share_a_target(edges: Sequence[Transition]) -> list[float]:
    leading_to = Counter(edge.target for edge in edges)
    return [1 / leading_to[edge.target] for edge in edges]


def _identifying_inputs(guess: Machine) -> dict[str, list[Symbols]]:
    """For each state, inputs that between them tell it from every other.

    The states are split into ever smaller blocks by the last output of an input. If an input has split a block,
    it is tried again with each symbol before it.
    """
    states, table = guess.states, guess.table
    queue: list[tuple[Symbols, dict[str, str | None]]]
    if guess.kind.outputs_on_states:
        queue = [((), guess.output_of)]
    else:
        queue = [((symbol,), {state: table[state, symbol].output for state in states}) for symbol in guess.inputs]
    found: dict[str, list[Symbols]] = {state: [] for state in states}
    blocks = [list(states)]
    for ending, outputs in queue:
        split: list[list[str]] = []
        for block in blocks:
            parts = defaultdict(list)
            for state in block:
                parts[outputs[state]].append(state)
            split += parts.values()
            for state in block if len(parts) > 1 else ():
                found[state].append(ending)
        if len(split) > len(blocks):
            for symbol in guess.inputs:
                queue.append(((symbol, *ending), {state: outputs[table[state, symbol].target] for state in states}))
        blocks = split
    return {state: endings or [()] for state, endings in found.items()}
