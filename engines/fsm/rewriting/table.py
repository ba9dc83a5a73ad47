"""A hard transducer as numbers, between the soft one and the machine with names."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from jaxtyping import Int

from engines.fsm.model import templates
from engines.fsm.model.kinds import TRANSDUCER, Symbols
from engines.fsm.model.machine import Machine, Transition, state_name
from engines.fsm.model.traces import Traces
from engines.fsm.rewriting.cells import LONGEST_TEMPLATE
from engines.fsm.rewriting.pairs import Pairs, symbols_of
from engines.fsm.rewriting.soft import SoftTransducer


class RewritingTable(NamedTuple):
    """State 0 is the start. The last input is the end, whose target is not used."""

    targets: Int[np.ndarray, "state input+1"]
    writes: Int[np.ndarray, "state input+1 slot"]  # numbered as in `Pairs`

    @classmethod
    def copying(cls, pairs: Pairs) -> "RewritingTable":
        """The machine that changes nothing."""
        writes = np.full((1, pairs.end + 1, 1), pairs.copy, np.int32)
        writes[0, -1] = pairs.copy + 1
        return cls(np.zeros((1, pairs.end + 1), np.int32), writes)

    @classmethod
    def likeliest(cls, soft: SoftTransducer) -> "RewritingTable":
        """Each choice goes to its likeliest outcome."""
        writes, copy = soft.W.argmax(axis=-1).swapaxes(0, 1).astype(np.int32), soft.W.shape[-1] - 2
        writes[:, -1][writes[:, -1] == copy] = copy + 1
        return cls(np.pad(soft.T.argmax(axis=-1).T, ((0, 0), (0, 1))).astype(np.int32), writes)

    @classmethod
    def of(cls, machine: Machine, inputs: Symbols, outputs: Symbols) -> "RewritingTable":
        """The way back from `machine`. It must have a transition for every input, as a learned one has."""
        number = {symbol: at for at, symbol in enumerate((*symbols_of(inputs, outputs), None))}
        targets = np.zeros((len(machine.states), len(inputs) + 1), np.int32)
        writes = np.full((*targets.shape, LONGEST_TEMPLATE), len(number), np.int32)
        for s, state in enumerate(machine.states):
            edges = list(filter(None, (machine.edge(state, symbol) for symbol in inputs)))
            targets[s, :-1] = [machine.states.index(edge.target) for edge in edges]
            for x, output in enumerate((*(edge.output for edge in edges), machine.output_of[state])):
                template = templates.parse(output or "")
                writes[s, x, : len(template)] = [number[symbol] for symbol in template]
        return cls(targets, writes)

    def reached(self) -> list[int]:
        """The states that some input leads to, the nearest first."""
        order = [0]
        for state in order:
            order += [target for target in dict.fromkeys(self.targets[state, :-1].tolist()) if target not in order]
        return order

    def machine(self, traces: Traces) -> Machine:
        """With its states named in the order of `reached`, and a default for each."""
        symbols = (*symbols_of(traces.inputs, traces.outputs), None)
        names = {state: state_name(at) for at, state in enumerate(self.reached())}

        def text(state: int, read: int) -> str:
            return templates.as_text(symbols[at] for at in self.writes[state, read].tolist() if at < len(symbols))

        rows = [
            [
                Transition(name, symbol, text(state, x), names[self.targets[state, x]])
                for x, symbol in enumerate(traces.inputs)
            ]
            for state, name in names.items()
        ]
        ways_in = Counter(target for _, target in {(edge.input, edge.target) for row in rows for edge in row})
        edges = [
            edge
            for name, row in zip(names.values(), rows, strict=True)
            for edge in (*row, _default(name, row, ways_in))
        ]
        endings = tuple(text(state, -1) for state in names)
        return Machine(tuple(names.values()), tuple(edges), kind=TRANSDUCER, state_outputs=endings)


def _default(state: str, row: list[Transition], ways_in: Counter[str]) -> Transition:
    """What a state does with a symbol that no example has: what it does with most symbols.

    If it treats no two alike, it copies. A state that only one symbol leads to stands for that symbol, so in place of
    going there it starts afresh. `ways_in` counts the symbols that lead to each state.
    """
    votes = Counter((edge.output or "", edge.target) for edge in row)

    def copies(output: str) -> bool:
        return None in templates.parse(output)

    def rank(way: tuple[str, str]) -> tuple[int, bool, int, int]:
        return votes[way], copies(way[0]), ways_in[way[1]], -len(way[0])

    output, target = max(votes, key=rank, default=(templates.COPY, state))
    if votes[output, target] < 2:
        output = output if copies(output) else templates.COPY
        target = target if ways_in[target] > 1 else state_name(0)
    return Transition(state, templates.OTHER, output, target)
