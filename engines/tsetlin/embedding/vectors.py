"""Dense word vectors, and what can be read from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Float

from engines import limits
from engines.errors import InputError
from engines.text.words import normalise
from engines.tsetlin.embedding import word2vec
from engines.wording import with_near_matches


@dataclass(frozen=True, eq=False)
class Vectors:
    """One row of length 1 per word, so that a dot product is a cosine."""

    words: tuple[str, ...]
    terms: tuple[str, ...]  # what the components stand for
    matrix: Float[np.ndarray, "word feature"]

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def row(self, word: str) -> int:
        """The place of one of `words`, however it is capitalised."""
        row = self._rows.get(word, self._rows.get(normalise(word)))
        if row is None:
            raise InputError(
                f"{with_near_matches([word], self.words)} was not embedded. "
                f"Choose one that was, such as {self.words[0]!r}."
            )
        return row

    def vector(self, word: str) -> Float[np.ndarray, " feature"]:
        """The row of one of `words`."""
        return self.matrix[self.row(word)]

    def cosine(self, first: str, second: str) -> float:
        """1 for words in the same company, and about 0 for unrelated ones."""
        return float(self.vector(first) @ self.vector(second))

    def neighbours(self, word: str, count: int = 10) -> list[tuple[str, float]]:
        """The other words with the highest cosine, as in [("gore", 0.31), ("comedy", 0.05)]."""
        own = self.row(word)
        cosines = self.matrix @ self.matrix[own]
        nearest = [row for row in np.argsort(-cosines) if row != own]
        return [(self.words[row], float(cosines[row])) for row in nearest[:count]]

    def shared_context(self, first: str, second: str, count: int = 15) -> list[tuple[str, float]]:
        """The features that are positive for both words, by their share of the cosine: first_i · second_i."""
        shares = np.maximum(self.vector(first), 0) * np.maximum(self.vector(second), 0)
        largest = np.argsort(-shares)[:count]
        return [(self.terms[feature], float(shares[feature])) for feature in largest if shares[feature] > 0]

    @cached_property
    def plane(self) -> Float[np.ndarray, "word 2"]:
        """The first two principal components. Two words lie on a line, and one at the origin."""
        from sklearn.utils.extmath import randomized_svd

        if self.matrix.nbytes > limits.in_force().run_bytes / 2:  # it is mapped, and centring would copy it
            raise InputError("These vectors are too large to draw a map of. Embed fewer words, or give dimensions.")
        components = min(len(self.words) - 1, 2)
        points = np.zeros((len(self.words), 2))
        if components:
            directions, lengths, _ = randomized_svd(self.matrix - self.matrix.mean(axis=0), components, random_state=0)
            points[:, :components] = directions * lengths
        return points

    def word2vec_lines(self) -> Iterator[str]:
        """word2vec's text format, which gensim reads: a line of the two sizes, then "cow 0.12 -0.03 ..."."""
        limits.claim(2 * word2vec.TEXT_BYTES * self.matrix.size)  # as lines, and then joined
        return (line.decode() for line in word2vec.lines(self.words, len(self.terms), [self.matrix]))

    def spearman(self, pairs: Sequence[tuple[str, str, float]]) -> float:
        """The rank correlation of the cosines with people's scores, given as ("tiger", "cat", 7.35)."""
        from scipy.stats import spearmanr

        cosines = [self.cosine(first, second) for first, second, _ in pairs]
        scores = [score for _, _, score in pairs]
        return float(spearmanr(cosines, scores).statistic)
