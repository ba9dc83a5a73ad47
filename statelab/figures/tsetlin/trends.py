"""How the automata move over time, and the feedback that moves them."""

from collections.abc import Sequence
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np

from engines.errors import InputError
from statelab.figures.palette import DASHES, HALVES, MUTED, SERIES
from statelab.figures.panel import Panel, axis, explained, line, on_canvas, plot, tag, text_panel
from statelab.figures.tsetlin.state_space import chosen_clauses, find_terms, literal_name

if TYPE_CHECKING:
    from engines.tsetlin.snapshot import TsetlinSnapshot


def time_axis(snapshot: "TsetlinSnapshot") -> dict[str, Any]:
    """It spans the whole run, so that it holds still while the curves grow."""
    end = snapshot.curve("position")[-1] / snapshot.fraction if snapshot.fraction else 1
    return axis("round" if hasattr(snapshot, "target") else "epoch", range=[0, round(end)])


def _by_half(snapshot: "TsetlinSnapshot", measure: str, title: str, y: str) -> Panel:
    x = snapshot.curve("position")
    lines = [
        line(name, x, snapshot.curve(f"{measure}_{name}"), colour, DASHES[half])
        for half, (name, colour) in enumerate(HALVES)
    ]
    return on_canvas(plot(title, lines, time_axis(snapshot), axis(y)))


def depth_curves(snapshot: "TsetlinSnapshot") -> Panel:
    figure = _by_half(snapshot, "state", "Mean depth", "mean state")
    return explained(figure, "How far the literals have sunk: the originals, and their negations with NOT.")


def included_curves(snapshot: "TsetlinSnapshot") -> Panel:
    figure = _by_half(snapshot, "included", "Included literals", "per positive clause")
    return explained(figure, "How long the clauses that vote yes are. Negated literals are those with NOT.")


def event_curves(snapshot: "TsetlinSnapshot") -> Panel:
    x, names = snapshot.curve("position"), ("memorise", "forget", "invalidate")
    lines = [line(name, x, snapshot.curve(name), SERIES[at], DASHES[at]) for at, name in enumerate(names)]
    figure = plot("Feedback so far", lines, time_axis(snapshot), axis("events per positive clause"))
    what_to_see = "Memorising lifts true literals, forgetting drops any, and invalidating lifts false ones."
    return explained(on_canvas(figure), what_to_see)


def drift(snapshot: "TsetlinSnapshot") -> Panel:
    """The event counts' forecast for a word that is never present, beside what happened."""
    now, s, start = snapshot.summary(), snapshot.config.s, snapshot.config.N - 1
    a, b, c, original, negated = (
        now[name] or 0 for name in ("memorise", "forget", "invalidate", "state_original", "state_negated")
    )
    paragraphs = (
        f"So far a positive clause has memorised a = {a:,.1f} times, forgotten b = {b:,.1f} times "
        f"and been invalidated c = {c:,.1f} times.",
        f"A rare word should drift by c − (a + b)/s = {c - (a + b) / s:+,.1f}. "
        f"Originals have moved {original - start:+,.1f} on average.",
        f"Its negation should drift by a − b/s = {a - b / s:+,.1f}. Negations have moved {negated - start:+,.1f}.",
        "So negations sink deeper only when c > a(1 + 1/s). "
        "Common words, and automata at the end of their range, depart from this.",
    )
    return text_panel(tag("p", words) for words in paragraphs)


def automata_traces(history: Sequence["TsetlinSnapshot"], typed: str, of_class: int, clause: int | None) -> Panel:
    """The chosen words' automata through the snapshots kept for rewinding."""
    latest = history[-1]
    found, note = find_terms(latest, typed)
    if note and not found:
        raise InputError(note)
    features, (_, clauses) = found or [0], chosen_clauses(latest, of_class, clause)
    x = np.array([snapshot.curve("position")[-1] for snapshot in history])
    states = (snapshot.states_and_weights(of_class)[0][:, :, features] for snapshot in history)
    depth = np.array([each[clauses].sum(axis=0) for each in states]) / max(len(clauses), 1)
    dashes = cycle(DASHES)
    lines = [
        line(literal_name(half, latest.terms[feature]), x, depth[:, half, at], colour, next(dashes))
        for at, feature in enumerate(features)
        for half, (_, colour) in enumerate(HALVES)
    ]
    lines.append(line("N", x, [latest.config.N] * len(x), MUTED, "dot"))
    figure = plot("Chosen automata", lines, time_axis(latest), axis("state"), note)
    return explained(on_canvas(figure), "The states of single literals, remembered from N up. Find words chooses them.")
