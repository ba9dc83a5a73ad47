"""The fast likelihood and its gradient, against the plain definition and against brute force."""

from itertools import pairwise, product

import jax
import numpy as np
import pytest

from engines.sequences.calibrating import without
from engines.sequences.data import Sequences
from engines.sequences.fitting import likelihood
from engines.sequences.fitting.counts import EdgeCounts
from engines.sequences.fitting.descent import gradient
from engines.sequences.fitting.em import Expectation, Fitter
from engines.sequences.fitting.pieces import BEGIN, END, MARKS, Pieces
from engines.sequences.fitting.reshaping import cheapest_pairs, likeness, merged, split
from engines.sequences.fitting.starts import context_machine, random_machine
from engines.stream import Returning

pytestmark = pytest.mark.slow  # kernels may have to be compiled

PLAIN = jax.jit(jax.value_and_grad(likelihood.log_likelihood))
WORDS = Sequences.of(["abc", "", "ab", "abc", "ccba", "b"])


def machine_for(pieces, states, kept=1.0):
    """A random machine, with about this share of all edges."""
    random = np.random.default_rng(states)
    machine = random_machine(pieces, states, random)
    machine = machine.keeping(random.random(len(machine.counts)) < kept).completed()
    return machine.with_counts(machine.normalised(machine.counts + 0.01))


def dense(machine):
    table = np.zeros((machine.symbols + MARKS, machine.size, machine.size))
    table[machine.labels, machine.sources, machine.targets] = machine.counts
    return table


def each_piece(pieces):
    return [pieces.codes[low:high] for low, high in pairwise(pieces.offsets)]


@pytest.mark.parametrize("longest", [None, 2])
def test_the_likelihood_is_the_sum_over_all_paths(longest):
    pieces = Pieces.of(WORDS, longest)
    machine = machine_for(pieces, 2)
    table, total = dense(machine), 0
    for codes in each_piece(pieces):
        paths = product(range(machine.size), repeat=len(codes))
        total += np.log(sum(table[codes, (machine.outside, *path[:-1]), path].prod() for path in paths))
    assert Expectation(machine, beam=0)(pieces.distinct(), machine.counts)[1] == pytest.approx(total, rel=1e-5)


@pytest.mark.parametrize("kept", [1, 0.95, 0.3])
def test_the_kernel_and_its_gradient_agree_with_the_definition(kept):
    pieces = Pieces.of(WORDS)
    machine = machine_for(pieces, 12, kept)
    with np.errstate(divide="ignore"):
        logits = np.log(dense(machine))
    expected, slopes = PLAIN(logits, pieces.codes)  # each sequence ends where the next begins
    counts, fast, _ = Expectation(machine, beam=0)(pieces.distinct(), machine.counts)
    assert fast == pytest.approx(float(expected), rel=1e-5)
    on_edges = np.asarray(slopes)[machine.labels, machine.sources, machine.targets]
    np.testing.assert_allclose(gradient(machine, machine.counts, counts), on_edges, atol=2e-5)
    assert Expectation(machine)(pieces, machine.counts)[1] == pytest.approx(fast, rel=1e-4)


def settled(pieces, machine, passes):
    work = Returning(Fitter(pieces).settle(machine, passes, discount=0))
    list(work)
    return work.value


@pytest.mark.parametrize("tied", [False, True])
def test_em_raises_the_likelihood(tied):
    pieces = Pieces.of(WORDS)
    start = random_machine(pieces, 4, np.random.default_rng(0), tied)
    first, second, last = (settled(pieces, start, passes).likelihood for passes in (1, 2, 30))
    assert first < second < last


def test_taking_sequences_out_of_a_machine_leaves_the_counts_of_the_others():
    pieces = Pieces.of(Sequences.of(["ab", "ab", "ab", "ac"]))
    left = without(context_machine(pieces, 100), pieces.take(np.array([2, 3])))
    assert left.labels.tolist() == [0, 1, 3 + END, 3 + BEGIN]
    assert left.counts == pytest.approx(2, abs=1e-3)


def test_a_machine_of_contexts_is_deterministic_and_counts_every_step():
    pieces = Pieces.of(WORDS)
    for states in (1, 2, 5, 100):
        machine = context_machine(pieces, states)
        assert machine.states <= states
        assert machine.guesses == 0
        assert machine.counts.sum() == len(pieces.codes)


def test_likeness_is_the_overlap_of_two_futures():
    a, b, end, begin, outside = 0, 1, 2 + END, 2 + BEGIN, 2
    edges = [(begin, outside, 0, 1), (a, 0, 0, 3), (b, 0, 1, 1), (a, 1, 0, 1), (b, 1, 1, 2), (end, 1, outside, 1)]
    machine = EdgeCounts.of(2, 2, *((*edge[:3], float(edge[3])) for edge in edges))
    table = dense(machine.with_counts(machine.normalised(machine.counts)))
    table[end, outside, outside] = 1  # what has ended stays so
    futures = [np.linalg.multi_dot(table[list(word)]).sum(1) for word in product((a, b, end), repeat=3)]
    assert likeness(machine)[0, 1] == pytest.approx(sum(np.sqrt(each[0] * each[1]) for each in futures))


def test_merging_undoes_splitting():
    pieces = Pieces.of(Sequences.of(["abc", "abbc", "abbbc"] * 10))
    machine = context_machine(pieces, 5)
    twinned = split(machine, 1, np.random.default_rng(0))
    assert twinned.states == machine.states + 1
    again = merged(twinned, cheapest_pairs(twinned), 1)
    assert settled(pieces, again, 1).likelihood == pytest.approx(settled(pieces, machine, 1).likelihood, abs=1e-3)
