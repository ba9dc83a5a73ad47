"""Why a document or a row got its class, in full. `examples.py` has the same in brief."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from engines.tables.measurements import Measurements
from engines.text.highlights import Highlight, highlights
from engines.text.words import strip_markup
from engines.tsetlin.classifier.explain import Explanation, explain
from engines.wording import counted
from statelab.figures.panel import Html, Panel, notice, table, tag, text_panel
from statelab.figures.tsetlin import pixels
from statelab.figures.tsetlin.clauses import most_telling, rule_cell, when_it_votes

if TYPE_CHECKING:
    from engines.tsetlin.classifier.table_classifier import TableClassifierSnapshot
    from engines.tsetlin.classifier.text_classifier import TextClassifierSnapshot
    from engines.tsetlin.snapshot import ClassifierSnapshot

_MOST_WORDS = 12
_MOST_CLASSES = 6
_MOST_MARKED = 20_000  # characters


def _explain(snapshot: "ClassifierSnapshot", answers: np.ndarray) -> Explanation:
    return explain(snapshot.voters, answers, partial(most_telling, snapshot))


def decision(snapshot: "ClassifierSnapshot", found: Explanation, true_class: int | None) -> list[object]:
    classes, winner = snapshot.classes, found.ranking[0]
    parts: list[object] = ["It answers ", tag("span.lab-decision", classes[winner])]
    if snapshot.temperature:
        parts.append(f", {snapshot.probabilities(found.votes[None])[0, winner]:.0%} sure")
    if true_class is not None:
        outcome = " ✓\N{NO-BREAK SPACE}right" if true_class == winner else " ✗\N{NO-BREAK SPACE}wrong"
        parts += [". True label: ", tag("span.lab-truth", classes[true_class]), outcome]
    tie = None
    if len(found.tied) > 1:
        among = "all classes" if len(found.tied) == len(classes) else " and ".join(classes[at] for at in found.tied)
        cause = "The votes are equal" if found.fired_count else "No rule fits, so the votes are equal"
        tie = notice(f"A tie. {cause} for {among}, and the first in order is taken.")
    return [tag("p.lab-title.lab-outcome", parts), tie]


def vote_table(snapshot: "ClassifierSnapshot", found: Explanation, true_class: int | None) -> Html:
    leading = found.ranking[:_MOST_CLASSES]
    others = [true_class] if true_class is not None and true_class not in leading else []
    rows = [
        (
            ("✓ " if at == leading[0] else "") + snapshot.classes[at],
            *(f"{votes[at]:+d}" for votes in (found.votes_for, found.votes_against, found.votes)),
        )
        for at in leading + others
    ]
    return tag("div.lab-votes", table(("Class", "Votes for", "Against", "Total"), rows))


def fired_rules(snapshot: "ClassifierSnapshot", found: Explanation) -> list[Html | None]:
    rows = [
        (snapshot.classes[clause.for_class], f"{clause.weight:+d}", rule_cell(clause.rule), clause.age or "")
        for clause in found.fired
    ]
    cut = f"; the {len(rows)} strongest" if found.fired_count > len(rows) else ""
    ages = "Copies ago" if any(clause.age for clause in found.fired) else ""
    earlier = " Copies of the machine from earlier in its training vote too, which steadies the answer."
    return [
        tag("p.lab-title", f"{counted(found.fired_count, 'rule')} voted{cut}"),
        tag("p.lab-small", when_it_votes(snapshot), earlier if ages else None),
        table(("Class", "Votes", "Conditions", ages), rows) if rows else None,
    ]


class MarkedText(NamedTuple):
    """A text, with what its words did to the winner's lead over the true class, or else over the runner-up."""

    text: str
    marks: list[Highlight]
    winner: str
    rival: str
    has_features: bool

    @classmethod
    def of(
        cls, snapshot: "TextClassifierSnapshot", found: Explanation, text: str, true_class: int | None
    ) -> "MarkedText":
        plain, rival = strip_markup(text)[:_MOST_MARKED], found.rival(true_class)
        terms = (snapshot.terms[feature] for feature in found.present)
        marks = highlights(
            plain, dict(zip(terms, found.lead_over(rival).tolist(), strict=True)), snapshot.config.ngrams
        )
        return cls(plain, marks, snapshot.classes[found.ranking[0]], snapshot.classes[rival], len(found.present) > 0)

    def paragraph(self) -> Html:
        text, winner, rival = self.text, self.winner, self.rival
        strongest, pieces, at = max((abs(mark.votes) for mark in self.marks), default=1), list[object](), 0
        for mark in self.marks:
            shade = f"--strength:{0.15 + 0.55 * abs(mark.votes) / strongest:.2f}"
            kind, helps, harms = ("mark", winner, rival) if mark.votes > 0 else ("mark.lab-against", rival, winner)
            says = f"for {helps}, against {harms}: {abs(mark.votes):.1f} votes"
            pieces += [text[at : mark.start], tag(kind, text[mark.start : mark.end], style=shade, title=says)]
            at = mark.end
        return tag("p.lab-document.lab-scroll", pieces, text[at:], tabindex=0)

    def key(self) -> Html | None:
        """What the marks mean, or why there are none."""
        if not self.has_features:
            return notice("It knows no word of this text, so it answers as for an empty one.", "warning")
        sides = [tag("span.lab-helps", f"for {self.winner}"), " or ", tag("span.lab-harms", f"for {self.rival}")]
        return tag("p.lab-what-to-see", "Marked words speak ", sides, ".") if self.marks else None


def _word_table(side: str, title: str, marks: Sequence[Highlight]) -> Html | None:
    heading = tag(f"span.lab-{side}", title)
    votes = {mark.term: abs(mark.votes) for mark in marks}
    strongest = sorted(votes, key=lambda term: -votes[term])[:_MOST_WORDS]
    return table((heading, "Votes"), [(term, f"{votes[term]:,.0f}") for term in strongest]) if votes else None


def reasons(
    snapshot: "ClassifierSnapshot", found: Explanation, marked: MarkedText, true_class: int | None
) -> list[object]:
    """The votes of each class, of each marked word, and of the strongest rules."""
    helping = _word_table("helps", f"For {marked.winner}", [mark for mark in marked.marks if mark.votes > 0])
    harming = _word_table("harms", f"For {marked.rival}", [mark for mark in marked.marks if mark.votes < 0])
    return [
        tag("div.lab-columns", vote_table(snapshot, found, true_class), helping, harming),
        fired_rules(snapshot, found),
    ]


def of_text(snapshot: "TextClassifierSnapshot", text: str, true_class: int | None = None) -> Panel:
    found = _explain(snapshot, snapshot.features_in([text]).toarray()[0])
    marked = MarkedText.of(snapshot, found, text, true_class)
    return text_panel(
        decision(snapshot, found, true_class),
        marked.paragraph(),
        marked.key(),
        reasons(snapshot, found, marked, true_class),
    )


def of_row(
    snapshot: "TableClassifierSnapshot", examples: Measurements, row: int, true_class: int | None = None
) -> Panel:
    found = _explain(snapshot, snapshot.thresholds.answers_or_unknown(examples.part(slice(row, row + 1)))[0])
    if pixels.can_draw(examples):
        example = pixels.picture_of_row(examples, row)
    else:
        example = table(("Column", "Value"), examples.cells(row).items())
    return text_panel(
        decision(snapshot, found, true_class),
        tag("div.lab-columns", example, vote_table(snapshot, found, true_class)),
        fired_rules(snapshot, found),
    )
