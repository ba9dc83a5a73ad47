"""A machine that reads pictures: the verdict, the pictures sorting themselves into symbols, the machine, and a tape."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from engines.fsm.model.traces import Trace
from engines.picture_tapes.encoder import SYMBOLS
from engines.picture_tapes.snapshot import PictureTapeSnapshot
from engines.picture_tapes.tapes import LENGTH, TAPES, PictureTapes
from engines.tables.pixels import SIDE
from engines.wording import counted
from statelab.figures.fsm import machines, verdicts
from statelab.figures.fsm.diagrams.svg import FONT
from statelab.figures.fsm.tapes import pick_button
from statelab.figures.palette import MUTED, NEGATED, ORIGINAL
from statelab.figures.panel import Html, Panel, explained, marked_if, picture, tag, text_panel, with_numbers

_DIGIT_COLOURS = (ORIGINAL, NEGATED)
_SHADES = 4  # of ink in a drawn picture
_ROWS, _COLUMNS = 7, 7  # of the block of pictures that sorts itself
_CELL, _GAP, _HEADING = 9, 10, 8  # in a picture's pixels: from one to the next, between the sides, and above them
_MACHINE_ROOM = (420, 250)


@lru_cache(512)
def _strokes(shades: bytes) -> tuple[Html, ...]:
    """A path for each shade of ink, with a stroke for each pixel."""
    grid = np.frombuffer(shades, np.uint8).reshape(SIDE, SIDE)
    paths = []
    for shade in range(1, _SHADES + 1):
        pixels = "".join(f"M{column} {row}.5h1" for row, column in np.argwhere(grid == shade))
        paths.append(tag("path", d=pixels, stroke_opacity=f"{shade / _SHADES:.2f}"))
    return tuple(paths)


def _drawn(ink: np.ndarray, colour: str, x: float = 0, y: float = 0) -> Html:
    """Squaring the ink lightens the greys, which keeps a digit's loops open."""
    strokes = _strokes(np.rint(_SHADES * ink**2).astype(np.uint8).tobytes())
    return tag("g", strokes, stroke=colour, transform=f"translate({x:.1f} {y})", shape_rendering="crispEdges")


def verdict_parts(now: PictureTapeSnapshot) -> tuple[str, str]:
    """Whether it worked, or how it is going; and the two scores."""
    score, size = now.score, counted(len(now.machine.states), "state")
    reading = f"reads {score.right} of {score.unseen} new pictures correctly"
    if not now.done and not score.exact:
        wrong = f"{now.errors:,} of {TAPES * LENGTH:,} outputs wrong"
        return "Still learning.", f"It has to find out both what the pictures are and the rule. So far it gets {wrong}."
    if not now.done:
        return "It has found the rule, and is still settling.", f"It {reading}."
    if score.exact:
        first, second = sorted(score.digits)
        untold = f"though nobody told it which is the {first} and which the {second}"
        return "It worked.", f"Its machine of {size} is exactly the rule. It {reading}, {untold}."
    remedy = "Try more states or steps, a lower entropy weight, or another seed."
    return "It did not work.", f"Its machine of {size} is not the rule. It {reading}. {remedy}"


def verdict(now: PictureTapeSnapshot) -> Panel:
    lead, scores = verdict_parts(now)
    words = tag("strong", lead), " ", scores
    if now.done:
        return verdicts.marked("✓" if now.score.exact else "✗", words)
    return text_panel(tag("div.lab-notice.lab-verdict.lab-info", words, role="status"))


def sorting(data: PictureTapes, now: PictureTapeSnapshot) -> Panel:
    """Unseen pictures start as one block in the middle. Each slides to the side of the symbol that it is read as."""
    pictures, labels = data.unseen, data.unseen_labels
    chances = now.chances(pictures)
    block, height = _COLUMNS * _CELL, _HEADING + _ROWS * _CELL
    travel, shown = block + _GAP, _ROWS * _COLUMNS

    marks = []
    for side, symbol in enumerate(SYMBOLS):
        left = side * travel
        box = {"x": left - 1, "y": _HEADING - 1, "width": block + 1, "height": height - _HEADING + 1}
        marks.append(tag("rect", **box, rx=2, fill=MUTED, fill_opacity=0.12))
        heading = {"x": left + block / 2, "y": _HEADING - 3, "font_size": 4.4, "text_anchor": "middle"}
        marks.append(tag("text", f"read as {symbol}", **heading, fill="currentColor"))
    for at in range(shown):
        row, column = divmod(at, _COLUMNS)
        x = column * _CELL + chances[at, 1] * travel
        marks.append(_drawn(pictures[at], _DIGIT_COLOURS[labels[at]], x, _HEADING + row * _CELL))
    view = f"-2 0 {block + travel + 3} {height + 1}"
    svg = tag("svg", marks, xmlns="http://www.w3.org/2000/svg", viewBox=view, font_family=FONT)

    def numbers() -> Iterator[list[object]]:
        yield ["picture", "digit", *(f"probability of {symbol}" for symbol in SYMBOLS)]
        for at, label in enumerate(labels):
            yield [at + 1, data.digits[label], *chances[at].tolist()]

    figure = picture(svg, "Pictures sort themselves", f"{shown} of {len(pictures)} it never trained on")
    words = (
        "It learns to read each picture as one of two symbols, x or y. One in the middle is undecided. "
        f"The colours of the {data.digits[0]}s and {data.digits[1]}s are only for you."
    )
    return with_numbers(explained(figure, words), numbers)


def _first_tape(data: PictureTapes, now: PictureTapeSnapshot) -> Trace:
    """As it is read at this moment. States that it does not visit fade in a diagram."""
    return Trace(now.read(data.training.pictures[data.training.tapes[0]]), ())


def machine(data: PictureTapes, now: PictureTapeSnapshot) -> Panel:
    """The soft machine while it descends, and then the hard one."""
    return machines.leading(now.of_machine, _first_tape(data, now), {}, room=_MACHINE_ROOM)


def soft(data: PictureTapes, now: PictureTapeSnapshot) -> Panel:
    return machines.soft(now.of_machine, _first_tape(data, now), {})


def curves(now: PictureTapeSnapshot) -> Panel:
    return machines.curves(now.of_machine) | {"note": f"smoothed; random start {now.restart + 1} of {now.tried} tried"}


def tape(data: PictureTapes, index: int, now: PictureTapeSnapshot) -> Panel:
    """One of the training tapes, with buttons that lead to its neighbours."""
    reel = data.training
    pictures, wanted = reel.pictures[reel.tapes[index]], [reel.outputs[output] for output in reel.wanted[index]]
    symbols, labels = now.read(pictures), data.training_labels[reel.tapes[index]]
    produced = now.machine.answer(symbols)

    def cell(ink: np.ndarray, label: int) -> Html:
        look = {"viewBox": f"0 0 {SIDE} {SIDE}", "width": 4 * SIDE, "height": 4 * SIDE, "display": "block"}
        drawing = _drawn(ink, _DIGIT_COLOURS[label])
        return tag("td", tag("svg", drawing, **look, role="img", aria_label=f"A handwritten {data.digits[label]}"))

    rows = {
        "picture": map(cell, pictures, labels),
        "read as": (tag("td", symbol) for symbol in symbols),
        "wanted": (tag("td", output) for output in wanted),
        "produced": (
            tag(marked_if(output != right, "td", "lab-wrong"), output)
            for output, right in zip(produced, wanted, strict=True)
        ),
    }
    table = tag("table.lab-tape", [tag("tr", tag("th", name, scope="row"), cells) for name, cells in rows.items()])
    buttons = [
        pick_button(sign, {"tape": (index + move) % TAPES + 1}, hint=hint)
        for sign, move, hint in (("‹", -1, "Previous tape"), ("›", 1, "Next tape"))
    ]
    words = "“Produced” is the machine's answer to the symbols; a wrong one is struck out."
    if now.score.exact and list(produced) != wanted:
        words += " The rule is right, but one misread picture can upset all that follows it."
    return text_panel(
        tag("div.lab-head", tag("span.lab-title", f"Tape {index + 1} of {TAPES}"), tag("span.lab-note"), buttons),
        tag("div.lab-scroll", table, tabindex=0),
        tag("p.lab-what-to-see", words),
    )
