"""The FSM learner's insides: diagrams, probabilities, curves and tensors."""

from collections.abc import Mapping
from itertools import islice, zip_longest
from typing import Any

import numpy as np

from engines.fsm.model.kinds import ACCEPT, Symbols
from engines.fsm.model.machine import Machine, state_names, with_spare_states
from engines.fsm.model.traces import Trace
from engines.fsm.snapshot import STAGES, FsmSnapshot
from statelab.figures.fsm.diagrams import of_machines
from statelab.figures.fsm.diagrams.diagram import Diagram
from statelab.figures.fsm.diagrams.dot import laid_out, to_graphviz
from statelab.figures.fsm.diagrams.of_machines import Colours, Lit
from statelab.figures.fsm.diagrams.svg import to_svg
from statelab.figures.palette import ACCENT, MUTED, SERIES, WRONG, faded, state_colour
from statelab.figures.panel import (
    Html,
    Panel,
    axis,
    caption,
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
)

Names = Mapping[str, str]
_TIMESTEPS = 60
_SMOOTHING = np.hanning(42)[1:-1]  # weights of the last 40 steps; equal ones would let the cycle of batches through
_MOST_SOFT = 32
_MOST_TRANSITIONS = 1000


def _state_names(snapshot: FsmSnapshot, names: Names) -> list[str]:
    return state_names(with_spare_states(snapshot.machine.states, len(snapshot.soft.s0)), names)


def _chip(state: int, name: str) -> Html:
    return tag(f"span.lab-state.state-{state}", name, style=f"background:{state_colour(state)}", data_state=state)


def _run(snapshot: FsmSnapshot, given: Symbols) -> tuple[np.ndarray, np.ndarray]:
    """Up to the first symbol that the machine was not trained on."""
    known = [snapshot.inputs.index(symbol) if symbol in snapshot.inputs else -1 for symbol in given[:_TIMESTEPS]]
    states, outputs = snapshot.soft.run(np.array(known[: [*known, -1].index(-1)], int))
    return states, outputs.reshape(-1, len(snapshot.outputs))


def _diagram_panel(diagram: Diagram, title: str, note: str) -> Panel:
    """A picture that keeps its DOT, from which Python's users get a Graphviz object."""
    source = to_graphviz(diagram)
    return picture(laid_out(source) if diagram.focused else to_svg(diagram), title, note) | {"dot": source}


def hard(
    machine: Machine,
    focus: str | None = None,
    lit: Lit = (),
    title: str = "Hard machine",
    colours: Colours | None = None,
) -> Panel:
    """`focus` keeps only the edges that leave that state."""
    focus = focus if focus in machine.states else None
    note = of_machines.size_note(machine, focus)
    if not focus and of_machines.is_busy(machine):
        note += "; point at one for its edges"
    elif machine.counts:
        note += "; ×n is times taken, dashed is once"
    diagram = of_machines.around(machine, focus, lit, colours) if focus else of_machines.overview(machine, lit, colours)
    return _diagram_panel(diagram, title, note)


def soft(snapshot: FsmSnapshot, trace: Trace, names: Names) -> Panel:
    if len(snapshot.soft.s0) > _MOST_SOFT:
        return message(f"The soft diagram is drawn for up to {_MOST_SOFT} states.")
    visits = _run(snapshot, trace.input)[0].mean(axis=0)
    diagram = of_machines.soft(snapshot, _state_names(snapshot, names), visits)
    return _diagram_panel(diagram, "Soft machine", "thicker is likelier")


def timeline(snapshot: FsmSnapshot, trace: Trace, names: Names) -> Panel:
    """Input, state and output probabilities at each timestep, as circles of that area."""
    states, outputs = _run(snapshot, trace.input)
    steps, named = len(states) - 1, _state_names(snapshot, names)
    has_label = snapshot.machine.kind.outputs_on_states
    given = trace.input[:steps]
    # A label belongs to the state after the last symbol.
    expected = ((None,) * len(trace.input) + trace.output)[: steps + 1] if has_label else trace.output[:steps]
    inputs = sorted(set(given))
    in_use = np.arange(len(named)) if len(named) <= 10 else np.sort(np.argsort(-states.max(axis=0))[:10])
    matters = (outputs > 0.3).any(axis=0) | np.isin(snapshot.outputs, [*filter(None, expected), ACCEPT])
    emitted = np.flatnonzero(matters)
    rows = [
        *((f"in {symbol}", MUTED, np.array([symbol == other for other in given], float)) for symbol in inputs),
        *((f"state {named[state]}", state_colour(state), states[:, state]) for state in in_use),
        *((f"out {snapshot.outputs[at]}", ACCENT, outputs[:, at]) for at in emitted),
    ]
    row_of = {name: at for at, (name, _, _) in enumerate(rows)}
    likeliest, size = states.argmax(axis=1).tolist(), min(17, 205 / len(rows), 460 / (steps + 1))
    points = [
        (t, row, colour, float(p))
        for row, (_, colour, values) in enumerate(rows)
        for t, p in enumerate(values, start=1)
        if p > 0.005
    ]
    x, y, colours, chances = zip(*points, strict=True) if points else ((),) * 4
    circles = {
        "type": "scatter",
        "mode": "markers",
        "x": x,
        "y": y,
        "marker": {"color": colours, "size": size * np.sqrt(chances), "opacity": 1, "line": {"width": 0}},
        "text": [f"{label(rows[row][0])}: {p:.2f}" for row, p in zip(y, chances, strict=True)],
        "customdata": [likeliest[t - 1 : t + 1] for t in x],
        "hovertemplate": "t = %{x}, %{text}<extra></extra>",
        "meta": "states",
    }
    rings = {
        "type": "scatter",
        "mode": "markers",
        "x": list(range(1, len(expected) + 1)),
        "y": [row_of.get(f"out {symbol}") if symbol is not None else None for symbol in expected],
        "marker": {"symbol": "circle-open", "size": size + 3, "color": MUTED},
        "hoverinfo": "skip",
    }
    cut = f" (the first {steps} of {len(trace.input):,})" if steps < len(trace.input) else ""
    return on_canvas(
        plot(
            "Probability at each timestep",
            [circles, rings],
            axis("timestep" + cut, range=[0.3, steps + 1.7]),
            axis(
                "",
                [name for name, _, _ in rows],
                range=[len(rows) - 0.3, -0.7],
                tickfont={"size": 11 if len(rows) < 18 else 8},
            ),
            shapes=[guide("y", y - 0.5) for y in (len(inputs), len(inputs) + len(in_use))],
            showlegend=False,
            note="out: if the string ended here; ring: its label" if has_label else "rings: expected",
        )
    )


def _stages(snapshot: FsmSnapshot) -> dict[str, Any]:
    """Above the plot, `auto`'s stages with the present one marked. Each round of descent has a curve of its own."""
    if not snapshot.stages:
        return {}
    names = [f"<b>▸ {name}</b>" if name == snapshot.stages[-1] else name for name in STAGES]
    note = f"smoothed, round {snapshot.stages.count(STAGES[0])}"
    margin = {"t": 20, "r": 14, "b": 20, "l": 54}
    return {"annotations": [caption(" · ".join(names), 0.5)], "note": note, "margin": margin}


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
    return on_canvas(
        plot(
            "Loss",
            [
                line("error", steps, np.maximum(error, 1e-8), WRONG),
                line("entropy", steps, entropy, SERIES[2], "dash", yaxis="y2"),
            ],
            axis("" if snapshot.stages else "step", range=[0, snapshot.config.steps]),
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


def transitions(machine: Machine) -> Panel:
    """The hard machine as a table. Where states have the outputs, a row gives that of the state it leads to."""
    chips = {state: _chip(index, state) for index, state in enumerate(machine.states)}
    rows = [
        (chips[source], symbol, machine.output_of.get(target, output), chips[target])
        for source, symbol, output, target in machine.transitions[:_MOST_TRANSITIONS]
    ]
    counted_rows = ((*row, count) for row, count in zip_longest(rows, machine.counts[: len(rows)]))
    cut = f" (the first {len(rows):,}; the CSV export has all)" if len(rows) < len(machine.transitions) else ""
    header = ("From", "Input", "Output", "To", "Times taken")
    return text_panel(tag("p", "The hard machine's transitions" + cut), table(header, counted_rows))


def tensors(snapshot: FsmSnapshot, names: Names) -> Panel:
    named = _state_names(snapshot, names)
    T, R, s0, F = snapshot.soft.T, snapshot.soft.R, snapshot.soft.s0, snapshot.soft.F

    def shaded(p: float, colour: str) -> Html:
        return tag("td", f"{p:.2f}", style=f"background:{faded(colour, round(0.6 * float(p), 2))}")

    def row(x: int, state: int) -> list[object]:
        moves = (shaded(p, state_colour(target)) for target, p in enumerate(T[x, state]))
        return [
            snapshot.inputs[x],
            _chip(state, named[state]),
            *moves,
            *(shaded(p, ACCENT) for p in (R[x] if F is None else F)[state]),
            shaded(s0[state], MUTED),
        ]

    header = [
        "input",
        "state",
        *(["T ", _chip(*pair)] for pair in enumerate(named)),
        *(f"{'R' if F is None else 'F'} {y}" for y in snapshot.outputs),
        "s0",
    ]
    pairs = list(islice(np.ndindex(T.shape[:2]), 8000 // len(header)))
    cut = f" The first {len(pairs)} rows; the CSV export has all." if len(pairs) < T[..., 0].size else ""
    output = "R the output" if F is None else "F the state's own output"
    return text_panel(
        tag("p", f"T is the next state, {output} and s0 the start.{cut}"),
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
