"""The microscope's whole machine: its clauses as ladders, and each phase of an update in words."""

from dataclasses import replace
from itertools import starmap

from engines.tsetlin.microscope import PHASES, WORLDS, Moment
from engines.tsetlin.rules import Feedback
from statelab.figures.panel import Html, Panel, marked_if, picture, tag, text_panel, with_numbers
from statelab.figures.tsetlin.ladders import (
    COLUMN,
    HEIGHT,
    band,
    held,
    in_words,
    ladder,
    literal_truths,
    token_rows,
    written,
)
from statelab.figures.tsetlin.words import outcome

_TASKS = {
    "words": "say yes to a review with “good” and without “bad”",
    "xor": "say yes if just one of x and y is there",
}
_WHY = {
    Feedback.MEMORISE: ("memorise", "fired, and agrees with the label"),
    Feedback.FORGET: ("forget", "agrees with the label, but was silent"),
    Feedback.INVALIDATE: ("invalidate", "fired, but against the label"),
}


def _sentence(moment: Moment) -> str:
    update, words, T = moment.update, WORLDS[moment.config.world], moment.config.T
    label, goal = ("yes", T) if moment.example.label else ("no", -T)
    match moment.phase:
        case "input":
            return (
                f"The example holds {held(words, moment.example.features)}, and its label is {label}: "
                "the answer to be learned. Each literal is true (✓) or false (✗) of the example."
            )
        case "fire":
            count = f"{update.fired.sum()} of {len(update.fired)}"
            if (fuzzy := moment.config.fuzzy) > 1:
                return (
                    f"A fuzzy clause starts at strength {fuzzy}, and loses 1 for each false literal in its band. "
                    f"It fires if any strength is left, and {count} do."
                )
            return f"A clause fires when no literal in its shaded band is false, and {count} do."
        case "vote":
            total = int(moment.weights @ update.strengths)
            times = ", each times its strength," if moment.config.fuzzy > 1 else ""
            clipped = f", which is clipped to the margin T and counts as {update.vote:+d}"
            return (
                f"The firing clauses' weights{times} add up to a vote of {total:+d}"
                f"{clipped if total != update.vote else ''}. "
                f"The label asks for {goal:+d}, so each clause gets feedback with chance {update.feedback_chance:.0%}."
            )
        case "feedback":
            weights = " A firing clause draws again, and with the same chance its weight moves towards the label."
            return (
                f"Each clause draws a number; if it is below {update.feedback_chance:.0%}, its tokens get feedback, "
                "of a kind that follows from the clause's side and whether it fired."
            ) + (weights if moment.config.weighted else "")
    return (
        f"Tokens that move: {(update.states != moment.states).sum()}. Memorising lifts true literals and may drop "
        f"false ones, forgetting drops each with chance 1/s = {1 / moment.config.s:.0%}, "
        "and invalidating lifts false ones."
    )


def narration(moment: Moment) -> Panel:
    phases = [tag(marked_if(phase == moment.phase, "li", "lab-here"), phase) for phase in PHASES]
    return text_panel(tag("ol.lab-phases", phases), tag("p.lab-sentence", _sentence(moment), aria_live="polite"))


def _ladder(moment: Moment, clause: int, literal: int) -> list[Html]:
    words, n = WORLDS[moment.config.world], moment.config.N
    before = moment.states[clause, literal]
    after = moment.update.states[clause, literal] if moment.phase == "move" else before
    is_true = literal_truths(moment.example.features)[literal]
    silences = after >= n and not is_true and moment.phase == "fire"
    return ladder(COLUMN * (literal + 0.5), n, words, literal, before, after, is_true, is_ringed=silences)


def _weight_draw(moment: Moment, clause: int) -> str:
    """A weight has a draw of its own, so it can move while the tokens stay."""
    update, drew = moment.update, moment.draws.weight[clause]
    if not (moment.config.weighted and update.fired[clause]):
        return ""
    if update.weights[clause] != moment.weights[clause]:
        return f"weight drew {drew:.0%}: it moves"
    return f"weight drew {drew:.0%}: " + ("it may not reach 0" if drew < update.feedback_chance else "it stays")


def _verdicts(moment: Moment, clause: int) -> list[str]:
    update, reached = moment.update, PHASES.index(moment.phase)
    drew = moment.draws.feedback[clause]
    kind, why = _WHY.get(update.feedback[clause], ("tokens stay", "silent, and on the other side"))
    how_strongly = f" at strength {update.strengths[clause]} of {fuzzy}" if (fuzzy := moment.config.fuzzy) > 1 else ""
    lines = [
        f"fires{how_strongly}" if update.fired[clause] else "silent",
        f"votes {moment.weights[clause] * update.strengths[clause]:+d}",
        f"drew {drew:.0%}: {kind}",
        why if drew < update.feedback_chance else f"not below {update.feedback_chance:.0%}",
        _weight_draw(moment, clause),
    ]
    return lines[: (0, 1, 2, 5, 5)[reached]]


def ladders(moment: Moment, clause: int) -> Panel:
    literals, moved = moment.states.shape[1], moment.phase == "move"
    width, weight = max(COLUMN * literals, 204), (moment.update.weights if moved else moment.weights)[clause]
    change = f" (was {moment.weights[clause]:+d})" if weight != moment.weights[clause] else ""
    fixed = "" if moment.config.weighted else ", fixed"
    body = [
        band(COLUMN * literals),
        [_ladder(moment, clause, literal) for literal in range(literals)],
    ]

    def verdict(row: int, words: str) -> Html:
        size, boldness = 14 if row < 3 else 12, 600 if row in (0, 2) else 400
        return written(width / 2, HEIGHT + 96 + 17 * row, words, size, font_weight=boldness)

    svg = tag(
        "svg",
        written(width / 2, 18, f"weight {weight:+d}{change}{fixed}", 14),
        tag("g", body, transform=f"translate({(width - COLUMN * literals) / 2})"),
        starmap(verdict, enumerate(_verdicts(moment, clause))),
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {width} {HEIGHT + 171}",
    )
    figure = picture(svg, f"Clause {clause + 1}, for {'yes' if weight > 0 else 'no'}")
    before, after = moment.states[clause], (moment.update.states if moved else moment.states)[clause]
    return with_numbers(figure, lambda: token_rows(WORLDS[moment.config.world], before, after))


def _as_pictured(moment: Moment) -> Moment:
    """Until the last phase, the ladders show the machine from before the update."""
    before = moment.update._replace(states=moment.states, weights=moment.weights)
    return moment if moment.phase == "move" else replace(moment, update=before)


def rules(moment: Moment) -> list[str]:
    """Each clause in words, as it is pictured. An empty one is ""."""
    included = _as_pictured(moment).update.states >= moment.config.N
    return [in_words(WORLDS[moment.config.world], row) for row in included]


def result(moment: Moment) -> Panel:
    """The task, and how well the machine does at it, as it is pictured."""
    inputs = 2 ** len(moment.example.features)
    right = round((_as_pictured(moment).summary()["accuracy"] or 0) * inputs)
    details = (
        f"The task: {_TASKS[moment.config.world]}. "
        f"The clauses' vote is right for {right} of the {inputs} possible examples."
    )
    if not moment.done:
        return text_panel(outcome("Still learning.", details))
    if right == inputs:
        return text_panel(outcome("It worked.", details, "right"))
    return text_panel(outcome("It did not learn it all.", f"{details} More clauses or examples may help.", "unfit"))


def score(moment: Moment) -> Panel:
    listed = [tag("li", rule or "(empty: it fires in training, and is silent when scored)") for rule in rules(moment)]
    return text_panel(tag("p", tag("strong", "The clauses now read:")), tag("ol", listed))
