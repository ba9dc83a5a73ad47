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
from engines.tsetlin.autoencoder import Autoencoder
from engines.tsetlin.config import EmbeddingConfig, VectorsConfig
from engines.tsetlin.states import leaning

_ENOUGH_WORDS = 30


def embed_word(data: WordMatrix, target: int, config: EmbeddingConfig) -> Stream[Float[np.ndarray, " feature"]]:
    """Component i is the mean over positive clauses of state(x_i) - state(NOT x_i), less the median of all.

    The word's own literals never move. It is always in its own company, so its component is set to the highest.
    """
    learner = Autoencoder(data, target, config)
    for begin in range(0, config.rounds, learner.stride):
        yield Progress(f"Embedding {data.words[target]}")
        learner.learn(begin, min(begin + learner.stride, config.rounds))
    vector = leaning(learner.states, learner.bank.weights[0] >= 0)
    vector -= np.median(vector)
    vector[target] = np.delete(vector, target).max()
    yield vector.astype(np.float32)


def targets_for(data: WordMatrix, config: VectorsConfig) -> list[int]:
    listed = list(dict.fromkeys(data.find(word, "Words") for word in config.words.replace(",", " ").split()))
    units = data.matrix.shape[0]
    frequent = (word for word in range(len(data.words)) if len(data.units_with(word)) < units)
    targets = listed or [word for word, _ in zip(frequent, range(config.most_frequent), strict=False)]
    if len(targets) < 3:
        raise InputError("Words: vectors are measured against their mean, which takes at least three words. Add more.")
    limits.check_memory(24 * len(targets) * len(data.words), "the number of words or the vocabulary")
    return targets


def comparable(raw: Float[np.ndarray, "word feature"]) -> Float[np.ndarray, "word feature"]:
    """The vectors at length 1, without what all words share, which would swamp a cosine.

    That is the mean and, given enough words to estimate them, the first principal component and half
    (in the exponent) of the differences in spread between components.
    """
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    centred = raw - raw.mean(axis=0)
    if len(raw) >= _ENOUGH_WORDS:
        direction = randomized_svd(centred, 1, random_state=0)[2]
        centred = normalize(centred - centred @ direction.T @ direction)
        centred -= centred.mean(axis=0)
        centred /= np.sqrt(centred.std(axis=0) + 1e-9)
    return normalize(centred)


@dataclass(frozen=True, eq=False)
class Vectors:
    words: tuple[str, ...]
    terms: tuple[str, ...]  # what the components stand for
    unit: Float[np.ndarray, "word feature"]

    def of(self, word: str) -> Float[np.ndarray, " feature"]:
        return self.unit[self.words.index(word)]

    def neighbours(self, word: str, count: int = 10) -> list[tuple[str, float]]:
        cosines = self.unit @ self.of(word)
        nearest = [other for other in np.argsort(-cosines)[: count + 1] if self.words[other] != word]
        return [(self.words[other], float(cosines[other])) for other in nearest[:count]]

    def shared_context(self, first: str, second: str, count: int = 15) -> list[tuple[str, float]]:
        """The features that both words lean towards, by their share of the cosine."""
        both = np.maximum(self.of(first), 0) * np.maximum(self.of(second), 0)
        return [(self.terms[term], float(both[term])) for term in np.argsort(-both)[:count] if both[term] > 0]

    @cached_property
    def plane(self) -> Float[np.ndarray, "word 2"]:
        """The first two principal components."""
        from sklearn.decomposition import PCA

        return PCA(2, svd_solver="randomized", random_state=0).fit_transform(self.unit)

    def word2vec_lines(self) -> Iterator[str]:
        yield f"{len(self.words)} {len(self.terms)}\n"
        for word, vector in zip(self.words, self.unit, strict=True):
            yield "_".join(word.split()) + " %.5g" * len(vector) % tuple(vector.tolist()) + "\n"

    def spearman(self, pairs: Sequence[tuple[str, str, float]]) -> float:
        """The rank correlation of the cosines with people's scores."""
        from scipy.stats import spearmanr

        cosines = [float(self.of(first) @ self.of(second)) for first, second, _ in pairs]
        return float(spearmanr(cosines, [score for *_, score in pairs]).statistic)
