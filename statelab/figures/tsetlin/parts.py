"""The microscope's first two views: one automaton, and one clause."""

from collections.abc import Sequence

import numpy as np

from engines.tsetlin.microscope import WORLDS
from engines.tsetlin.parts import Review, Turn
from engines.tsetlin.rules import Feedback
from statelab.figures.labels import signs
from statelab.figures.palette import ORIGINAL
from statelab.figures.panel import (
    Html,
    Panel,
    axis,
    explained,
    line,
    on_canvas,
    picture,
    plot,
    tag,
    text_panel,
    with_numbers,
)
from statelab.figures.tsetlin.ladders import (
    HEIGHT,
    TOP,
    band,
    held,
    in_words,
    ladder,
    literal_truths,
    token_rows,
    written,
)
from statelab.figures.tsetlin.state_space import remembered_band
from statelab.figures.tsetlin.words import outcome

_WORDS = WORLDS["words"]
_NAMES, _APART = 84, 46  # the widths of the bands' names, and of a ladder
_LATELY = 20  # turns
_FEEDBACK = {
    Feedback.MEMORISE: "So it memorises: tokens marked ✓ may rise, and those marked ✗ may fall.",
    Feedback.FORGET: "So it forgets: any token may fall.",
    Feedback.INVALIDATE: "So the tokens marked ✗ rise, to keep such reviews out.",
    Feedback.NONE: "So nothing moves.",
}


def _between_named_bands(ladders: Sequence[list[Html]], title: str) -> Panel:
    width, middle = _NAMES + _APART * len(ladders), TOP + HEIGHT / 2
    svg = tag(
        "svg",
        band(width),
        tag("path", d=f"M0 {middle}h{width}", stroke="currentColor", stroke_dasharray="4 3", stroke_width=0.7),
        written(_NAMES / 2, middle - HEIGHT / 4, "remembered", 11, font_weight=600),
        written(_NAMES / 2, middle + HEIGHT / 4, "forgotten", 11, font_weight=600),
        ladders,
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 {TOP - 4} {width} {HEIGHT + 52}",
    )
    return picture(svg, title)


def automaton(turn: Turn) -> Panel:
    before, after = turn.path[-2:] if turn.step else turn.path * 2
    token = ladder(_NAMES + _APART / 2, turn.config.N, _WORDS, 0, before, after)
    return explained(
        with_numbers(_between_named_bands([token], "The automaton"), lambda: token_rows(_WORDS, [before], [after])),
        "A reward moves the token away from the line. A punishment moves it towards the other side.",
    )


def path(turn: Turn) -> Panel:
    n, turns = turn.config.N, np.arange(len(turn.path))
    trail = line("rung", turns, np.add(turn.path, 1), ORIGINAL, mode="lines+markers", showlegend=False)
    x, y = (
        axis("turn", range=[-0.5, turn.config.turns + 0.5], showgrid=False),
        axis("rung", range=[0.5, 2 * n + 0.5], dtick=1),
    )
    words = signs("remembered ↑", "forgotten ↓", n + 0.5)
    figure = plot("Where it has been", [trail], x, y, shapes=remembered_band(n + 0.5, 2 * n + 0.5), annotations=words)
    what_to_see = "The further it gets from the line, the more bad luck it takes to change its choice."
    return explained(on_canvas(figure), what_to_see)


def _last_turn(turn: Turn) -> str:
    if not turn.step:
        return "Reward or punish its choice yourself, or press Play to let positive reviews do it."
    if turn.was_pressed:
        return f"You {'rewarded' if turn.was_rewarded else 'punished'} it."
    review = "says “good”" if turn.word_was_there else "does not say “good”"
    choice = "Remembering" if turn.path[-2] >= turn.config.N else "Forgetting"
    verdict = "right: a reward" if turn.was_rewarded else "wrong: a punishment"
    return f"This positive review {review}. {choice} the word was {verdict}."


def _settling(turn: Turn) -> Html:
    """At the end, it has settled if it has kept to one side for the latest turns."""
    n, share = turn.config.N, turn.config.share
    if not turn.done:
        away = turn.path[-1] - n + 1 if turn.remembers else n - turn.path[-1]
        punishments = "One punishment" if away == 1 else f"{away} punishments in a row"
        choice = "remembers" if turn.remembers else "forgets"
        return outcome(f"For now it {choice} “good”.", f"{punishments} would change its choice.")
    reviews = f"{share}% of positive reviews say it."
    if len({state >= n for state in turn.path[-_LATELY:]}) > 1:
        return outcome("It has not settled.", f"It changed its choice in the last {_LATELY} turns. {reviews}", "unfit")
    choice = f"It settled on {'remembering' if turn.remembers else 'forgetting'} “good”"
    if share == 50 or turn.remembers != (share > 50):
        return outcome("It was led by luck.", f"{choice}, though {reviews}", "unfit")
    return outcome("It worked.", f"{choice}, which is the better choice: {reviews}", "right")


def automaton_story(turn: Turn) -> Panel:
    return text_panel(tag("p.lab-word-example", _last_turn(turn), aria_live="polite"), _settling(turn))


def clause(review: Review) -> Panel:
    truths = literal_truths(review.example.features) if review.example else [None] * len(review.after)
    tokens = [
        ladder(_NAMES + _APART * (literal + 0.5), review.config.N, _WORDS, literal, before, after, is_true)
        for literal, (before, after, is_true) in enumerate(zip(review.before, review.after, truths, strict=True))
    ]
    return explained(
        with_numbers(
            _between_named_bands(tokens, "The clause"), lambda: token_rows(_WORDS, review.before, review.after)
        ),
        "Each automaton looks after one condition, or literal, which is true (✓) or false (✗) of this review. "
        "The clause says yes when all the remembered ones are true.",
    )


def _last_review(review: Review) -> str:
    if not review.example:
        return "Press Step to show it one review, or Play to show it many."
    label, answer = ("yes" if truth else "no" for truth in (review.example.label, review.fired))
    return (
        f"This review holds {held(_WORDS, review.example.features)}. The answer is {label}, "
        f"and the clause said {answer}. {_FEEDBACK[review.feedback]}"
    )


def _progress(review: Review) -> Html:
    rule, inputs = in_words(_WORDS, review.after >= review.config.N), 2 ** len(_WORDS)
    right = round((review.summary()["accuracy"] or 0) * inputs)
    task = "It should say yes to a review with “good” and without “bad”, whether or not it has “plot”."
    reads = f"It reads “{rule}”, which is right for {right} of the {inputs} possible reviews."
    details = f"{task} {reads if rule else 'It remembers nothing at the moment.'}"
    if not review.done:
        return outcome("Still learning." if review.step else "Ready to learn.", details)
    if right == inputs:
        return outcome("It worked.", details, "right")
    return outcome("It did not learn it all.", f"{details} A lower s forgets more readily.", "unfit")


def clause_story(review: Review) -> Panel:
    return text_panel(tag("p.lab-word-example", _last_review(review), aria_live="polite"), _progress(review))
