"""The vector code: its results at the edges, what it compiles to, and its results on ARM."""

import numpy as np
import pytest
from numba import njit
from scipy import sparse

from engines.tsetlin.classifier import clause_banks
from engines.tsetlin.config import ClassifierConfig
from engines.tsetlin.kernels import lazy_updates, prediction, simd
from engines.tsetlin.kernels.bank import Scratch, make_bank, pack_bits, padded_states
from engines.tsetlin.kernels.planes import slice_states, step_automata
from engines.tsetlin.kernels.simd import load, store, store_top_bits
from engines.tsetlin.kernels.waiting_features import load_drifts, move
from tests.engines.tsetlin.other_processors import LINKER, QEMU, assembly, under_qemu
from tests.engines.tsetlin.test_kernels import fast_epochs, problem

BYTES, WORDS = np.zeros(512, np.uint8), np.zeros(24, np.uint64)


def step(states, bits, n):
    """`bits` holds a block each for moving, rising and included."""
    store(bits, 2, step_automata(states, 0, load(bits, 0), load(bits, 1), n))


def step_at_the_usual_depth(states, bits):
    store(bits, 2, step_automata(states, 0, load(bits, 0), load(bits, 1), 128))


def drift(states, drifts):
    move(states, 0, load_drifts(drifts, 0))


def top_bits(states, bits):
    store_top_bits(bits, 0, load(states, 0))


compiled_step = njit(step)


@pytest.mark.parametrize("n", [1, 5, 127, 128, 129, 2048, 32_768])
def test_automata_stop_at_both_ends(n):
    random = np.random.default_rng(n)
    states = random.choice([0, 1, n - 1, n, 2 * n - 2, 2 * n - 1], (1, 2, 512))
    moves = random.integers(-1, 2, 512)
    bank = make_bank(padded_states(states, n), np.ones((1, 1)), np.zeros((1, 3)), np.ones((2, 512), bool), n)
    bits, chosen, tile = (
        pack_bits(np.array([moves, moves > 0, moves], bool)),
        np.ones(1, bool),
        Scratch.for_bank(bank).tile,
    )
    slice_states(bank, chosen, n, tile, False)
    compiled_step(bank.states.ravel(), bits, n)
    slice_states(bank, chosen, n, tile, True)
    states[0, 0] = np.clip(states[0, 0] + moves, 0, 2 * n - 1)
    np.testing.assert_array_equal(bank.states, states)
    np.testing.assert_array_equal(bits[2], pack_bits(states[0, 0] >= n))


@pytest.mark.parametrize(
    ("function", "arguments", "automata", "on_neon"),
    [
        (step, (BYTES, WORDS, 128), 512, "eor"),
        (step_at_the_usual_depth, (BYTES, WORDS), 512, "eor"),
        (drift, (BYTES, BYTES), 128, "uqsub"),
        (top_bits, (BYTES, WORDS), 64, "uzp"),
    ],
    ids=["step", "usual step", "drift", "bitmap"],
)
def test_each_processor_gets_vector_instructions(function, arguments, automata, on_neon, monkeypatch):
    """NEON's vectors are half as wide as AVX2's, so it cannot do much better than twice the instructions."""
    counts = {}
    for processor in ("avx512", "avx2", "neon"):
        monkeypatch.setattr(simd, "HAS_MOVEMASK", processor != "neon")
        instructions = assembly(function, arguments, processor)
        counts[processor] = len(instructions)
    assert any(instruction.startswith(on_neon) for instruction in instructions)
    assert counts["neon"] <= 2.5 * counts["avx2"]
    assert max(counts.values()) < automata


@pytest.mark.skipif(not (QEMU and LINKER), reason="It needs qemu-user-static and binutils-aarch64-linux-gnu")
@pytest.mark.parametrize(
    ("settings", "defers"),
    [
        ({"s": 3.5, "N": 5}, False),
        ({"s": 2, "N": 2048}, False),
        ({"s": 1, "N": 5}, True),
        ({"s": 3, "fuzzy": 4}, False),
    ],
    ids=str,
)
def test_arm_gives_the_same_machine(settings, defers, monkeypatch, tmp_path):
    config = ClassifierConfig(preset="quick", clauses=7, T=6, epochs=1, **settings)
    dense, labels = problem(700, rows=200, classes=2)
    expected = fast_epochs(config, dense, labels)
    votes = expected.predictor().votes(sparse.csr_array(dense))
    monkeypatch.setattr(simd, "HAS_MOVEMASK", False)
    kernels = [
        (prediction, "add_votes_by_block"),
        (clause_banks, "slice_states"),
        (clause_banks, "train_on_examples"),
        (lazy_updates, "_turn"),
        (lazy_updates, "_train"),
    ]
    for module, name in kernels:
        monkeypatch.setattr(module, name, under_qemu(getattr(module, name).py_func, tmp_path))
    on_arm = fast_epochs(config, dense, labels, defers)
    assert (tmp_path / "program").exists()
    for ours, theirs in zip(on_arm.state(), expected.state(), strict=True):
        np.testing.assert_array_equal(ours, theirs)
    np.testing.assert_array_equal(on_arm.predictor().included, expected.predictor().included)
    np.testing.assert_array_equal(on_arm.predictor().votes(sparse.csr_array(dense)), votes)
