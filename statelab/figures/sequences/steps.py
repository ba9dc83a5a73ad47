"""One sequence, step by step: its chances, the machine's states, what comes next, and sequences drawn anew."""

from collections.abc import Sequence

import numpy as np

from engines.sequences.data import Sequences
from engines.sequences.model import SequenceModel
from statelab.figures.palette import MUTED, ORIGINAL, WRONG, state_colour
from statelab.figures.panel import (
    Html,
    Panel,
    axis,
    bars_across,
    explained,
    guide,
    label,
    marked_if,
    markers,
    on_canvas,
    plot,
    tag,
    text_panel,
    with_numbers,
)
from statelab.figures.sequences.wording import ON_BITS, event_name, percent

Events = Sequence[str]
_MOST_STEPS, _MOST_STATES = 24, 12  # in the plot of steps
_MOST_ON_THE_TAPE = 40
_MOST_CHOICES = 8
_FIRST_SEQUENCES, _TELLING_LENGTH = 50, 7
_VISIBLE = 0.01


def first_example(data: Sequences) -> int:
    """One of the first sequences that is neither very short nor very long. The machine has no say in it."""
    return int(np.abs(data.lengths[:_FIRST_SEQUENCES] - _TELLING_LENGTH).argmin())


def made_up(model: SequenceModel) -> Events:
    """An example that comes from the machine alone."""
    drawn = Sequences.of(model.sample(10, longest=_MOST_STEPS))
    return drawn[first_example(drawn)]


def chips(events: Sequence[str | None], marked: int | None = None, given: int = 0) -> list[Html]:
    """Events in a row. One may be `marked`, and the first few may be set off as `given`."""

    def chip(at: int, event: str | None) -> Html:
        name = marked_if(at < given, marked_if(event is None, "span.lab-event", "lab-the-end"), "lab-given")
        return tag("mark.lab-event" if at == marked else name, event_name(event))

    return [chip(at, event) for at, event in enumerate(events)]


def tape(model: SequenceModel, events: Events, heading: str) -> Panel:
    """Each event with the chance that the machine gave it. Pointing at one lights its arrow in the diagram."""
    followed = model.follow(events[:_MOST_ON_THE_TAPE])
    steps = [*events, None][:_MOST_ON_THE_TAPE]
    cells = [
        tag("span.lab-step", chips([event]), tag("small", percent(2**-bits)), data_timestep=timestep)
        for timestep, (event, bits) in enumerate(zip(steps, followed.bits, strict=False), start=1)
    ]
    caption = tag(
        "p.lab-small", tag("strong", heading), ", and the chance that the machine gave each event beforehand."
    )
    row = tag("div.lab-scroll.lab-steps", cells, "…" if len(events) >= len(steps) else None, tabindex=0)
    return text_panel(caption, row) | {"path": followed.states[:, : model.main_member.states].argmax(axis=1).tolist()}


def timeline(model: SequenceModel, events: Events) -> Panel:
    """A row for each step. Of a long sequence, the stretch around its least likely step."""
    followed = model.follow(events)
    first = int(np.clip(followed.bits.argmax() - _MOST_STEPS // 2, 0, max(len(followed.bits) - _MOST_STEPS, 0)))
    shown = slice(first, first + _MOST_STEPS)
    states, bits, steps = followed.states[shown], followed.bits[shown], [*events, None][shown]
    in_use = np.sort(np.argsort(-states.max(axis=0), kind="stable")[:_MOST_STATES])
    in_use = in_use[states[:, in_use].max(axis=0) >= min(_VISIBLE, states.max())]
    rows, columns = np.nonzero(states[:, in_use] >= _VISIBLE)
    chances, size = states[rows, in_use[columns]], min(18, 250 / len(steps))
    circles = markers(
        columns.tolist(),
        rows.tolist(),
        {
            "color": list(map(state_colour, in_use[columns])),
            "size": size * np.sqrt(chances),
            "opacity": 1,
            "line": {"width": 0},
        },
        text=[f"state {state}: {chance:.2f}" for state, chance in zip(in_use[columns], chances, strict=True)],
        hovertemplate="%{text}<extra></extra>",
    )
    # The bars of surprise stand to the right of the states, on the same axis.
    limit = [model.threshold] if np.isfinite(model.threshold) else []
    zero, most = len(in_use), 2 * np.ceil(max(*bits, *limit, 1) / 2)
    per_bit = max(len(in_use), 4) / most
    bars = [
        {
            "type": "scatter",
            "mode": "lines",
            "x": [zero, zero + per_bit * surprise],
            "y": [row, row],
            "line": {"color": WRONG if surprise > model.threshold else ORIGINAL, "width": 0.6 * size},
            "text": [f"{label(event_name(steps[row]))}: {surprise:.1f} bits"] * 2,
            "hovertemplate": "%{text}<extra></extra>",
        }
        for row, surprise in enumerate(bits.tolist())
    ]
    ticks = {float(at): str(state) for at, state in enumerate(in_use)}
    ticks |= {zero + per_bit * each: f"{each:g} bits" for each in (most / 2, most)}
    x = axis(
        "state, and then surprise", tickvals=list(ticks), ticktext=list(ticks.values()), range=[-0.6, max(ticks) + 0.8]
    )
    names = [f"{number}. {event_name(event)}" for number, event in enumerate(steps, start=first + 1)]
    y = axis("", names, range=[len(steps) - 0.3, -0.7], tickfont={"size": 11 if len(steps) < 18 else 9})
    shapes = [guide("x", zero), *(guide("x", zero + per_bit * each, WRONG, "dash") for each in limit)]
    note = (
        f"steps {first + 1:,} to {first + len(steps):,} of {len(followed.bits):,}" if len(steps) <= len(events) else ""
    )
    figure = on_canvas(
        plot("State and surprise at each step", [circles, *bars], x, y, note, shapes=shapes, showlegend=False)
    )

    def numbers() -> list[list[object]]:
        header: list[object] = ["step", "event", "bits", *(f"state {state}" for state in range(model.states))]
        each_step = enumerate(zip([*events, ""], followed.bits.tolist(), followed.states.tolist(), strict=True), 1)
        return [header, *([number, event, surprise, *before] for number, (event, surprise, before) in each_step)]

    dashed = " A step past the dashed line makes its sequence unusual." if limit else ""
    return explained(
        with_numbers(figure, numbers),
        "Read downwards. A dot is the state that the machine is in before that event; a larger dot is likelier. "
        f"The bar is its surprise at the event.{dashed} {ON_BITS}",
    )


def what_comes_next(model: SequenceModel, start: Events) -> Panel:
    choices = [each for each in model.next_after(start, _MOST_CHOICES) if each.probability >= 0.001]
    chances = [each.probability for each in choices]
    bars = bars_across(
        chances, text=list(map(percent, chances)), hoverinfo="x", marker={"color": ORIGINAL if start else MUTED}
    )
    x = axis("chance", tickformat=".0%", range=[0, 1])
    y = axis("", [event_name(each.symbol) for each in choices], range=[max(len(choices), 4) - 0.5, -0.5])
    figure = plot("What comes next" if start else "What comes first", [bars], x, y, showlegend=False)
    return explained(figure, "The likeliest events after the start that you typed, each with its chance.")


def samples(model: SequenceModel, start: Events, seed: int, count: int = 10) -> Panel:
    """New sequences that begin with `start`. Letters are joined into words."""
    longest = len(start) + _MOST_ON_THE_TAPE
    are_letters = all(len(symbol) == 1 and not symbol.isdecimal() for symbol in model.symbols)

    def written(events: Events) -> Html:
        shown = tag("span.lab-word", tag("b", "".join(start)), "".join(events[len(start) :]))
        row = shown if are_letters else chips(events, given=len(start))
        return tag("li", row if events else "(no events)", "…" if len(events) == longest else None)

    return text_panel(tag("ul.lab-samples", map(written, model.sample(count, seed, start, longest))))
