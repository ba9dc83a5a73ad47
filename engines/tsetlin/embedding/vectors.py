"""Dense word vectors from the autoencoder's automata, and what can be read from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Float

from engines import limits
from engines.errors import InputError
from engines.stream import Progress, Stream
from engines.text.vocabulary import WordMatrix
from engines.tsetlin.config import EmbeddingConfig, VectorsConfig
from engines.tsetlin.embedding.autoencoder import Autoencoder
from engines.tsetlin.state_statistics import state_difference

_DRIFT_TERMS = 3  # a + b·p + c·p²


def embed_word(data: WordMatrix, target: int, config: EmbeddingConfig) -> Stream[Float[np.ndarray, " feature"]]:
    """Train one autoencoder, and yield its word's vector. No other embedded word has a say in it.

    Before `remove_drift`, component i is the mean over positive clauses of state(x_i) - state(NOT x_i).
    """
    learner = Autoencoder(data, target, config)
    for begin in range(0, config.rounds, learner.rounds_per_call):
        yield Progress(f"Embedding {data.words[target]}")
        learner.learn(begin, min(begin + learner.rounds_per_call, config.rounds))
    differences = state_difference(learner.states(), learner.bank.weights[0] >= 0)
    yield remove_drift(differences, data.example_share(config.window), target).astype(np.float32)


def remove_drift(
    differences: Float[np.ndarray, " feature"], base_rates: Float[np.ndarray, " feature"], target: int
) -> Float[np.ndarray, " feature"]:
    """What is left of the state differences d once the features' base rates p have explained what they can.

    A common feature stands high whatever the target is, which would swamp a cosine. So, at length 1,

        vector_i = (d_i - a - b·p_i - c·p_i²) / p_i^¼

    where a, b and c make that vector shortest. The divisor evens out the larger swings of common features.
    The target's own literals never move; it is always in its own company, so it gets the highest component.
    """
    others = np.arange(len(differences)) != target
    scale = base_rates[others] ** 0.25
    scaled = differences[others] / scale
    drift_terms = np.vander(base_rates[others], _DRIFT_TERMS) / scale[:, None]
    coefficients = np.linalg.lstsq(drift_terms, scaled)[0]
    residuals = np.round(scaled - drift_terms @ coefficients, 6)  # so that an exact fit leaves zeros
    vector = np.insert(residuals, target, residuals.max())
    return vector / (np.linalg.norm(vector) or 1)


def words_to_embed(data: WordMatrix, config: VectorsConfig) -> list[int]:
    """The columns of the listed words or, if none are listed, of the most frequent that some unit lacks."""
    if len(data.words) - 1 <= _DRIFT_TERMS:
        raise InputError(
            f"Vectors need a vocabulary of at least {_DRIFT_TERMS + 2} words, and this one has {len(data.words)}. "
            "Use a larger vocabulary or corpus."
        )
    listed = data.find_all(config.words.replace(",", " ").split(), "Words")
    targets = listed or np.flatnonzero(data.unit_share < 1)[: config.most_frequent].tolist()
    if not targets:
        raise InputError(f"Every {data.unit} holds the same words, so none can be learned. Use a larger corpus.")
    return targets


@dataclass(frozen=True, eq=False)
class Vectors:
    """One row of length 1 per word, so that a dot product is a cosine."""

    words: tuple[str, ...]
    terms: tuple[str, ...]  # what the components stand for
    matrix: Float[np.ndarray, "word feature"]

    def vector(self, word: str) -> Float[np.ndarray, " feature"]:
        """The row of one of `words`."""
        return self.matrix[self.words.index(word)]

    def cosine(self, first: str, second: str) -> float:
        """1 for words in the same company, and about 0 for unrelated ones."""
        return float(self.vector(first) @ self.vector(second))

    def neighbours(self, word: str, count: int = 10) -> list[tuple[str, float]]:
        """The other words with the highest cosine, as in [("gore", 0.31), ("comedy", 0.05)]."""
        cosines = self.matrix @ self.vector(word)
        nearest = [row for row in np.argsort(-cosines) if self.words[row] != word]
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

        components = min(len(self.words) - 1, 2)
        points = np.zeros((len(self.words), 2))
        if components:
            directions, lengths, _ = randomized_svd(self.matrix - self.matrix.mean(axis=0), components, random_state=0)
            points[:, :components] = directions * lengths
        return points

    def word2vec_lines(self) -> Iterator[str]:
        """word2vec's text format, which gensim reads: a line of the two sizes, then "cow 0.12 -0.03 ..."."""
        limits.claim(2 * 12 * self.matrix.size)  # 12 characters a number, as lines and then joined
        yield f"{len(self.words)} {len(self.terms)}\n"
        number_formats = " %.5g" * len(self.terms)
        for word, vector in zip(self.words, self.matrix, strict=True):
            name = "_".join(word.split())
            numbers = number_formats % tuple(vector.tolist())
            yield f"{name}{numbers}\n"

    def spearman(self, pairs: Sequence[tuple[str, str, float]]) -> float:
        """The rank correlation of the cosines with people's scores, given as ("tiger", "cat", 7.35)."""
        from scipy.stats import spearmanr

        cosines = [self.cosine(first, second) for first, second, _ in pairs]
        scores = [score for _, _, score in pairs]
        return float(spearmanr(cosines, scores).statistic)
