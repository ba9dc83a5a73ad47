"""The diagram of a hard machine or of a soft one: which states and edges it shows, and their labels."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engines.errors import InputError
from engines.fsm.model.kinds import ACCEPT, MachineKind
from engines.fsm.model.machine import Machine, Transition
from engines.fsm.model.templates import COPY, OTHER
from engines.fsm.snapshot import FsmSnapshot
from engines.wording import counted, shortened
from statelab.figures.fsm.alignment import likeliest_template
from statelab.figures.fsm.diagrams.diagram import USUAL, WIDE, Arrow, Circle, Diagram
from statelab.figures.palette import state_colour

Lit = Collection[Transition | str]  # edges and states
Colours = Mapping[str, int]  # states' numbers in the palette; a state that has none is white

_MOST_STATES, _MOST_ARROWS = 40, 400  # on the screen, where each label is placed with an eye on every other arrow
_MOST_EXPORTED = 5000  # transitions in an exported picture
_FEW_LINES = 4
_BUSY = 24  # transitions beyond which edges are labelled in full only around the focus
_SOFT_EDGES = 40
_FEW_INPUTS, _FEW_STATES, _FEW_LABELS = 4, 4, 9


class _Room(NamedTuple):
    """The most characters of a state's name, of its output and of a symbol on an edge; the most lines of a label."""

    name: int
    output: int
    symbol: int
    lines: int | None = 12
    says_copy: bool = True  # or else a transducer's edge that only copies names just its inputs


_ON_A_RING, _IN_FOCUS, _IN_SOFT = _Room(16, 12, 24), _Room(200, 12, 44), _Room(16, 8, 10)
_EXPORTED = _Room(200, 200, 200, lines=None)


def _visible(symbol: str | None, longest: int) -> str:
    """Blanks and control characters get a sign, and so do the empty and the unknown symbol."""
    if symbol is None:
        return "?"
    shown = shortened(symbol, longest).replace(" ", "␣" if symbol.isspace() else " ")
    return "".join(c if c.isprintable() else "�" for c in shown) or "ε"


def _input(edge: Transition, kind: MachineKind, room: _Room) -> str:
    return "other" if kind.rewrites and edge.input == OTHER else _visible(edge.input, room.symbol)


def _counted_lines(
    edges: Sequence[Transition], kind: MachineKind, room: _Room, times_taken: Mapping[Transition, int]
) -> list[str]:
    """Each edge has its count right after it, as in "5 ×1,827". Only on the screen do they share lines, if many."""
    labels = (kind.edge_label(_visible(edge.input, room.symbol), _visible(edge.output, room.symbol)) for edge in edges)
    items = [f"{words} ×{times_taken[edge]:,}" for words, edge in zip(labels, edges, strict=True)]
    per_line = min(math.ceil(len(items) / _FEW_LINES), 3) if room.lines else 1
    return ["; ".join(items[at : at + per_line]) for at in range(0, len(items), per_line)]


def _plain_lines(edges: Sequence[Transition], kind: MachineKind, room: _Room) -> list[str]:
    """Inputs that share an output share a line."""
    by_output: dict[str | None, list[Transition]] = {}
    for edge in edges:
        by_output.setdefault(edge.output, []).append(edge)
    lines = []
    for output, alike in by_output.items():
        has_words = any(len(edge.input) > 3 and edge.input != OTHER for edge in alike)
        per_line = 3 if has_words else 6
        for at in range(0, len(alike), per_line):
            part = alike[at : at + per_line]
            inputs = ", ".join(_input(edge, kind, room) for edge in part)
            is_plain = output == COPY and not room.says_copy
            lines.append(inputs if is_plain else kind.edge_label(inputs, _visible(kind.shown(output), room.symbol)))
    return lines


def _label_lines(
    edges: Sequence[Transition], kind: MachineKind, room: _Room, times_taken: Mapping[Transition, int]
) -> tuple[str, ...]:
    """Parallel edges as one label."""
    lines = _counted_lines(edges, kind, room, times_taken) if times_taken else _plain_lines(edges, kind, room)
    shown = lines[: room.lines]
    hidden = len(lines) - len(shown)
    return tuple(lines) if hidden < 2 else (*shown, f"and {hidden} more")


def _brief_label(edges: Sequence[Transition], kind: MachineKind, room: _Room) -> tuple[str, ...]:
    return (f"{len(edges)} inputs" if len(edges) > 1 else _input(edges[0], kind, room),)


def _state_look(kind: MachineKind, name: str, output: str | None, room: _Room) -> tuple[tuple[str, ...], bool]:
    """The lines in its circle, and whether that is double."""
    name, under, is_double = kind.state_label(_visible(name, room.name), output)
    return (name,) if under is None else (name, _visible(under, room.output)), is_double


def _label_count(machine: Machine) -> int:
    """A transducer's inputs that do alike share a label, and so count once."""
    if machine.kind.rewrites:
        return len({(source, output, target) for source, _, output, target in machine.transitions})
    return len(machine.transitions)


def is_busy(machine: Machine) -> bool:
    return _label_count(machine) > _BUSY


def leaves_copy_unsaid(machine: Machine) -> bool:
    """On the screen, where a transducer of many arrows would have the word on nearly every arrow."""
    return machine.kind.rewrites and _label_count(machine) > _FEW_LABELS


def _readable(machine: Machine, lit: Lit) -> tuple[Machine, Lit]:
    """A transducer is drawn folded, and without counts, which would keep its inputs from sharing lines."""
    if not machine.kind.rewrites:
        return machine, lit
    return replace(machine.folded, counts=()), [
        each if isinstance(each, str) else machine.as_folded(each) for each in lit
    ]


def states_drawn(machine: Machine) -> int:
    """How many states a diagram on the screen has: the first ones, for as long as the arrows among them are few."""
    number = {state: index for index, state in enumerate(machine.states[:_MOST_STATES])}
    ends = {(edge.source, edge.target) for edge in machine.transitions if edge.source in number}
    later_ends = sorted(max(number[source], number[target]) for source, target in ends if target in number)
    return later_ends[_MOST_ARROWS] if len(later_ends) > _MOST_ARROWS else len(number)


def is_printable(machine: Machine) -> bool:
    """Whether a diagram of every transition is within what the screen would draw."""
    return len(machine.states) <= _MOST_STATES and len(machine.folded.transitions) <= _MOST_ARROWS


def size_note(machine: Machine, focus: str | None) -> str:
    """Such as "90 states, the first 40 drawn"."""
    size, drawn = counted(len(machine.states), "state"), states_drawn(machine)
    return size if focus or drawn == len(machine.states) else f"{size}, the first {drawn} drawn"


def check_drawable(machine: Machine) -> None:
    """Refuse a picture of a whole machine that nobody could read, and that Graphviz would take minutes over."""
    if len(machine.transitions) > _MOST_EXPORTED:
        raise InputError(
            f"A picture can have {_MOST_EXPORTED:,} transitions, and this machine has {len(machine.transitions):,}. "
            "Export DOT, JSON or CSV instead."
        )


def _circle(machine: Machine, number: int, room: _Room, lit: Lit = (), colours: Colours | None = None) -> Circle:
    state = machine.states[number]
    lines, is_double = _state_look(machine.kind, state, machine.output_of.get(state), room)
    shade = number if colours is None else colours.get(state)
    colour = "#ffffff" if shade is None else state_colour(shade)
    return Circle(number, lines, colour, is_double, lit=state in lit, is_start=number == 0)


def _parallel(machine: Machine, edges: Sequence[Transition]) -> dict[tuple[int, int], list[Transition]]:
    """The edges, by the numbers of the two states that they join."""
    number = {state: index for index, state in enumerate(machine.states)}
    parallel: dict[tuple[int, int], list[Transition]] = {}
    for edge in edges:
        parallel.setdefault((number[edge.source], number[edge.target]), []).append(edge)
    return parallel


def _arrow(
    machine: Machine, ends: tuple[int, int], edges: Sequence[Transition], lines: tuple[str, ...], lit: Lit
) -> Arrow:
    """It is thicker the more often the examples take it, and dashed if none of its transitions comes twice."""
    is_lit = any(edge in lit for edge in edges)
    if not machine.counts:
        return Arrow(*ends, lines, lit=is_lit)
    counts = [machine.times_taken[edge] for edge in edges]
    width = round(min(0.7 + 0.6 * math.log10(sum(counts) or 1), 3), 1)
    return Arrow(*ends, lines, width, dashed=max(counts) <= 1, lit=is_lit, hint=f"taken {counted(sum(counts), 'time')}")


def _labelled_in_full(machine: Machine, edges: Sequence[Transition], room: _Room, lit: Lit = ()) -> tuple[Arrow, ...]:
    return tuple(
        _arrow(machine, ends, parallel, _label_lines(parallel, machine.kind, room, machine.times_taken), lit)
        for ends, parallel in _parallel(machine, edges).items()
    )


def whole(machine: Machine, lit: Lit = (), colours: Colours | None = None) -> Diagram:
    """For export, with nothing left out."""
    machine, lit = _readable(machine, lit)
    circles = tuple(_circle(machine, number, _EXPORTED, lit, colours) for number in range(len(machine.states)))
    return Diagram(circles, _labelled_in_full(machine, machine.transitions, _EXPORTED, lit))


def around(machine: Machine, focus: str, lit: Lit, colours: Colours | None) -> Diagram:
    """The edges that leave one state."""
    machine, lit = _readable(machine, lit)
    arrows = _labelled_in_full(machine, machine.leaving[focus], _IN_FOCUS, lit)
    numbers = sorted({machine.states.index(focus), *(arrow.target for arrow in arrows)})
    circles = (_circle(machine, number, _IN_FOCUS, lit, colours)._replace(is_start=False) for number in numbers)
    return Diagram(tuple(circles), arrows, focused=True)


def overview(machine: Machine, lit: Lit, colours: Colours | None) -> Diagram:
    """For the screen. A busy machine's labels have no counts, and with many inputs they are brief and loops go."""
    size, busy, arrows = states_drawn(machine), is_busy(machine), []
    brief, room = busy and len(machine.inputs) > 2, _ON_A_RING._replace(says_copy=not leaves_copy_unsaid(machine))
    is_wide = len(machine.inputs) > _FEW_INPUTS and size > _FEW_STATES and (busy or not machine.kind.rewrites)
    machine, lit = _readable(machine, lit)
    for (source, target), edges in _parallel(machine, machine.transitions).items():
        if max(source, target) >= size:
            continue
        if not brief:
            lines = _label_lines(edges, machine.kind, room, {} if busy else machine.times_taken)
            arrows.append(_arrow(machine, (source, target), edges, lines, lit))
        elif source != target or any(edge in lit for edge in edges):
            arrow = _arrow(machine, (source, target), edges, _brief_label(edges, machine.kind, _ON_A_RING), lit)
            arrows.append(arrow._replace(opacity=0.45))
    circles = tuple(_circle(machine, number, _ON_A_RING, lit, colours) for number in range(size))
    return Diagram(circles, tuple(arrows), WIDE if is_wide else USUAL, crowded=busy, brief=brief)


def _soft_arrows(snapshot: FsmSnapshot, presence: np.ndarray) -> tuple[Arrow, ...]:
    T, R, inputs = snapshot.soft.T, snapshot.soft.R, snapshot.inputs

    def output(x: int, state: int) -> str | None:
        if snapshot.machine.kind.rewrites:
            return likeliest_template(snapshot, x, state)
        return snapshot.outputs[R[x, state].argmax()]

    likelihood = T.max(axis=0, initial=0)
    strength, arrows = likelihood * presence[:, None], []
    for flat in sorted((-strength).argsort(axis=None)[:_SOFT_EDGES].tolist()):
        source, target = divmod(flat, len(presence))
        if strength[source, target] < 0.03:
            continue
        likely = [x for x in range(len(inputs)) if T[x, source, target] > 0.5 and presence[source] > 0.3]
        edges = [Transition("", inputs[x], output(x, source), "") for x in likely]
        lines = _label_lines(edges, snapshot.machine.kind, _IN_SOFT, {})
        if edges and len(inputs) > _FEW_INPUTS:
            lines = _brief_label(edges, snapshot.machine.kind, _IN_SOFT)
        chance, opacity = float(likelihood[source, target]), 0.1 + 0.55 * float(strength[source, target])
        arrows.append(Arrow(source, target, lines, 0.3 + 3.5 * chance, opacity, hint=f"probability {chance:.2f}"))
    return tuple(arrows)


def soft(snapshot: FsmSnapshot, names: Sequence[str], visits: np.ndarray) -> Diagram:
    """An edge is as thick as it is likely, and fades with the state it leaves. `visits` is each state's share of time.

    A state shows its likeliest output, if it has one. An acceptor's shows its chance of accepting.
    """
    kind, F = snapshot.machine.kind, snapshot.soft.F
    size, presence = len(names), (visits / max(visits.max(), 1e-9)) ** 0.5

    def circle(state: int) -> Circle:
        output = snapshot.outputs[F[state].argmax()] if F is not None and F[state].any() else None
        if kind.rewrites:
            output = likeliest_template(snapshot, -1, state)
        lines, accepts = _state_look(kind, names[state], output, _IN_SOFT)
        if F is not None and kind.accepts:
            chance = float(F[state, snapshot.outputs.index(ACCEPT)])
            lines, accepts = (_visible(names[state], _IN_SOFT.name), f"{chance:.0%}"), chance > 0.5
        colour = state_colour(state) + f"{int(70 + 185 * presence[state]):02x}"
        outline = round(0.3 + 3 * float(snapshot.soft.s0[state]), 1)
        return Circle(state, lines, colour, accepts, outline, faint=bool(presence[state] < 0.6))

    # The states in use come first, so neighbours in number are put far apart, with room for their edges.
    hop = next(hop for hop in range(max(size // 2, 1), 0, -1) if math.gcd(hop, size) == 1)
    circles = tuple(map(circle, sorted(range(size), key=lambda state: state * hop % size)))
    has_many = len(snapshot.inputs) > _FEW_INPUTS
    return Diagram(circles, _soft_arrows(snapshot, presence), crowded=has_many, steady=True, brief=has_many)
