"""The FSM learner's insides: diagrams, probabilities, curves and tensors."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice, zip_longest
from typing import Any

import numpy as np

from engines.fsm.model import templates
from engines.fsm.model.kinds import ACCEPT, Symbols
from engines.fsm.model.machine import Machine, state_names, with_spare_states
from engines.fsm.model.symbols import spelled
from engines.fsm.model.traces import Trace
from engines.fsm.snapshot import REPAIR, STAGES, FsmSnapshot
from engines.wording import shortened
from statelab.figures.fsm.alignment import alignment, likeliest_template
from statelab.figures.fsm.diagrams import of_machines
from statelab.figures.fsm.diagrams.diagram import LARGE, Diagram
from statelab.figures.fsm.diagrams.dot import laid_out, to_graphviz
from statelab.figures.fsm.diagrams.of_machines import Colours, Lit
from statelab.figures.fsm.diagrams.rows import END, arrow_rows, transition_rows
from statelab.figures.fsm.diagrams.svg import to_svg
from statelab.figures.palette import ACCENT, MUTED, SERIES, WRONG, faded, state_colour
from statelab.figures.panel import (
    Html,
    Panel,
    axis,
    caption,
    explained,
    guide,
    label,
    line,
    message,
    on_canvas,
    picture,
    plot,
    table,
    tag,
    text_panel,
    with_numbers,
)

Names = Mapping[str, str]
Row = tuple[str, str, np.ndarray]  # of a timeline: its name, its colour, and a probability for each timestep
TIMESTEPS = 60
_SMOOTHING = np.hanning(42)[1:-1]  # weights of the last 40 steps; equal ones would let the cycle of batches through
MOST_SOFT = 32  # states in a diagram
_VISIBLE = 0.005  # the least probability that gets a dot
_IN_USE = 0.1  # of the likeliest state's probability, which a state must reach somewhere to get a row
_MOST_STATE_ROWS, _MOST_INPUT_ROWS, _MOST_WRITTEN_ROWS = 10, 4, 20
_MOST_NAMED_STEPS = 24
_LONGEST_IN_CAPTION = 20
_MOST_TRANSITIONS = 1000


def soft_names(snapshot: FsmSnapshot, names: Names) -> list[str]:
    return state_names(with_spare_states(snapshot.machine.states, len(snapshot.soft.s0)), names)


def chip(state: int, name: str) -> Html:
    return tag(f"span.lab-state.state-{state}", name, style=f"background:{state_colour(state)}", data_state=state)


def _run(snapshot: FsmSnapshot, given: Symbols) -> tuple[np.ndarray, np.ndarray]:
    """Up to the first symbol that the machine was not trained on."""
    known = [snapshot.inputs.index(symbol) if symbol in snapshot.inputs else -1 for symbol in given[:TIMESTEPS]]
    states, outputs = snapshot.soft.run(np.array(known[: [*known, -1].index(-1)], int))
    return states, outputs.reshape(len(outputs), len(snapshot.outputs))


def is_descending(snapshot: FsmSnapshot) -> bool:
    """Whether the soft machine is the one at work, and small enough to draw."""
    is_hard = snapshot.done or snapshot.config.recipe == "merging" or snapshot.stages[-1:] == (REPAIR,)
    return not is_hard and len(snapshot.soft.s0) <= MOST_SOFT


def path_taken(snapshot: FsmSnapshot, given: Symbols) -> list[int]:
    """The state at each timestep, by its number: during descent the likeliest, and else the hard machine's."""
    if is_descending(snapshot):
        return _run(snapshot, given)[0].argmax(axis=1).tolist()
    return [0, *(snapshot.machine.states.index(edge.target) for edge in snapshot.machine.walk(given))]


def diagram_panel(diagram: Diagram, title: str, note: str) -> Panel:
    """A picture that keeps its DOT, from which Python's users get a Graphviz object."""
    source = to_graphviz(diagram)
    figure = picture(laid_out(source) if diagram.focused else to_svg(diagram), title, note) | {"dot": source}
    return with_numbers(figure, partial(arrow_rows, diagram))


def _for_paper(
    figure: Panel, machine: Machine, focus: str | None, lit: Lit = (), colours: Colours | None = None
) -> Panel:
    """Nobody can point at paper. So there a busy machine is drawn `in_full`, unless it is far too large to read."""
    figure = with_numbers(figure, partial(transition_rows, machine))
    if focus or not of_machines.is_busy(machine) or not of_machines.is_printable(machine):
        return figure
    return figure | {"in_full": lambda: to_graphviz(of_machines.whole(replace(machine, counts=()), lit, colours))}


def _hard_diagram(machine: Machine, focus: str | None, lit: Lit = (), colours: Colours | None = None) -> Diagram:
    return of_machines.around(machine, focus, lit, colours) if focus else of_machines.overview(machine, lit, colours)


def _hard_note(machine: Machine, focus: str | None) -> str:
    note = of_machines.size_note(machine, focus)
    if not focus and of_machines.is_busy(machine):
        return f"{note}; point at one for its arrows"
    if machine.kind.rewrites:
        return note
    if machine.counts:
        note += "; ×n: the examples go that way n times"
    return f"{note}, dashed if once" if 1 in machine.counts else note


def hard(
    machine: Machine,
    focus: str | None = None,
    lit: Lit = (),
    title: str = "Hard machine",
    colours: Colours | None = None,
) -> Panel:
    """`focus` keeps only the edges that leave that state."""
    focus = focus if focus in machine.states else None
    figure = diagram_panel(_hard_diagram(machine, focus, lit, colours), title, _hard_note(machine, focus))
    return _for_paper(figure, machine, focus, lit, colours)


def _soft_diagram(snapshot: FsmSnapshot, trace: Trace, names: Names) -> Diagram:
    visits = _run(snapshot, trace.input)[0].mean(axis=0)
    return of_machines.soft(snapshot, soft_names(snapshot, names), visits)


def soft(snapshot: FsmSnapshot, trace: Trace, names: Names) -> Panel:
    if len(snapshot.soft.s0) > MOST_SOFT:
        return message(f"The soft diagram is drawn for up to {MOST_SOFT} states.")
    return diagram_panel(_soft_diagram(snapshot, trace, names), "Soft machine", "thicker is likelier")


def _on_templates(machine: Machine) -> str:
    """What a transducer's labels mean, shown on an arrow that changes something, and on an ending if it has one."""
    kind, words = machine.kind, []
    changes = [edge for edge in machine.transitions if edge.output != templates.COPY and edge.input in machine.inputs]
    for edge in changes[:1]:
        read, written = (shortened(str(part), _LONGEST_IN_CAPTION) for part in (edge.input, kind.shown(edge.output)))
        words.append(f"“{kind.edge_label(read, written)}” means: on reading {read}, write {written}.")
    if of_machines.leaves_copy_unsaid(machine):
        words.append("An arrow with no slash copies what it reads.")
    else:
        words.append("“Copy” writes what was read.")
    if machine.defaults:
        words.append("“Other” is any other symbol.")
    for ending in [output for output in machine.state_outputs if kind.symbols_in(output)][:1]:
        words.append(f"“+{shortened(str(kind.shown(ending)), _LONGEST_IN_CAPTION)}” is added if the input ends there.")
    return " ".join(words)


def how_to_read(machine: Machine, is_brief: bool = False) -> str:
    """What circles and arrows mean, shown on one of the machine's own transitions."""
    circles = "Each circle is a state: all that the machine remembers of what it has read."
    if machine.kind.accepts:
        return f"{circles} Each symbol follows an arrow, and a string that ends in a double circle is accepted."
    if machine.kind.outputs_on_states:
        return f"{circles} Each symbol follows an arrow, and a string gets the label in the circle where it ends."
    if machine.kind.rewrites and not is_brief:
        return f"{circles} {_on_templates(machine)}"
    if is_brief:
        return f"{circles} Arrows name their inputs. The tables add the outputs, and the inputs that change nothing."
    edge = max(machine.transitions, key=lambda edge: edge.output not in (edge.input, None), default=None)
    if edge is None:
        return circles
    read, written = (shortened(spelled([symbol]), _LONGEST_IN_CAPTION) for symbol in (edge.input, edge.output))
    marked = machine.kind.edge_label(read, written)
    return f"{circles} An arrow marked “{marked}” means: on reading {read}, write {written} and go this way."


def leading(
    snapshot: FsmSnapshot, trace: Trace, names: Names, focus: str | None = None, room: tuple[int, int] = LARGE
) -> Panel:
    """A page's one large picture: the soft machine while it descends, and else the hard one.

    `room` is the width and height that it is laid out for.
    """
    machine = snapshot.machine.renamed(names)
    if is_descending(snapshot):
        diagram, title = _soft_diagram(snapshot, trace, names), "The machine, taking shape"
        note = "thicker arrows are likelier; unused states fade"
        if machine.kind.accepts:
            note = "thicker arrows are likelier; % is the chance of accepting"
    else:
        diagram, title, note = _hard_diagram(machine, focus), "The machine", _hard_note(machine, focus)
    figure = explained(diagram_panel(diagram._replace(panel=room), title, note), how_to_read(machine, diagram.brief))
    return figure if is_descending(snapshot) else _for_paper(figure, machine, focus)


def _state_rows(snapshot: FsmSnapshot, states: np.ndarray, names: Names) -> list[Row]:
    """Those of the states that are in use."""
    peaks = (states / states.max(axis=1, keepdims=True, initial=_VISIBLE)).max(axis=0)
    in_use = sorted(state for state in np.argsort(-peaks)[:_MOST_STATE_ROWS].tolist() if peaks[state] > _IN_USE)
    named = soft_names(snapshot, names)
    return [(f"state {named[state]}", state_colour(state), states[:, state]) for state in in_use]


def _dots(rows: Sequence[Row], steps: int) -> tuple[dict[str, Any], float]:
    """A circle for each probability, of that area, and the size of a certain one."""
    across = 450 - 6 * min(max(len(name) for name, _, _ in rows), 26)  # pixels that the rows' names leave
    size = min(17, 205 / len(rows), across / (steps + 1))
    points = [
        (t, row, colour, float(p))
        for row, (_, colour, values) in enumerate(rows)
        for t, p in enumerate(values, start=1)
        if p > _VISIBLE
    ]
    x, y, colours, chances = zip(*points, strict=True) if points else ((),) * 4
    circles = {
        "type": "scatter",
        "mode": "markers",
        "x": x,
        "y": y,
        "marker": {"color": colours, "size": size * np.sqrt(chances), "opacity": 1, "line": {"width": 0}},
        "text": [f"{label(rows[row][0])}: {p:.2f}" for row, p in zip(y, chances, strict=True)],
        "hovertemplate": "timestep %{x}, %{text}<extra></extra>",
    }
    return circles, size


def _row_axis(rows: Sequence[Row]) -> dict[str, Any]:
    font = {"size": 11 if len(rows) < 18 else 8}
    return axis("", [name for name, _, _ in rows], range=[len(rows) - 0.3, -0.7], tickfont=font)


def _aligning(snapshot: FsmSnapshot, trace: Trace, names: Names) -> Panel:
    """A transducer's `timeline`: its states, and under them a row for each symbol of the output."""
    written, chances = alignment(snapshot, trace)
    path, given = path_taken(snapshot, trace.input[:TIMESTEPS]), trace.input[:TIMESTEPS]
    states = _run(snapshot, given)[0] if is_descending(snapshot) else np.eye(len(snapshot.soft.s0))[path]
    above = _state_rows(snapshot, states, names)
    shown = [shortened(symbol, _LONGEST_IN_CAPTION).replace(" ", "␣") for symbol in written[:_MOST_WRITTEN_ROWS]]
    rows = [*above, *((f"writes {symbol}", ACCENT, chances[:, at]) for at, symbol in enumerate(shown))]
    is_cut = len(shown) < len(written) or len(given) < len(trace.input)
    across = axis("symbol read" + (" (only the start is shown)" if is_cut else ""), range=[0.3, len(given) + 1.7])
    if len(given) <= _MOST_NAMED_STEPS:
        read = [label(shortened(symbol, 60 // (len(given) + 1)).replace(" ", "␣")) for symbol in given]
        across |= {"tickvals": list(range(1, len(given) + 2)), "ticktext": [*read, "end"]}
    dots, lines = _dots(rows, len(given))[0], [guide("y", len(above) - 0.5)]
    figure = plot("Which input wrote which output", [dots], across, _row_axis(rows), shapes=lines, showlegend=False)
    words = "The output runs downwards, each symbol over the input that wrote it. A larger dot is likelier."
    return explained(on_canvas(figure), words) | {"path": path, "timesteps": len(given) + 1}


def timeline(snapshot: FsmSnapshot, trace: Trace, names: Names, beside_tape: bool = False) -> Panel:
    """Input, state and output probabilities at each timestep, as circles of that area.

    Beside a tape, which shows them anyway, many different inputs get no rows.
    """
    if snapshot.machine.kind.rewrites:
        return _aligning(snapshot, trace, names)
    states, outputs = _run(snapshot, trace.input)
    steps, in_use = len(states) - 1, _state_rows(snapshot, states, names)
    has_label = snapshot.machine.kind.outputs_on_states
    given, verb = trace.input[:steps], "says" if has_label else "writes"
    # A label belongs to the state after the last symbol.
    expected = ((None,) * len(trace.input) + trace.output)[: steps + 1] if has_label else trace.output[:steps]
    inputs = [] if beside_tape and len(set(given)) > _MOST_INPUT_ROWS else sorted(set(given))
    matters = (outputs > 0.3).any(axis=0) | np.isin(snapshot.outputs, [*filter(None, expected), ACCEPT])
    emitted = np.flatnonzero(matters)
    rows = [
        *((f"reads {symbol}", MUTED, np.array([symbol == other for other in given], float)) for symbol in inputs),
        *in_use,
        *((f"{verb} {snapshot.outputs[at]}", ACCENT, outputs[:, at]) for at in emitted),
    ]
    row_of = {name: at for at, (name, _, _) in enumerate(rows)}
    circles, size = _dots(rows, steps)
    rings = {
        "type": "scatter",
        "mode": "markers",
        "x": list(range(1, len(expected) + 1)),
        "y": [row_of.get(f"{verb} {symbol}") if symbol is not None else None for symbol in expected],
        "marker": {"symbol": "circle-open", "size": size + 3, "color": MUTED},
        "hoverinfo": "skip",
    }
    cut = f" (the first {steps} of {len(trace.input):,})" if steps < len(trace.input) else ""
    figure = on_canvas(
        plot(
            "Probability at each timestep",
            [circles, rings],
            axis("timestep" + cut, range=[0.3, steps + 1.7], dtick=1 if steps < 10 else None),
            _row_axis(rows),
            shapes=[guide("y", y - 0.5) for y in (len(inputs), len(inputs) + len(in_use))],
            showlegend=False,
        )
    )
    words = "A timestep is one symbol read. A larger dot is likelier, and a ring marks the wanted answer."
    if has_label:
        words += " “Says” is its answer if the string ended there."
    return explained(figure, words) | {"path": path_taken(snapshot, given), "timesteps": steps + 1}


def _stages(snapshot: FsmSnapshot) -> dict[str, Any]:
    """Above the plot, `auto`'s stages with the present one marked. Each round of descent has a curve of its own."""
    if not snapshot.stages:
        return {}
    names = [f"<b>▸ {name}</b>" if name == snapshot.stages[-1] else name for name in STAGES]
    note = f"smoothed, round {snapshot.stages.count(STAGES[0])}"
    return {"annotations": [caption(" · ".join(names), 0.5)], "note": note}


def _trailing_mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weighted mean of each value and those just before it."""
    if not len(values):
        return values
    return (np.convolve(values, weights) / np.convolve(np.ones(len(values)), weights))[: len(values)]


def curves(snapshot: FsmSnapshot) -> Panel:
    """Under `auto` each step sees another batch, so its curves are means over the last few steps."""
    weights = _SMOOTHING if snapshot.config.recipe == "auto" else np.ones(1)
    steps = np.arange(len(snapshot.curves))[:: len(snapshot.curves) // 500 + 1]
    error, entropy = (_trailing_mean(curve, weights)[steps] for curve in snapshot.curves.T)
    figure = on_canvas(
        plot(
            "Loss",
            [
                line("error", steps, np.maximum(error, 1e-8), WRONG),
                line("entropy", steps, entropy, SERIES[2], "dash", yaxis="y2"),
            ],
            axis("step", range=[0, snapshot.config.steps]),
            axis("error", type="log", exponentformat="power", minorloglabels="none", nticks=4),
            yaxis2=axis(
                "entropy",
                overlaying="y",
                side="right",
                rangemode="tozero",
                showgrid=False,
                tickmode="auto",
                nticks=4,
                automargin=True,
            ),
            **_stages(snapshot),
        )
    )
    return explained(
        figure,
        "Descent lowers both. Error is how far the outputs are from those wanted, and entropy is how widely "
        "the machine spreads its time over its states.",
    )


def transitions(machine: Machine) -> Panel:
    """The hard machine as a table. Where states have the outputs, a row gives that of the state it leads to."""
    chips = {state: chip(index, state) for index, state in enumerate(machine.states)}
    machine, kind = machine.folded, machine.kind
    rows = [
        (
            chips[source],
            symbol,
            machine.output_of[target] if kind.outputs_on_states else kind.shown(output),
            chips[target],
        )
        for source, symbol, output, target in machine.transitions[:_MOST_TRANSITIONS]
    ]
    counted_rows: list[Sequence[object]] = [
        (*row, count) for row, count in zip_longest(rows, machine.counts[: len(rows)])
    ]
    if kind.rewrites:
        counted_rows += [(chips[state], END, kind.shown(output), "", "") for state, output in machine.output_of.items()]
    cut = f" (the first {len(rows):,}; the CSV export has all)" if len(rows) < len(machine.transitions) else ""
    header = ("From", "Input", "Output", "To", "Times taken")
    return text_panel(tag("p", "The machine's arrows, or transitions" + cut), table(header, counted_rows))


def tensors(snapshot: FsmSnapshot, names: Names) -> Panel:
    named, kind = soft_names(snapshot, names), snapshot.machine.kind
    T, R, s0, F = snapshot.soft.T, snapshot.soft.R, snapshot.soft.s0, snapshot.soft.F

    def shaded(p: float, colour: str) -> Html:
        return tag("td", f"{p:.2f}", style=f"background:{faded(colour, round(0.6 * float(p), 2))}")

    def row(x: int, state: int) -> list[object]:
        moves = (shaded(p, state_colour(target)) for target, p in enumerate(T[x, state]))
        start = [snapshot.inputs[x], chip(state, named[state]), *moves]
        if kind.rewrites:
            return [*start, kind.shown(likeliest_template(snapshot, x, state))]
        return [*start, *(shaded(p, ACCENT) for p in (R[x] if F is None else F)[state]), shaded(s0[state], MUTED)]

    header = [
        "input",
        "state",
        *(["T ", chip(*pair)] for pair in enumerate(named)),
        *(["writes"] if kind.rewrites else [*(f"{'R' if F is None else 'F'} {y}" for y in snapshot.outputs), "s0"]),
    ]
    pairs = list(islice(np.ndindex(T.shape[:2]), 8000 // len(header)))
    cut = f" The first {len(pairs)} rows; the CSV export has all." if len(pairs) < T[..., 0].size else ""
    output = "R of the output" if F is None else "F of the state's own output"
    others = ", beside what is likeliest to be written" if kind.rewrites else f", {output} and s0 of the start"
    return text_panel(
        tag("p", f"The probabilities that descent adjusts: T of the next state{others}.{cut}"),
        table(header, (row(*pair) for pair in pairs)),
    )


def histogram(runs: Mapping[str, int]) -> Panel:
    bars = {
        "type": "bar",
        "x": list(range(len(runs))),
        "y": list(runs.values()),
        "text": list(runs.values()),
        "textangle": 0,
        "marker": {"color": [WRONG if size == "error" else ACCENT for size in runs]},
        "hoverinfo": "y",
    }
    return plot("Restarts by states used", [bars], axis("states used", list(runs)), axis("restarts"))
