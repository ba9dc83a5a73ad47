"""State merging done again from its recorded decisions, to show the tree and the evidence at some of them.

Deciding tries every merge, and a replay makes only the chosen ones, so it costs little. It also knows how the run
ends, so a state has its final name from the moment that it is kept.
"""

import heapq
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from engines.fsm.discrete.state_merging import AGREEMENT, Decision, evidence_for, fold, prefix_tree, redirected
from engines.fsm.discrete.tape import Tape, traversed
from engines.fsm.model.kinds import REJECT
from engines.fsm.model.machine import Machine, state_name
from engines.fsm.model.merge_step import Clash, Edge, MergeTrial, NextMove, Node, TreePart
from engines.fsm.model.traces import Traces

MOST_BRANCHES, _MOST_LEAVES, _MOST_LEVELS = 22, 6, 11  # in the part of the tree that is shown
_MOST_LEVELS_OF_WORDS = 6  # where symbols are longer than a letter, and need more room
_LEVELS_ABOVE = 4  # that are shown of the way to a state that is about to merge
_MOST_RETURNS = 10
_MOST_TRIALS = 4
_LONGEST_CLASH = 24


class Recorded(NamedTuple):
    """As much of a `Decision` as a replay needs."""

    entrance: int
    red: int | None
    elsewhere: int | None  # the outputs that agree in the best merge of another blue state

    @classmethod
    def of(cls, decision: Decision) -> "Recorded":
        has_rival = decision.red is not None and len(decision.best) > 1
        elsewhere = round(np.sort(decision.best)[-2] / AGREEMENT) if has_rival else None
        return cls(decision.entrance, decision.red, elsewhere)


class Replay:
    """`tape` has no contradictions, and `final` lists the tree's states that make the machine, in its order."""

    def __init__(self, traces: Traces, tape: Tape, final: Sequence[int]) -> None:
        self._traces, self._end, self._tree = traces, tape.end, prefix_tree(tape)
        self._targets, self._outputs = self._tree.targets, self._tree.outputs
        has_words = max(map(len, traces.inputs), default=0) > 1
        self._levels = _MOST_LEVELS_OF_WORDS if has_words else _MOST_LEVELS
        self._final = {state: number for number, state in enumerate(final)}
        self._kept = {0: 0}  # state → its number, in the order in which they were kept
        cells = np.flatnonzero(self._targets >= 0)
        self.states = len(cells) + 1
        self._entrances = np.full(self.states, -1)  # the cell of the branch that leads to each state
        self._entrances[self._targets.flat[cells]] = cells

    def make(self, decision: Recorded) -> None:
        """Merge the state, or keep it."""
        if decision.red is None:
            state = int(self._targets.flat[decision.entrance])
            self._kept[state] = self._final[state]
            return
        made = fold(self._tree, decision.entrance, decision.red, keep=True)
        grafts = redirected(self._tree, made)[1:]
        self._entrances[self._targets.flat[grafts]] = grafts
        self.states -= made.states

    def move(self, decision: Recorded) -> NextMove:
        """The evidence for a decision that is about to be made."""
        state = int(self._targets.flat[decision.entrance])
        source, x = divmod(decision.entrance, self._tree.inputs)
        reds = np.array(list(self._kept))
        evidence = evidence_for(self._tree, decision.entrance, reds)
        best = reds[np.argsort(-evidence, kind="stable")[:_MOST_TRIALS]].tolist()
        return NextMove(
            state=state,
            source=self._kept[source],
            input=self._traces.inputs[x],
            number=self._final[state if decision.red is None else decision.red],
            trials=tuple(self._trial(decision.entrance, red) for red in best),
            possible=int(np.count_nonzero(evidence >= 0)),
            elsewhere=decision.elsewhere,
        )

    def _trial(self, entrance: int, red: int) -> MergeTrial:
        tried = fold(self._tree, entrance, red, keep=False)
        if tried.clash < 0:
            return MergeTrial(self._kept[red], round(tried.evidence / AGREEMENT), None)
        backwards = [x for _, x in self._way_back(tried.clash) if x != self._end]
        ending = tuple(self._traces.inputs[x] for x in reversed(backwards[:_LONGEST_CLASH]))
        one, other = (self._traces.outputs[y] for y in sorted([self._outputs.flat[tried.clash], tried.other_output]))
        return MergeTrial(self._kept[red], 0, Clash(ending, len(backwards), (one, other)))

    def _way_back(self, cell: int) -> Iterator[tuple[int, int]]:
        """The state and the input of a cell, and of each branch before it, back to the start."""
        while cell >= 0:
            state, x = divmod(int(cell), self._tree.inputs)
            yield state, x
            cell = self._entrances[state]

    def machine(self, tape: Tape) -> tuple[Machine, int]:
        """The kept states with the transitions among them, and how many outputs on `tape` that does not yet give."""
        kept = np.sort(list(self._kept))
        beyond = len(kept)  # one state stands for all the others
        targets = np.full((beyond + 1, tape.inputs), beyond, np.int32)
        outputs = np.full_like(targets, -1)
        rows = self._targets[kept]
        places = np.searchsorted(kept, rows)
        is_inside = kept[places % beyond] == rows
        targets[:beyond][is_inside] = places[is_inside]
        outputs[:beyond] = np.where(is_inside | (rows < 0), self._outputs[kept], -1)
        if self._traces.kind.accepts:
            outputs[beyond, tape.end] = self._traces.outputs.index(REJECT)
        table, old = traversed(targets, outputs, 0, tape)
        table.targets[old[table.targets] == beyond] = -1
        names = {new: state_name(self._kept[kept[at]]) for new, at in enumerate(old.tolist()) if at != beyond}
        return table.machine(self._traces, names), table.errors

    def part(self, decision: Recorded | None = None) -> TreePart:
        """As much of the tree as can be drawn, around the two states of a decision or else from the start."""
        wanted = [int(self._targets.flat[decision.entrance]), decision.red] if decision else [0]
        shown = {above for state in wanted if state is not None for above in self._with_ancestors(state)}
        branches = self._grown(shown)
        shown |= {edge.target for edge in branches}
        returns = [
            self._edge(state, x)
            for state in sorted(shown & self._kept.keys())
            for x, target in self._leaving(state)
            if target in shown and not self._is_branch(state, x)
        ][:_MOST_RETURNS]
        sources = [edge.source for edge in (*branches, *returns)]

        def node(state: int) -> Node:
            label = self._output(state, self._end) if self._end >= 0 else None
            return Node(state, self._kept.get(state), label, len(self._leaving(state)) > sources.count(state))

        return TreePart(tuple(map(node, sorted(shown))), tuple(branches), tuple(returns))

    def _with_ancestors(self, state: int) -> list[int]:
        return [state, *(above for above, _ in islice(self._way_back(self._entrances[state]), _LEVELS_ABOVE))]

    def _grown(self, needed: set[int]) -> list[Edge]:
        """The branches among the `needed` states, and then more while there is room: kept states first, then near."""
        roots = [state for state in needed if self._entrances[state] // self._tree.inputs not in needed]
        branches: list[Edge] = []
        waiting: list[tuple[bool, bool, int, int, int, int]] = []
        leaves, parents = len(roots), set()

        def offer(state: int, level: int) -> None:
            for x, target in self._leaving(state):
                if (level < self._levels or target in needed) and self._is_branch(state, x) and target not in roots:
                    heapq.heappush(waiting, (target not in needed, target not in self._kept, level, state, x, target))

        for root in roots:
            offer(root, 1)
        while waiting and len(branches) < MOST_BRANCHES:
            *_, level, state, x, target = heapq.heappop(waiting)
            if state in parents:
                if leaves == _MOST_LEAVES:
                    continue
                leaves += 1
            parents.add(state)
            branches.append(self._edge(state, x))
            offer(target, level + 1)
        return branches

    def _leaving(self, state: int) -> list[tuple[int, int]]:
        return [(x, target) for x, target in enumerate(self._targets[state].tolist()) if target >= 0]

    def _is_branch(self, state: int, x: int) -> bool:
        return self._entrances[self._targets[state, x]] == state * self._tree.inputs + x

    def _output(self, state: int, x: int) -> str | None:
        y = self._outputs[state, x]
        return self._traces.outputs[y] if y >= 0 else None

    def _edge(self, state: int, x: int) -> Edge:
        return Edge(state, self._traces.inputs[x], self._output(state, x), int(self._targets[state, x]))
