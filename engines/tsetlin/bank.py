"""A bank of clauses, laid out for the kernels."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Int, UInt, UInt64

LANES = 64  # automata that move together, and bits in a word
BLOCK_WORDS = 8  # words that are tested together


class Bank(NamedTuple):
    """Each half of a clause (originals, negations) is padded to whole blocks with literals that never move."""

    states: UInt[np.ndarray, "clause half padded"]
    included: UInt64[np.ndarray, "clause half word"]  # states >= N, one bit each
    has_originals: Bool[np.ndarray, " clause"]
    usable: UInt64[np.ndarray, "half word"]
    weights: Int[np.ndarray, "output clause"]
    events: Int[np.ndarray, "clause feedback"]


def half_words(features: int) -> int:
    return -(-features // (LANES * BLOCK_WORDS)) * BLOCK_WORDS


def state_type(n: int) -> np.dtype:
    return np.dtype(np.uint8 if n <= 128 else np.uint16)


def state_bytes(clauses: int, features: int, n: int) -> int:
    return clauses * 2 * half_words(features) * LANES * state_type(n).itemsize


def starting_states(shape: tuple[int, ...], n: int) -> np.ndarray:
    """Every automaton one step short of being included. Takes no memory."""
    return np.broadcast_to(state_type(n).type(n - 1), shape)


def _aligned(shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
    """Starts on a cache line, so that no vector straddles two."""
    size = int(np.prod(shape)) * dtype.itemsize
    raw = np.zeros(size + 64, np.uint8)
    return raw[-raw.ctypes.data % 64 :][:size].view(dtype).reshape(shape)


def pack(flags: Bool[np.ndarray, "... feature"]) -> UInt64[np.ndarray, "... word"]:
    packed = np.packbits(flags, axis=-1, bitorder="little")
    words = _aligned((*flags.shape[:-1], half_words(flags.shape[-1])), np.dtype(np.uint64))
    words.view(np.uint8)[..., : packed.shape[-1]] = packed
    return words


def make_bank(
    states: UInt[np.ndarray, "clause half feature"],
    weights: Int[np.ndarray, "output clause"],
    events: Int[np.ndarray, "clause feedback"],
    usable: Bool[np.ndarray, "half feature"],
    n: int,
) -> Bank:
    clauses, _, features = states.shape
    padded = _aligned((clauses, 2, half_words(features) * LANES), state_type(n))
    padded[..., :features] = states
    included = pack(states >= n)
    return Bank(
        padded,
        included,
        np.array(included[:, 0].any(axis=1)),
        pack(usable),
        np.array(weights, np.int32),
        np.array(events, np.int64),
    )
