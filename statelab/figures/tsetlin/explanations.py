"""Why a document, a row or a drawing got its class."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from engines.tables.measurements import Measurements
from engines.text.highlights import Highlight, highlights
from engines.text.words import strip_markup
from engines.tsetlin.classifier.explain import Explanation, explain
from engines.tsetlin.reading import LITERALS_SHOWN
from statelab.figures.panel import Html, Panel, marked_if, notice, table, tag, text_panel
from statelab.figures.tsetlin import pixels
from statelab.figures.tsetlin.clauses import rule_cell

if TYPE_CHECKING:
    from engines.tsetlin.classifier.table_classifier import TableClassifierSnapshot
    from engines.tsetlin.classifier.text_classifier import TextClassifierSnapshot
    from engines.tsetlin.snapshot import ClassifierSnapshot

_MOST_WORDS = 12
_MOST_CLASSES = 6
_MOST_MARKED = 20_000  # characters


def _explain(snapshot: "ClassifierSnapshot", answers: np.ndarray) -> Explanation:
    return explain(snapshot.voters, answers, partial(snapshot.rule, shown=LITERALS_SHOWN))


def _decision(snapshot: "ClassifierSnapshot", found: Explanation, true_class: int | None) -> list[object]:
    classes, winner = snapshot.classes, found.ranking[0]
    parts: list[object] = ["Decision: ", tag("span.lab-decision", classes[winner])]
    if snapshot.temperature:
        parts.append(f", with probability {snapshot.probabilities(found.votes[None])[0, winner]:.0%}")
    if true_class is not None:
        parts += [". True label: ", tag("span.lab-truth", classes[true_class]), " ✓" if true_class == winner else " ✗"]
    tie = None
    if len(found.tied) > 1:
        among = "all classes" if len(found.tied) == len(classes) else " and ".join(classes[at] for at in found.tied)
        cause = "The votes are equal" if found.fired_count else "No clause fired, so the votes are equal"
        tie = notice(f"A tie. {cause} for {among}, and the first in order is taken.", "warning")
    return [tag("p.lab-title", parts), tie]


def _votes(snapshot: "ClassifierSnapshot", found: Explanation, true_class: int | None) -> Html:
    leading = found.ranking[:_MOST_CLASSES]
    others = [true_class] if true_class is not None and true_class not in leading else []
    rows = [
        (
            ("✓ " if at == leading[0] else "") + snapshot.classes[at],
            *(f"{votes[at]:+d}" for votes in (found.votes_for, found.votes_against, found.votes)),
        )
        for at in leading + others
    ]
    return tag("div.lab-votes", table(("Class", "For", "Against", "Vote"), rows))


def _fired(snapshot: "ClassifierSnapshot", found: Explanation) -> list[Html]:
    rows = [
        (snapshot.classes[clause.for_class], f"{clause.weight:+d}", rule_cell(clause.rule), clause.age or "")
        for clause in found.fired
    ]
    cut = f"; the {len(rows)} heaviest" if found.fired_count > len(rows) else ""
    ages = "Machines ago" if any(clause.age for clause in found.fired) else ""
    return [
        tag("p.lab-title", f"{found.fired_count:,} clauses fired{cut}"),
        table(("Class", "Weight", "Rule", ages), rows),
    ]


def _marked(text: str, marks: Sequence[Highlight], winner: str, rival: str) -> Html:
    strongest, pieces, at = max((abs(mark.votes) for mark in marks), default=1), list[object](), 0
    for mark in marks:
        shade = f"--strength:{0.15 + 0.55 * abs(mark.votes) / strongest:.2f}"
        kind, helps, harms = ("mark", winner, rival) if mark.votes > 0 else ("mark.lab-against", rival, winner)
        says = f"for {helps}, against {harms}: {abs(mark.votes):.1f} votes"
        pieces += [text[at : mark.start], tag(kind, text[mark.start : mark.end], style=shade, title=says)]
        at = mark.end
    return tag("p.lab-document", pieces, text[at:])


def _word_table(side: str, title: str, marks: Sequence[Highlight]) -> Html | None:
    heading = tag(f"span.lab-{side}", title)
    votes = {mark.term: abs(mark.votes) for mark in marks}
    strongest = sorted(votes, key=lambda term: -votes[term])[:_MOST_WORDS]
    return table((heading, "Votes"), [(term, f"{votes[term]:,.0f}") for term in strongest]) if votes else None


def of_text(snapshot: "TextClassifierSnapshot", text: str, true_class: int | None = None) -> Panel:
    """Words are marked by what they did to the winner's lead over the true class, or else over the runner-up."""
    found, plain = _explain(snapshot, snapshot.features_in([text]).toarray()[0]), strip_markup(text)[:_MOST_MARKED]
    rival = found.rival(true_class)
    leads = {snapshot.terms[at]: lead for at, lead in zip(found.present, found.lead_over(rival).tolist(), strict=True)}
    marks = highlights(plain, leads, snapshot.config.ngrams)
    winner_name, rival_name = snapshot.classes[found.ranking[0]], snapshot.classes[rival]
    helping = _word_table("helps", f"For {winner_name}", [mark for mark in marks if mark.votes > 0])
    harming = _word_table("harms", f"Against, for {rival_name}", [mark for mark in marks if mark.votes < 0])
    unknown = "No word of this text is among the features, so this is the answer for an empty document."
    return text_panel(
        _decision(snapshot, found, true_class),
        None if len(found.present) else notice(unknown, "warning"),
        _marked(plain, marks, winner_name, rival_name),
        tag("div.lab-columns", _votes(snapshot, found, true_class), helping, harming),
        _fired(snapshot, found),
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
        _decision(snapshot, found, true_class),
        tag("div.lab-columns", example, _votes(snapshot, found, true_class)),
        _fired(snapshot, found),
    )


def of_drawing(snapshot: "TableClassifierSnapshot", ink: np.ndarray) -> Panel:
    """The drawing as the machine sees it, and a bar for each class's vote."""
    drawing = Measurements.of_numbers(snapshot.layout.features, ink[None])
    found = _explain(snapshot, snapshot.thresholds.answers(drawing.columns)[0])
    low, high = min(found.votes.min(), 0), max(found.votes.max(), 1)

    def bar(vote: int) -> Html:
        start, length = 100 * (min(vote, 0) - low) / (high - low), 100 * abs(vote) / (high - low)
        style = f"margin-left:{start:.0f}%;width:{length:.0f}%"
        return tag(marked_if(vote < 0, "span.lab-bar", "lab-against"), style=style)

    bars = [
        [tag("span", name), tag("span", bar(vote)), tag("span", f"{vote:+d}")]
        for name, vote in zip(snapshot.classes, found.votes.tolist(), strict=True)
    ]
    return text_panel(
        _decision(snapshot, found, None), tag("div.lab-drawing", pixels.picture_of(ink), tag("div.lab-bars", bars))
    )
