"""From the layer's logits to an ordinary machine, which keeps only the likeliest of each choice."""

from collections import Counter
from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
from jax.typing import ArrayLike

from engines.errors import InputError
from engines.fsm.gradient.layer import Logits, check_params, checked_input
from engines.fsm.model.machine import Machine, Transition, state_name

SymbolNames: TypeAlias = Iterable[object] | None
Move: TypeAlias = tuple[int, int]  # a state and the input that it reads


def harden(
    params: Logits, inputs: SymbolNames, outputs: SymbolNames, x: ArrayLike | None = None, mask: ArrayLike | None = None
) -> tuple[Machine, list[int]]:
    """The machine, and the number that each of its states has in `params`.

    Without `x`, it has the states that some input leads to. With it, it has only the transitions that `x` takes.
    """
    check_params(params)
    if x is None and mask is not None:
        raise InputError("mask is given without x. Give the training inputs as x, or leave the mask out.")
    T, R, s0 = map(np.asarray, params)
    if any(np.isnan(table).any() for table in (T, R, s0)):
        raise InputError("params holds NaN, so training has diverged. Lower the learning rate, and avoid log(0).")
    input_names, output_names = _names(inputs, len(R), "inputs"), _names(outputs, R.shape[-1], "outputs")
    start, targets, written = int(s0.argmax()), T.argmax(axis=-1).T.tolist(), R.argmax(axis=-1).T.tolist()

    taken = Counter[Move]() if x is None else _taken(start, targets, _likeliest_symbols(params, x, mask))
    moves = _reachable(start, targets) if x is None else list(taken)
    states = list(dict.fromkeys([start, *(targets[state][symbol] for state, symbol in moves)]))
    name = {state: state_name(index) for index, state in enumerate(states)}
    moves.sort(key=lambda move: (states.index(move[0]), move[1]))
    transitions = tuple(
        Transition(name[state], input_names[symbol], output_names[written[state][symbol]], name[targets[state][symbol]])
        for state, symbol in moves
    )
    counts = tuple(taken[move] for move in moves if taken)
    return Machine(tuple(name.values()), transitions, counts), states


def _names(given: SymbolNames, count: int, side: str) -> list[str]:
    if not isinstance(given, Iterable | None):
        raise InputError(f"{side} is {given!r}. Give a name for each symbol, as a list or as a string of letters.")
    names = [str(name) for name in (range(count) if given is None else given)]
    if len(names) != count or len(set(names)) != count:
        raise InputError(
            f"The layer has {count} {side}, and their names are {str(names)[:60]}. Give {count} different names, "
            "as a list or as a string of letters."
        )
    return names


def _likeliest_symbols(params: Logits, x: ArrayLike, mask: ArrayLike | None) -> list[list[int]]:
    """For each tape, without its padding."""
    chances, is_real = map(np.asarray, checked_input(params, x, mask))
    return [chances[tape][is_real[tape]].argmax(axis=-1).tolist() for tape in np.ndindex(is_real.shape[:-1])]


def _reachable(start: int, targets: list[list[int]]) -> list[Move]:
    """Every move of the states that some input leads to, breadth first."""
    states = [start]
    for state in states:
        states += [target for target in dict.fromkeys(targets[state]) if target not in states]
    return [(state, symbol) for state in states for symbol in range(len(targets[state]))]


def _taken(start: int, targets: list[list[int]], tapes: list[list[int]]) -> Counter[Move]:
    """How often the tapes make each move, in the order in which they first do."""
    taken = Counter[Move]()
    for tape in tapes:
        state = start
        for symbol in tape:
            taken[state, symbol] += 1
            state = targets[state][symbol]
    return taken
