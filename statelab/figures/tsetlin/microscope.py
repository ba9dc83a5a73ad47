"""The microscope's picture: every automaton as a token on its ladder."""

from dataclasses import replace
from itertools import starmap

from engines.tsetlin.microscope import PHASES, WORLDS, Moment
from engines.tsetlin.rules import Feedback
from statelab.figures.palette import ACCENT, HALVES, MUTED, faded
from statelab.figures.panel import Html, Panel, marked_if, picture, tag, text_panel

_LADDER_HEIGHT, _COLUMN = 144, 34
_WHY = {
    Feedback.MEMORISE: ("memorise", "fired, and agrees with the label"),
    Feedback.FORGET: ("forget", "agrees with the label, but was silent"),
    Feedback.INVALIDATE: ("invalidate", "fired, but against the label"),
}


def _sentence(moment: Moment) -> str:
    update, words, T = moment.update, WORLDS[moment.config.world], moment.config.T
    present = " and ".join(word for word, there in zip(words, moment.example.features, strict=True) if there)
    label, goal = ("yes", T) if moment.example.label else ("no", -T)
    match moment.phase:
        case "input":
            return (
                f"The example holds {present or 'none of the words'}, and its label is {label}; "
                "that makes each literal true (✓) or false (✗)."
            )
        case "fire":
            count = f"{update.fired.sum()} of {len(update.fired)}"
            return f"A clause fires when no literal in its shaded band is false, and {count} do."
        case "vote":
            total = int(moment.weights @ update.fired)
            clipped = f", which is clipped to the margin T and counts as {update.vote:+d}"
            return (
                f"The firing clauses' weights add up to a vote of {total:+d}{clipped if total != update.vote else ''}. "
                f"The label asks for {goal:+d}, so each clause gets feedback with chance {update.feedback_chance:.0%}."
            )
        case "feedback":
            weights = " A firing clause draws again, and with the same chance its weight moves towards the label."
            return (
                "Each clause draws a number; if it is below that chance, its tokens get feedback, of a kind that "
                "follows from the clause's side and whether it fired."
            ) + (weights if moment.config.weighted else "")
    return (
        f"{(update.states != moment.states).sum()} tokens move: memorising lifts true literals and may drop false "
        f"ones, forgetting drops each with chance 1/s = {1 / moment.config.s:.0%}, and invalidating lifts false ones."
    )


def narration(moment: Moment) -> Panel:
    phases = [tag(marked_if(phase == moment.phase, "li", "lab-here"), phase) for phase in PHASES]
    return text_panel(tag("ol.lab-phases", phases), tag("p.lab-sentence", _sentence(moment), aria_live="polite"))


def _text(x: float, y: float, words: str, size: int = 13, **more: object) -> Html:
    return tag("text", words, x=x, y=y, fill="currentColor", font_size=size, text_anchor="middle", **more)


def _ladder(moment: Moment, clause: int, literal: int) -> list[Html]:
    words, n = WORLDS[moment.config.world], moment.config.N
    half, word = divmod(literal, len(words))
    x, bottom, rung = _COLUMN * (literal + 0.5), 30 + _LADDER_HEIGHT, _LADDER_HEIGHT / (2 * n)
    before = moment.states[clause, literal]
    after = moment.update.states[clause, literal] if moment.phase == "move" else before
    y0, y1 = (bottom - rung * (state + 0.5) for state in (before, after))
    radius, true = min(rung / 2 - 1, 8), bool(moment.example.features[word]) != bool(half)
    rungs = "".join(f"M{x - 6} {30 + rung * (at + 0.5):.1f}h12" for at in range(2 * n))
    parts = [tag("path", d=f"M{x} 30v{_LADDER_HEIGHT}{rungs}", stroke=faded(MUTED, 0.6))]
    if after != before:
        parts += [
            tag("circle", cx=x, cy=y0, r=radius, fill="none", stroke=MUTED),
            _text(x + 12, y1 + 5, "↑" if after > before else "↓", 15),
        ]
    look: dict[str, object] = {"fill": HALVES[half][1], "data_rung": after}
    if after >= n and not true and moment.phase == "fire":  # it keeps the clause from firing
        look |= {"stroke": "currentColor", "stroke_width": 3}
    tip = radius + 1
    diamond = tag("path", **look, d=f"M{x} {y1 - tip}l{tip} {tip}l{-tip} {tip}l{-tip} {-tip}z")
    parts.append(diamond if half else tag("circle", **look, cx=x, cy=y1, r=radius))
    return [
        *parts,
        _text(x, bottom + 13, "NOT" if half else "", 10),
        _text(x, bottom + 26, words[word], 12),
        _text(x, bottom + 43, "✓" if true else "✗", 14),
    ]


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
    lines = [
        "fires" if update.fired[clause] else "silent",
        f"votes {moment.weights[clause] if update.fired[clause] else 0:+d}",
        f"drew {drew:.0%}: {kind}",
        why if drew < update.feedback_chance else f"not below {update.feedback_chance:.0%}",
        _weight_draw(moment, clause),
    ]
    return lines[: (0, 1, 2, 5, 5)[reached]]


def ladders(moment: Moment, clause: int) -> Panel:
    literals, moved = moment.states.shape[1], moment.phase == "move"
    width, weight = max(_COLUMN * literals, 204), (moment.update.weights if moved else moment.weights)[clause]
    change = f" (was {moment.weights[clause]:+d})" if weight != moment.weights[clause] else ""
    fixed = "" if moment.config.weighted else ", fixed"
    body = [
        tag("rect", x=0, y=30, width=_COLUMN * literals, height=_LADDER_HEIGHT / 2, fill=faded(ACCENT, 0.15)),
        [_ladder(moment, clause, literal) for literal in range(literals)],
    ]

    def verdict(row: int, words: str) -> Html:
        size, boldness = 14 if row < 3 else 12, 600 if row in (0, 2) else 400
        return _text(width / 2, _LADDER_HEIGHT + 96 + 17 * row, words, size, font_weight=boldness)

    svg = tag(
        "svg",
        _text(width / 2, 18, f"weight {weight:+d}{change}{fixed}", 14),
        tag("g", body, transform=f"translate({(width - _COLUMN * literals) / 2})"),
        starmap(verdict, enumerate(_verdicts(moment, clause))),
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {width} {_LADDER_HEIGHT + 171}",
    )
    return picture(svg, f"Clause {clause + 1}, for {'yes' if weight > 0 else 'no'}")


def _as_pictured(moment: Moment) -> Moment:
    """Until the last phase, the ladders show the machine from before the update."""
    before = moment.update._replace(states=moment.states, weights=moment.weights)
    return moment if moment.phase == "move" else replace(moment, update=before)


def rules(moment: Moment) -> list[str]:
    """Each clause in words, as it is pictured. An empty one is ""."""
    words = WORLDS[moment.config.world]
    literals = [*words, *(f"NOT {word}" for word in words)]
    included = _as_pictured(moment).update.states >= moment.config.N
    return [" AND ".join(name for name, there in zip(literals, row, strict=True) if there) for row in included]


def score(moment: Moment) -> Panel:
    listed = [tag("li", rule or "(empty: it fires in training, and is silent when scored)") for rule in rules(moment)]
    right = f"As pictured, they get {_as_pictured(moment).summary()['accuracy']:.0%} of all possible inputs right."
    return text_panel(tag("p", tag("strong", "The clauses now read as below. "), right), tag("ol", listed))
