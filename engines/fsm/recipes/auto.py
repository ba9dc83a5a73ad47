"""The `auto` recipe, in stages: descend and repair, polish, try other sizes, prune, choose.

A run from a drawing goes through the same stages, with a `Repair` that has its locks and counts the cost of edits.
Each stage is a generator. It yields whatever is worth showing on the way, and returns its result.
"""

import math
from collections.abc import Generator, Iterator
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from itertools import islice, takewhile
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from engines import limits
from engines.errors import InputError
from engines.fsm import memory
from engines.fsm.config import MOST_SOFT_STATES, FsmConfig
from engines.fsm.discrete.description_length import EXACT, Cost, edit_bits, lost_to_guesses
from engines.fsm.discrete.repair import Repair, with_reset
from engines.fsm.discrete.search import smallest_machine
from engines.fsm.discrete.start import Start
from engines.fsm.discrete.state_merging import merge_states
from engines.fsm.discrete.tape import Tape, TransitionTable, batches, by_majority, decode, encode
from engines.fsm.discrete.trade_off import CLEAR_SYMBOLS, choose
from engines.fsm.gradient.block import Block, CompiledProblem
from engines.fsm.gradient.loss import Logits
from engines.fsm.gradient.padding import FEWEST_RESTARTS, PaddedSizes
from engines.fsm.model.sketch import MOST_STATES, parse_sketch
from engines.fsm.model.traces import Trace, Traces
from engines.fsm.recipes.conclusion import Attempt, Conclusion, conclude, conclude_from_drawing
from engines.fsm.recipes.plain_descent import MOST_FRAMES, restart_snapshot
from engines.fsm.snapshot import CHOOSE, DESCEND, REPAIR, Candidate, FsmSnapshot
from engines.runtime.parallel import CORES, thread_map
from engines.stream import Progress, Returning, Stopwatch, Stream

# These decide how hard the recipe looks. What it believes is decided in description_length.py and trade_off.py.
_ROUNDS = ((8, 32), (16, 2000), (32, 2000), (MOST_SOFT_STATES, 2000))  # soft states; symbols seen of each trace
_BATCH = 500  # symbols in one gradient step
_SAMPLE = 20_000  # symbols on which restarts are compared
_MERGINGS, _MERGE_TRIALS, _MERGED_SYMBOLS = 40, 100_000_000, 60_000  # for state merging: runs, merges tried, data seen
_FINALISTS = 4
_PRUNED = 6  # machines
_PRUNING = (  # each pass's cost and effort; at first a machine's bits count 4.25 times, and then 1.7 times
    (Cost(discount=1 - 4.25, per_guess=0), 4),
    (Cost(discount=1 - 1.7, per_guess=8), 12),
    (Cost(discount=0, per_guess=0), 12),
)
_WORTH_A_ROUND = 0.02  # the share of the description that a round must save for another to follow
_HOPELESS_BITS = 250  # behind the shortest description, where work on a machine is given up
_STEPS_PER_FRAME, _STEPS_PER_FRAME_FROM_DRAWING = 5, 10


class Shown(NamedTuple):
    """A block's first restart in mid-descent, or a repaired machine."""

    subject: Block | TransitionTable
    caption: str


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


def _steps_per_frame(config: FsmConfig) -> int:
    if config.recipe == "post":
        return math.ceil(config.steps / MOST_FRAMES)
    return _STEPS_PER_FRAME_FROM_DRAWING if config.start else _STEPS_PER_FRAME


def descend(
    tapes: list[Tape],
    states: int,
    start: Start,
    guesses: list[TransitionTable],
    config: FsmConfig,
    round_: int,
    threads: int,
) -> Stage[list[Logits]]:
    """One round of restarts by gradient descent, a few of them from `guesses`. Returns each one's logits."""
    yield Compiling(f"Compiling for {states} states")
    problem = CompiledProblem(tapes, states, config)
    yield Progress(f"Descending with {states} soft states")
    wanted = config.restarts or max(problem.per_block, FEWEST_RESTARTS)
    first = config.first_restart + round_ * wanted
    numbers = iter(range(first, first + math.ceil(wanted / problem.per_block)))
    logits: list[Logits] = []
    while wave := [Block(problem, number) for number in islice(numbers, threads or CORES)]:
        is_shown = wave[0].number == first
        for restart, table in enumerate(guesses if is_shown else (), start=1):
            wave[0].start_from(restart, table)
        for block in wave if start.size else ():
            block.start_from_drawing(start)
        origin = "from your machine" if start.size else f"{states} soft states"
        if is_shown and start.size:
            yield Shown(wave[0], f"{origin}, step 0 of {config.steps}")
        advance = partial(Block.advance, steps=_steps_per_frame(config) if is_shown else _STEPS_PER_FRAME)
        while not wave[0].done:
            thread_map(advance, wave, threads)
            note = f"{origin}, step {wave[0].step} of {config.steps}"
            yield Shown(wave[0], note) if is_shown else Progress(note)
        for block in wave:
            logits += map(Logits._make, zip(*block.logits(), strict=True))
    return logits[:wanted]


def compile_repair() -> Stage[None]:
    """Run each kernel once on a tiny tape, so that compiling them is not taken for training."""
    yield Compiling("Compiling the repair")
    tiny = Repair(encode(Traces((Trace(("0",), ("0",)),))), most_states=1)
    list(tiny.improve(np.zeros((1, 2), np.int32), effort=1))
    smallest_machine(tiny.tape, 1)
    yield Progress("Repairing the restarts")


def merge(exact: Repair, seed: int) -> Stage[list[TransitionTable]]:
    """A few machines by state merging, smallest first. It needs no gradient, which fades along a labelled string.

    It runs until three runs agree on the smallest size, or its budget is spent.
    """
    tape, random = exact.tape.part(slice(_MERGED_SYMBOLS)), np.random.default_rng(seed)
    tables: list[TransitionTable] = []
    trials = 0
    for attempt in range(_MERGINGS):
        work = Returning(merge_states(tape, exact.most_states, random if attempt else None))
        for tried in work:
            trials += tried
            yield Progress(f"Merging states, run {attempt + 1}")
        tables = sorted(filter(None, [*tables, work.value]), key=lambda table: len(table.targets))
        agreed = len(tables) >= 3 and len(tables[0].targets) == len(tables[2].targets)
        if agreed or trials > _MERGE_TRIALS:
            break
    return tables[:_FINALISTS]


def repair(table: TransitionTable, judge: Repair, shortest: float) -> Stage[np.ndarray]:
    """Repair one restart, unless hill climbing leaves it hopelessly behind the `shortest` description so far."""
    climbed = judge.hill_climb(with_reset(table.targets))
    yield Progress("Repairing the restarts")
    if judge.bits(climbed) > shortest + _HOPELESS_BITS:
        return climbed
    return (yield from _run_through(judge.improve(climbed, effort=2), "Repairing the restarts"))[-1]


def descend_and_repair(
    judge: Repair, guesses: list[TransitionTable], config: FsmConfig, threads: int
) -> Stage[list[Attempt]]:
    """Rounds of restarts with ever more soft states, until more stop paying. Returns every restart, repaired.

    `guesses` are also repaired as they are.
    """
    start, quick = judge.start, replace(judge, tape=judge.tape.part(slice(_SAMPLE)))
    restarts: list[np.ndarray] = []
    repaired: dict[bytes, np.ndarray] = {}  # many restarts decode to the same machine
    shortest = math.inf
    rounds = [(states, longest) for states, longest in _ROUNDS if states >= start.size]
    for round_, (states, longest) in enumerate(rounds):
        shortest_before, soft_states = shortest, min(states, config.states)
        tapes = batches(judge.tape.earliest(longest), _BATCH, config.seed)
        limits.require(memory.estimate(judge.tape, config, descent=PaddedSizes.of(tapes, soft_states)))
        small_guesses = [table for table in guesses if len(table.targets) <= soft_states]
        descended = yield from descend(tapes, soft_states, start, small_guesses, config, round_, threads)
        if round_ == 0:
            yield from compile_repair()
        tables = [start.completed(*decode(logits, quick.tape))[0] for logits in descended]
        tables += guesses if round_ == 0 else []
        for table in sorted(tables, key=lambda table: quick.bits(with_reset(table.targets))):
            if table.key not in repaired:
                repaired[table.key] = yield from repair(table, quick, shortest)
                shortest = min(shortest, quick.bits(repaired[table.key]))
        restarts += [repaired[table.key] for table in tables]
        best = min(repaired.values(), key=quick.bits)
        yield Shown(judge.table(best), f"best of {len(restarts)} restarts, repaired")
        fits_with_room = not judge.errors(best) and 2 * (len(best) - start.size) <= states - start.size
        stalled = shortest_before - shortest < _WORTH_A_ROUND * shortest and len(best) <= states
        if fits_with_room or stalled or states >= config.states:
            break
    return [Attempt(targets, restart) for restart, targets in enumerate(restarts)]


def polish(restarts: list[Attempt], judge: Repair, threads: int) -> Stage[list[Attempt]]:
    """Repair the best few restarts harder, on all the data. Returns them, best first.

    If the very best has errors, it also gets a spell with states at half price: some pay only together.
    """

    def bits(attempt: Attempt) -> float:
        return judge.bits(attempt.targets)

    def improved(attempts: list[Attempt], repair: Repair) -> Stage[list[Attempt]]:
        works = [repair.improve(attempt.targets, effort=12) for attempt in attempts]
        while any(pieces := thread_map(lambda work: list(islice(work, 1)), works, threads)):
            attempts = [
                attempt._replace(targets=piece[0]) if piece else attempt
                for attempt, piece in zip(attempts, pieces, strict=True)
            ]
            yield Progress("Polishing the best machines")
        return sorted(attempts, key=bits)

    leader, *others = yield from improved(sorted(restarts, key=bits)[:_FINALISTS], judge)
    if judge.errors(leader.targets):
        grown = yield from improved([leader], replace(judge, cost=judge.cost._replace(discount=0.5)))
        leader = min(leader, *(yield from improved(grown, judge)), key=bits)
    return [leader, *others]


def try_more_states(finalists: list[Attempt], judge: Repair, exact: Repair, insist: bool) -> Stage[list[Attempt]]:
    """Add states until every symbol fits or, unless told to `insist`, until that has become hopeless."""
    limit = math.inf if insist else judge.bits(finalists[0].targets) + _HOPELESS_BITS
    attempts = []
    for targets, restart in (finalist for finalist in finalists if exact.errors(finalist.targets)):
        work = takewhile(lambda table: judge.bits(table) <= limit, exact.improve(targets, effort=6))
        tables = yield from _run_through(work, "Fitting every symbol")
        attempts += [Attempt(table, restart) for table in tables]
        if not tables or exact.errors(tables[-1]):
            break
    return attempts


def prune(attempts: list[Attempt], judge: Repair) -> Stage[list[Attempt]]:
    """Repair the best machines again, with states dear at first and then ever cheaper. Returns them after each pass.

    States that each fit a few symbols by chance can hide a rule that would fit them all, and repair then sees no
    mistake to start from. Dear states go, the mistakes come back together, and the rule pays.
    """
    passes = [(replace(judge, cost=cost, prefers_common_targets=True), effort) for cost, effort in _PRUNING]
    distinct = {attempt.targets.tobytes(): attempt for attempt in attempts}.values()
    pruned = []
    for targets, restart in sorted(distinct, key=lambda attempt: passes[0][0].bits(attempt.targets))[:_PRUNED]:
        for repair, effort in passes:
            *_, targets = yield from _run_through(repair.improve(targets, effort), "Pruning rare states")
            pruned.append(Attempt(targets, restart))
    return pruned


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


def _require_room_to_conclude(attempts: list[Attempt], judge: Repair, config: FsmConfig) -> None:
    """At worst, each different table becomes a machine with names."""
    distinct = {attempt.targets.tobytes(): attempt.targets for attempt in attempts}.values()
    transitions = sum(judge.fit(targets).transitions for targets in distinct)
    limits.require(memory.estimate(judge.tape, config, shown=max(map(len, distinct)), transitions=transitions))


def stages(traces: Traces, judge: Repair, config: FsmConfig, threads: int) -> Stage[Conclusion]:
    """The whole recipe."""
    tape, start = judge.tape, judge.start
    exact = Repair(by_majority(tape), config.states, EXACT)
    guesses = [start.table] if start.size else []
    if not guesses and traces.answered < traces.symbols:
        limits.require(memory.estimate(tape, config, merged=min(len(tape.x), _MERGED_SYMBOLS)))
        guesses = yield from merge(exact, config.seed)
    restarts = yield from descend_and_repair(judge, guesses, config, threads)
    _require_room_to_conclude(restarts, judge, config)
    finalists = yield from polish(restarts, judge, threads)
    if start.size:  # other sizes are not tried: a drawing is changed only as far as the examples demand
        by_restart = {attempt.restart: attempt.targets for attempt in restarts + finalists}
        return conclude_from_drawing([judge.table(targets) for targets in by_restart.values()], judge, traces)

    def bits(attempt: Attempt) -> float:
        return judge.bits(attempt.targets)

    attempts, insist = finalists + restarts, config.mistakes == "none"
    attempts += yield from try_more_states(finalists, judge, exact, insist)
    attempts += search(attempts, exact, max(restarts, key=bits).restart)
    contradictions = int(np.count_nonzero(exact.tape.y != tape.y))
    chosen, _ = choose([judge.fit(attempt.targets) for attempt in attempts], tape, contradictions, config.mistakes)
    if lost_to_guesses(chosen, tape) > CLEAR_SYMBOLS:
        pruned = yield from prune(attempts, judge)
        attempts += pruned
        attempts += yield from try_more_states(sorted(pruned, key=bits)[:_FINALISTS], judge, exact, insist)
    attempts += yield from try_fewer_states(min(attempts, key=bits), judge)
    _require_room_to_conclude(attempts, judge, config)
    return conclude(attempts, judge, contradictions, traces, config.mistakes)


def without_repair(traces: Traces, judge: Repair, config: FsmConfig, threads: int) -> Stage[Conclusion]:
    """The `post` recipe from a drawing: one round of descent on all the data, and the choice."""
    tape, start = judge.tape, judge.start
    limits.require(memory.estimate(tape, config, descent=PaddedSizes.of([tape], config.states)))
    descended = yield from descend([tape], config.states, start, [], config, 0, threads)
    return conclude_from_drawing([start.completed(*decode(logits, tape))[0] for logits in descended], judge, traces)


def _judge(traces: Traces, config: FsmConfig) -> Repair:
    """The repair whose start, locks and cost guide the run."""
    tape = encode(traces)
    if not config.start:
        return Repair(tape, config.states)
    start = Start.of(parse_sketch(config.start), traces, tape)
    if start.size > config.states:
        raise InputError(f"The start machine has {start.size} states, but States is {config.states}. Raise it.")
    cost = Cost(edit_bits, config.mistakes if config.recipe == "auto" else "none")
    return Repair(tape, min(config.states, MOST_STATES), cost, start)


def _timed(work: Iterator[Result], watch: Stopwatch) -> Iterator[Result]:
    """The same items, with the watch running while they are made, unless that is `Compiling`."""
    item = None
    while True:
        with nullcontext() if isinstance(item, Compiling) else watch:
            item = next(work, None)
        if item is None:
            return
        yield item


def train(traces: Traces, config: FsmConfig, threads: int, is_watched: bool = True) -> Stream[FsmSnapshot]:
    """Runs the stages, times them, and turns what they show into numbered snapshots.

    Unless it `is_watched`, only the first and the last snapshot of a descent are made.
    """
    judge, watch = _judge(traces, config), Stopwatch()
    start, sample = judge.start, judge.tape.part(slice(_SAMPLE))
    is_auto, steps = config.recipe == "auto", _steps_per_frame(config)
    work = Returning((stages if is_auto else without_repair)(traces, judge, config, threads))
    frames, fraction = 0, 0.0
    passed: tuple[str, ...] = ()
    for item in _timed(iter(work), watch):
        if isinstance(item, Progress):
            yield Progress(item.note, fraction)
            continue
        frames += 1
        fraction += (1 - fraction) * 0.5 * steps / max(config.steps, steps)  # never 1
        if isinstance(item.subject, Block):
            if not (is_watched or frames == 1 or item.subject.done):
                yield Progress(item.caption, fraction)
                continue
            now, stage = restart_snapshot(traces, sample, item.subject, 0, start), DESCEND
        else:
            machine = item.subject.machine(traces, start.names_in(item.subject))
            now, stage = now.showing(Candidate(machine, item.subject.errors)), REPAIR
        if is_auto and passed[-1:] != (stage,):
            passed += (stage,)
        yield replace(now, step=frames, fraction=fraction, caption=item.caption, seconds=watch.seconds, stages=passed)
    yield replace(
        now.showing(work.value.chosen),
        step=frames + 1,
        fraction=1.0,
        caption="trained on from your machine" if start.size else f"best of {work.value.counts.runs} restarts",
        seconds=watch.seconds,
        tally=work.value.counts,
        candidates=work.value.candidates,
        close_call=work.value.close_call,
        stages=(*passed, CHOOSE) if is_auto else (),
    )
