"""The transducer's learner: its fast paths against their definitions, and what it finds."""

import random
from dataclasses import replace
from itertools import product

import jax
import numpy as np
import pytest

from benchmarks.rewriting import OTHERS, TOYS, UNSEEN, pairs_of, replacing, spoiled, strings
from engines.errors import InputError
from engines.fsm.analysis.scoring import accuracy, mismatches
from engines.fsm.analysis.verdict import judge
from engines.fsm.config import FsmConfig
from engines.fsm.examples.plurals import plural, plurals
from engines.fsm.examples.targets import TARGETS
from engines.fsm.learn import train
from engines.fsm.model.traces import Trace
from engines.fsm.rewriting import loss
from engines.fsm.rewriting.annealing import anneal
from engines.fsm.rewriting.description_length import BitPrices
from engines.fsm.rewriting.fast_gradient import gradient
from engines.fsm.rewriting.pairs import encode
from engines.fsm.rewriting.soft import SoftTransducer
from engines.fsm.rewriting.table import RewritingTable
from engines.fsm.snapshot import DOES_NOT_FIT
from engines.stream import last, snapshots

pytestmark = pytest.mark.slow

A, B, C, COPY, NOTHING = range(5)  # a and b are read, and c is only written
PAIRS = [((A, B), (B, C)), ((A,), (A, A, C)), ((B, B), ()), ((), (C,))]


@pytest.fixture(scope="module")
def soft():
    chance = np.random.default_rng(0)
    return SoftTransducer(chance.dirichlet(np.ones(2), (2, 2)), chance.dirichlet(np.ones(5), (3, 2, 2)))


def every_way(soft, x):
    """Each path with each filling of the slots: its chance, and the symbols written with the timestep of each."""
    steps = [*x, len(soft.T)]
    for path in product(range(2), repeat=len(x)):
        states = (0, *path)
        moving = np.prod([soft.T[x[t], states[t], states[t + 1]] for t in range(len(x))])
        for choices in product(range(5), repeat=2 * len(steps)):
            slots = [(at // 2, at % 2, choice) for at, choice in enumerate(choices)]
            if COPY not in choices[-2:]:
                written = [(steps[t] if choice == COPY else choice, t) for t, _, choice in slots if choice != NOTHING]
                yield moving * np.prod([soft.W[steps[t], states[t], k, choice] for t, k, choice in slots]), written


@pytest.mark.parametrize(("x", "y"), PAIRS)
def test_the_likelihood_and_the_alignment_are_sums_over_every_way_to_write_the_output(soft, x, y):
    total, writers = 0.0, np.zeros((len(x) + 1, len(y)))
    for chance, written in every_way(soft, x):
        if tuple(symbol for symbol, _ in written) == y:
            total += chance
            writers[[t for _, t in written], range(len(y))] += chance
    x, y = np.array(x, int), np.array(y, int)
    assert float(loss.likelihood(*soft, x, y)) == pytest.approx(total, rel=1e-4)
    assert soft.alignment(x, y) == pytest.approx(writers / total)


def test_the_fast_gradient_is_that_of_the_definition(soft):
    arrays = [(np.array(x, int), np.array(y, int)) for x, y in PAIRS]
    value, (d_T, d_W) = jax.value_and_grad(loss.loss, (0, 1))(*soft, arrays, 0.3)
    pairs = encode([Trace(*(tuple("abc"[at] for at in side) for side in pair)) for pair in PAIRS], ("a", "b"), ("c",))
    by_state = np.ascontiguousarray(np.moveaxis(soft.W, 1, -1))
    fast_T, fast_W = np.zeros_like(soft.T), np.zeros_like(by_state)
    error, entropy = gradient(soft.T, by_state, pairs, 0.3, fast_T, fast_W)
    assert error + 0.3 * entropy == pytest.approx(float(value), rel=1e-4)
    assert fast_T == pytest.approx(np.array(d_T), abs=1e-3)
    assert np.moveaxis(fast_W, -1, 1) == pytest.approx(np.array(d_W), abs=1e-3)


def edit_distance(one, other):
    row = list(range(len(other) + 1))
    for i, symbol in enumerate(one, start=1):
        above, row = row, [i]
        for j, wanted in enumerate(other):
            row.append(min(above[j + 1] + 1, row[j] + 1, above[j] + (symbol != wanted)))
    return row[-1]


@pytest.mark.parametrize("budget", [0, 20_000, 500_000])
def test_repair_counts_the_mistakes_that_its_machine_really_makes(budget):
    chance = random.Random(budget)
    traces = pairs_of(strings("abc", 60, 9, chance), lambda _: strings("abd", 1, 9, chance)[0][1:])
    pairs = encode(traces.pairs, traces.inputs, traces.outputs)
    found = anneal(RewritingTable.copying(pairs), pairs, BitPrices.of(60, 4, "some"), 6, budget, heat=6)
    machine = found.table.machine(traces)
    distances = [edit_distance(machine.answer(given), expected) for given, expected in traces.pairs]
    assert (found.errors, found.edits) == (np.count_nonzero(distances), sum(distances))
    assert found.states == len(machine.states) <= 6


@pytest.mark.parametrize("name", [*TOYS, "Swap neighbours", "Delete aba", "A long suffix"])
def test_it_finds_the_rule(name):
    rule, chance = (TOYS | OTHERS)[name], random.Random(0)
    traces = pairs_of(strings(rule.alphabet, rule.examples, 12, chance), rule.rewrite)
    found = last(train(traces, FsmConfig()))
    assert accuracy(found.machine, pairs_of(strings(rule.alphabet, 300, 20, chance), rule.rewrite)) == 1
    assert judge(found, traces).headline.mark == "✓"


def test_wrong_pairs_become_the_suspects():
    rule, chance = TOYS["Replace ab by c"], random.Random(0)
    traces = spoiled(pairs_of(strings("abc", 100, 12, chance), rule.rewrite), 3, chance)
    found = last(train(traces, FsmConfig()))
    verdict = judge(found, traces)
    assert (found.errors, len(found.machine.states)) == (3, 2)
    assert [suspect.mismatch.trace for suspect in verdict.suspects] == [1, 2, 3]
    assert "97 of 100 pairs right. The other 3 look like mistakes in the data." in verdict.line


def test_plurals_carry_over_to_other_words_and_unseen_letters():
    machine = last(train(plurals(), FsmConfig())).machine
    words = ["puppy", "trophy", "buoy", "hoax", "ditch", "leash", "booth", "virus", "café", "mañana", "x-ray"]
    assert ["".join(machine.answer(word)) for word in words] == list(map(plural, words))
    assert len(machine.states) <= 8


def test_an_unseen_letter_is_copied_and_stands_for_no_other():
    traces = pairs_of(strings("ab", 30, 8, random.Random(0)), TOYS["Collapse repeats"].rewrite)
    assert "".join(last(train(traces, FsmConfig())).machine.answer("aaxaayybb")) == "axayyb"


def test_a_run_does_not_depend_on_threads_and_can_be_resumed():
    traces, config = pairs_of(["aab", "abb", "bbba", "b"], TOYS["Collapse repeats"].rewrite), FsmConfig(steps=20)
    frames = list(snapshots(train(traces, config, threads=1)))
    resumed = list(snapshots(train(traces, config, frames[2], threads=2)))
    assert [(now.step, now.machine) for now in resumed] == [(now.step, now.machine) for now in frames[3:]]
    for now in frames:
        now.check()
        assert now.errors == len(list(mismatches(now.machine, traces)))


def test_plain_descent_alone_learns_an_easy_rule_and_merging_says_why_it_cannot():
    traces = pairs_of(strings("abc", 20, 8, random.Random(0)), OTHERS["Double each a"].rewrite)
    found = last(train(traces, FsmConfig(recipe="post", restarts=3, states=2, steps=150)))
    assert (found.errors, found.tally.runs, found.stages) == (0, 3, ())
    with pytest.raises(InputError, match="which input wrote which output"):
        last(train(traces, FsmConfig(recipe="merging")))


@pytest.mark.parametrize(
    ("inputs", "rewrite"),
    [(["aaabb"], TOYS["Collapse repeats"].rewrite), (["abca", "dd", "cab", "bdcab"], lambda text: text[:-1])],
)
def test_a_handful_of_pairs_is_not_taken_for_a_rule(inputs, rewrite):
    traces = pairs_of(inputs, rewrite)
    found = last(train(traces, FsmConfig(steps=50)))
    assert found.errors == 0
    assert judge(found, traces).headline.mark == "!"


def test_the_only_pairs_that_change_are_not_blamed_on_the_data():
    traces = pairs_of([*strings("abcd", 80, 6, random.Random(0)), "acdbbadc"], replacing("cdbbad", "cdbad"))
    verdict = judge(last(train(traces, FsmConfig(steps=50))), traces)
    assert (verdict.training.wrong, verdict.blames_the_data, verdict.headline.mark) == (1, False, "?")


def test_wrong_pairs_are_not_blamed_on_the_data_if_no_restart_got_as_far():
    chance = random.Random(0)
    traces = spoiled(pairs_of(strings("abc", 60, 8, chance), replacing("a", "aa")), 2, chance)
    found = last(train(traces, FsmConfig(steps=50)))
    struggling = replace(found, tally=replace(found.tally, histogram=((DOES_NOT_FIT, 8),)))
    assert [judge(now, traces).blames_the_data for now in (found, struggling)] == [True, False]


def own_bits(machine, traces):
    table = RewritingTable.of(machine, traces.inputs, traces.outputs)
    pairs = encode(traces.pairs, traces.inputs, traces.outputs)
    return anneal(table, pairs, BitPrices.of(len(traces), pairs.copy, "some"), 1).machine_bits


def test_a_symbol_that_always_leads_back_gets_a_rule_though_a_default_could_take_it():
    """Bit stuffing differs from a machine that counts on from 1 in one target, and the start is the cheapest."""
    stuffer, traces = TARGETS["bit-stuffing"].machine, pairs_of(["01"], str)
    edges = (edge._replace(target="B") if edge[:2] == ("C", "1") else edge for edge in stuffer.transitions)
    dearer = own_bits(replace(stuffer, transitions=tuple(edges)), traces) - own_bits(stuffer, traces)
    assert dearer == pytest.approx(0.3 * np.log2(3))


def test_a_rule_that_needs_no_memory_gets_one_state():
    rule = UNSEEN["Delete vowels"]
    traces = pairs_of(strings(rule.alphabet, 60, 12, random.Random(0)), rule.rewrite)
    assert last(train(traces, FsmConfig(steps=50))).machine.states == ("A",)
