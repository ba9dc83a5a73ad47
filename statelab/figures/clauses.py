"""Clauses as rules."""

import math
from typing import TYPE_CHECKING

import numpy as np

from engines.tsetlin.explain import planted_found
from engines.tsetlin.reading import LITERALS_SHOWN, Rule, strongest_first
from statelab.figures.palette import ORIGINAL
from statelab.figures.panel import (
    Html,
    Panel,
    axis,
    message,
    plot,
    table,
    tag,
    text_panel,
)

if TYPE_CHECKING:
    from engines.dataset import Rows
    from engines.tsetlin.snapshot import AutoencoderSnapshot, ClassifierSnapshot, TsetlinSnapshot

_RULES_IN_BRIEF = 6
_MOST_CLASSES = 30
_MOST_ROWS_TRIED = 1000


def rule_cell(rule: Rule) -> Html:
    words = [tag("span.lab-original", term) for term in rule.required]
    words += [tag("span.lab-negated", f"NOT {term}") for term in rule.forbidden]
    parts = [*words, *rule.rest] or ["(empty: silent in prediction)"]
    return tag("td.lab-rule", [[" AND " if at else "", part] for at, part in enumerate(parts)])


def _read(snapshot: "TsetlinSnapshot", states: np.ndarray) -> Html:
    return rule_cell(snapshot.rule(*strongest_first(states, snapshot.config.N), LITERALS_SHOWN))


def rules(snapshot: "TsetlinSnapshot", of_class: int, shown: slice) -> Panel:
    """The clauses, heaviest first."""
    states, weights = snapshot.states_and_weights(of_class)
    order = np.argsort(-np.abs(weights), kind="stable")[shown]
    rows = ((at + 1, f"{weights[at]:+d}", _read(snapshot, states[at])) for at in order)
    return text_panel(table(("Clause", "Weight", "Rule"), rows))


def leading_rules(snapshot: "ClassifierSnapshot", train: "Rows") -> Panel:
    """Each class's most telling rules: those that hold for the most of its training rows, less those of others."""
    every = math.ceil(len(train.labels) / _MOST_ROWS_TRIED)
    present, labels = train.matrix[::every].toarray(), train.labels[::every]
    false = np.hstack([~present, present]).astype(np.float32)
    each = max(_RULES_IN_BRIEF // len(snapshot.classes), 1)
    rows: list[tuple[object, ...]] = []
    for of_class, name in enumerate(snapshot.classes[:_MOST_CLASSES]):
        states, weights = snapshot.states_and_weights(of_class)
        included = (states >= snapshot.config.N).reshape(len(states), -1)
        clauses = np.flatnonzero((weights > 0) & included.any(axis=1))
        holds = false @ included[clauses].T == 0
        own, others = holds[labels == of_class], holds[labels != of_class]
        found: dict[bytes, tuple[object, ...]] = {}  # by the rows that it holds for, so that each says something new
        for at in np.lexsort((included[clauses].sum(axis=1), others.sum(axis=0) - own.sum(axis=0))):
            if len(found) < each and own[:, at].any():
                shares = (own[:, at].mean(), own[:, at].sum() / holds[:, at].sum())
                cells = (name, _read(snapshot, states[clauses[at]]), *(f"{share:.0%}" for share in shares))
                found.setdefault(holds[:, at].tobytes(), cells)
        rows += found.values()
    heading = tag("p", tag("span.lab-title", "The most telling rules"), tag("span.lab-small", " on the training rows"))
    return text_panel(heading, table(("For", "Rule", "Finds", "Right"), rows))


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


def planted(snapshot: "ClassifierSnapshot", per_class: int) -> Panel:
    found, total = planted_found(snapshot, per_class), per_class * len(snapshot.classes)
    return message(f"The clauses have found {found} of the {total} planted features.")
