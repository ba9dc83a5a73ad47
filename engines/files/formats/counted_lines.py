"""The format of the PAutomaC competition: a line of two counts, and then on each line a length and so many symbols."""

from collections.abc import Sequence

from engines.files.cells import FIRST_LINES, most


def counted_symbols(line: str) -> list[str] | None:
    """`2 a b` gives its two symbols. None unless the line starts with the number of the words after it."""
    length, *symbols = line.split() or [""]
    return symbols if length == str(len(symbols)) else None


def counts_in(line: str) -> list[int]:
    """How many sequences and how many symbols a first line announces. Empty if it is no line of counts."""
    words = line.split()
    are_counts = len(words) == 2 and all(word.isdecimal() and len(word) < 20 for word in words)
    return list(map(int, words)) if are_counts else []


def are_counted(lines: Sequence[str]) -> bool:
    """Whether a text's lines have this format. A part of such a file may lack the counts.

    By chance, lines of event numbers might start with their length, if they are of only one or two lengths.
    Then the counts must be true.
    """
    counts = counts_in(lines[0]) if lines else []
    sample = [counted_symbols(line) for line in lines[bool(counts) : FIRST_LINES]]
    fitting = [symbols for symbols in sample if symbols is not None]
    if len(set(map(len, fitting))) > 2:
        return most(symbols is not None for symbols in sample) if counts else len(fitting) == len(sample)
    if not counts or counts[0] != len(lines) - 1:
        return False
    numbers = (int(symbol[:20]) for symbols in fitting for symbol in symbols if symbol.isdecimal())
    return most(symbols is not None for symbols in sample) and max(numbers, default=0) <= counts[1]
