"""What a file says of a machine, whatever its format, and the one way from there to a `Machine`."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from engines import limits
from engines.errors import InputError
from engines.fsm.model import templates
from engines.fsm.model.acceptors import EPSILON, Nondeterministic, determinised
from engines.fsm.model.kinds import ACCEPT, MachineKind
from engines.fsm.model.machine import Machine, Transition

Note = Callable[[str], object]  # hears of each thing in a file that was not read as its writer might expect


class UnknownFormat(InputError):
    """A file that may well hold a machine, but not in a way that Statelab can read."""

    def __init__(self, name: str, found: str = "in a format", remedy: str = "") -> None:
        remedy = remedy or "Give a machine as DOT, as a JFLAP file or in Statelab's JSON."
        super().__init__(f"{name} is {found} that Statelab does not read. {remedy}")


class Drawing(NamedTuple):
    """States and edges as they were drawn, which need not be deterministic."""

    kind: MachineKind
    states: Sequence[str]
    starts: Collection[str]
    edges: Sequence[Transition]
    outputs: Mapping[str, str | None]  # by state; empty if the edges have the outputs
    names: Mapping[str, str] = {}  # by state, where the file has other names on show than those it refers to
    implied: int = 0  # how many of the states the file does not show: they stand between the letters of a word


def drawing_of(machine: Machine) -> Drawing:
    """As it is written, even with two transitions for one input."""
    return Drawing(machine.kind, machine.states, {machine.start}, machine.transitions, machine.output_of)


def check_states(name: str, count: int, spare: int = 0) -> None:
    """Refuse a file with too many states. `spare` allows for nodes that may prove to be none."""
    if count > limits.MACHINE_STATES + spare:
        raise InputError(f"{name} has {count:,} states, over the limit of {limits.MACHINE_STATES}.")


def to_machine(name: str, drawing: Drawing) -> Machine:
    """A nondeterministic acceptor is determinised. Any other clash is refused, in a message that starts with `name`."""
    kind, states, starts, edges, outputs, names, _ = drawing
    alphabet = sorted({edge.input for edge in edges} - {EPSILON, *([templates.OTHER] if kind.rewrites else [])})
    check_states(name, len(states))
    if len(alphabet) > limits.ALPHABET:
        raise InputError(f"{name} has {len(alphabet):,} input symbols, over the limit of {limits.ALPHABET}.")
    if len(set(states)) < len(states):
        raise InputError(f"{name} lists a state twice. Give each state a name of its own.")
    if not starts:
        raise InputError(f"{name} has no start state. Mark one.")
    if unknown := {*starts, *(state for edge in edges for state in (edge.source, edge.target))} - set(states):
        raise InputError(f"{name} uses the state {min(unknown)!r}, which it does not list. Add it.")

    if not (clash := first_choice(drawing)):
        ordered = sorted(states, key=lambda state: state not in starts)
        state_outputs = tuple(map(outputs.get, ordered)) if kind.has_state_outputs else ()
        machine = Machine(tuple(ordered), tuple(sorted(set(edges))), kind=kind, state_outputs=state_outputs)
        if kind.rewrites:
            _check_templates(name, machine)
        return machine.renamed(names)
    if not kind.accepts:
        raise InputError(f"{name}: {clash}. Only an acceptor can be made deterministic, so keep one way to go.")
    moves: dict[str, dict[str, list[str]]] = {}
    for edge in edges:
        moves.setdefault(edge.source, {}).setdefault(edge.input, []).append(edge.target)
    accepting = {state for state in states if outputs.get(state) == ACCEPT}
    return determinised(Nondeterministic(starts, moves, accepting), alphabet, name)


def _check_templates(name: str, machine: Machine) -> None:
    try:
        machine.check_outputs()
    except ValueError as error:
        raise InputError(
            f"{name} has an output that a transducer cannot write. Give symbols with spaces between them, "
            f"{templates.COPY} for the symbol that was read (but not in an ending), or {templates.NOTHING} for nothing."
        ) from error


def first_choice(drawing: Drawing) -> str:
    """The first place where the machine has a choice, in words. Empty if it is deterministic."""
    if len(drawing.starts) > 1:
        return f"it starts in both {' and '.join(sorted(drawing.starts)[:2])}"
    table: dict[tuple[str, str], Transition] = {}
    for edge in drawing.edges:
        if edge.input == EPSILON:
            return f"the edge {edge.source} -> {edge.target} reads no input"
        if (first := table.setdefault((edge.source, edge.input), edge)) != edge:
            return f"state {edge.source} has two different edges for {edge.input!r}, {_way(first)} and {_way(edge)}"
    return ""


def _way(edge: Transition) -> str:
    return f"to {edge.target}" + (f" with {edge.output!r}" if edge.output is not None else "")
