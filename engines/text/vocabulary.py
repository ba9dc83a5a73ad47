"""A corpus as the word autoencoder sees it: which of the commonest words each unit holds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from jaxtyping import Bool, Int
from scipy import sparse

from engines.errors import InputError
from engines.text.corpus import Corpus
from engines.text.index import layout
from engines.text.index.corpus import IndexedCorpus
from engines.text.lists import Lists
from engines.text.tokens import presence_matrix
from engines.text.words import SENTENCE_END, STOP_WORDS, typed_terms
from engines.wording import quoted, with_near_matches


@dataclass(frozen=True, eq=False)
class WordMatrix:
    """Which units hold which words. A word's column is its place in `words`.

    An index may know more words than the vocabulary has. They count for nothing, and nor does a unit with no others.
    """

    words: tuple[str, ...]  # the vocabulary, most frequent first
    by_unit: Lists  # each unit's columns
    by_word: Lists  # each column's units, in order
    blank: Int[np.ndarray, " unit"]  # those that hold none of `words`
    unit: str  # "sentence" or "document"
    rarer_words: tuple[str, ...]  # the words that a larger vocabulary would add, in that order
    stop_words: frozenset[str]  # those of the corpus that were left out

    @cached_property
    def index(self) -> dict[str, int]:
        """Each word's column."""
        return {word: column for column, word in enumerate(self.words)}

    @property
    def unit_count(self) -> int:
        return self.by_unit.size - len(self.blank)

    @property
    def matrix(self) -> sparse.csr_array:
        """All of it in memory: `matrix[u, w]` says whether the u-th unit that is not blank holds `words[w]`."""
        return self.words_in(np.delete(np.arange(self.by_unit.size), self.blank)).as_matrix(len(self.words))

    @cached_property
    def unit_counts(self) -> Int[np.ndarray, " word"]:
        """For each word, how many units hold it."""
        return np.diff(self.by_word.starts[: len(self.words) + 1])

    @cached_property
    def unit_share(self) -> np.ndarray:
        """For each word, the share of the units that hold it: 0.01 for a word in one sentence of a hundred."""
        return self.unit_counts / self.unit_count

    def example_share(self, window: int) -> np.ndarray:
        """For each word, the chance of being in an example that merges `window` random units."""
        return 1 - (1 - self.unit_share) ** window

    def widest_window(self, at_most: int) -> int:
        """The most units that an example may merge and still lack a word of the text more often than not.

        An example that holds most words anyway looks the same with the target and without it.
        Common words count for more in this mean, by their `unit_share`, since they are the likeliest company.
        """
        for window in range(at_most, 1, -1):
            if np.average(self.example_share(window), weights=self.unit_share) < 0.5:
                return window
        return 1

    def units_with(self, column: int) -> Int[np.ndarray, " unit"]:
        """The units that hold `words[column]`, in order."""
        return self.by_word.at(column)

    def words_in(self, units: Int[np.ndarray, " unit"]) -> Lists:
        """The columns that each of these units holds."""
        return self.by_unit.take(units, below=len(self.words))

    def find(self, typed: str) -> int:
        """The column of one target word, however it is capitalised: `find(" Ship")` is `index["ship"]`."""
        if len(typed_terms(",".join(typed.split()))) != 1:
            raise InputError(f"Target word: type one word, such as {self.words[0]!r}.")
        return self.find_all(typed.split(), "Target word")[0]

    def find_all(self, typed: Iterable[str], setting: str) -> list[int]:
        """The columns of the words to learn, each once. One error, headed by `setting`, names all that cannot be."""
        words = list(dict.fromkeys(typed_terms(",".join(typed))))
        if problems := self._problems_with(words):
            raise InputError(f"{setting}: {' '.join(problems)}")
        return [self.index[word] for word in words]

    def _problems_with(self, words: list[str]) -> list[str]:
        """One sentence for each reason why some of `words` cannot be learned, with the remedy that fits it."""
        unknown = [word for word in words if word not in self.index]
        rarer_words = self.rarer_words if unknown else ()
        size_needed = {word: size for size, word in enumerate(rarer_words, start=len(self.words) + 1)}
        problems = []
        if absent := [word for word in unknown if word not in size_needed and word not in self.stop_words]:
            problems.append(
                f"The corpus does not contain {with_near_matches(absent, self.words)}. "
                f"Use words that it has, such as {self.words[0]!r}."
            )
        if rare := [word for word in unknown if word in size_needed]:
            problems.append(
                f"The vocabulary of the {len(self.words):,} most frequent words does not reach "
                f"{with_near_matches(rare, self.words)}. {self._how_to_reach(max(size_needed[word] for word in rare))}"
            )
        if stopped := [word for word in unknown if word in self.stop_words]:
            problems.append(f"English stop words are left out, {quoted(stopped)} too. Turn on 'Keep stop words'.")
        if everywhere := [word for word in words if word in self.index and self.unit_share[self.index[word]] == 1]:
            problems.append(
                f"Every {self.unit} holds {quoted(everywhere)}, which leaves nothing to compare with. "
                "Use words that some of them lack."
            )
        return problems

    def _how_to_reach(self, size: int) -> str:
        return f"Raise it to {size:,}."


@dataclass(frozen=True, eq=False)
class MappedWordMatrix(WordMatrix):
    """One whose lists are the files of an index."""

    source: IndexedCorpus

    def _how_to_reach(self, size: int) -> str:
        if size <= self.source.manifest.words:
            return super()._how_to_reach(size)
        return f"Make the index anew with --vocabulary {size}, and raise it to that."

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets no copy of the lists, but maps them itself."""
        return _mapped, (self.source, len(self.words))


def _mapped(corpus: IndexedCorpus, size: int) -> MappedWordMatrix:
    corpus.check_unchanged()
    words, size = corpus.words(), min(size, corpus.manifest.words)
    return MappedWordMatrix(
        words=words[:size],
        by_unit=Lists(corpus.mapped_for_draws(layout.UNIT_STARTS), corpus.mapped_for_draws(layout.UNIT_WORDS)),
        by_word=Lists(corpus.mapped(layout.WORD_STARTS), corpus.mapped(layout.WORD_UNITS)),
        blank=corpus.units_without_any(size),
        unit=corpus.manifest.unit,
        rarer_words=words[size:],
        stop_words=frozenset(corpus.manifest.stop_words),
        source=corpus,
    )


def left_out(words: Sequence[str], keep_stop_words: bool) -> Bool[np.ndarray, " word"]:
    """Which of a tokeniser's words can be in no vocabulary."""
    unwanted = {SENTENCE_END} if keep_stop_words else {SENTENCE_END, *STOP_WORDS}
    return np.array([word in unwanted for word in words])


def by_frequency(
    words: Sequence[str], occurrences: Int[np.ndarray, " word"], keep_stop_words: bool
) -> tuple[Int[np.ndarray, " rank"], frozenset[str]]:
    """The places of the words that can be in a vocabulary, the most frequent first; and the stop words that cannot."""
    counts = np.where(left_out(words, keep_stop_words), 0, occurrences)
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    if len(order) < 2:
        raise InputError(
            "The vocabulary is empty: the corpus has fewer than two different words, stop words aside. "
            "Check the text column, or use a larger corpus."
        )
    return order, frozenset() if keep_stop_words else STOP_WORDS.intersection(words)


def _counted(corpus: Corpus, size: int, unit: str, keep_stop_words: bool) -> WordMatrix:
    tokens = corpus.tokens
    order, stop_words = by_frequency(tokens.words, np.bincount(tokens.ids), keep_stop_words)
    words, chosen = tuple(tokens.words[number] for number in order.tolist()), order[:size]
    columns = np.full(len(tokens.words), -1, np.int32)
    columns[chosen] = np.arange(len(chosen))
    matrix = presence_matrix(columns[tokens.ids], tokens.unit_starts(unit), len(chosen))
    by_unit = Lists.of(matrix).without_empty()
    by_word = by_unit.transposed(len(chosen))
    return WordMatrix(words[:size], by_unit, by_word, np.zeros(0, np.int32), unit, words[size:], stop_words)


def word_matrix(corpus: Corpus, size: int, unit: str, keep_stop_words: bool) -> WordMatrix:
    """The `size` most frequent words, in each "sentence" or "document" that holds any of them.

    By sentence, "Cats purr. Cats sleep." gives the words (cats, purr, sleep) and the rows [1 1 0] and [1 0 1].
    An index gives the same as the text that it was made from, but no more words than it has kept.
    """
    key = ("words", size, unit, keep_stop_words)
    if isinstance(corpus, IndexedCorpus):
        corpus.check_suits(unit, keep_stop_words)
        return corpus.derived(key, lambda: _mapped(corpus, size))
    return corpus.derived(key, lambda: _counted(corpus, size, unit, keep_stop_words))
