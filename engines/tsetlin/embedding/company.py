"""The company that a word keeps, found by counting. It is the yardstick for what an autoencoder learns."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy.special import bdtrc

from engines.text.corpus import Corpus
from engines.text.vocabulary import WordMatrix
from engines.text.words import SENTENCE_END, Span, normalise, strip_markup, word_spans

_FALSE_ALARMS = 0.05  # the chance that luck alone gives a word any companion at all
_MOST_CHECKED = 10
_DOCUMENTS_READ = 30
_UNITS_AT_ONCE = 1 << 16
_REACH = 70  # characters of an example on either side of the word


@dataclass(frozen=True)
class Company:
    """A word, and the `companions` that share a unit with it more often than luck explains."""

    word: str
    companions: tuple[str, ...]  # the surest first
    unit: str  # "sentence" or "document"
    units: int  # that hold the word

    @property
    def findable(self) -> int:
        """How many guesses can be confirmed at best."""
        return min(len(self.companions), _MOST_CHECKED)

    @property
    def checked(self) -> int:
        """How many of a machine's best guesses to check.

        A small text proves only some of a word's true company, so there is room for as many unproved words again.
        """
        return min(2 * len(self.companions), _MOST_CHECKED)

    def confirmed(self, best_first: Sequence[str]) -> list[str]:
        """The companions among a machine's best guesses."""
        return [word for word in best_first[: self.checked] if word in self.companions]


def count_company(data: WordMatrix, target: int) -> Company:
    """The words that pass a binomial test, with Bonferroni's correction for testing every word.

    The target's units hold the share p of all other words. By luck alone, a word that is in n units is in
    Binomial(n, p) of the target's. A share of words, not of units, allows for the target's units being long.
    The correction keeps the test valid for words that a machine picked from this very text.
    """
    units = data.units_with(target)
    together, overall = np.zeros(len(data.words), int), data.unit_counts.astype(int)
    for first in range(0, len(units), _UNITS_AT_ONCE):
        together += np.bincount(data.words_in(units[first : first + _UNITS_AT_ONCE]).items, minlength=len(together))
    together[target] = overall[target] = 0
    met = np.flatnonzero(together)
    share = together.sum() / overall.sum()
    by_luck = bdtrc(together[met] - 1, overall[met], share)  # the chance of so many or more
    passed = met[by_luck < _FALSE_ALARMS / len(data.words)]
    excess = (together[passed] - share * overall[passed]) / np.sqrt(overall[passed])  # tiny chances round to 0
    companions = tuple(data.words[word] for word in passed[np.argsort(-excess, kind="stable")])
    return Company(data.words[target], companions, data.unit, len(units))


def _sentences(text: str) -> Iterator[list[Span]]:
    """Each sentence's words, and its closing stop if it has one."""
    sentence: list[Span] = []
    for span in word_spans(text):
        sentence.append(span)
        if span.word == SENTENCE_END:
            yield sentence
            sentence = []
    yield sentence


def _excerpts(text: str, word: str) -> Iterator[tuple[str, set[str]]]:
    """Each sentence that holds the word, cut short far from it, and the words that are left."""
    for sentence in _sentences(text):
        if own := next((span for span in sentence if span.word == word), None):
            near = [span for span in sentence if abs(span.start - own.start) <= _REACH]
            before, after = ("" if near[end] == sentence[end] else "…" for end in (0, -1))
            excerpt = " ".join(text[near[0].start : near[-1].end].split())
            yield before + excerpt + after, {span.word for span in near}


def _likely_to_hold(texts: Sequence[str], word: str) -> Iterator[str]:
    """A quick search, since a corpus whose counts were cached has never been cut into words."""
    alone = re.compile(rf"(?<![a-z]){re.escape(word)}(?![a-z])" if word.isascii() else re.escape(word))
    return (text for text in texts if word in (plain := normalise(text)) and alone.search(plain))


def example_sentence(corpus: Corpus, company: Company) -> str:
    """Of the first sentences that hold the word, the one with most of its surest companions. Whole ones lead."""
    texts = map(strip_markup, islice(_likely_to_hold(corpus.texts, company.word), _DOCUMENTS_READ))
    excerpts = (excerpt for text in texts for excerpt in _excerpts(text, company.word))

    def merit(excerpt: tuple[str, set[str]]) -> tuple[bool, int]:
        text, words = excerpt
        return "…" not in text, len(words.intersection(company.companions[:_MOST_CHECKED]))

    return max(excerpts, key=merit, default=("", set()))[0]
