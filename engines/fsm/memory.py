"""An upper bound on the memory that learning a machine takes, from the traces to the verdict and the saved run.

How large the machines get is known only on the way, so a recipe has `estimate` checked between its stages.
`benchmarks/peak_memory.py` measures the bound against the peak.
"""

import math

from engines import limits
from engines.fsm.config import FsmConfig
from engines.fsm.discrete.tape import Tape
from engines.fsm.gradient.padding import FEWEST_RESTARTS, PaddedSizes
from engines.fsm.model.traces import Traces
from engines.runtime.parallel import CORES

REMEMBERED_BYTES = 2 * limits.MB  # of the work that one `Repair` has done
_JAX_BYTES = 200 * limits.MB  # loading it, and compiling descent
_PER_SYMBOL = 1500  # as read, on the tape, in the prefix tree, and as a suspect in a report
_PER_TRANSITION = 2000  # of a machine: with names, as JSON, and in a printed table
_PER_SUSPECT = 600  # with its share of the prefix tree
_RIVALS_PER_CELL = 1000  # about 50 rivals, in three tables each and once more stacked
_SEARCHED_RIVALS = 10 * limits.MB  # the further ones that only a small machine gets
_SAVING = 3  # a snapshot's arrays, and the buffer that they are written to, which grows
_COPIES = 14  # of the parameters: Adam's state before and after a call, and the workings of the gradient


def estimate(
    tape: Tape,
    config: FsmConfig,
    merged: int = 0,
    descent: PaddedSizes | None = None,
    shown: int = 0,
    transitions: int = 0,
) -> limits.Estimate:
    """For one stage of a run. Every stage holds the traces and repair's counts, and it may also:

    - merge the states of a prefix tree of `merged` symbols, which has four numbers for each symbol and input, and a log
    - descend, in the shapes of `descent`
    - show a machine of `shown` states as a soft one, and name machines with so many `transitions` in all
    """
    states = min(config.states, len(tape.x))
    counting = 3 * 4 * states * (tape.inputs + 1) * (tape.outputs + 1) + 24 * states**2
    always = _PER_SYMBOL * len(tape.x) + CORES * counting + 4 * REMEMBERED_BYTES
    merging = merged * (16 * tape.inputs + 64)
    descending = _descent_bytes(descent, config) if descent else 0
    machines = _SAVING * 4 * tape.inputs * shown * (shown + tape.outputs) + _PER_TRANSITION * transitions
    needed = always + merging + descending + machines
    return limits.Estimate(needed, "the number of states or restarts, or use fewer traces", _JAX_BYTES)


def _descent_bytes(sizes: PaddedSizes, config: FsmConfig) -> float:
    """The blocks that descend at once, the tapes, and what is kept of each restart until its round ends."""
    parameters, restarts = sizes.inputs * sizes.per_input, config.restarts or FEWEST_RESTARTS
    blocks = min(math.ceil((config.first_restart % sizes.per_block + restarts) / sizes.per_block), CORES)
    restart = _COPIES * parameters + sizes.length * (sizes.states + sizes.outputs) + 4 * config.steps
    block = sizes.per_block * restart + sizes.length * (sizes.outputs + 4)
    kept = restarts * (2 * parameters + 1000) if config.recipe == "auto" or config.start else 0
    return 4 * (blocks * block + 4 * sizes.tapes * sizes.length + kept)


def claim_for_verdict(traces: Traces, states: int) -> None:
    """Judging holds the traces again, each as a suspect at worst, and tables of rivals. It never refuses a run."""
    cells = (states + 2) * (len(traces.inputs) + 1)
    limits.claim(_PER_SUSPECT * (traces.symbols + len(traces)) + _RIVALS_PER_CELL * cells + _SEARCHED_RIVALS)
