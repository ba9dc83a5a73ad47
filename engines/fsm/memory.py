"""Upper bounds on the memory that learning a machine takes, from the traces to the verdict and the saved run.

How large the machines get is known only on the way, so each stage is checked before it begins.
`benchmarks/peak_memory.py` measures the bounds against the peak.
"""

from engines import limits
from engines.fsm.discrete.tape import Tape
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


def merging_bytes(tape: Tape) -> float:
    """The prefix tree has a row of four numbers for each symbol and input, and a log to undo a merge."""
    return len(tape.x) * (16 * tape.inputs + 64)


def machines_bytes(tape: Tape, states: int, transitions: int) -> float:
    """Machines with so many transitions in all, one of which is shown as a soft machine of `states`."""
    return _PER_TRANSITION * transitions + _SAVING * 4 * tape.inputs * states * (states + tape.outputs)


def check(tape: Tape, most_states: int, stage: float) -> None:
    """Refuse a stage that would pass the limit, with what every stage holds: the traces, and repair's counts."""
    states = min(most_states, len(tape.x))
    counting = 3 * 4 * states * (tape.inputs + 1) * (tape.outputs + 1) + 24 * states**2
    needed = stage + _PER_SYMBOL * len(tape.x) + CORES * counting + 4 * REMEMBERED_BYTES
    limits.check_memory(needed, "the number of states or restarts, or use fewer traces", _JAX_BYTES)


def claim_for_verdict(traces: Traces, states: int) -> None:
    """Judging holds the traces again, each as a suspect at worst, and tables of rivals. It never refuses a run."""
    cells = (states + 2) * (len(traces.inputs) + 1)
    limits.claim(_PER_SUSPECT * (traces.symbols + len(traces)) + _RIVALS_PER_CELL * cells + _SEARCHED_RIVALS)
