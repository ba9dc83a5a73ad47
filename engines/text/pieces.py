"""Pieces of words, or character n-grams. They let "Regierung" and "regieren" share a feature, in any language.

A piece is written with … wherever its word may go on: "reg…", "…gier…", "…ung". No word holds that sign.
"""

from collections.abc import Sequence

MORE = "…"
_EDGE = " "  # a word's two ends each count as a character
_LONGEST_WORD = 40  # longer ones are addresses and encoded files


def pieces_of(word: str, length: int) -> list[str]:
    """`pieces_of("films", 4)` is ["fil…", "…film…", "…ilms…", "…lms"]. A word that fits in one piece has none."""
    edged = _EDGE + word + _EDGE
    if len(edged) <= length or len(word) > _LONGEST_WORD:
        return []
    windows = (edged[start : start + length] for start in range(len(edged) - length + 1))
    return [
        (MORE + window + MORE).replace(MORE + _EDGE, "").replace(_EDGE + MORE, "")
        for window in windows
        if window != _EDGE
    ]


def piece_length(names: Sequence[str]) -> int:
    """The length of the pieces among these features; 0 if there are none. One … and one edge count alike."""
    piece = next((name for name in names if MORE in name), None)
    return 0 if piece is None else len(piece.strip(MORE)) + 2 - piece.count(MORE)
