"""A corpus as the word autoencoder sees it: which of the commonest words each unit holds."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Int
from scipy import sparse

from engines.errors import InputError
from engines.text.corpus import Corpus
from engines.text.tokens import presence_matrix
from engines.text.words import STOP_WORDS, typed_terms
from engines.wording import quoted, with_near_matches


@dataclass(frozen=True, eq=False)
class WordMatrix:
    """`matrix[u, w]` says whether unit u holds `words[w]`."""

    words: tuple[str, ...]  # the vocabulary, most frequent first
    matrix: sparse.csr_array
    unit: str  # "sentence" or "document"
    rarer_words: tuple[str, ...]  # the words that a larger vocabulary would add, in that order
    stop_words: frozenset[str]  # those of the corpus that were left out

    @cached_property
    def index(self) -> dict[str, int]:
        """Each word's column."""
        return {word: column for column, word in enumerate(self.words)}

    @cached_property
    def _by_word(self) -> sparse.csc_array:
        return self.matrix.tocsc()

    @cached_property
    def unit_share(self) -> np.ndarray:
        """For each word, the share of the units that hold it: 0.01 for a word in one sentence of a hundred."""
        return np.diff(self._by_word.indptr) / self.matrix.shape[0]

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
        """The rows that hold `words[column]`, in order."""
        begin, end = self._by_word.indptr[column : column + 2]
        return self._by_word.indices[begin:end]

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
                f"{with_near_matches(rare, self.words)}. Raise it to {max(size_needed[word] for word in rare):,}."
            )
        if stopped := [word for word in unknown if word in self.stop_words]:
            problems.append(f"English stop words are left out, {quoted(stopped)} too. Turn on 'Keep stop words'.")
        if everywhere := [word for word in words if word in self.index and self.unit_share[self.index[word]] == 1]:
            problems.append(
                f"Every {self.unit} holds {quoted(everywhere)}, which leaves nothing to compare with. "
                "Use words that some of them lack."
            )
        return problems


def word_matrix(corpus: Corpus, size: int, unit: str, keep_stop_words: bool) -> WordMatrix:
    """The `size` most frequent words, in each "sentence" or "document" that holds any of them.

    By sentence, "Cats purr. Cats sleep." gives the words (cats, purr, sleep) and the rows [1 1 0] and [1 0 1].
    """

    def build() -> WordMatrix:
        tokens = corpus.tokens
        stop_words = frozenset() if keep_stop_words else STOP_WORDS.intersection(tokens.words)
        counts = np.bincount(tokens.ids, minlength=len(tokens.words))
        counts[0] = 0  # the end of a sentence
        counts[[word in stop_words for word in tokens.words]] = 0
        by_frequency = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        chosen = by_frequency[:size]
        if len(chosen) < 2:
            raise InputError(
                "The vocabulary is empty: the corpus has fewer than two different words, stop words aside. "
                "Check the text column, or use a larger corpus."
            )
        columns = np.full(len(counts), -1, np.int32)
        columns[chosen] = np.arange(len(chosen))
        starts = tokens.sentence_starts if unit == "sentence" else tokens.starts
        matrix = presence_matrix(columns[tokens.ids], starts, len(chosen))
        holds_a_word = np.diff(matrix.indptr) > 0
        words = tuple(tokens.words[number] for number in by_frequency.tolist())
        return WordMatrix(words[:size], matrix[holds_a_word], unit, words[size:], stop_words)

    return corpus.derived(("words", size, unit, keep_stop_words), build)
