"""From the restarts of descent to the machine with the shortest description, and the best of the other sizes."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from engines.fsm.rewriting.annealing import Repaired, anneal
from engines.fsm.rewriting.description_length import BitPrices
from engines.fsm.rewriting.pairs import Pairs
from engines.fsm.rewriting.table import RewritingTable
from engines.runtime.parallel import thread_map

# These decide how hard repair looks. What it believes is decided in description_length.py.
_TRIALS, _MOST_WORK = 12_000, 50_000_000  # in one annealing, which then takes well under a second
_HEATS = (1.5, 3.0, 6.0, 12.0)  # bits
_PATIENCE, _PATIENCE_WITH_MISTAKES = 3, 6  # rounds that find nothing better
_MOST_ROUNDS = 30
_WORTH_A_ROUND = 0.005  # the share of the description that a round must save to count as better
_SMALLER_SIZES = 8

Work = Generator[Repaired, None, list[Repaired]]  # yields the best so far, and returns all that were found


@dataclass(frozen=True)
class Annealer:
    """Annealing on some pairs. What it finds depends on the order of the calls, and not on the threads."""

    pairs: Pairs
    prices: BitPrices
    most_states: int
    threads: int
    random: np.random.Generator = field(compare=False)

    def bits(self, found: Repaired) -> float:
        return found.bits(self.prices)

    def measured(self, table: RewritingTable) -> Repaired:
        return anneal(table, self.pairs, self.prices, self.most_states)

    def each(self, tables: Sequence[RewritingTable], heats: Sequence[float] = _HEATS) -> Work:
        """Anneal every table once. The heats take turns."""
        budget = min(_TRIALS * (100 + 12 * self.pairs.end + len(self.pairs.x) // 2), _MOST_WORK)
        jobs = [(table, heats[at % len(heats)], int(self.random.integers(2**31))) for at, table in enumerate(tables)]

        def run(job: tuple[RewritingTable, float, int]) -> Repaired:
            return anneal(job[0], self.pairs, self.prices, self.most_states, budget, *job[1:])

        found: list[Repaired] = []
        for at in range(0, len(jobs), 2):
            found += thread_map(run, jobs[at : at + 2], self.threads)
            yield min(found, key=self.bits)
        return found

    def in_rounds(self, starts: Sequence[Repaired]) -> Work:
        """Each round anneals the best machine again, and gives some others a chance, until that stops paying."""
        found, lines, idle = list(starts), list(starts), 0
        best = min(found, key=self.bits)
        for _ in range(_MOST_ROUNDS):
            if idle >= (_PATIENCE_WITH_MISTAKES if best.errors else _PATIENCE):
                break
            others = self.random.permutation(len(lines))[: len(_HEATS)].tolist()
            tables = [best.table] * len(_HEATS) + [lines[at].table for at in others]
            work = self.each([*tables, RewritingTable.copying(self.pairs)], self.random.permutation(_HEATS).tolist())
            new = yield from _at_least(best, work, self)
            for at, improved in zip(others, new[len(_HEATS) :], strict=False):
                lines[at] = improved
            lines[max(range(len(lines)), key=lambda at: self.bits(lines[at]))] = new[-1]
            found += new
            before, best = self.bits(best), min(found, key=self.bits)
            idle = 0 if self.bits(best) < (1 - _WORTH_A_ROUND) * before else idle + 1
        return found

    def smaller(self, best: Repaired) -> Work:
        """A machine for each of a few smaller sizes. Each grows out of the last."""
        found: list[Repaired] = []
        table = RewritingTable.copying(self.pairs)
        for size in range(1, min(best.states, _SMALLER_SIZES + 1)):
            found += yield from _at_least(best, replace(self, most_states=size).each([table], _HEATS[1:]), self)
            table = found[-1].table
        return found


def _at_least(best: Repaired, work: Work, repair: Annealer) -> Work:
    """The same work, which shows nothing worse than `best`."""
    while True:
        try:
            best = min(best, next(work), key=repair.bits)
        except StopIteration as end:
            return list(end.value)
        yield best
