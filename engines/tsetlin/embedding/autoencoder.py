"""The word autoencoder: tell unions of sentences that hold a word from unions that do not."""

import math

import numpy as np
from jaxtyping import Int, UInt
from scipy import sparse

from engines import limits
from engines.stream import Progress, Stopwatch, Stream
from engines.text.corpus import Corpus
from engines.text.index.corpus import IndexedCorpus
from engines.text.memory import check_corpus, corpus_bytes
from engines.text.vocabulary import WordMatrix, word_matrix
from engines.tsetlin.config import AutoencoderConfig, EmbeddingConfig
from engines.tsetlin.embedding.examples import VALIDATION_EXAMPLES, Examples
from engines.tsetlin.kernels.bank import Scratch, make_bank, padded_states, starting_states, without_padding
from engines.tsetlin.kernels.planes import slice_states
from engines.tsetlin.kernels.prediction import Predictor
from engines.tsetlin.kernels.random_numbers import draw, mask_pool
from engines.tsetlin.kernels.updates import BYTES_PER_CALL, train_on_unions
from engines.tsetlin.memory import estimate_autoencoder
from engines.tsetlin.rules import Hyperparameters
from engines.tsetlin.snapshot import CURVES, AutoencoderSnapshot, curve_row

_SNAPSHOTS = 80  # in a run; more in a long one, so that the picture keeps moving
_FEWEST_SNAPSHOTS = 20
_ROUNDS_PER_SNAPSHOT = 25  # at the least, since a snapshot costs about as much as ten rounds
_BYTES_PER_UNIT = 4000  # fetching a sentence takes as long as updating this many bytes of automata


def word_matrix_for(corpus: Corpus, config: EmbeddingConfig) -> WordMatrix:
    """The `word_matrix` that `config` asks for, unless a machine with so many features would not fit in memory."""
    most_words = min(
        config.vocabulary, corpus.manifest.words if isinstance(corpus, IndexedCorpus) else corpus.characters
    )
    limits.require(estimate_autoencoder(config, most_words))  # before the slow work
    check_corpus(corpus, "the number of documents, or index them with `statelab corpus index`")
    data = word_matrix(corpus, config.vocabulary, config.unit, config.keep_stop_words)
    limits.require(estimate_autoencoder(config, len(data.words), *corpus_bytes(corpus)))
    return data


def shuffled_signs(clauses: int, key: int) -> Int[np.ndarray, " clause"]:
    """The weights to start from: as many of +1 as of -1."""
    return np.random.default_rng(key).permutation(np.resize([1, -1], clauses))


def rules_of(config: EmbeddingConfig) -> Hyperparameters:
    return Hyperparameters(config.N, config.T, True, config.literal_budget, weights_keep_sign=False)


class Autoencoder:
    """One coalesced bank with one output. The target word's own two literals never move."""

    def __init__(
        self,
        data: WordMatrix,
        target: int,
        config: EmbeddingConfig,
        resume: AutoencoderSnapshot | None = None,
    ) -> None:
        self.data = data
        self.config = config
        self.key = draw(config.seed, target)
        self.examples = Examples(data, target, config.window)

        usable = np.ones((2, len(data.words)), bool)
        usable[:, target] = False
        if resume:
            states, weights, events = resume.states[0], resume.weights[0], resume.events[0]
        else:
            states = starting_states((config.clauses, *usable.shape), config.N)
            weights = shuffled_signs(config.clauses, self.key)[None]
            events = np.zeros((config.clauses, 3), np.int64)
        self.bank = make_bank(padded_states(states, config.N), weights, events, usable, config.N)
        self._scratch, self._every_clause = Scratch.for_bank(self.bank), np.ones(config.clauses, bool)
        slice_states(self.bank, self._every_clause, config.N, self._scratch.tile, False)
        self.settings = rules_of(config)
        self.pool = mask_pool(config.s, self.bank.usable.size, config.seed)
        bytes_per_round = 2 * self.bank.states.nbytes + _BYTES_PER_UNIT * config.window
        self.rounds_per_call = max(BYTES_PER_CALL // bytes_per_round, 1)
        self.learn(0, 0)  # compiles

    def states(self) -> UInt[np.ndarray, "clause half feature"]:
        """A copy of the automata, as numbers."""
        copy = self.bank._replace(states=self.bank.states.copy())
        slice_states(copy, self._every_clause, self.config.N, self._scratch.tile, True)
        return without_padding(copy.states, len(self.data.words))

    def learn(self, begin: int, end: int) -> None:
        """Train rounds `begin:end`. `learn(0, 7)` and then `learn(7, 20)` equal `learn(0, 20)`."""
        active = np.zeros(self.config.clauses, bool)
        for first in range(begin, max(end, begin + 1), self.examples.at_once):
            labels, words = self.examples.of_rounds(self.key, first, min(first + self.examples.at_once, end))
            train_on_unions(self.bank, self.settings, self.pool, labels, *words, self.key, first, active, self._scratch)

    def predictor(self) -> Predictor:
        """The clauses as they stand. A vote above 0 says that the word was there."""
        return Predictor(self.bank.included.copy(), self.bank.weights.T.copy(), np.zeros(self.config.clauses, np.int32))


def _accuracy(predictor: Predictor, held_out: sparse.csr_array, threads: int) -> float:
    says_yes = predictor.votes(held_out, threads)[:, 0] > 0
    labels = np.repeat([True, False], VALIDATION_EXAMPLES)
    return float(np.mean(says_yes == labels))


def _snapshot_interval(rounds: int, rounds_per_call: int) -> int:
    wanted = min(math.ceil(rounds / _SNAPSHOTS), rounds_per_call)
    shortest = min(_ROUNDS_PER_SNAPSHOT, math.ceil(rounds / _FEWEST_SNAPSHOTS))
    return max(wanted, shortest)


def train(
    corpus: Corpus, config: AutoencoderConfig, resume: AutoencoderSnapshot | None = None, threads: int = 0
) -> Stream[AutoencoderSnapshot]:
    """`last(train(corpus, AutoencoderConfig(word="horror"))).context()` lists its company. `step` counts rounds."""
    yield Progress("Counting words")
    data = word_matrix_for(corpus, config)
    target = data.find(config.word)
    if resume:
        resume.check_same_features(data.words)
    yield Progress("Compiling the learner")
    learner = Autoencoder(data, target, config, resume)
    held_out = learner.examples.hold_out(config.validation) if config.validation else None
    rounds = resume.step if resume else 0
    watch = Stopwatch(resume.seconds if resume else 0.0)
    curves = resume.curves if resume else np.zeros((0, len(CURVES)))

    def snapshot() -> AutoencoderSnapshot:
        nonlocal curves
        states = learner.states()[None]  # as the only bank
        weights = learner.bank.weights[None].copy()
        events = learner.bank.events[None].copy()
        predictor = learner.predictor()
        accuracy = math.nan if held_out is None else _accuracy(predictor, held_out, threads)
        row = curve_row(rounds, states, weights, events, predictor.literal_counts(), validation_accuracy=accuracy)
        curves = np.vstack([curves, row])
        return AutoencoderSnapshot(
            config=config,
            step=rounds,
            fraction=rounds / config.rounds,
            caption=f"round {rounds:,} of {config.rounds:,}",
            seconds=watch.seconds,
            terms=data.words,
            states=states,
            weights=weights,
            events=events,
            curves=curves,
            target=target,
        )

    if not resume:
        yield snapshot()
    interval = _snapshot_interval(config.rounds, learner.rounds_per_call)
    while rounds < config.rounds:
        next_snapshot = min((rounds // interval + 1) * interval, config.rounds)
        end = min(rounds + learner.rounds_per_call, next_snapshot)
        with watch:
            learner.learn(rounds, end)
        rounds = end
        yield snapshot() if rounds == next_snapshot else Progress(f"Round {rounds:,}", rounds / config.rounds)
