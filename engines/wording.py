"""Phrases that many messages share."""

from collections.abc import Iterable
from itertools import islice


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def first_few(names: Iterable[str]) -> str:
    """Enough of a set of files to know it by."""
    return ", ".join(islice(names, 3))
