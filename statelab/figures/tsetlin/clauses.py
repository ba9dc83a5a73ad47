"""Clauses as rules."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from engines.text.pieces import MORE
from engines.tsetlin.classifier.explain import planted_found
from engines.tsetlin.fuzzy import strength
from engines.tsetlin.reading import LITERALS_SHOWN, Rule, rule_of_conditions, strongest_first
from engines.wording import counted
from statelab.figures.panel import Html, Panel, message, table, tag, text_panel

if TYPE_CHECKING:
    from engines.dataset import LabelledRows
    from engines.tsetlin.snapshot import ClassifierSnapshot, TsetlinSnapshot

NO_RULES_YET = "No rule has a condition yet. They appear as the machine learns."
_RULES_IN_BRIEF = 6
_CONDITIONS_IN_BRIEF = 3
_MOST_CLASSES = 30
_MOST_ROWS_TRIED = 1000


def most_telling(
    snapshot: "TsetlinSnapshot", required: np.ndarray, forbidden: np.ndarray, shown: int = LITERALS_SHOWN
) -> Rule:
    """A clause by its `shown` most telling literals of each kind. `Rule.rest` counts the others.

    For one clause's `states`, call `most_telling(snapshot, *strongest_first(states, snapshot.config.N))`.
    A text classifier leads with the words that differ most between its classes; other machines keep the given order.
    Whole words come before pieces of words, and a piece names a word that it comes from.
    """
    terms = snapshot.terms

    def ranked(features: np.ndarray) -> np.ndarray:
        in_order = np.sort(features) if snapshot.TERMS_BY_MERIT else features
        return np.array(sorted(in_order.tolist(), key=lambda feature: MORE in terms[feature]), int)

    rule = snapshot.rule(ranked(required), ranked(forbidden), shown)
    return rule._replace(
        required=[snapshot.in_full(term) for term in rule.required],
        forbidden=[snapshot.in_full(term) for term in rule.forbidden],
    )


def rule_in_words(rule: Rule, pick: int | None = None) -> list[object]:
    """Given a number to `pick`, what is left out of the rule is a button that picks it."""
    words: list[object] = [tag("span.lab-original", term) for term in rule.required]
    words += [tag("span.lab-negated", f"NOT {term}") for term in rule.forbidden]
    rest: object = " AND ".join(rule.rest)
    if rest:
        words.append(rest if pick is None else tag("button.lab-rest", rest, type="button", data_pick=f'"{pick}"'))
    silent = "(empty: silent in prediction)" if rule.can_hold else "(contradicts itself: never fires)"
    return [[" AND " if at else "", part] for at, part in enumerate(words or [silent])]


def rule_cell(rule: Rule, pick: int | None = None) -> Html:
    return tag("td.lab-rule", rule_in_words(rule, pick))


def _read(snapshot: "TsetlinSnapshot", states: np.ndarray, shown: int = LITERALS_SHOWN) -> Rule:
    return most_telling(snapshot, *strongest_first(states, snapshot.config.N), shown)


def when_it_votes(snapshot: "TsetlinSnapshot") -> str:
    """How to read this machine's rules."""
    if snapshot.fuzzy == 1:
        return "A rule votes when all its conditions hold."
    return (
        f"These rules are fuzzy: one casts its votes {snapshot.fuzzy} times when all its conditions hold, "
        "and once less for each that fails."
    )


def heaviest_first(weights: np.ndarray) -> np.ndarray:
    """The clauses' numbers, whatever side they vote for."""
    return np.argsort(-np.abs(weights), kind="stable")


def strongest_rules(snapshot: "TsetlinSnapshot", of_class: int) -> Iterator[tuple[int, Rule]]:
    """Each clause's number and rule, heaviest first. Those that are empty or contradict themselves are left out."""
    states, weights = snapshot.states_and_weights(of_class)
    for clause in heaviest_first(weights).tolist():
        rule = _read(snapshot, states[clause])
        if rule.originals or rule.negations:
            yield clause, rule


def rules(snapshot: "TsetlinSnapshot", of_class: int, shown: slice) -> Panel:
    """The strongest rules. Clicking what is left out of one picks its number, from 1."""
    _, weights = snapshot.states_and_weights(of_class)
    listed = islice(strongest_rules(snapshot, of_class), shown.start, shown.stop)
    rows = [(clause + 1, f"{weights[clause]:+d}", rule_cell(rule, clause + 1)) for clause, rule in listed]
    if not rows:
        return message("The rules that have conditions all fit on earlier pages." if shown.start else NO_RULES_YET)
    what_to_see = (
        f"The strongest rules, or clauses, come first. {when_it_votes(snapshot)} "
        "Votes are for (+) or against (−). A condition with NOT, a negation, holds when its word is absent."
    )
    return text_panel(tag("p.lab-small", what_to_see), table(("Clause", "Votes", "Conditions"), rows))


def whole_rule(snapshot: "TsetlinSnapshot", of_class: int, clause: int) -> Panel:
    """Every literal of one clause, which is the last at most."""
    states, _ = snapshot.states_and_weights(of_class)
    clause = min(clause, len(states) - 1)
    rule = _read(snapshot, states[clause], shown=len(snapshot.terms))
    return text_panel(
        tag("p.lab-title", f"Clause {clause + 1} in full: {counted(rule.originals + rule.negations, 'condition')}"),
        tag("div.lab-scroll.lab-rule.lab-whole-rule", rule_in_words(rule), tabindex=0),
    )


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


def _folded(snapshot: "ClassifierSnapshot", states: np.ndarray) -> Html:
    """A table's rule by its first few conditions, with the others in a fold."""
    conditions = _read(snapshot, states, shown=len(snapshot.terms)).required
    first, others = conditions[:_CONDITIONS_IN_BRIEF], conditions[_CONDITIONS_IN_BRIEF:]
    summary = tag("summary", f"AND {counted(len(others), 'more condition')}")
    fold = tag("details", summary, rule_in_words(rule_of_conditions(others))) if others else None
    return tag("td.lab-rule", rule_in_words(rule_of_conditions(first)), fold)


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
        holds = strength(snapshot.fuzzy, false @ included[clauses].T) > 0
        is_own = labels == of_class
        for at in _cover(holds, is_own, lengths=included[clauses].sum(axis=1), most=each):
            right = holds[is_own, at].sum()
            finds, is_right = right / is_own.sum(), right / holds[:, at].sum()
            rows.append((name, _folded(snapshot, states[clauses[at]]), f"{finds:.0%}", f"{is_right:.0%}"))
    if not rows:
        return message("No rule picks out a class yet. Those that do will be listed here.")
    what_to_see = (
        "Each class's strongest come first; many more rules vote. Finds: how many of the class's training rows the "
        "rule fits. Right: how many of the rows that it fits are of that class."
    )
    if snapshot.fuzzy > 1:
        what_to_see += f" These rules are fuzzy: one still fits if up to {snapshot.fuzzy - 1} of its conditions fail."
    return text_panel(
        tag("p.lab-heading", "The most telling rules that it learned"),
        table(("Class", "When", "Finds", "Right"), rows),
        tag("p.lab-what-to-see", what_to_see),
    )


def heaviest_of_each_class(snapshot: "ClassifierSnapshot") -> Panel:
    """What stands in for `leading_rules` where there are no rows to try the rules on."""
    each, rows = max(_RULES_IN_BRIEF // len(snapshot.classes), 1), []
    for of_class, name in enumerate(snapshot.classes[:_MOST_CLASSES]):
        _, weights = snapshot.states_and_weights(of_class)
        for_it = (
            (weights[clause], rule) for clause, rule in strongest_rules(snapshot, of_class) if weights[clause] > 0
        )
        rows += [(name, rule_cell(rule), f"{weight:+d}") for weight, rule in islice(for_it, each)]
    if not rows:
        return message(NO_RULES_YET)
    what_to_see = f"{when_it_votes(snapshot)} To see an example, give this run its data again."
    return text_panel(
        tag("p.lab-heading", "The strongest rules that it learned"),
        table(("Class", "When", "Votes"), rows),
        tag("p.lab-what-to-see", what_to_see),
    )


def planted(snapshot: "ClassifierSnapshot", per_class: int) -> Panel:
    found, total = planted_found(snapshot, per_class), per_class * len(snapshot.classes)
    return message(f"The rules have found {found} of the {total} words that were planted to mark the classes.")
