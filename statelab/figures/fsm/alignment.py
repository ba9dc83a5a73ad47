"""Which input symbol wrote which output symbol, for a transducer's tape and its plot of timesteps."""

import numpy as np

from engines.fsm.model import templates
from engines.fsm.model.kinds import Symbols
from engines.fsm.model.machine import Machine
from engines.fsm.model.traces import Trace
from engines.fsm.rewriting.pairs import symbols_of
from engines.fsm.rewriting.soft import LONGEST_ALIGNED, SoftTransducer
from engines.fsm.snapshot import FsmSnapshot


def pieces(machine: Machine, given: Symbols) -> list[Symbols | None]:
    """What each symbol writes, and then what the end does. None from where the machine is undefined."""
    taken = machine.walk(given)
    written: list[Symbols | None] = [
        templates.filled(edge.output or "", symbol) for edge, symbol in zip(taken, given, strict=False)
    ]
    if len(taken) < len(given):
        return written + [None] * (len(given) + 1 - len(taken))
    return [*written, templates.filled(machine.output_of[taken[-1].target if taken else machine.start] or "")]


def likeliest_template(snapshot: FsmSnapshot, read: int, state: int) -> str | None:
    """What a state writes on that input, by its number, or at the end, which is -1."""
    machine = snapshot.machine
    if snapshot.slots is None:
        name = machine.states[state]
        edge = machine.edge(name, snapshot.inputs[read]) if read >= 0 else None
        return machine.output_of[name] if read < 0 else edge and edge.output
    choices = (*symbols_of(snapshot.inputs, snapshot.outputs), *([None] if read >= 0 else []))
    chosen = snapshot.slots[read, state].argmax(axis=-1).tolist()
    return templates.as_text(choices[at] for at in chosen if at < len(choices))


def alignment(snapshot: FsmSnapshot, trace: Trace) -> tuple[Symbols, np.ndarray]:
    """Some output, and the chance that each timestep wrote each of its symbols. The last timestep is the end.

    In mid-descent it is the wanted output, if the soft transducer knows its symbols. Otherwise it is the machine's own.
    """
    symbols = symbols_of(snapshot.inputs, snapshot.outputs)
    is_known = set(trace.input) <= set(snapshot.inputs) and set(trace.output) <= set(symbols)
    if snapshot.slots is not None and trace.output and is_known and max(map(len, trace)) <= LONGEST_ALIGNED:
        x, y = (np.array([symbols.index(symbol) for symbol in side], int) for side in trace)
        return tuple(filter(None, trace.output)), SoftTransducer(snapshot.soft.T, snapshot.slots).alignment(x, y)
    written = [piece or () for piece in pieces(snapshot.machine, trace.input)[: LONGEST_ALIGNED + 1]]
    writers = np.array([t for t, piece in enumerate(written) for _ in piece], int)
    return tuple(symbol for piece in written for symbol in piece), np.eye(len(written))[:, writers]
