"""Pairs of strings as numbers, for the kernels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Int

from engines.fsm.model.kinds import Symbols
from engines.fsm.model.traces import Trace


class Pairs(NamedTuple):
    """Pair p reads `x[x_starts[p]:x_starts[p + 1]]`, and likewise for y. Every input closes with `end`."""

    x: Int[np.ndarray, " read"]
    x_starts: Int[np.ndarray, " pair+1"]
    y: Int[np.ndarray, " written"]
    y_starts: Int[np.ndarray, " pair+1"]
    end: int  # the number after those of the inputs
    copy: int  # the number after those of all symbols, which writes what was read; the next one writes nothing


def symbols_of(inputs: Symbols, outputs: Symbols) -> Symbols:
    """All that a transducer can write. The inputs come first, so a symbol has one number on both sides."""
    return tuple(dict.fromkeys((*inputs, *outputs)))


def encode(pairs: Sequence[Trace], inputs: Symbols, outputs: Symbols) -> Pairs:
    """Every symbol must be in the alphabets."""
    number: dict[str | None, int] = {symbol: at for at, symbol in enumerate(symbols_of(inputs, outputs))}
    x = [code for pair in pairs for code in (*map(number.__getitem__, pair.input), len(inputs))]
    y = [number[symbol] for pair in pairs for symbol in pair.output]
    x_starts = np.cumsum([0, *(len(pair.input) + 1 for pair in pairs)])
    y_starts = np.cumsum([0, *(len(pair.output) for pair in pairs)])
    return Pairs(np.array(x, np.int32), x_starts, np.array(y, np.int32), y_starts, len(inputs), len(number))
