import os
import platform
import subprocess
import sys

import numpy as np
import pytest
from numba import njit

from engines.tsetlin.bank import WORD_BITS
from engines.tsetlin.simd import step_automata


@njit
def stepped(states, up, down, n):
    return step_automata(states, 0, up, down, n)


@pytest.mark.parametrize(("dtype", "n"), [(np.uint8, 1), (np.uint8, 128), (np.uint16, 129), (np.uint16, 32_768)])
def test_automata_stop_at_both_ends(dtype, n):
    random = np.random.default_rng(n)
    states, moves = random.choice([0, n - 1, n, 2 * n - 1], WORD_BITS).astype(dtype), random.integers(-1, 2, WORD_BITS)
    expected = np.clip(states + moves, 0, 2 * n - 1)
    up, down, included = (
        np.packbits(flags, bitorder="little").view(np.uint64)[0] for flags in (moves > 0, moves < 0, expected >= n)
    )
    assert stepped(states, up, down, n) == included
    assert states.tolist() == expected.tolist()


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="It reads x86 assembly")
@pytest.mark.parametrize("features", ["+avx2", "+avx512f,+avx512bw"])
def test_the_update_compiles_to_vector_instructions(features):
    """Only compiles, so this processor need not have the features. One instruction per automaton is 64 or more."""
    script = (
        "from tests.engines.tsetlin.test_simd import stepped;"
        "stepped.compile('(uint8[::1], uint64, uint64, int64)');"
        "print(stepped.inspect_asm(stepped.signatures[0]))"
    )
    target = os.environ | {"NUMBA_CPU_NAME": "x86-64", "NUMBA_CPU_FEATURES": features}
    assembly = subprocess.check_output([sys.executable, "-c", script], env=target, text=True)
    body = assembly.partition(".Lfunc_end0")[0]
    assert "vpsubusb" in body
    assert sum(line.startswith("\t") and not line.startswith("\t.") for line in body.split("\n")) < WORD_BITS
