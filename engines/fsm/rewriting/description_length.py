"""The one criterion for a transducer: the bits that it takes to write it down and to list its mistakes.

Targets are written down apart from templates, and both in the same way:

    each state has a default          after a held y: write y and a copy
    a symbol may have a rule          from any state, a vowel leads to B
    the rest are exceptions           in A, y writes nothing

Each different pair of a target and a template in a state costs a little too, so symbols tend to fall into classes.
And a transition that no example takes does what costs least, which is what its state or its symbol usually does.
"""

import math
from typing import NamedTuple

import numpy as np

from engines.fsm.rewriting.cells import TARGET, WRITES, TemplatePool
from engines.runtime.compiling import kernel, kernel_part

_STATE_BITS = 3.0
_TO_THE_START = 0.7  # of the bits of any other target, since a rule that has done its work tends to start afresh
_CLASS_BITS = 1.0
_ENDING_BITS = 1.0
_COPY_BITS, _CHANGE_BITS = 0.5, 3.0
_REPEAT_BITS = 1.0
_SLIP_BITS = 3.0  # where in an output it goes wrong
_DOUBT_BITS = 400  # shared among the pairs
_EXACT_BITS = 500  # the price of a wrong pair where none is allowed
_NO_RULE = -1
_ROUNDING = 1e-6


class BitPrices(NamedTuple):
    """In bits."""

    symbol: float  # in a template
    wrong_pair: float
    edit: float  # of a wrong pair's output

    @classmethod
    def of(cls, pairs: int, symbols: int, mistakes: str) -> "BitPrices":
        """A wrong pair is named, with the place where it goes wrong, and each edit says what belongs there.

        `mistakes` is as the setting of that name. Unless there are "some", the pairs have the benefit of the doubt:
        people seldom get one of five wrong, and often one of a thousand.
        """
        doubt = {"some": 0, "unknown": _DOUBT_BITS / pairs, "none": _EXACT_BITS}[mistakes]
        symbol = 1 + math.log2(symbols + 1)
        return cls(symbol, math.log2(pairs + 1) + _SLIP_BITS + doubt, symbol + 1)


class Tally(NamedTuple):
    """Room for counting."""

    savings: np.ndarray  # by value; all 0 between uses
    alone: np.ndarray  # by state: its bits if it ignores the symbols' rules
    heeding: np.ndarray  # by state: its bits if it heeds them
    lead: np.ndarray  # by state: the bits by which its default beats the next best
    defaults: np.ndarray  # by state
    rules: np.ndarray  # by input
    bits: np.ndarray  # [state, input]: of each cell's value
    naming: np.ndarray  # [state, input]: of saying that it is an exception


@kernel_part
def _template_bits(pool: TemplatePool, template: int, copy: int, prices: BitPrices) -> float:
    """A lone copy costs least, since that is what most rules do to most symbols."""
    if pool.lengths[template] == 1 and pool.symbols[template, 0] == copy:
        return _COPY_BITS
    bits = _CHANGE_BITS
    for at in range(pool.lengths[template]):
        bits += _COPY_BITS if pool.symbols[template, at] == copy else prices.symbol
    return bits


@kernel_part
def _row_bits(values: np.ndarray, state: int, inputs: int, tally: Tally) -> float:
    """Of one state's cells under `tally.rules`, with the default that saves most. That is left in `tally.defaults`."""
    total, best, second = 0.0, 0.0, 0.0
    for x in range(inputs):
        value, exception = values[state, x], tally.naming[state, x] + tally.bits[state, x]
        if value != tally.rules[x]:
            total += exception
        if tally.rules[x] == _NO_RULE:
            tally.savings[value] += exception
    for x in range(inputs):
        value = values[state, x]
        saving = tally.savings[value] - tally.bits[state, x]
        tally.savings[value] = 0
        second = max(second, min(saving, best))
        if saving > best:
            best, tally.defaults[state] = saving, value
    tally.lead[state] = best - second
    return total - best


@kernel_part
def _layer_bits(values: np.ndarray, alive: np.ndarray, states: int, inputs: int, tally: Tally) -> float:
    """Of the targets, or of the templates. Each symbol in turn gets a rule if that pays; a state may ignore all rules.

    A default does not cover a symbol that has a rule. What a state loses by that is at most its default's lead,
    since it can take the next best default.
    """
    naming_a_symbol = 1 + math.log2(max(inputs, 1)) - _ROUNDING  # with one state, a first rule just breaks even
    for x in range(inputs):
        tally.rules[x] = _NO_RULE
    for at in range(states):
        tally.alone[at] = tally.heeding[at] = _row_bits(values, alive[at], inputs, tally)
    total, ruled = 0.0, 0
    for x in range(inputs):
        best, lost, rule, rule_bits = 0.0, 0.0, _NO_RULE, 0.0
        for at in range(states):
            value, bits, naming = values[alive[at], x], tally.bits[alive[at], x], tally.naming[alive[at], x]
            tally.savings[value] += naming + bits
            if value == tally.defaults[alive[at]]:
                lost += min(naming + bits, tally.lead[alive[at]])
            if tally.savings[value] - bits > best:
                best, rule, rule_bits = tally.savings[value] - bits, value, bits
        for at in range(states):
            tally.savings[values[alive[at], x]] = 0
        if best - lost > naming_a_symbol:
            tally.rules[x] = rule
            total += rule_bits + math.log2((inputs - ruled) / (ruled + 1)) + 1  # in all, log2(inputs choose ruled)
            ruled += 1
            for at in range(states):
                tally.heeding[at] = _row_bits(values, alive[at], inputs, tally)
    alone = 0.0
    for at in range(states):
        alone += tally.alone[at]
        total += min(tally.heeding[at], tally.alone[at] + 2)
    return min(total, alone)


@kernel_part
def _only_loop(cells: np.ndarray, state: int) -> int:
    """The one symbol that stays in a state, or -1. Rules often treat a repeat apart, so it is cheap to name."""
    loops, last = 0, -1
    for x in range(cells.shape[2] - 1):
        if cells[TARGET, state, x] == state:
            loops, last = loops + 1, x
    return last if loops == 1 else -1


@kernel_part
def _classes(cells: np.ndarray, state: int, tally: Tally) -> int:
    """How many different things a state does. `tally.rules` lists an input for each."""
    count, targets, templates = 0, cells[TARGET, state], cells[WRITES, state]
    for x in range(cells.shape[2] - 1):
        is_new = True
        for at in range(count):
            like = tally.rules[at]
            if targets[like] == targets[x] and templates[like] == templates[x]:
                is_new = False
                break
        if is_new:
            tally.rules[count] = x
            count += 1
    return count


@kernel(nogil=True)
def machine_bits(
    cells: np.ndarray, alive: np.ndarray, states: int, pool: TemplatePool, copy: int, prices: BitPrices, tally: Tally
) -> float:
    """Of the first `states` in `alive`. An empty ending is free, and one that comes again is cheap."""
    inputs, total = cells.shape[2] - 1, _STATE_BITS * states
    for layer in (TARGET, WRITES):
        target_bits, naming = math.log2(states), 1 + math.log2(states * max(inputs, 1))
        for at in range(states):
            repeated = _only_loop(cells, alive[at])
            if layer == TARGET and repeated >= 0 and cells[WRITES, alive[at], repeated]:
                repeated = -1  # staying is cheap only for a symbol that is skipped
            for x in range(inputs):
                tally.naming[alive[at], x] = _REPEAT_BITS if x == repeated else naming
                value = cells[layer, alive[at], x]
                if layer == WRITES:
                    tally.bits[alive[at], x] = _template_bits(pool, value, copy, prices)
                else:
                    tally.bits[alive[at], x] = target_bits if value else _TO_THE_START * target_bits
        total += _layer_bits(cells[layer], alive, states, inputs, tally)
    for at in range(states):
        total += _CLASS_BITS * _classes(cells, alive[at], tally)
        ending = cells[WRITES, alive[at], inputs]
        if ending:
            total += 1 if tally.savings[ending] else _ENDING_BITS + _template_bits(pool, ending, copy, prices)
            tally.savings[ending] = 1
    for at in range(states):
        tally.savings[cells[WRITES, alive[at], inputs]] = 0
    return total
