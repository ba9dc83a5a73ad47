"""Phrases that many messages share."""

import difflib
from collections.abc import Iterable, Sequence
from itertools import islice

# A search for near matches reads every known word, at about 30 ms for 20,000.
_MOST_SEARCHES = 20
_MOST_SEARCHED = 20_000


def counted(count: int, noun: str) -> str:
    """`counted(1, "row")` is "1 row", and `counted(2000, "row")` is "2,000 rows"."""
    ending = "" if count == 1 else "s"
    return f"{count:,} {noun}{ending}"


def first_few(names: Iterable[str]) -> str:
    """Enough of a set of files to know it by: "a.txt, b.txt, c.txt"."""
    return ", ".join(islice(names, 3))


def quoted(words: Iterable[str]) -> str:
    """`quoted(["cow", "hay"])` is "'cow', 'hay'"."""
    return ", ".join(map(repr, words))


def with_near_matches(unknown: Sequence[str], known: Sequence[str]) -> str:
    """Each unknown word, with the known ones that are spelled most like it: "'shop' (near: ship), 'zebra'"."""
    parts = [repr(word) for word in unknown]
    for at, word in enumerate(unknown[:_MOST_SEARCHES]):
        if near := difflib.get_close_matches(word, known[:_MOST_SEARCHED]):
            parts[at] += f" (near: {', '.join(near)})"
    return ", ".join(parts)


def shortened(text: str, longest: int) -> str:
    """`shortened("automaton", 5)` is "auto…"."""
    return text if len(text) <= longest else text[: longest - 1] + "…"


def sentence_start(words: str) -> str:
    """With a capital first letter. Unlike `str.capitalize`, it leaves the other letters as they are."""
    return words[:1].upper() + words[1:]
