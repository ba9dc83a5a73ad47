"""Clauses as rules, and what the classifier makes of documents."""

from typing import TYPE_CHECKING

import numpy as np

from engines.tsetlin.explain import Rule, explain, planted_found, read_clause
from statelab.figures.palette import ACCENT, MUTED, ORIGINAL, SERIES, faded
from statelab.figures.panel import (
    Html,
    Panel,
    axis,
    label,
    line,
    message,
    notice,
    plot,
    table,
    tag,
    text_panel,
)

if TYPE_CHECKING:
    from engines.tsetlin.snapshot import AutoencoderSnapshot, ClassifierSnapshot, TsetlinSnapshot
    from engines.tsetlin.text_classifier import TextClassifierSnapshot

_MOST_CLASSES = 50


def _rule(rule: Rule) -> Html:
    words = [tag("span.lab-original", term) for term in rule.required]
    words += [tag("span.lab-negated", f"NOT {term}") for term in rule.forbidden]
    parts = [*words, *rule.rest] or ["(empty: silent in prediction)"]
    return tag("td.lab-rule", [[" AND " if at else "", part] for at, part in enumerate(parts)])


def rules(snapshot: "TsetlinSnapshot", of_class: int, shown: slice) -> Panel:
    """The clauses, heaviest first."""
    states, weights = snapshot.states_and_weights(of_class)
    order = np.argsort(-np.abs(weights), kind="stable")[shown]
    rows = (
        (at + 1, f"{weights[at]:+d}", _rule(read_clause(states[at], snapshot.config.N, snapshot.terms))) for at in order
    )
    return text_panel(table(("Clause", "Weight", "Rule, strongest literals first"), rows))


def word_bars(title: str, words: list[tuple[str, float]], measure: str) -> Panel:
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": [strength for _, strength in words],
        "y": list(range(len(words))),
        "marker": {"color": ORIGINAL},
        "hoverinfo": "x",
    }
    return plot(title, [bars], axis(measure), axis("", [word for word, _ in words], range=[len(words) - 0.4, -0.6]))


def context(snapshot: "AutoencoderSnapshot") -> Panel:
    return word_bars("Strongest context words", snapshot.context(13), "evidence, in states")


def accuracy_curves(snapshot: "ClassifierSnapshot") -> Panel:
    x = snapshot.curve("position")
    lines = [line("test", x, snapshot.curve("accuracy"), ACCENT)]
    if snapshot.config.average > 1:
        lines.append(
            line("test, one epoch's votes", x, snapshot.curve("plain_accuracy"), faded(ACCENT, 0.5), "longdash")
        )
    if snapshot.config.validation:
        lines.append(line("validation", x, snapshot.curve("validation_accuracy"), SERIES[1], "dashdot"))
    baselines = (
        ("logistic regression", snapshot.regression_accuracy, SERIES[2], "dash"),
        ("majority", snapshot.majority_accuracy, MUTED, "dot"),
    )
    lines += [
        line(name, [0, max(x[-1], 1)], [value] * 2, *look) for name, value, *look in baselines if value is not None
    ]
    return plot(
        f"Accuracy {snapshot.curve('accuracy')[-1]:.1%}",
        lines,
        axis("epoch"),
        axis("accuracy", tickformat=".0%"),
    )


def confusion(snapshot: "ClassifierSnapshot") -> Panel:
    kept = np.sort(np.argsort(-snapshot.confusion.sum(axis=1), kind="stable")[:_MOST_CLASSES])
    names = [snapshot.classes[at] for at in kept]
    cells = {
        "type": "heatmap",
        "z": snapshot.confusion[np.ix_(kept, kept)],
        "text": [[f"{label(true)} taken for {label(guess)}" for guess in names] for true in names],
        "texttemplate": "%{z}" if len(names) <= 8 else "",
        "textfont": {"color": "INK"},
        "zmin": 0,
        "colorscale": [[0, faded(ACCENT, 0.03)], [1, faded(ACCENT, 0.75)]],
        "showscale": False,
        "hovertemplate": "%{text}: %{z}<extra></extra>",
    }
    shown = names if len(names) <= 8 else [name[-9:] for name in names]
    ticks = {"showgrid": False, "tickfont": {"size": 12 if len(names) <= 8 else 7}}
    title = "Confusion on test documents" + f", the {len(kept)} largest classes" * (len(kept) < len(snapshot.classes))
    return plot(title, [cells], axis("predicted", shown, **ticks), axis("true", shown, autorange="reversed", **ticks))


def planted(snapshot: "ClassifierSnapshot", per_class: int) -> Panel:
    found, total = planted_found(snapshot, per_class), per_class * len(snapshot.classes)
    return message(f"The clauses have found {found} of the {total} planted features.")


def explanation(snapshot: "TextClassifierSnapshot", text: str) -> Panel:
    found, classes = explain(snapshot, text), snapshot.classes
    strongest, pieces, at = max((mark.votes for mark in found.marks), default=1), list[object](), 0
    for mark in found.marks:
        shade = f"--strength:{0.15 + 0.55 * mark.votes / strongest:.2f}"
        says = f"eliminates {classes[mark.eliminated]}: {mark.votes:.1f} votes"
        pieces += [
            found.text[at : mark.start],
            tag("mark", found.text[mark.start : mark.end], style=shade, title=says),
        ]
        at = mark.end
    totals = found.votes_for + found.votes_against
    votes = [
        (
            ("✓ " if number == found.winner else "") + classes[number],
            f"{found.votes_for[number]:+d}",
            f"{found.votes_against[number]:+d}",
            f"{totals[number]:+d}",
        )
        for number in np.argsort(-totals, kind="stable")
    ]
    costs = dict.fromkeys(
        (mark.term, classes[mark.eliminated], round(mark.votes, 1))
        for mark in sorted(found.marks, key=lambda mark: -mark.votes)
    )
    fired = [
        (classes[clause.for_class], f"{clause.weight:+d}", _rule(clause.rule), clause.age or "")
        for clause in found.fired
    ]
    rest = found.fired_count - len(fired)
    return text_panel(
        tag("p.lab-title", "Decision: ", tag("span.lab-decision", classes[found.winner])),
        None
        if found.known_terms
        else notice(
            "No word of this text is among the features, so this is the answer for an empty document.",
            "warning",
        ),
        tag("p.lab-document", pieces, found.text[at:]),
        tag(
            "div.lab-columns",
            tag("div.lab-votes", table(("Class", "For", "Against", "Vote"), votes)),
            table(("Highlighted word", "Eliminates", "Votes it cost"), list(costs)[:12]),
        ),
        tag(
            "p.lab-title",
            f"{found.fired_count:,} clauses fired" + f"; the {len(fired)} heaviest" * (rest > 0),
        ),
        table(
            ("Class", "Weight", "Rule", "Epochs ago" if any(clause.age for clause in found.fired) else ""),
            fired,
        ),
    )
