"""Whether a transducer holds a rule: it must say the outputs in fewer bits than a plain list of them does.

A machine with many arrows can fit by chance, and so can a small one if the pairs are few. The list has no states to
choose. It starts from a machine of one state, names the pairs which that gets wrong, and spells each edit.
"""

import math
from collections.abc import Iterable

from engines.fsm.model.machine import Machine
from engines.fsm.model.traces import Traces
from engines.fsm.rewriting.annealing import anneal
from engines.fsm.rewriting.description_length import BitPrices
from engines.fsm.rewriting.pairs import encode
from engines.fsm.rewriting.table import RewritingTable

_ENOUGH_BITS = 10  # chance saves that many about once in a thousand times


def holds_a_rule(machine: Machine, others: Iterable[Machine], traces: Traces) -> bool:
    """Where no example changes its input, there is nothing to list."""
    changes = any(pair.input != pair.output for pair in traces.pairs)
    return not changes or bits_saved(machine, others, traces) >= _ENOUGH_BITS


def bits_saved(machine: Machine, others: Iterable[Machine], traces: Traces) -> float:
    """Against the shortest list. It may start from copying, or from one of the `others` that is smaller."""
    starts = [other for other in others if len(other.states) == 1 < len(machine.states)]
    distinct, outputs = list(dict.fromkeys(traces.pairs)), (*traces.outputs, *machine.outputs)
    outputs += tuple(symbol for start in starts for symbol in start.outputs)
    pairs, count = encode(distinct, traces.inputs, outputs), len(distinct)
    prices = BitPrices.of(count, pairs.copy, "some")
    edit = 1 + math.log2(len(pairs.y) / count + 1) + math.log2(max(pairs.copy, 1))  # its kind, place and symbol

    def bits(table: RewritingTable) -> float:
        found = anneal(table, pairs, prices, 1)
        return found.machine_bits + math.log2(math.comb(count, found.errors)) + edit * found.edits

    own, *lists = (RewritingTable.of(each, traces.inputs, outputs) for each in (machine, *starts))
    return min(map(bits, (RewritingTable.copying(pairs), *lists))) - bits(own)
