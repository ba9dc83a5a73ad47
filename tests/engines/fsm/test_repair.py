import math
from collections import Counter, defaultdict, deque
from itertools import combinations

import numpy as np
import pytest

from engines.fsm.discrete import climb, moves
from engines.fsm.discrete.description_length import EXACT, Cost, Fit, edit_bits, machine_bits, mistake_bits
from engines.fsm.discrete.repair import Repair, with_reset
from engines.fsm.discrete.start import NO_START, Start
from engines.fsm.discrete.tape import TransitionTable, by_majority, encode, to_table
from engines.fsm.discrete.trade_off import choose, frontier
from engines.fsm.examples.sample import SampleConfig, sample
from engines.fsm.trace_files import parse_traces
from tests.support import drop_every, equivalent, login, random_machine, with_mistakes


def obvious_fit(targets, tape):
    outputs, visited, state = defaultdict(Counter), set(), None
    for x, y in zip(tape.x, tape.y, strict=True):
        if x != tape.inputs:
            outputs[state, x][y] += 1
        state = targets[state or 0, x]
        visited.add(state)
    labels = {(x, max(sorted(seen), key=seen.get)) for (_, x), seen in outputs.items()}
    errors = sum(seen.total() - max(seen.values()) for seen in outputs.values())
    ignored = Counter(y for y in tape.y if y >= 0 and y not in {output for _, output in labels})
    repeats = sum(min(times - 1, 2) for times in ignored.values() if times > errors / 2)
    rare = sum(seen.total() <= 4 for seen in outputs.values())
    rows = [[outputs.get((state, x), Counter()).total() for x in range(tape.inputs)] for state in visited]
    rows = [row for row in rows if any(row)]
    missed = int(sum(sum(row) * row.count(0) / tape.inputs for row in rows))
    chi_squared = sum((uses - np.mean(row)) ** 2 / np.mean(row) for row in rows for uses in row)
    freedom = len(rows) * (tape.inputs - 1)
    guesses = {"rare": rare, "missed": missed} if chi_squared <= freedom + 4 * (2 * freedom) ** 0.5 else {}
    return Fit(len(visited), len(outputs), len(labels), errors, repeats, **guesses)


def small_problem(seed):
    """Too short for any move to be abandoned as hopeless."""
    tape = encode(sample(random_machine(4, 2, 3, seed), SampleConfig(traces=3, length=7, seed=seed)))
    return with_reset(np.random.default_rng(seed).integers(4, size=(4, tape.inputs))), tape


@pytest.mark.parametrize("seed", range(10))
def test_measuring_equals_counting_by_hand(seed):
    targets, tape = small_problem(seed)
    assert climb.measure(targets, tape, NO_START.cells) == obvious_fit(targets, tape)


@pytest.mark.parametrize("seed", range(10))
def test_a_sweep_equals_replaying_the_whole_tape_for_every_target(seed):
    targets, tape = small_problem(seed)
    expected = targets.copy()

    def bits(cell, target):
        trial = expected.copy()
        trial[cell] = target
        fit = obvious_fit(trial, tape)
        return 2 * fit.transitions + 7 * fit.errors, target != expected[cell]

    for cell in np.ndindex(4, tape.inputs):
        expected[cell] = min(range(4), key=lambda target: bits(cell, target))
    changed = np.count_nonzero(expected != targets)
    assert climb.sweep(targets, tape, NO_START.cells, climb.Prices(2.0, 5.0, 7.0), False) == changed
    np.testing.assert_array_equal(targets, expected)


def small_drawing(seed, tape):
    """Three states, with some transitions left open and some locked."""
    random, shape = np.random.default_rng([seed, 1]), (3, tape.inputs)
    targets = random.integers(-1, 3, shape, np.int32)
    outputs = np.where(targets < 0, -1, random.integers(-1, tape.outputs, shape, np.int32))
    locked = (targets >= 0) & (random.random(shape) < 0.3)
    return Start(tuple("ABC"), TransitionTable(targets, outputs, 0 * targets, 0), locked)


def obvious_edits(targets, tape, start):
    """The transitions that are filled in, those that are changed, and the errors."""
    outputs, state = defaultdict(Counter), 0
    for x, y in zip(tape.x, tape.y, strict=True):
        if x != tape.inputs:
            outputs[state, x][y] += 1
        state = targets[state, x]
    filled = changed = errors = 0
    for cell, seen in outputs.items():
        right = max(seen.values())
        if cell[0] >= start.size or start.table.targets[cell] < 0:
            filled += 1
        else:
            right_as_drawn = right if start.table.outputs[cell] < 0 else seen[start.table.outputs[cell]]
            if start.locked[cell]:
                right = right_as_drawn
            elif right > right_as_drawn or targets[cell] != start.table.targets[cell]:
                changed += 1
        errors += seen.total() - right
    return filled, changed, errors


@pytest.mark.parametrize("seed", range(20))
def test_beside_a_drawing_a_sweep_keeps_the_locks_and_equals_counting_every_edit(seed):
    targets, tape = small_problem(seed)
    start, prices = small_drawing(seed, tape), climb.Prices(2.0, 5.0, 7.0)
    targets[:3, :-1][start.locked] = start.table.targets[start.locked]
    fit, expected = climb.measure(targets, tape, start.cells), targets.copy()
    assert (fit.transitions - fit.drawn_transitions, fit.changes, fit.errors) == obvious_edits(targets, tape, start)

    def bits(cell, target):
        trial = expected.copy()
        trial[cell] = target
        return np.dot(prices, obvious_edits(trial, tape, start)), target != expected[cell]

    for cell in np.ndindex(4, tape.inputs):
        if cell[0] == 3 or not start.locked[cell]:
            expected[cell] = min(range(4), key=lambda target: bits(cell, target))
    climb.sweep(targets, tape, start.cells, prices, False)
    np.testing.assert_array_equal(targets, expected)


@pytest.mark.parametrize("mistakes", ["unknown", "none"])
@pytest.mark.parametrize("seed", range(10))
def test_no_move_of_a_repair_breaks_a_lock_or_moves_the_start(seed, mistakes):
    _, tape = small_problem(seed)
    start = small_drawing(seed, tape)
    repair = Repair(tape, 20, Cost(edit_bits, mistakes), start)
    for targets in repair.improve(with_reset(start.table.targets), effort=6):
        table, drawn_outputs = repair.table(targets), start.locked & (start.table.outputs >= 0)
        np.testing.assert_array_equal(table.targets[:3][start.locked], start.table.targets[start.locked])
        np.testing.assert_array_equal(table.outputs[:3][drawn_outputs], start.table.outputs[drawn_outputs])
        assert table.counts[0, tape.x[1]] > 0
        assert table.errors == repair.errors(targets)


@pytest.mark.parametrize("propose", [moves.splits, moves.memories])
def test_more_states_alone_never_add_an_error(propose):
    targets, tape = small_problem(0)
    grown = list(propose(targets, tape))
    assert grown
    assert all(len(move) > 4 and obvious_fit(move, tape).errors <= obvious_fit(targets, tape).errors for move in grown)


def improved(repair, targets):
    return deque(repair.improve(targets, effort=6), maxlen=1)[0]


def test_repair_grows_one_state_into_the_machine_and_leaves_the_mistakes():
    traces, _ = with_mistakes(sample(login(), SampleConfig(traces=60, length=10)), 4, seed=0)
    repair = Repair(encode(traces), most_states=50)
    table = repair.table(improved(repair, with_reset(np.zeros((1, 4), int))))
    assert (equivalent(table.machine(traces), login()), table.errors) == (True, 4)


def test_repair_merges_a_machine_with_twice_the_states():
    traces = sample(drop_every(3), SampleConfig(traces=20))
    repair = Repair(encode(traces), most_states=50)
    doubled = with_reset(np.array([[state, (state + 1) % 6] for state in range(6)]))
    assert repair.fit(improved(repair, doubled)) == Fit(3, 6, 3, 0)


def test_exact_repair_fits_the_mistakes_too_within_its_ceiling():
    traces, _ = with_mistakes(sample(login(), SampleConfig(traces=10, length=10)), 3, seed=0)
    tape = by_majority(encode(traces))
    start = with_reset(to_table(login(), traces, tape).targets)
    assert Repair(tape, 50).errors(improved(Repair(tape, 50, EXACT), start)) == 0
    assert len(improved(Repair(tape, 4, EXACT), start)) <= 4


def test_the_majority_settles_a_contradiction():
    tape = by_majority(encode(parse_traces("ab\nxy\nab\nxx\naa\nyy\nab\nxy")))
    assert tape.y.reshape(4, 3)[:, 1:].tolist() == [[0, 1], [0, 1], [0, 1], [0, 1]]


def test_the_worked_example_in_the_manual():
    tape = encode(sample(login(), SampleConfig(traces=200, length=10)))
    small, exact = Fit(3, 12, 9, 3), Fit(19, 70, 12, 0)
    assert mistake_bits(3, tape) == pytest.approx(math.log2(math.comb(2000, 3) * 5**3))
    assert [round(machine_bits(small, tape)), round(mistake_bits(3, tape))] == [70, 37]
    assert [round(Cost().bits(fit, tape)) for fit in (small, exact)] == [107, 276]
    fits = [Fit(2, 8, 7, 219), exact, Fit(4, 16, 9, 3), small]
    assert [fit.states for fit in frontier(fits)] == [2, 3, 19]
    assert choose(fits, tape, 0, "unknown") == (small, None)
    assert choose(fits, tape, 0, "none") == (exact, None)


def test_an_exact_fit_that_rests_on_guesses_gives_way_to_a_smaller_machine_and_is_offered_beside_it():
    tape = encode(sample(random_machine(5, 9, 20, seed=0), SampleConfig(traces=300, length=15)))
    small, well_founded = Fit(12, 108, 40, 8, rare=2), Fit(16, 144, 40, 0, rare=12, missed=3)
    guessing = well_founded._replace(rare=25, missed=9)
    assert choose([small, well_founded], tape, 0, "unknown") == (well_founded, None)
    assert choose([small, guessing], tape, 0, "unknown") == (small, guessing)
    assert choose([small, guessing], tape, 0, "none") == (guessing, None)
    nearly = guessing._replace(states=15, transitions=135, errors=1)
    assert choose([small, nearly, guessing], tape, 0, "unknown") == (small, guessing)


def test_inputs_that_never_occur_in_a_busy_state_are_not_missed():
    def missed(visits):
        tape = encode(parse_traces(f"{'ab' * visits}\n{'01' * visits}"))
        return Repair(tape, 2).fit(np.array([[1, 0, 0], [1, 0, 0]], np.int32)).missed

    assert [missed(4), missed(100)] == [4, 0]


@pytest.mark.parametrize("seed", range(5))
def test_merges_without_clashes_are_those_of_states_whose_outputs_agree(seed):
    targets, tape = small_problem(seed)
    emits = climb.commonest_outputs(climb.count(targets, tape)[1]).reshape(targets.shape)
    agree = [((one == other) | (one < 0) | (other < 0)).all() for one, other in combinations(emits, 2)]
    assert len(list(moves.merges(targets, tape))) == len(agree)
    assert len(list(moves.merges(targets, tape, most_clashes=0))) == sum(agree)


def test_a_table_that_comes_again_is_not_repaired_again(monkeypatch):
    targets, tape = small_problem(0)
    repair, sweeps, sweep = Repair(tape, most_states=50), [], climb.sweep
    first = improved(repair, targets)
    monkeypatch.setattr(climb, "sweep", lambda *given: sweeps.append(1) or sweep(*given))
    repair.hill_climb(targets)
    of_the_first_climb = len(sweeps)
    np.testing.assert_array_equal(improved(repair, targets), first)
    assert len(sweeps) == 2 * of_the_first_climb
