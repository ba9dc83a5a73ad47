"""A corpus as the word autoencoder sees it: which of the commonest words each unit holds."""

import difflib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from engines.errors import InputError
from engines.text.corpus import Corpus
from engines.text.tokens import presence
from engines.text.words import STOP_WORDS, normal


@dataclass(frozen=True, eq=False)
class WordMatrix:
    words: tuple[str, ...]  # most frequent first
    matrix: sparse.csr_array

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    @cached_property
    def _by_word(self) -> sparse.csc_array:
        return self.matrix.tocsc()

    def units_with(self, number: int) -> np.ndarray:
        columns = self._by_word
        return columns.indices[columns.indptr[number] : columns.indptr[number + 1]]

    def find(self, typed: str, place: str = "Target word") -> int:
        word = normal(typed.strip())
        if word in self.index:
            return self.index[word]
        if not word or len(word.split()) > 1:
            raise InputError(f"{place}: type one word, such as {self.words[0]!r}.")
        if word in STOP_WORDS:
            raise InputError(
                f"{place}: {word!r} is not in the vocabulary, which leaves out English stop words. "
                "Pick another word, or turn on 'Keep stop words'."
            )
        similar = difflib.get_close_matches(word, self.words[:20_000]) or self.words[:3]
        raise InputError(
            f"{place}: {word!r} is not in the vocabulary, the {len(self.words):,} most frequent words. "
            f"Raise the vocabulary size, or try {', '.join(similar)}."
        )


def word_matrix(corpus: Corpus, size: int, sentences: bool, keep_stop_words: bool) -> WordMatrix:
    def build() -> WordMatrix:
        tokens = corpus.tokens
        counts = np.bincount(tokens.ids, minlength=len(tokens.words))
        counts[0] = 0
        if not keep_stop_words:
            counts[[number for number, word in enumerate(tokens.words) if word in STOP_WORDS]] = 0
        chosen = np.argsort(-counts, kind="stable")[: min(size, np.count_nonzero(counts))]
        if len(chosen) < 2:
            raise InputError(
                "The vocabulary is empty: the corpus has fewer than two different words, stop words aside. "
                "Check the text column, or use a larger corpus."
            )
        columns = np.full(len(counts), -1, np.int32)
        columns[chosen] = np.arange(len(chosen))
        starts = tokens.sentence_starts if sentences else tokens.starts
        matrix = presence(columns[tokens.ids], starts, len(chosen))
        return WordMatrix(tuple(tokens.words[number] for number in chosen), matrix[np.diff(matrix.indptr) > 0])

    return corpus.derived(("words", size, sentences, keep_stop_words), build)
