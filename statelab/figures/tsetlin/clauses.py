"""Clauses as rules."""

import math
from typing import TYPE_CHECKING

import numpy as np

from engines.runtime.memo import Memo
from engines.tsetlin.classifier.explain import planted_found
from engines.tsetlin.reading import LITERALS_SHOWN, Rule, pieces_spelled_out, strongest_first
from statelab.figures.panel import Html, Panel, message, table, tag, text_panel

if TYPE_CHECKING:
    from engines.dataset import LabelledRows
    from engines.tsetlin.snapshot import ClassifierSnapshot, TsetlinSnapshot

_RULES_IN_BRIEF = 6
_MOST_CLASSES = 30
_MOST_ROWS_TRIED = 1000

_pieces = Memo(8)  # of a run's terms


def most_telling(
    snapshot: "TsetlinSnapshot", required: np.ndarray, forbidden: np.ndarray, shown: int = LITERALS_SHOWN
) -> Rule:
    """A clause by its `shown` most telling literals of each kind. `Rule.rest` counts the others.

    For one clause's `states`, call `most_telling(snapshot, *strongest_first(states, snapshot.config.N))`.
    A text classifier leads with the words that differ most between its classes; other machines keep the given order.
    Whole words come before pieces of words, and a piece names a word that it comes from.
    """
    terms = snapshot.terms
    pieces = _pieces.get(terms, lambda: pieces_spelled_out(terms))

    def ranked(features: np.ndarray) -> np.ndarray:
        in_order = np.sort(features) if snapshot.TERMS_BY_MERIT else features
        return np.array(sorted(in_order.tolist(), key=lambda feature: terms[feature] in pieces), int)

    rule = snapshot.rule(ranked(required), ranked(forbidden), shown)
    return rule._replace(
        required=[pieces.get(term, term) for term in rule.required],
        forbidden=[pieces.get(term, term) for term in rule.forbidden],
    )


def rule_cell(rule: Rule) -> Html:
    words = [tag("span.lab-original", term) for term in rule.required]
    words += [tag("span.lab-negated", f"NOT {term}") for term in rule.forbidden]
    silent = "(empty: silent in prediction)" if rule.can_hold else "(contradicts itself: never fires)"
    parts = [*words, *rule.rest] or [silent]
    return tag("td.lab-rule", [[" AND " if at else "", part] for at, part in enumerate(parts)])


def _read(snapshot: "TsetlinSnapshot", states: np.ndarray) -> Html:
    return rule_cell(most_telling(snapshot, *strongest_first(states, snapshot.config.N)))


def heaviest_first(weights: np.ndarray) -> np.ndarray:
    """The clauses' numbers, whatever side they vote for."""
    return np.argsort(-np.abs(weights), kind="stable")


def rules(snapshot: "TsetlinSnapshot", of_class: int, shown: slice) -> Panel:
    """The clauses, heaviest first."""
    states, weights = snapshot.states_and_weights(of_class)
    rows = ((at + 1, f"{weights[at]:+d}", _read(snapshot, states[at])) for at in heaviest_first(weights)[shown])
    return text_panel(table(("Clause", "Weight", "Rule"), rows))


def _cover(holds: np.ndarray, is_own: np.ndarray, lengths: np.ndarray, most: int) -> list[int]:
    """Rules in turn, each holding for the most own rows that are still uncovered, less the rows of other classes.

    `holds` has a column for each rule. One that adds nothing on balance is left out. Of equals, the shortest wins.
    """
    chosen: list[int] = []
    uncovered, wrong = is_own, holds[~is_own].sum(axis=0)
    while len(chosen) < most:
        new = holds[uncovered].sum(axis=0)
        best_first = [at for at in np.lexsort((lengths, wrong - new)).tolist() if new[at] > wrong[at]]
        if not best_first:
            break
        chosen.append(best_first[0])
        uncovered = uncovered & ~holds[:, best_first[0]]
    return chosen


def leading_rules(snapshot: "ClassifierSnapshot", train: "LabelledRows") -> Panel:
    """Each class's most telling rules, with the share of its training rows that each finds, and how often rightly."""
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
        is_own = labels == of_class
        for at in _cover(holds, is_own, lengths=included[clauses].sum(axis=1), most=each):
            right = holds[is_own, at].sum()
            finds, is_right = right / is_own.sum(), right / holds[:, at].sum()
            rows.append((name, _read(snapshot, states[clauses[at]]), f"{finds:.0%}", f"{is_right:.0%}"))
    heading = tag("p", tag("span.lab-title", "The most telling rules"), tag("span.lab-small", " on the training rows"))
    return text_panel(heading, table(("For", "Rule", "Finds", "Right"), rows))


def planted(snapshot: "ClassifierSnapshot", per_class: int) -> Panel:
    found, total = planted_found(snapshot, per_class), per_class * len(snapshot.classes)
    return message(f"The clauses have found {found} of the {total} planted features.")
