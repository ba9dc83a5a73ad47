"""One set of colours for light and dark, from Okabe and Ito's and Paul Tol's colour-blind-safe palettes.

Colour is never the only signal: states also carry a letter, and negations a "NOT", a dash or a diamond.
"""

ORIGINAL, NEGATED = "#2a85c9", "#e07b00"
HALVES = (("original", ORIGINAL), ("negated", NEGATED))
ACCENT, WRONG, MUTED = "#009e73", "#d55e00", "#8b919b"
SERIES = (ACCENT, "#cc79a7", "#8877dd", "#b8a000", "#44aa99", "#aa4499", "#999933", MUTED)
DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")

# Light enough for black lettering.
_STATES = (
    "#77aadd",
    "#ee8866",
    "#44bb99",
    "#eedd88",
    "#ffaabb",
    "#99ddff",
    "#bbcc33",
    "#c3a6e0",
    "#aaaa00",
    "#cccccc",
)


def state_colour(index: int) -> str:
    return _STATES[index % len(_STATES)]


def faded(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"
