"""Pieces of words, or character n-grams. They let "Regierung" and "regieren" share a feature, in any language.

A piece is written with … wherever its word may go on: "reg…", "…gier…", "…ung". No word holds that sign.
"""

from collections.abc import Sequence

MORE = "…"
_LONGEST_WORD = 40  # longer ones are addresses and encoded files


def pieces_of(word: str, length: int) -> list[str]:
    """`pieces_of("films", 4)` is ["fil…", "…film…", "…ilms…", "…lms"]. A word that fits in one piece has none."""
    if not length - 2 < len(word) <= _LONGEST_WORD:
        return []
    inner = [f"{MORE}{word[start : start + length]}{MORE}" for start in range(len(word) - length + 1)]
    letters = length - 1  # at either end, the edge counts as a character
    return [word[:letters] + MORE, *inner, MORE + word[-letters:]] if letters else inner


def piece_length(names: Sequence[str]) -> int:
    """The length of the pieces among these features; 0 if there are none. One … and one edge count alike."""
    piece = next((name for name in names if MORE in name), None)
    return 0 if piece is None else len(piece.strip(MORE)) + 2 - piece.count(MORE)


def word_lines(names: Sequence[str]) -> str:
    """The whole words among these features, each between two line breaks. One text is quick to search."""
    words = (name for name in names if MORE not in name and " " not in name and len(name) <= _LONGEST_WORD)
    return "\n".join(["", *words, ""])


def spelled_out(piece: str, lines: str) -> str:
    """A piece with the first of the `word_lines` that holds it, if any does: "…gier… (as in regierung)"."""
    letters = f"\n{piece}\n".replace(f"\n{MORE}", "").replace(f"{MORE}\n", "")  # a word's edge stays a line break
    if (found := lines.find(letters)) < 0:
        return piece
    start = lines.rindex("\n", 0, found + 1) + 1
    word = lines[start : lines.index("\n", start)]
    return f"{piece} (as in {word})"
