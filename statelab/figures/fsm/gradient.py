"""Why descent works: which transitions the error pushes up or down, and which wanted output does the pushing."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engines.fsm.analysis.scoring import held_out_indices
from engines.fsm.gradient.pushes import Pushes, pushes
from engines.fsm.model.symbols import spelled, spelled_input
from engines.fsm.model.traces import Trace, Traces
from engines.fsm.snapshot import FsmSnapshot
from engines.wording import counted, shortened
from statelab.figures.fsm.diagrams.diagram import Arrow, Circle, Diagram
from statelab.figures.fsm.machines import TIMESTEPS, Names, chip, diagram_panel, is_descending, path_taken, soft_names
from statelab.figures.palette import NEGATED, ORIGINAL, faded, state_colour
from statelab.figures.panel import Html, Panel, explained, marked_if, message, tag, text_panel

_UP, _DOWN = ORIGINAL, NEGATED
_MOVES, _WRITES = 6, 3  # rows for T, and for R or F
_STRINGS = 12  # labelled ones, each with a column
_MOST_PUSHES = 500_000  # numbers in a frame; past it, fewer outputs are followed
_FAINT = 0.05  # of the strongest push, under which a cell stays empty
_LONGEST_SYMBOL, _LONGEST_ACROSS = 14, 3
_PANEL = (320, 340)  # pixels
_NO_DESCENT = "Descent is not at work at this moment. Go to the first step, and step on from there."


class Blame(NamedTuple):
    """The pushes of some wanted outputs, on a machine that has only the `inputs` that lead up to them."""

    inputs: list[str]
    read: list[str]  # for each output: its symbol, or its whole string
    wanted: list[str | None]
    pushes: Pushes


class Push(NamedTuple):
    """On one probability: that in `state`, on an input, the machine makes a `choice` of next state or of output."""

    input: int
    state: int
    choice: int
    by_output: np.ndarray

    @property
    def total(self) -> float:
        return float(self.by_output.sum())


def _beginning(trace: Trace, length: int) -> Trace:
    return Trace(trace.input[:length], trace.output[:length])


def _followed(snapshot: FsmSnapshot, traces: Traces, index: int) -> list[Trace]:
    """The example's beginning. A labelled string has only one output, so its neighbours in training join it."""
    if not traces.kind.outputs_on_states:
        return [_beginning(traces.pairs[index], TIMESTEPS)]
    held_out = held_out_indices(traces, snapshot.config.validation)
    around = ((index + offset) % len(traces) for offset in range(min(len(traces), 2 * _STRINGS)))
    strings = [traces.pairs[at] for at in around if at not in held_out and len(traces.pairs[at].input) <= TIMESTEPS]
    return strings[:_STRINGS]


def _blame(snapshot: FsmSnapshot, examples: Sequence[Trace]) -> Blame:
    soft, has_labels = snapshot.soft, snapshot.soft.F is not None
    inputs = sorted({symbol for given, _ in examples for symbol in given})
    rows = [snapshot.inputs.index(symbol) for symbol in inputs]
    soft = replace(soft, T=soft.T[rows], R=soft.R[rows])
    most = max(_MOST_PUSHES // (soft.T.size + soft.R.size + 1), 1)
    examples = examples[:most] if has_labels else [_beginning(examples[0], most)]
    number = {symbol: at for at, symbol in enumerate(snapshot.outputs)}

    def of_example(given: Sequence[str], wanted: Sequence[str | None]) -> Pushes:
        x = np.array([inputs.index(symbol) for symbol in given], int)
        y = np.array([-1 if symbol is None else number[symbol] for symbol in wanted])
        return pushes(soft, x, y, snapshot.config.uses_log_loss)

    together = Pushes(*map(np.concatenate, zip(*(of_example(*example) for example in examples), strict=True)))
    read = [spelled_input(given) for given, _ in examples] if has_labels else list(examples[0].input)
    return Blame(inputs, read, [symbol for _, wanted in examples for symbol in wanted], together)


def _why_not(snapshot: FsmSnapshot, traces: Traces, index: int) -> str:
    if not is_descending(snapshot):
        return _NO_DESCENT
    if index in held_out_indices(traces, snapshot.config.validation):
        return "This example is held out of training, so it pushes nothing. Follow another."
    if not _followed(snapshot, traces, index):
        return f"The pushes are shown for strings of up to {TIMESTEPS} symbols. Follow a shorter one."
    return ""


def _strongest(pushed: np.ndarray, strength: np.ndarray, count: int) -> list[Push]:
    """In the order of their states, so that rows keep their places from step to step."""
    flat = [at for at in np.argsort(-strength, axis=None)[:count] if strength.flat[at] > 0]
    cells = [tuple(map(int, np.unravel_index(at, strength.shape))) for at in flat]
    found = [Push(x, state, choice, pushed[:, x, state, choice]) for x, state, choice in cells]
    return sorted(found, key=lambda push: (push.state, push.input, push.choice))


def _moves(blame: Blame) -> list[Push]:
    return _strongest(blame.pushes.T, np.abs(blame.pushes.T.sum(axis=0)), _MOVES)


def _writes(blame: Blame) -> list[Push]:
    """Only those that rise, since the others of their row fall by as much."""
    return _strongest(blame.pushes.R, blame.pushes.R.sum(axis=0), _WRITES)


def _sign(push: float) -> str:
    return "▲" if push > 0 else "▼"


def _short(symbol: str | None) -> str:
    return shortened(spelled([symbol]), _LONGEST_SYMBOL)


def arrows(snapshot: FsmSnapshot, traces: Traces, index: int, names: Names) -> Panel:
    """The transitions that are pushed hardest."""
    if _why_not(snapshot, traces, index):
        return text_panel()
    blame = _blame(snapshot, _followed(snapshot, traces, index))
    moves = _moves(blame)
    parallel: dict[tuple[int, int], list[Push]] = {}
    for push in moves:
        parallel.setdefault((push.state, push.choice), []).append(push)
    hardest = max((abs(push.total) for push in moves), default=1)

    def arrow(ends: tuple[int, int], alike: list[Push]) -> Arrow:
        total = max((push.total for push in alike), key=abs)
        lines = tuple(f"{_short(blame.inputs[push.input])} {_sign(push.total)}" for push in alike)
        return Arrow(*ends, lines, round(1 + 4 * abs(total) / hardest, 1), colour=_UP if total > 0 else _DOWN)

    named = soft_names(snapshot, names)
    involved = sorted({state for ends in parallel for state in ends})
    circles = tuple(Circle(state, (_short(named[state]),), state_colour(state)) for state in involved or [0])
    diagram = Diagram(circles, tuple(arrow(*each) for each in parallel.items()), _PANEL)
    return explained(
        diagram_panel(diagram, "The arrows pushed hardest", ""),
        "Each is marked with its input. Blue (▲) is pushed to be likelier, and orange (▼) less likely.",
    )


def table(snapshot: FsmSnapshot, traces: Traces, index: int, names: Names) -> Panel:
    """A row for each probability that is pushed hard, and a column for each wanted output."""
    if reason := _why_not(snapshot, traces, index):
        return message(reason)
    examples = _followed(snapshot, traces, index)
    blame, soft, named = _blame(snapshot, examples), snapshot.soft, soft_names(snapshot, names)
    moves, writes, has_labels = _moves(blame), _writes(blame), soft.F is not None

    def cell(u: int, content: object, element: str = "td", **more: object) -> Html:
        return tag(element, content, data_timestep=None if has_labels else u + 1, **more)

    def heading(name: str, cells: Sequence[Html]) -> Html:
        return tag("tr", tag("th", name, scope="row", colspan=3), cells)

    def symbols(name: str, row: Sequence[str | None]) -> Html:
        """Long ones are written upright, to keep the columns narrow."""
        element = marked_if(max(len(_short(symbol)) for symbol in row) > _LONGEST_ACROSS, "td", "lab-upright")
        return heading(name, [cell(u, tag("span", _short(symbol)), element) for u, symbol in enumerate(row)])

    def chance_cell(u: int, chance: float) -> Html:
        if blame.wanted[u] is None:
            return cell(u, "")
        return cell(u, f"{100 * chance:.0f}", marked_if(chance < 0.5, "td", "lab-differs"))

    def in_words(push: Push, is_move: bool) -> list[object]:
        where: list[object] = ["in ", chip(push.state, named[push.state])]
        if is_move or not has_labels:
            where.append(f" on {_short(blame.inputs[push.input])}")
        if is_move:
            return [where, ", go to ", chip(push.choice, named[push.choice])]
        return [where, f", {'say' if has_labels else 'write'} {_short(snapshot.outputs[push.choice])}"]

    def probability(push: Push, is_move: bool) -> float:
        if soft.F is not None and not is_move:
            return float(soft.F[push.state, push.choice])
        x = snapshot.inputs.index(blame.inputs[push.input])
        return float((soft.T if is_move else soft.R)[x, push.state, push.choice])

    def rows(group: list[Push], is_move: bool) -> list[Html]:
        """Shaded against the group's own strongest push: at first, those on T are far weaker than those on R."""
        strongest = max((np.abs(push.by_output).max() for push in group), default=1)

        def shaded(u: int, push: float) -> Html:
            share = abs(push) / strongest
            if share < _FAINT:
                return cell(u, "")
            colour = faded(_UP if push > 0 else _DOWN, round(0.6 * share, 2))
            return cell(u, _sign(push), style=f"background:{colour}", title=f"{push:+.2g}")

        return [
            tag(
                "tr",
                tag("th", in_words(push, is_move), scope="row"),
                tag("td", f"{probability(push, is_move):.0%}"),
                tag("td", f"{_sign(push.total)} {abs(push.total):.2g}"),
                [shaded(u, float(each)) for u, each in enumerate(push.by_output)],
            )
            for push in group
        ]

    def summary() -> list[object]:
        if not (moves or writes):
            return ["Nothing is pushed at this step."]
        push = max(moves or writes, key=lambda push: abs(push.total))
        u = int((push.by_output * push.total).argmax())
        culprit = f"the string {_short(blame.read[u])}" if has_labels else f"timestep {u + 1}"
        return [
            ["The error pushes “", in_words(push, bool(moves)), "” up" if push.total > 0 else "” down"],
            f", most of all because {culprit} wants {_short(blame.wanted[u])}",
            f", to which the machine gives a chance of {blame.pushes.chance[u]:.0%}.",
        ]

    columns = [tag("th", name, scope="col") for name in ("choice", "chance", "push")]
    shown = counted(len(blame.wanted), traces.kind.unit)
    whole = "" if len(blame.wanted) == traces.answered else f" Descent adds up many examples; these are {shown}."
    panel = text_panel(
        tag("p.lab-title", summary()),
        tag(
            "div.lab-scroll",
            tag(
                "table.lab-tape.lab-pushes",
                symbols("input", blame.read),
                symbols("wanted", blame.wanted),
                heading("its chance, in %", [chance_cell(*each) for each in enumerate(blame.pushes.chance)]),
                tag("tr", columns, tag("th", "comes from", scope="col", colspan=len(blame.wanted))),
                rows(moves, True),
                rows(writes, False),
            ),
            tabindex=0,
        ),
        tag(
            "p.lab-what-to-see",
            "A wanted output with a chance under half is marked. Each pushes up (▲) the choices that "
            "would have led to it, and the others down (▼). "
            f"A row's pushes add up to the error's downhill slope, or gradient.{whole}",
        ),
    )
    return panel if has_labels else panel | {"path": path_taken(snapshot, examples[0].input)}
