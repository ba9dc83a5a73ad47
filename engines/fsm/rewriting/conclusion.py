"""The last stage: from all the transducers that were found to the one that is shown."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from engines.fsm.model.traces import Traces
from engines.fsm.recipes.conclusion import Conclusion
from engines.fsm.rewriting.annealing import Repaired
from engines.fsm.rewriting.repair import Annealer
from engines.fsm.snapshot import DOES_NOT_FIT, Candidate, Found, RestartCounts

MOST_NAMED = 40  # machines as good as the chosen one
_CLOSE_BITS = 6  # a smaller saving does not settle whether the pairs hold mistakes
_EQUAL_BITS = 2  # and one this small gives no reason to prefer either machine


def _candidate(found: Repaired, traces: Traces) -> Candidate:
    return Candidate(found.table.machine(traces).counted(pair.input for pair in traces.pairs), found.errors)


def _count_restarts(restarts: Sequence[Repaired], errors: int, traces: Traces, first: int) -> RestartCounts:
    """A restart counts as fitting if it gets no more than `errors` pairs wrong. `first` is the first one's number."""
    sizes = [found.states if found.errors <= errors else DOES_NOT_FIT for found in restarts]
    fewest = min(filter(None, sizes), default=None)
    found = [
        Found(restarts[at].table.machine(traces), 1, first + at) for at, size in enumerate(sizes) if size == fewest
    ]
    return RestartCounts().adding(sizes, found)


def _frontier(ranked: Sequence[Repaired]) -> list[Repaired]:
    """Smallest first: the best machine, and of each other size one that gets more right than all smaller ones."""
    best, kept = ranked[0], list[Repaired]()
    others = (each for each in ranked if each.states != best.states)
    for each in sorted([best, *others], key=lambda each: (each.states, each.errors)):
        if each is best or not kept or each.errors < kept[-1].errors:
            kept.append(each)
    return kept


def conclude(
    found: list[Repaired], restarts: list[Repaired], repair: Annealer, traces: Traces, first: int
) -> Conclusion:
    """The shortest description wins. The call is close if it is between fitting every pair and blaming some."""
    ranked = sorted(found, key=repair.bits)
    best, shortest = ranked[0], repair.bits(ranked[0])
    frontier = {each.states: each for each in _frontier(ranked)}
    candidates = {size: _candidate(each, traces) for size, each in frontier.items()}
    chosen = candidates[best.states]
    close = [
        candidates[size]
        for size, each in frontier.items()
        if bool(each.errors) != bool(best.errors) and repair.bits(each) < shortest + _CLOSE_BITS
    ]

    # Machines that are as good, and differ where no example goes, are what the verdict asks about.
    as_short = (each for each in ranked if repair.bits(each) < shortest + _EQUAL_BITS)
    equals = (each for each in as_short if (each.states, each.errors) == (best.states, best.errors))
    machines = dict.fromkeys(each.table.machine(traces) for each in islice(equals, MOST_NAMED))
    counts = _count_restarts(restarts, best.errors, traces, first)
    runs = {each.machine: each.runs for each in counts.smallest}
    counts = replace(counts, smallest=tuple(Found(machine, runs.get(machine, 1), first) for machine in machines))
    return Conclusion(chosen, counts, tuple(candidates.values()), (chosen, close[0]) if close else ())


def conclude_without_repair(restarts: list[Repaired], traces: Traces, first: int) -> Conclusion:
    """The restart with the fewest wrong pairs, and then the fewest states."""
    best = min(restarts, key=lambda each: (each.errors, each.states))
    return Conclusion(_candidate(best, traces), _count_restarts(restarts, 0, traces, first))
