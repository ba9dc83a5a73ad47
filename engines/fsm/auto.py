"""The `auto` recipe: gradient descent with ever more states, then repair, judged by description length."""

from collections.abc import Generator
from dataclasses import replace
from itertools import islice, pairwise
from typing import TypeVar

import numpy as np

from engines.fsm.block import Block, Problem
from engines.fsm.config import MOST_SOFT_STATES, FsmConfig
from engines.fsm.post import lane_snapshot
from engines.fsm.repair import Repair, with_reset
from engines.fsm.search import prefix_tree, smallest_machines
from engines.fsm.snapshot import DOES_NOT_FIT, Found, FsmSnapshot, Tally
from engines.fsm.soft import SoftMachine
from engines.fsm.tape import Table, Tape, decode, encode
from engines.fsm.traces import Traces
from engines.parallel import CORES, thread_map
from engines.stream import Progress, Stopwatch, Stream

SHORT = 200  # symbols; below this, nothing is noise unless the data contradicts itself
_NOISE_RATE = 0.02  # assumed when pricing a wrong symbol; results are not sensitive to it
_TELLING_REPEATS = 300  # with this many repeated prefixes, noise would have shown as a contradiction
_BATCH = 500
_LONGEST_FOR_DESCENT = 2000
_FIRST_PREFIX = 32
_SAMPLE = 20_000  # symbols on which restarts are compared
_FEWEST_RESTARTS = 16
_FINALISTS = 4
_STEPS_PER_FRAME = 10

Result = TypeVar("Result")
Work = Generator[FsmSnapshot | Progress, None, Result]


def _batches(tape: Tape, longest: int, seed: int) -> list[Tape]:
    """Whole traces, shuffled into tapes of about `_BATCH` symbols."""
    tape = tape.prefixes(longest)
    traces = [np.arange(*span) for span in pairwise([*tape.resets, len(tape.x)])]
    tapes: list[list[np.ndarray]] = [[]]
    for index in np.random.default_rng(seed).permutation(len(traces)):
        if sum(map(len, tapes[-1])) >= _BATCH:
            tapes.append([])
        tapes[-1].append(traces[index])
    return [tape.part(np.concatenate(part)) for part in tapes[:1024]]


class _Auto:
    def __init__(self, traces: Traces, config: FsmConfig, threads: int) -> None:
        self.traces, self.config, self.threads = traces, config, threads
        self.tape = encode(traces)
        self.tree = prefix_tree(self.tape)
        self.short = self.tape.symbols < SHORT
        self.exact = Repair(self.tree.agreed, 0, config.states)
        self.tolerant = Repair(self.tape, _NOISE_RATE, config.states)
        self.clean = not self.tree.contradictions and self.tree.repeats >= _TELLING_REPEATS
        self.watch, self.frames, self.fraction = Stopwatch(), 0, 0.0
        self.runs: list[np.ndarray] = []  # each restart's table, repaired

    def _numbered(self, shown: FsmSnapshot, caption: str) -> FsmSnapshot:
        self.frames, self.shown = self.frames + 1, shown
        return replace(shown, step=self.frames, fraction=self.fraction, caption=caption, seconds=self.watch.seconds)

    def _discrete(self, table: Table, caption: str) -> FsmSnapshot:
        machine = table.machine(self.traces)
        soft = SoftMachine.from_machine(machine, self.traces.inputs, self.traces.outputs)
        return self._numbered(replace(self.shown, machine=machine, soft=soft, errors=table.errors), caption)

    def _improve(self, repair: Repair, targets: np.ndarray, effort: int, note: str) -> Work[np.ndarray]:
        work = repair.improved(targets, effort)
        while True:
            with self.watch:
                try:
                    next(work)
                except StopIteration as finished:
                    return finished.value
            yield Progress(note, self.fraction)

    def _descend(self, states: int, longest: int, round_: int) -> Work[list[Table]]:
        """The decoded restarts of one round."""
        yield Progress(f"Compiling for {states} states", self.fraction)
        problem = Problem(_batches(self.tape, longest, self.config.seed), states, self.config)
        sample, tables, begun = self.tape.part(slice(_SAMPLE)), [], self.fraction
        wanted = self.config.restarts or max(problem.lanes, _FEWEST_RESTARTS)
        first = self.config.first_restart + round_ * wanted
        numbers = iter(range(first, first + -(-wanted // problem.lanes)))
        while wave := [Block(problem, number) for number in islice(numbers, self.threads or CORES)]:
            while not wave[0].done:
                with self.watch:
                    thread_map(lambda block: block.advance(_STEPS_PER_FRAME), wave, self.threads)
                note = f"{states} soft states, step {wave[0].step} of {self.config.steps}"
                if wave[0].number != first:
                    yield Progress(note, self.fraction)
                    continue
                self.fraction = begun + (1 - begun) * 0.4 * wave[0].step / self.config.steps
                yield self._numbered(lane_snapshot(self.traces, sample, wave[0], 0), note)
            tables += [decode(logits, sample)[0] for block in wave for logits in zip(*block.logits(), strict=True)]
        return tables[:wanted]

    def _rounds(self, judge: Repair, proven: int) -> Work[None]:
        """Descend with 8, 16, 32 and 64 states, until more states stop paying."""
        quick = replace(judge, tape=judge.tape.part(slice(_SAMPLE)))
        repaired: dict[bytes, np.ndarray] = {}
        best_bits, states = np.inf, 8
        for round_ in range(4):
            longest = _LONGEST_FOR_DESCENT if round_ or self.short else _FIRST_PREFIX
            for table in (yield from self._descend(min(states, self.config.states), longest, round_)):
                if table.key not in repaired:
                    start = with_reset(table.targets)
                    repaired[table.key] = yield from self._improve(quick, start, 2, "Repairing the restarts")
                self.runs.append(repaired[table.key])
            best = min(self.runs, key=quick.bits)
            table = self.tolerant.table(best)
            yield self._discrete(table, f"best of {len(self.runs)} restarts, repaired")
            gained, best_bits = best_bits - quick.bits(best), quick.bits(best)
            roomy = 2 * len(best) <= states
            if table.errors <= self.tree.contradictions and (len(best) <= proven or roomy):
                return
            if (gained < 0.02 * best_bits and len(best) <= states) or states >= self.config.states:
                return
            states = min(2 * states, MOST_SOFT_STATES)

    def _finish(self, judge: Repair) -> Work[Repair]:
        """Work harder on the best restarts. Returns the judge that has the last word."""
        finalists = sorted(range(len(self.runs)), key=lambda run: judge.bits(self.runs[run]))[:_FINALISTS]
        for run in finalists:
            self.runs[run] = yield from self._improve(judge, self.runs[run], 12, "Polishing the best machines")
        best = min(self.runs, key=judge.bits)
        if judge.exact or self.tree.contradictions:
            return judge
        # Noise is believed only when fitting every symbol takes a far longer description.
        rate = judge.table(best).errors / self.tape.symbols
        doubt = not self.clean and 0 < rate < 0.12
        exact = replace(self.exact, most_states=min(4 * len(best) + 16, self.config.states)) if doubt else self.exact
        fitted = {}
        for run in finalists:
            fitted[run] = yield from self._improve(exact, self.runs[run], 6, "Fitting every symbol")
            if len(fitted[run]) > 3 * len(best) + 8:
                break
        bar = 1.6 + self.tree.repeats * max(rate, 0.01)  # plus the contradictions that noise should have caused
        if doubt and judge.bits(min(fitted.values(), key=exact.bits)) > bar * judge.bits(best) + 60:
            return judge
        for run, targets in fitted.items():
            self.runs[run] = targets
        return self.exact

    def _tally(self, tables: list[Table], best: Table) -> Tally:
        """A run fits if it gets no more wrong than the best one, and is no smaller."""
        sizes = [
            len(table.targets)
            if table.errors <= best.errors and len(table.targets) >= len(best.targets)
            else DOES_NOT_FIT
            for table in tables
        ]
        found = [
            Found(table.machine(self.traces), 1, run)
            for run, table in enumerate(tables)
            if sizes[run] == len(best.targets) and table.errors == best.errors
        ]
        return Tally().adding(sizes, found)

    def run(self) -> Stream[FsmSnapshot]:
        searched = smallest_machines(self.tree, min(self.config.states, 16))
        # On long clean data too, restarts first settle the main structure with a few errors allowed.
        strict = replace(self.tolerant, noise_rate=_NOISE_RATE / 200)
        judge = self.exact if self.short else strict if self.clean else self.tolerant
        yield from self._rounds(judge, searched.at_least)
        # Descent can miss a machine that search finds at once, such as a counter on one long trace.
        if searched.tables and searched.at_least < min(
            (len(run) for run in self.runs if not self.exact.table(run).errors), default=np.inf
        ):
            worst = max(range(len(self.runs)), key=lambda run: judge.bits(self.runs[run]))
            self.runs[worst] = with_reset(searched.tables[0].targets)
        judge = yield from self._finish(judge)
        with self.watch:
            leader = min(range(len(self.runs)), key=lambda run: judge.bits(self.runs[run]))
            if not self.short:
                settled = judge.climbed(self.runs[leader], taste=1.0)
                self.runs[leader] = settled if len(settled) <= len(self.runs[leader]) else self.runs[leader]
            tables = [self.tolerant.table(run) for run in self.runs]
            tally = self._tally(tables, tables[leader])
        self.fraction = 1.0
        favourite = tables[tally.smallest[0].restart]
        yield replace(self._discrete(favourite, f"best of {len(self.runs)} restarts"), tally=tally)


def train(traces: Traces, config: FsmConfig, resume: FsmSnapshot | None, threads: int) -> Stream[FsmSnapshot]:
    """To resume, the run is replayed unseen up to the saved snapshot."""
    for item in _Auto(traces, config, threads).run():
        if resume and isinstance(item, FsmSnapshot) and item.step <= resume.step and not item.done:
            yield Progress("Catching up with the saved run", item.fraction)
        else:
            yield item
