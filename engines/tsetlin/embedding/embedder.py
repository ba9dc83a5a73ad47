"""Learning the dense vector of a word."""

from collections.abc import Generator
from typing import TypeAlias

import numpy as np
from jaxtyping import Float

from engines.errors import InputError
from engines.stream import Progress
from engines.text.vocabulary import WordMatrix
from engines.tsetlin.config import EmbeddingConfig, VectorsConfig
from engines.tsetlin.embedding.autoencoder import Autoencoder, rules_of, shuffled_signs
from engines.tsetlin.embedding.drift import DRIFT_TERMS, Drift
from engines.tsetlin.embedding.examples import Examples
from engines.tsetlin.kernels.random_numbers import draw
from engines.tsetlin.kernels.tallies import LeadTally, tally_unions, total_differences
from engines.tsetlin.state_statistics import state_difference

VERSION = 1  # raise it when the same data and settings give other vectors, so that unfinished work is not mixed in
_TALLIED_PER_CALL = 4_000_000  # clauses × units, for a call to last about 0.2 s at most

Learning: TypeAlias = Generator[Progress, None, Float[np.ndarray, " feature"]]


def trained_differences(data: WordMatrix, target: int, config: EmbeddingConfig) -> Learning:
    """Train one autoencoder. For each feature x, the mean over its positive clauses of state(x) - state(NOT x)."""
    learner = Autoencoder(data, target, config)
    for begin in range(0, config.rounds, learner.rounds_per_call):
        yield Progress(f"Embedding {data.words[target]}")
        learner.learn(begin, min(begin + learner.rounds_per_call, config.rounds))
    return state_difference(learner.states(), learner.bank.weights[0] >= 0)


def tallied_differences(data: WordMatrix, target: int, config: EmbeddingConfig) -> Learning:
    """The same numbers, at s = 1 without a literal budget, from a `LeadTally` unless the run outlasts that."""
    key, examples = draw(config.seed, target), Examples(data, target, config.window)
    tally = LeadTally.starting(shuffled_signs(config.clauses, key), len(data.words), config.N)
    scratch, active = tally.scratch(), np.zeros(config.clauses, bool)
    at_once = max(min(examples.at_once, _TALLIED_PER_CALL // (config.clauses * config.window)), 1)
    for begin in range(0, config.rounds, at_once):
        yield Progress(f"Embedding {data.words[target]}")
        labels, words = examples.of_rounds(key, begin, min(begin + at_once, config.rounds))
        if not tally_unions(tally, rules_of(config), target, labels, *words, key, begin, active, scratch):
            return (yield from trained_differences(data, target, config))
    positive, totals = np.flatnonzero(tally.weights >= 0), np.empty(len(data.words))
    total_differences(tally, positive, totals)
    totals[target] = 0  # its automata never move
    return totals / max(len(positive), 1)


class Embedder:
    """What all words of one corpus share. No embedded word has a say in another's vector."""

    def __init__(self, data: WordMatrix, config: EmbeddingConfig) -> None:
        self.data = data
        self.config = config
        self.drift = Drift(data.example_share(config.window))

    def embed(self, target: int) -> Learning:
        """The vector of the word in this column."""
        can_tally = self.config.s == 1 and not self.config.literal_budget
        learn = tallied_differences if can_tally else trained_differences
        differences = yield from learn(self.data, target, self.config)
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
