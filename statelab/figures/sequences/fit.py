"""How well the machine predicts: in a sentence, beside plain counting, by size, and over time."""

from collections.abc import Sequence

import numpy as np

from engines.sequences.config import ACCURATE
from engines.sequences.snapshot import AVERAGE, DESCEND, MERGE, NgramFit, SequenceSnapshot
from engines.settings import AUTO
from engines.wording import counted
from statelab.figures.fsm.verdicts import marked
from statelab.figures.palette import ACCENT, MUTED, ORIGINAL
from statelab.figures.panel import (
    Panel,
    axis,
    bars_across,
    explained,
    guide,
    line,
    markers,
    message,
    on_canvas,
    plot,
    tag,
)
from statelab.figures.sequences.wording import ON_BITS

_CLEAR = 0.02  # the share of its bits by which one score must be under another, to be called better
_BITS = "bits of surprise per event"
_DOING = {
    DESCEND: "A random machine is being adjusted, so that the sequences surprise it less and less.",
    MERGE: "States that behave alike are being joined, to find the smallest machine that predicts as well.",
    AVERAGE: "Several machines are being trained, to average their predictions.",
}


def memory_of(baseline: NgramFit) -> str:
    """What an n-gram looks at: a 3-gram, at "the last 2 events"."""
    events = int(baseline.name.partition("-")[0]) - 1
    return {0: "no earlier event", 1: "the last event"}.get(events, f"the last {events} events")


def judgement(snapshot: SequenceSnapshot) -> tuple[str, str, str]:
    """Of a finished run: a mark, whether it worked, and the figures behind that."""
    bits, best, blind = snapshot.bits_per_symbol, snapshot.best_baseline, snapshot.baselines[0]
    size = counted(snapshot.model.states, "state")
    is_sized = str(snapshot.config.states) != AUTO
    if not snapshot.held_out:
        words = f"It has {size}. A few dozen sequences are enough to set some aside, and to test it on those."
        return "?", "It learned a machine, but there are too few sequences to tell whether that fits new ones.", words
    score = f"On sequences kept out of training, its surprise is {bits:.2f} bits per event"
    if bits >= (1 - _CLEAR) * blind.bits:
        words = f"{score}, and {blind.bits:.2f} for knowing only how common each event is."
        if is_sized:
            return "?", f"With {size}, it finds no pattern in the order of the events. More states may.", words
        return "!", "It found no pattern in the order of the events. More sequences may show one.", words
    words = f"{score}, against {best.bits:.2f} for counting what follows {memory_of(best)}."
    if bits < (1 - _CLEAR) * best.bits:
        return "✓", f"It worked: with {size}, it predicts the next event better than plain counting does.", words
    if bits <= (1 + _CLEAR) * best.bits:
        return "✓", f"It worked: with {size}, it predicts the next event as well as plain counting does.", words
    if is_sized:
        words += " More states may do better."
    elif snapshot.config.preset != ACCURATE:
        words += " The aim (or preset) “accurate” may do better."
    return "✓", f"It found the main patterns with {size}, though plain counting predicts better.", words


def verdict(snapshot: SequenceSnapshot) -> Panel:
    if snapshot.done:
        mark, headline, words = judgement(snapshot)
        return marked(mark, tag("strong", headline), f" {words} {ON_BITS}")
    first, now = snapshot.curves[0, 1] if len(snapshot.curves) else snapshot.bits_per_symbol, snapshot.bits_per_symbol
    words = f" {_DOING.get(snapshot.stage, '')} Its surprise has gone from {first:.2f} to {now:.2f} bits per event."
    return marked("?", tag("strong", "Still learning."), f"{words} {ON_BITS}")


def _scored_on(snapshot: SequenceSnapshot) -> str:
    return (
        "on sequences kept out of training"
        if snapshot.held_out
        else "on the training sequences, as none could be spared"
    )


def beside_counting(snapshot: SequenceSnapshot) -> Panel:
    rows = {"this machine": snapshot.bits_per_symbol} | {memory_of(each): each.bits for each in snapshot.baselines}
    names = [f"{name}: {bits:.2f}" for name, bits in rows.items()]
    bars = bars_across(list(rows.values()), marker={"color": MUTED}, hoverinfo="x")
    own = bars_across([snapshot.bits_per_symbol], marker={"color": ACCENT}, hoverinfo="x")
    others = bars | {"x": bars["x"][1:], "y": bars["y"][1:]}
    x, y = axis(_BITS, rangemode="tozero"), axis("", names, autorange="reversed")
    figure = plot("The machine beside plain counting", [own, others], x, y, showlegend=False, barmode="overlay")
    return explained(
        figure,
        f"Shorter is better. All are measured {_scored_on(snapshot)}. Each grey bar only counts what followed the "
        "last few events, and is called an n-gram. If the machine beats them all, its states remember something more.",
    )


def _two_curves(
    x: Sequence[int] | np.ndarray, training: object, held_out: object, snapshot: SequenceSnapshot
) -> list[dict[str, object]]:
    curves = [line("training sequences", x, training, MUTED, "dash")]
    return [*curves, line("sequences kept out", x, held_out, ORIGINAL)] if snapshot.held_out else curves


def size_against_fit(snapshot: SequenceSnapshot) -> Panel:
    if not snapshot.sizes:
        return message("No other sizes were tried." if snapshot.done else "Sizes are compared later in the run.")
    states, training, held_out = (list(column) for column in zip(*snapshot.sizes, strict=True))
    traces = _two_curves(states, training, held_out, snapshot)
    if chosen := [size for size in snapshot.sizes if snapshot.done and size.states == snapshot.model.states]:
        bits = chosen[0].held_out if snapshot.held_out else chosen[0].training
        traces.append(markers([chosen[0].states], [bits], {"color": ACCENT, "size": 13, "opacity": 1}, name="chosen"))
    level = [guide("y", snapshot.best_baseline.bits, dash="dot")] if snapshot.baselines else []
    x = axis("states", rangemode="tozero", dtick=1 if max(states) <= 10 else None)
    figure = on_canvas(plot("Size against fit", traces, x, axis("bits per event"), shapes=level))
    return explained(
        figure,
        "The surprise of a machine of each size; lower is better. Past the bend, more states help little on "
        "sequences that were kept out of training. The dotted level is the best plain counting.",
    )


def curves(snapshot: SequenceSnapshot) -> Panel:
    steps = np.arange(len(snapshot.curves))[:: len(snapshot.curves) // 500 + 1]
    training, held_out = snapshot.curves[steps].T
    traces = _two_curves(steps, training, held_out, snapshot)
    figure = on_canvas(
        plot("Surprise during training", traces, axis("step"), axis("bits per event", rangemode="tozero"))
    )
    return explained(figure, "It falls as the machine learns. It may rise a little when states are joined.")
