"""The `auto` recipe, in stages: descend and repair, polish, try other sizes, choose.

Each stage is a generator. It yields whatever is worth showing on the way, and returns its result.
"""

import math
from collections.abc import Generator, Iterator
from contextlib import nullcontext
from dataclasses import replace
from itertools import islice, takewhile
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from engines.fsm.block import Block, Problem
from engines.fsm.config import MOST_SOFT_STATES, FsmConfig
from engines.fsm.loss import Logits
from engines.fsm.post import restart_snapshot
from engines.fsm.repair import Repair, with_reset
from engines.fsm.search import smallest_machine
from engines.fsm.snapshot import DOES_NOT_FIT, Candidate, Found, FsmSnapshot, RestartCounts
from engines.fsm.tape import Fit, Table, Tape, batches, by_majority, decode, encode
from engines.fsm.traces import Trace, Traces
from engines.fsm.trade_off import choose, frontier
from engines.parallel import CORES, thread_map
from engines.stream import Progress, Stopwatch, Stream

# These decide how hard the recipe looks. What it believes is decided in description.py alone.
_ROUNDS = ((8, 32), (16, 2000), (32, 2000), (MOST_SOFT_STATES, 2000))  # soft states; symbols seen of each trace
_BATCH = 500  # symbols in one gradient step
_SAMPLE = 20_000  # symbols on which restarts are compared
_FEWEST_RESTARTS = 16
_FINALISTS = 4
_WORTH_A_ROUND = 0.02  # the share of the description that a round must save for another to follow
_HOPELESS_BITS = 250  # behind the shortest description, where fitting more symbols is given up
_MOST_CANDIDATES = 32
_STEPS_PER_FRAME = 10


class Attempt(NamedTuple):
    """A table as in `climb.py`, and the restart that it comes from."""

    targets: np.ndarray
    restart: int


class Shown(NamedTuple):
    """A block's first restart in mid-descent, or a repaired machine."""

    subject: Block | Table
    caption: str


class Conclusion(NamedTuple):
    chosen: Candidate
    counts: RestartCounts
    candidates: tuple[Candidate, ...]
    close_call: tuple[Candidate, ...]


class Compiling(Progress):
    """The work that follows is not counted as training."""


Result = TypeVar("Result")
Stage: TypeAlias = Generator[Shown | Progress, None, Result]


def _run_through(work: Iterator[np.ndarray], note: str) -> Stage[list[np.ndarray]]:
    """The different tables that `work` passes through."""
    tables: list[np.ndarray] = []
    for table in work:
        if not tables or table is not tables[-1]:
            tables.append(table)
        yield Progress(note)
    return tables


def descend(tapes: list[Tape], states: int, config: FsmConfig, round_: int, threads: int) -> Stage[list[Logits]]:
    """One round of restarts by gradient descent. Returns each one's logits."""
    yield Compiling(f"Compiling for {states} states")
    problem = Problem(tapes, states, config)
    yield Progress(f"Descending with {states} soft states")
    wanted = config.restarts or max(problem.per_block, _FEWEST_RESTARTS)
    first = config.first_restart + round_ * wanted
    numbers = iter(range(first, first + math.ceil(wanted / problem.per_block)))
    logits: list[Logits] = []
    while wave := [Block(problem, number) for number in islice(numbers, threads or CORES)]:
        while not wave[0].done:
            thread_map(lambda block: block.advance(_STEPS_PER_FRAME), wave, threads)
            note = f"{states} soft states, step {wave[0].step} of {config.steps}"
            yield Shown(wave[0], note) if wave[0].number == first else Progress(note)
        for block in wave:
            logits += map(Logits._make, zip(*block.logits(), strict=True))
    return logits[:wanted]


def compile_repair() -> Stage[None]:
    """Run each kernel once on a tiny tape, so that compiling them is not taken for training."""
    yield Compiling("Compiling the repair")
    tiny = Repair(encode(Traces((Trace(("0",), ("0",)),))), most_states=1)
    tiny.hill_climb(np.zeros((1, 2), np.int32))
    smallest_machine(tiny.tape, 1)
    yield Progress("Repairing the restarts")


def descend_and_repair(judge: Repair, config: FsmConfig, threads: int) -> Stage[list[Attempt]]:
    """Rounds of restarts with ever more soft states, until more stop paying. Returns every restart, repaired."""
    quick = replace(judge, tape=judge.tape.part(slice(_SAMPLE)))
    restarts: list[np.ndarray] = []
    repaired: dict[bytes, np.ndarray] = {}  # many restarts decode to the same machine
    bits = math.inf
    for round_, (states, longest) in enumerate(_ROUNDS):
        tapes = batches(judge.tape.prefixes(longest), _BATCH, config.seed)
        descended = yield from descend(tapes, min(states, config.states), config, round_, threads)
        yield from compile_repair()
        for logits in descended:
            table, _ = decode(logits, quick.tape)
            if table.key not in repaired:
                work = quick.improve(with_reset(table.targets), effort=2)
                repaired[table.key] = (yield from _run_through(work, "Repairing the restarts"))[-1]
            restarts.append(repaired[table.key])
        best = min(repaired.values(), key=quick.bits)
        yield Shown(judge.table(best), f"best of {len(restarts)} restarts, repaired")
        bits_before, bits = bits, quick.bits(best)
        fits_with_room = not judge.errors(best) and 2 * len(best) <= states
        stalled = bits_before - bits < _WORTH_A_ROUND * bits and len(best) <= states
        if fits_with_room or stalled or states >= config.states:
            break
    return [Attempt(targets, restart) for restart, targets in enumerate(restarts)]


def polish(restarts: list[Attempt], judge: Repair) -> Stage[list[Attempt]]:
    """Repair the best few restarts harder, on all the data. Returns them, best first.

    The very best also gets a spell with states at half price, since some pay only together with others.
    """

    def bits(attempt: Attempt) -> float:
        return judge.bits(attempt.targets)

    def improved(attempt: Attempt, repair: Repair) -> Stage[Attempt]:
        tables = yield from _run_through(repair.improve(attempt.targets, effort=12), "Polishing the best machines")
        return attempt._replace(targets=tables[-1])

    finalists = []
    for attempt in sorted(restarts, key=bits)[:_FINALISTS]:
        finalists.append((yield from improved(attempt, judge)))
    finalists.sort(key=bits)
    grown = yield from improved(finalists[0], replace(judge, discount=0.5))
    pruned = yield from improved(grown, judge)
    finalists[0] = min(finalists[0], pruned, key=bits)
    return finalists


def try_more_states(finalists: list[Attempt], judge: Repair, exact: Repair, insist: bool) -> Stage[list[Attempt]]:
    """Add states until every symbol fits or, unless told to `insist`, until that has become hopeless."""
    limit = math.inf if insist else judge.bits(finalists[0].targets) + _HOPELESS_BITS
    attempts = []
    for targets, restart in finalists:
        work = takewhile(lambda table: judge.bits(table) <= limit, exact.improve(targets, effort=6))
        tables = yield from _run_through(work, "Fitting every symbol")
        attempts += [Attempt(table, restart) for table in tables]
        if not tables or exact.errors(tables[-1]):
            break
    return attempts


def try_fewer_states(leader: Attempt, judge: Repair) -> Stage[list[Attempt]]:
    tables = yield from _run_through(judge.ever_smaller(leader.targets, effort=1), "Trying smaller machines")
    return [Attempt(table, leader.restart) for table in tables]


def search(attempts: list[Attempt], exact: Repair, restart: int) -> list[Attempt]:
    """Descent can miss a machine that exhaustive search finds at once, such as a counter on one long trace.

    A find takes the place of `restart`.
    """
    sizes = [len(attempt.targets) for attempt in attempts if not exact.errors(attempt.targets)]
    found = smallest_machine(exact.tape, min(sizes, default=exact.most_states + 1) - 1).table
    return [Attempt(with_reset(found.targets), restart)] if found else []


def settle(attempt: Attempt, exact: Repair) -> Attempt:
    """Send the transitions that the data leaves open where other states send theirs, if that costs nothing."""
    settled = exact.hill_climb(attempt.targets, prefer_common_targets=True)
    before, after = exact.fit(attempt.targets), exact.fit(settled)
    costs_nothing = (after.states, after.errors) == (before.states, before.errors)
    return attempt._replace(targets=settled) if costs_nothing else attempt


def count_restarts(attempts: list[Attempt], chosen: Fit, judge: Repair, traces: Traces) -> RestartCounts:
    """Each restart counts with its smallest machine that gets no more wrong than the chosen one."""
    sizes = dict.fromkeys(sorted({attempt.restart for attempt in attempts}), DOES_NOT_FIT)
    found: dict[int, Found] = {}
    for attempt in sorted(attempts, key=lambda attempt: judge.bits(attempt.targets), reverse=True):
        table = judge.table(attempt.targets)
        size = len(table.targets)
        if table.errors <= chosen.errors and size <= (sizes[attempt.restart] or size):
            sizes[attempt.restart] = size
            if size == chosen.states:
                settled = settle(attempt, replace(judge, exact=True))
                found[attempt.restart] = Found(judge.table(settled.targets).machine(traces), 1, attempt.restart)
    return RestartCounts().adding(list(sizes.values()), [found[restart] for restart in sorted(found)])


def conclude(
    attempts: list[Attempt], judge: Repair, contradictions: int, traces: Traces, config: FsmConfig
) -> Conclusion:
    by_fit = {judge.fit(attempt.targets): attempt.targets for attempt in reversed(attempts)}
    chosen, runner_up = choose(list(by_fit), judge.tape, contradictions, config.mistakes)
    counts = count_restarts(attempts, chosen, judge, traces)

    def candidate(fit: Fit) -> Candidate:
        machine = counts.smallest[0].machine if fit == chosen else judge.table(by_fit[fit]).machine(traces)
        return Candidate(machine, fit.errors)

    best_of_each_size = frontier(by_fit)
    stride = math.ceil(len(best_of_each_size) / _MOST_CANDIDATES)
    kept = {*best_of_each_size[::stride], best_of_each_size[-1], chosen, runner_up or chosen}
    close_call = (candidate(chosen), candidate(runner_up)) if runner_up else ()
    return Conclusion(candidate(chosen), counts, tuple(map(candidate, sorted(kept))), close_call)


def stages(traces: Traces, judge: Repair, config: FsmConfig, threads: int) -> Stage[Conclusion]:
    """The whole recipe."""
    exact = Repair(by_majority(judge.tape), config.states, exact=True)
    no_mistakes = config.mistakes == "none"
    restarts = yield from descend_and_repair(judge, config, threads)
    finalists = yield from polish(restarts, judge)
    attempts = finalists + restarts
    attempts += yield from try_more_states(finalists, judge, exact, insist=no_mistakes)
    worst = max(restarts, key=lambda attempt: judge.bits(attempt.targets))
    attempts += search(attempts, exact, worst.restart)
    leader = min(attempts, key=lambda attempt: judge.bits(attempt.targets))
    attempts += yield from try_fewer_states(leader, judge)
    contradictions = np.count_nonzero(exact.tape.y != judge.tape.y)
    return conclude(attempts, judge, int(contradictions), traces, config)


def _snapshots(traces: Traces, config: FsmConfig, threads: int) -> Stream[FsmSnapshot]:
    """Runs the stages, times them, and turns what they show into numbered snapshots."""
    tape, watch = encode(traces), Stopwatch()
    sample = tape.part(slice(_SAMPLE))
    work = stages(traces, Repair(tape, config.states), config, threads)
    item: Shown | Progress = next(work)
    frames, fraction = 0, 0.0
    while True:
        if isinstance(item, Progress):
            yield Progress(item.note, fraction)
        else:
            if isinstance(item.subject, Block):
                now = restart_snapshot(traces, sample, item.subject, 0)
            else:
                now = now.showing(Candidate(item.subject.machine(traces), item.subject.errors))
            frames += 1
            fraction += (1 - fraction) * 0.5 * _STEPS_PER_FRAME / max(config.steps, _STEPS_PER_FRAME)  # never 1
            yield replace(now, step=frames, fraction=fraction, caption=item.caption, seconds=watch.seconds)
        try:
            with nullcontext() if isinstance(item, Compiling) else watch:
                item = next(work)
        except StopIteration as finished:
            conclusion: Conclusion = finished.value
            break
    yield replace(
        now.showing(conclusion.chosen),
        step=frames + 1,
        fraction=1.0,
        caption=f"best of {conclusion.counts.runs} restarts",
        seconds=watch.seconds,
        tally=conclusion.counts,
        candidates=conclusion.candidates,
        close_call=conclusion.close_call,
    )


def train(traces: Traces, config: FsmConfig, resume: FsmSnapshot | None, threads: int) -> Stream[FsmSnapshot]:
    """To resume, the run is replayed unseen up to the saved snapshot."""
    for item in _snapshots(traces, config, threads):
        if resume and isinstance(item, FsmSnapshot) and item.step <= resume.step and not item.done:
            yield Progress("Catching up with the saved run", item.fraction)
        else:
            yield item
