"""A regressor's rules, and how they add up for one row."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from engines.tables.measurements import Measurements, as_measured, decimals_for, in_round_figures
from engines.tsetlin.reading import rule_of_conditions
from engines.wording import counted
from statelab.figures.panel import Html, Panel, message, table, tag, text_panel
from statelab.figures.tsetlin.clauses import NO_RULES_YET, rule_in_words

if TYPE_CHECKING:
    from engines.tables.amounts import AmountData, AmountRows
    from engines.tsetlin.regression.reading import AmountRule, Literals
    from engines.tsetlin.regression.snapshot import RegressorSnapshot

_RULES_IN_BRIEF = 5
_RULES_OF_A_ROW = 10
_CONDITIONS_IN_BRIEF = 3
_CONTENDERS = 200  # the largest rules, among which the most telling are looked for
_MOST_ROWS_TRIED = 1000
_MOST_MISSES = 100


def literal_truth(answers: np.ndarray) -> np.ndarray:
    """From some rows' features, a row for each literal, so that `truth[list(literals)].all(axis=0)` is a rule's."""
    return np.ascontiguousarray(np.hstack([answers, ~answers]).T)


def most_telling(snapshot: "RegressorSnapshot", data: "AmountData | None") -> "list[Literals]":
    """The largest rules. With data, they are in order of the variance amount² × p(1 − p) that each one brings.

    p is the share of training rows that it fits. So a rule that is large for a few rows alone does not lead.
    """
    amounts = dict(islice(snapshot.sum.amounts.items(), _CONTENDERS))
    if data is None:
        return list(amounts)
    some = slice(None, None, math.ceil(len(data.train) / _MOST_ROWS_TRIED))
    truth = data.derived.get(
        "truth", lambda: literal_truth(data.thresholds.answers(data.train.table.part(some).columns))
    )

    def variance(literals: "Literals") -> float:
        share = np.count_nonzero(truth[list(literals)].all(axis=0)) / truth.shape[1]
        return amounts[literals] ** 2 * share * (1 - share)

    return sorted(amounts, key=variance, reverse=True)


def _read(snapshot: "RegressorSnapshot", some: "Sequence[Literals]") -> "Iterator[AmountRule]":
    return filter(None, map(snapshot.sum.rule, some))


def _conditions(conditions: list[str]) -> list[object]:
    """The first few, with the others in a fold."""
    first, others = conditions[:_CONDITIONS_IN_BRIEF], conditions[_CONDITIONS_IN_BRIEF:]
    summary = tag("summary", f"AND {counted(len(others), 'more condition')}")
    fold = tag("details", summary, rule_in_words(rule_of_conditions(others))) if others else None
    return [rule_in_words(rule_of_conditions(first)), fold]


def _sentence(rule: "AmountRule") -> Html:
    return tag("li.lab-rule", tag("strong", rule.effect), " if ", _conditions(rule.conditions))


def _starting(snapshot: "RegressorSnapshot") -> Html:
    base = in_round_figures(snapshot.sum.base, snapshot.scale.spread)
    return tag("p", f"Each row's “{snapshot.layout.label}” starts from ", tag("strong", base), ". Then a rule")


def leading_rules(snapshot: "RegressorSnapshot", data: "AmountData | None") -> "list[AmountRule]":
    """The most telling rule about each set of columns comes before the second about any."""
    so_far, places = Counter[frozenset[int]](), {}
    for literals in most_telling(snapshot, data):
        so_far[columns := snapshot.sum.columns_in(literals)] += 1
        places[literals] = so_far[columns]
    return list(islice(_read(snapshot, sorted(places, key=places.__getitem__)), _RULES_IN_BRIEF))


def leading(snapshot: "RegressorSnapshot", data: "AmountData | None") -> Panel:
    rules = leading_rules(snapshot, data)
    others = len(snapshot.sum.amounts) - len(rules)
    rest = f"{others:,} more rules do the rest. " if others > 1 else ""
    return text_panel(
        tag("p.lab-heading", f"The {'most telling' if data else 'largest'} rules that it learned"),
        _starting(snapshot) if rules else tag("p", NO_RULES_YET),
        tag("ul.lab-amounts", map(_sentence, rules)),
        tag("p.lab-what-to-see", f"{rest}All that fit a row add up to its prediction.") if rules else None,
    )


def listed(snapshot: "RegressorSnapshot", shown: slice) -> Panel:
    rules = list(_read(snapshot, list(snapshot.sum.amounts)[shown]))
    if not rules:
        return message("The rules all fit on earlier pages." if shown.start else NO_RULES_YET)
    what_to_see = (
        "The largest amounts come first. A rule, or clause, counts when all of its conditions hold. "
        "Clauses that ask the same are shown as one rule, with their amounts added."
    )
    return text_panel(
        tag("p.lab-small", what_to_see), _starting(snapshot), tag("ul.lab-amounts", map(_sentence, rules))
    )


class _Figures(NamedTuple):
    """Writes the terms of a sum. All are rounded at one place, so that what is written adds up exactly."""

    spread: float

    def rounded(self, amount: float) -> float:
        return round(amount, decimals_for(self.spread))

    def plain(self, amount: float) -> str:
        return in_round_figures(amount, self.spread)

    def signed(self, amount: float) -> str:
        return f"{'−' if self.rounded(amount) < 0 else '+'} {self.plain(abs(amount))}"

    def truth(self, true: float) -> str:
        return "" if math.isnan(true) else f" The true value is {as_measured(true, self.spread)}."


def _cells(rows: Measurements, row: int) -> Html:
    cells = [tag("span", f"{name} = ", tag("strong", value)) for name, value in rows.cells(row).items()]
    return tag("p.lab-scroll.lab-cells.lab-few-cells", cells, tabindex=0)


def of_row_in_brief(snapshot: "RegressorSnapshot", test: "AmountRows", row: int) -> Panel:
    rule_sum, figures = snapshot.sum, _Figures(snapshot.scale.spread)
    holding = rule_sum.holding(test.table, row)
    value = rule_sum.base + math.fsum(map(rule_sum.amounts.__getitem__, holding))
    change = figures.signed(figures.rounded(value) - figures.rounded(rule_sum.base))
    fitting = f"{counted(len(holding), 'rule')} fit{'s' if len(holding) == 1 else ''} it"
    words = f"{fitting}, so it predicts {figures.plain(rule_sum.base)} {change} = "
    return text_panel(
        tag("p.lab-heading", "A row that it never trained on"),
        _cells(test.table, row),
        tag(
            "p.lab-outcome",
            words,
            tag("strong.lab-predicted", figures.plain(value)),
            ".",
            figures.truth(test.amounts[row]),
        ),
    )


def of_row(snapshot: "RegressorSnapshot", rows: Measurements, row: int, true: float = math.nan) -> Panel:
    """The base, the largest rules that hold, the rest of them together, and the sum."""
    rule_sum, figures = snapshot.sum, _Figures(snapshot.scale.spread)
    holding = rule_sum.holding(rows, row)
    value = rule_sum.base + math.fsum(map(rule_sum.amounts.__getitem__, holding))
    largest = list(_read(snapshot, holding[:_RULES_OF_A_ROW]))
    written = [rule_sum.base, *(rule.amount for rule in largest)]
    rest = figures.rounded(value) - math.fsum(map(figures.rounded, written))
    terms: list[tuple[object, object]] = [(figures.plain(rule_sum.base), "to start from")]
    terms += [(figures.signed(rule.amount), tag("td.lab-rule", _conditions(rule.conditions))) for rule in largest]
    if others := len(holding) - len(largest):
        terms.append((figures.signed(rest), f"{counted(others, 'smaller rule')} together"))
    elif figures.rounded(rest):
        terms.append((figures.signed(rest), "from rounding"))
    terms.append(
        (
            tag("td", tag("strong.lab-predicted", f"= {figures.plain(value)}")),
            f"is its prediction.{figures.truth(true)}",
        )
    )
    return text_panel(
        tag("p.lab-heading", f"How the rules add up to this row's “{snapshot.layout.label}”"),
        _cells(rows, row),
        tag("div.lab-sum", table(("Amount", "Because"), terms)),
    )


def largest_misses(snapshot: "RegressorSnapshot", test: "AmountRows") -> Panel:
    """Clicking one picks its test row. While it trains, the first rows stand for all."""
    tried = len(test) if snapshot.done else _MOST_ROWS_TRIED
    figures = _Figures(snapshot.scale.spread)
    predicted, true = snapshot.sum.predict(test.matrix[:tried]), test.amounts[:tried]

    def choice(row: int) -> Html:
        cells = ", ".join(f"{name}: {value}" for name, value in test.table.cells(row).items())[:200]
        outcome = f"Predicted {figures.plain(predicted[row])}, true {as_measured(true[row], figures.spread)}."
        return tag("button.lab-choice", tag("strong", outcome), f" {cells}", type="button", data_pick=f'"{row}"')

    worst = np.argsort(-np.abs(predicted - true), kind="stable")[:_MOST_MISSES].tolist()
    return text_panel(
        tag("p.lab-heading", "Its largest misses"),
        tag("div.lab-scroll.lab-choices.lab-misses", map(choice, worst)),
        tag(
            "p.lab-what-to-see",
            "Each is a row that it never trained on. Click one to see why.",
        ),
    )
