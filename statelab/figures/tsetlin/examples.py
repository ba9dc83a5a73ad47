"""The example that a classifier's page leads with: what it is, the machine's answer, and the votes behind that."""

from functools import partial
from typing import TYPE_CHECKING, Self

import numpy as np

from engines.tables.measurements import Measurements
from engines.tsetlin.classifier.explain import Explainer, Explanation, explain
from statelab.figures.panel import Html, Panel, marked_if, tag, text_panel
from statelab.figures.tsetlin import pixels
from statelab.figures.tsetlin.clauses import most_telling, rule_in_words
from statelab.figures.tsetlin.explanations import MarkedText, decision, reasons

if TYPE_CHECKING:
    from engines.tsetlin.classifier.table_classifier import TableClassifierSnapshot
    from engines.tsetlin.classifier.text_classifier import TextClassifierSnapshot
    from engines.tsetlin.snapshot import ClassifierSnapshot

_MOST_BARS = 3
_LITERALS_IN_BRIEF = 3


def vote_bars(snapshot: "ClassifierSnapshot", found: Explanation, true_class: int | None) -> list[Html]:
    """A bar for each of the leading classes, and for the true one in place of the last if it is further behind."""
    shown = found.ranking[:_MOST_BARS]
    if true_class is not None and true_class not in shown:
        shown[-1] = true_class
    votes = found.votes[shown].tolist()
    low, high = min(*votes, 0), max(*votes, 1)

    def bar(vote: int) -> Html:
        start, length = 100 * (min(vote, 0) - low) / (high - low), 100 * abs(vote) / (high - low)
        style = f"margin-left:{start:.0f}%;width:{length:.0f}%"
        return tag(marked_if(vote < votes[0], "span.lab-bar", "lab-behind"), style=style)

    rows = [
        [tag("span", snapshot.classes[at]), tag("span", bar(vote)), tag("span", f"{vote:+,d} votes")]
        for at, vote in zip(shown, votes, strict=True)
    ]
    classes = len(snapshot.classes)
    cut = f" These are {len(shown)} of the {classes} classes." if len(shown) < classes else ""
    what_to_see = f"Rules that fit vote for (+) or against (−). The highest total wins.{cut}"
    return [tag("div.lab-bars", rows), tag("p.lab-what-to-see", what_to_see)]


def _card(heading: str, *parts: object) -> Panel:
    return text_panel(tag("p.lab-heading", heading), parts)


class Document:
    """One text, drawn for each frame of a run. Its features are found once, and each voter reads it once."""

    def __init__(self, text: str, heading: str, true_class: int | None = None) -> None:
        self.text, self._heading, self._true_class = text, heading, true_class
        self._explainer: tuple[tuple[str, ...], Explainer] | None = None  # and the terms that it is for

    def with_features(self, terms: tuple[str, ...], is_held: np.ndarray) -> Self:
        """Says which of the `terms` the text holds, where that is known already."""
        self._explainer = terms, Explainer(is_held)
        return self

    def _explain(self, snapshot: "TextClassifierSnapshot", **options: int) -> Explanation:
        if self._explainer is None or self._explainer[0] != snapshot.terms:
            self._explainer = snapshot.terms, Explainer(snapshot.features_in([self.text]).toarray()[0])
        wording = partial(most_telling, snapshot, shown=_LITERALS_IN_BRIEF)
        return self._explainer[1].explain(snapshot.voters, wording, **options)

    def in_brief(self, snapshot: "TextClassifierSnapshot") -> Panel:
        found = self._explain(snapshot, most_clauses=0)
        marked, rule = MarkedText.of(snapshot, found, self.text, self._true_class), None
        if found.strongest:
            lead = f"The strongest such rule for {marked.winner} (NOT, a negation: the word is absent)"
            rule = [
                tag("p.lab-what-to-see.lab-apart", lead),
                tag("p.lab-rule.lab-brief", rule_in_words(found.strongest.rule)),
            ]
        return _card(
            self._heading,
            marked.paragraph(),
            marked.key(),
            decision(snapshot, found, self._true_class),
            vote_bars(snapshot, found, self._true_class),
            rule,
        )

    def in_full(self, snapshot: "TextClassifierSnapshot") -> Panel:
        """The numbers behind `in_brief`."""
        found = self._explain(snapshot)
        marked = MarkedText.of(snapshot, found, self.text, self._true_class)
        return _card("The votes on the document above, in full", reasons(snapshot, found, marked, self._true_class))


def _judged(snapshot: "TableClassifierSnapshot", row: Measurements, true_class: int | None) -> list[object]:
    found = explain(snapshot.voters, snapshot.thresholds.answers_or_unknown(row)[0], snapshot.rule, most_clauses=0)
    return [decision(snapshot, found, true_class), vote_bars(snapshot, found, true_class)]


def of_row(snapshot: "TableClassifierSnapshot", examples: Measurements, row: int, true_class: int) -> Panel:
    """A row that was not trained on."""
    judged = _judged(snapshot, examples.part(slice(row, row + 1)), true_class)
    if pixels.can_draw(examples):
        return _card("A picture that it never trained on", pixels.picture_of_row(examples, row), judged)
    cells = [tag("span", f"{name} = ", tag("strong", value)) for name, value in examples.cells(row).items()]
    return _card("An example that it never trained on", tag("p.lab-scroll.lab-cells", cells, tabindex=0), judged)


def of_drawing(snapshot: "TableClassifierSnapshot", ink: np.ndarray) -> Panel:
    drawing = Measurements.of_numbers(snapshot.layout.features, ink[None])
    return _card("Your drawing, as the machine sees it", pixels.picture_of(ink), _judged(snapshot, drawing, None))
