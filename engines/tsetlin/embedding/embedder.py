"""Learning the dense vector of a word."""

from collections.abc import Generator

import numpy as np
from jaxtyping import Float

from engines.errors import InputError
from engines.stream import Progress
from engines.text.vocabulary import WordMatrix
from engines.tsetlin.config import EmbeddingConfig, VectorsConfig
from engines.tsetlin.embedding.autoencoder import Autoencoder
from engines.tsetlin.embedding.drift import DRIFT_TERMS, Drift
from engines.tsetlin.state_statistics import state_difference

VERSION = 1  # raise it when the same data and settings give other vectors, so that unfinished work is not mixed in


class Embedder:
    """What all words of one corpus share. No embedded word has a say in another's vector."""

    def __init__(self, data: WordMatrix, config: EmbeddingConfig) -> None:
        self.data = data
        self.config = config
        self.drift = Drift(data.example_share(config.window))

    def embed(self, target: int) -> Generator[Progress, None, Float[np.ndarray, " feature"]]:
        """Train one autoencoder, and return its word's vector.

        Before the drift is removed, component i is the mean over positive clauses of state(x_i) - state(NOT x_i).
        """
        learner, rounds = Autoencoder(self.data, target, self.config), self.config.rounds
        for begin in range(0, rounds, learner.rounds_per_call):
            yield Progress(f"Embedding {self.data.words[target]}")
            learner.learn(begin, min(begin + learner.rounds_per_call, rounds))
        differences = state_difference(learner.states(), learner.bank.weights[0] >= 0)
        return self.drift.removed_from(differences, target).astype(np.float32)


def words_to_embed(data: WordMatrix, config: VectorsConfig) -> list[int]:
    """The columns of the listed words or, if none are listed, of the most frequent that some unit lacks."""
    if len(data.words) - 1 <= DRIFT_TERMS:
        raise InputError(
            f"Vectors need a vocabulary of at least {DRIFT_TERMS + 2} words, and this one has {len(data.words)}. "
            "Use a larger vocabulary or corpus."
        )
    listed = data.find_all(config.words.replace(",", " ").split(), "Words")
    targets = listed or np.flatnonzero(data.unit_share < 1)[: config.most_frequent].tolist()
    if not targets:
        raise InputError(f"Every {data.unit} holds the same words, so none can be learned. Use a larger corpus.")
    return targets
