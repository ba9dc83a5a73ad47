"""The last stage of the `auto` recipe: from all the machines that were tried to the one that is shown."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engines.fsm.discrete.description_length import EXACT, Fit
from engines.fsm.discrete.repair import Repair, with_reset
from engines.fsm.discrete.tape import TransitionTable
from engines.fsm.discrete.trade_off import choose, frontier
from engines.fsm.model.traces import Traces
from engines.fsm.snapshot import DOES_NOT_FIT, Candidate, Found, RestartCounts

_MOST_CANDIDATES = 32


class Attempt(NamedTuple):
    """A table as in `climb.py`, and the restart that it comes from."""

    targets: np.ndarray
    restart: int


class Conclusion(NamedTuple):
    chosen: Candidate
    counts: RestartCounts
    candidates: tuple[Candidate, ...] = ()
    close_call: tuple[Candidate, ...] = ()


def settle(targets: np.ndarray, exact: Repair) -> np.ndarray:
    """Send the transitions that the data leaves open where other states send theirs, if that costs nothing."""
    settled = replace(exact, prefers_common_targets=True).hill_climb(targets)
    before, after = exact.fit(targets), exact.fit(settled)
    costs_nothing = (after.states, after.errors) == (before.states, before.errors)
    return settled if costs_nothing else targets


def count_restarts(attempts: list[Attempt], chosen: Fit, judge: Repair, traces: Traces) -> RestartCounts:
    """Each restart counts with its smallest machine that gets no more wrong than the chosen one."""
    sizes = dict.fromkeys(sorted({attempt.restart for attempt in attempts}), DOES_NOT_FIT)
    winners: dict[int, np.ndarray] = {}  # by restart, its table of the chosen size
    for targets, restart in sorted(attempts, key=lambda attempt: judge.bits(attempt.targets), reverse=True):
        fit = judge.fit(targets)
        if fit.errors <= chosen.errors and fit.states <= (sizes[restart] or fit.states):
            sizes[restart] = fit.states
            if fit.states == chosen.states:
                winners[restart] = targets
    exact = replace(judge, cost=EXACT)
    distinct = {targets.tobytes(): targets for targets in winners.values()}  # many restarts end alike
    machines = {key: judge.table(settle(targets, exact)).machine(traces) for key, targets in distinct.items()}
    found = [Found(machines[winners[restart].tobytes()], 1, restart) for restart in sorted(winners)]
    return RestartCounts().adding(list(sizes.values()), found)


def conclude(attempts: list[Attempt], judge: Repair, contradictions: int, traces: Traces, mistakes: str) -> Conclusion:
    """Choose a machine, and keep the best of each size for the chart."""
    by_fit = {judge.fit(attempt.targets): attempt.targets for attempt in reversed(attempts)}
    chosen, runner_up = choose(list(by_fit), judge.tape, contradictions, mistakes)
    counts = count_restarts(attempts, chosen, judge, traces)

    def candidate(fit: Fit) -> Candidate:
        machine = counts.smallest[0].machine if fit == chosen else judge.table(by_fit[fit]).machine(traces)
        return Candidate(machine, fit.errors)

    best_of_each_size = frontier(by_fit)
    stride = math.ceil(len(best_of_each_size) / _MOST_CANDIDATES)
    kept = {*best_of_each_size[::stride], best_of_each_size[-1], chosen, runner_up or chosen}
    close_call = (candidate(chosen), candidate(runner_up)) if runner_up else ()
    return Conclusion(candidate(chosen), counts, tuple(map(candidate, sorted(kept))), close_call)


def conclude_from_drawing(tables: list[TransitionTable], judge: Repair, traces: Traces) -> Conclusion:
    """Choose among the restarts' tables. The cheapest says how many symbols are wrong, and the fewest added states win.

    A restart counts as fitting if it gets no more wrong than the chosen one.
    """
    distinct = {table.key: table for table in tables}
    fits = {key: judge.fit(with_reset(table.targets))._replace(errors=table.errors) for key, table in distinct.items()}
    allowed = min(fits.values(), key=judge.price).errors
    as_right = [key for key in fits if fits[key].errors <= allowed]
    chosen = distinct[min(as_right, key=lambda key: (fits[key].added_states, judge.price(fits[key])))]
    machine = chosen.machine(traces, judge.start.names_in(chosen))
    sizes = [len(judge.start.names_in(table)) if table.errors <= chosen.errors else DOES_NOT_FIT for table in tables]
    alike = [table for table in tables if table.key == chosen.key]
    return Conclusion(Candidate(machine, chosen.errors), RestartCounts().adding(sizes, [Found(machine, len(alike), 0)]))
