"""Where in a text its features stand."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from engines.text.pieces import piece_length, pieces_of
from engines.text.words import word_spans

_FAINTEST = 0.15  # of the strongest highlight


class Highlight(NamedTuple):
    """A word or phrase of a text, and the votes that it accounts for."""

    start: int
    end: int
    term: str
    votes: float


def _with_pieces_in_words(votes: Mapping[str, float], words: set[str]) -> dict[str, float]:
    """Each piece's votes are shared among the words that hold it."""
    length = piece_length(list(votes))
    pieces = {word: set(pieces_of(word, length)) & votes.keys() for word in words} if length else {}
    holders = Counter(piece for own in pieces.values() for piece in own)
    gathered = dict(votes)
    for word, own in pieces.items():
        gathered[word] = votes.get(word, 0) + sum(votes[piece] / holders[piece] for piece in sorted(own))
    return gathered


def highlights(text: str, votes: Mapping[str, float], longest: int) -> list[Highlight]:
    """Where the terms that moved votes stand in a text without markup. Of two that overlap, the stronger is kept."""
    words = list(word_spans(text))
    votes = _with_pieces_in_words(votes, {span.word for span in words})
    found = []
    for first in range(len(words)):
        for last in range(first, min(first + longest, len(words))):
            term = " ".join(span.word for span in words[first : last + 1])
            if votes.get(term):
                found.append(Highlight(words[first].start, words[last].end, term, votes[term]))
    found.sort(key=lambda mark: -abs(mark.votes))
    taken = np.zeros(len(text), bool)
    kept = []
    for mark in found:
        if abs(mark.votes) >= _FAINTEST * abs(found[0].votes) and not taken[mark.start : mark.end].any():
            taken[mark.start : mark.end] = True
            kept.append(mark)
    return sorted(kept)
