"""The format of the PAutomaC competition: a line of two counts, and then on each line a length and so many symbols."""

from collections.abc import Sequence

from engines.files.cells import most


def counted_symbols(line: str) -> list[str] | None:
    """`2 a b` gives its two symbols. None unless the line starts with the number of the words after it."""
    length, *symbols = line.split() or [""]
    return symbols if length == str(len(symbols)) else None


def are_counted(lines: Sequence[str]) -> bool:
    """Whether a text's first lines have this format. By chance, lines of one length might all start with it."""
    counts = lines[0].split() if len(lines) > 1 else []
    if len(counts) != 2 or not all(count.isdecimal() for count in counts):
        return False
    fitting = [symbols for symbols in map(counted_symbols, lines[1:]) if symbols is not None]
    is_no_chance = counts[0] == str(len(lines) - 1) or len(set(map(len, fitting))) > 2
    return is_no_chance and most(counted_symbols(line) is not None for line in lines[1:])
