"""The word autoencoder: tell unions of sentences that hold a word from unions that do not."""

import numpy as np
from scipy import sparse

from engines import limits
from engines.errors import InputError
from engines.stream import Progress, Stopwatch, Stream
from engines.text.corpus import Corpus
from engines.text.vocabulary import WordMatrix, word_matrix
from engines.tsetlin.bank import make_bank, starting_states, state_bytes
from engines.tsetlin.chance import draw, mask_pool
from engines.tsetlin.config import AutoencoderConfig, EmbeddingConfig
from engines.tsetlin.kernels import BYTES_PER_SPAN, embed_span
from engines.tsetlin.rules import Rules
from engines.tsetlin.snapshot import CURVES, AutoencoderSnapshot, curve_row
from engines.tsetlin.voters import Voters

_SNAPSHOTS = 80  # in a run; more in a long one, so that the picture keeps moving
_ROUNDS_PER_SNAPSHOT = 25  # at the least, since a snapshot costs about as much as ten rounds
_VALIDATION_EXAMPLES = 500  # of each label


def words_for(corpus: Corpus, config: EmbeddingConfig) -> WordMatrix:
    features = min(config.vocabulary, sum(map(len, corpus.texts)))
    limits.check_memory(4 * state_bytes(config.clauses, features, config.N), "the clauses or the vocabulary")
    return word_matrix(corpus, config.vocabulary, config.unit, config.keep_stop_words)


class Autoencoder:
    """One coalesced bank with one output. The target word's own two literals never move."""

    def __init__(
        self,
        data: WordMatrix,
        target: int,
        config: EmbeddingConfig,
        resume: AutoencoderSnapshot | None = None,
    ) -> None:
        self.data, self.config, self.key = data, config, draw(config.seed, target)
        holds = np.zeros(data.matrix.shape[0], bool)
        holds[data.units_with(target)] = True
        self.having, self.lacking = np.flatnonzero(holds), np.flatnonzero(~holds)
        usable = np.tile(np.arange(len(data.words)) != target, (2, 1))
        if resume:
            self.bank = make_bank(resume.states[0], resume.weights[0], resume.events[0], usable, config.N)
        else:
            weights = np.random.default_rng(self.key).permutation(np.resize([1, -1], config.clauses))
            states = starting_states((config.clauses, *usable.shape), config.N)
            self.bank = make_bank(states, weights[None], np.zeros((config.clauses, 3)), usable, config.N)
        self.rules = Rules(config.N, config.T, True, config.literal_budget, False)
        self.pool = mask_pool(config.s, self.bank.usable.size, config.seed)
        self.stride = max(BYTES_PER_SPAN // (2 * self.bank.states.nbytes + 4000 * config.window), 1)
        self.learn(0, 0)  # compiles

    @property
    def states(self) -> np.ndarray:
        return self.bank.states[..., : len(self.data.words)]

    def learn(self, begin: int, end: int) -> None:
        documents = (self.data.matrix.indptr, self.data.matrix.indices, self.having, self.lacking)
        embed_span(self.bank, self.rules, self.pool, *documents, self.config.window, self.key, begin, end)

    def hold_out(self, share: float) -> sparse.csr_array:
        """Set units aside, and return examples made of them: first with the word, then as many without."""
        random, picks = np.random.default_rng(0), []
        for side in ("having", "lacking"):
            units = random.permutation(getattr(self, side))
            if len(units) < 2:
                raise InputError("Target word: too rare or too common to hold any out. Set the validation share to 0.")
            held = max(int(share * len(units)), 1)
            setattr(self, side, np.sort(units[held:]))
            picks.append(random.choice(units[:held], _VALIDATION_EXAMPLES * self.config.window))
        columns = np.concatenate(picks).astype(np.int32)
        rows = np.arange(len(columns), dtype=np.int32) // self.config.window
        shape = (2 * _VALIDATION_EXAMPLES, self.data.matrix.shape[0])
        return sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), shape=shape) @ self.data.matrix


def train(
    corpus: Corpus, config: AutoencoderConfig, resume: AutoencoderSnapshot | None = None, threads: int = 0
) -> Stream[AutoencoderSnapshot]:
    """`step` counts rounds."""
    yield Progress("Counting words")
    data = words_for(corpus, config)
    target = data.find(config.word)
    if resume:
        resume.check_vocabulary(data.words)
    yield Progress("Compiling the learner")
    learner = Autoencoder(data, target, config, resume)
    examples = learner.hold_out(config.validation) if config.validation else None
    rounds, watch = (resume.step, Stopwatch(resume.seconds)) if resume else (0, Stopwatch())
    curves = resume.curves if resume else np.zeros((0, len(CURVES)))
    every = max(
        min(-(-config.rounds // _SNAPSHOTS), learner.stride), min(_ROUNDS_PER_SNAPSHOT, -(-config.rounds // 20))
    )

    def look() -> AutoencoderSnapshot:
        nonlocal curves
        bank = learner.bank
        states, weights, events = (np.array(part[None]) for part in (learner.states, bank.weights, bank.events))
        voters = Voters(bank.included, weights[0].reshape(-1, 1), np.zeros(config.clauses, np.int32))
        accuracy = np.nan
        if examples is not None:
            says_yes = voters.votes(examples, threads)[:, 0] > 0
            accuracy = np.mean(says_yes == (np.arange(len(says_yes)) < _VALIDATION_EXAMPLES))
        curves = np.vstack([curves, curve_row(rounds, states, weights, events, voters.sizes(), accuracy)])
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
        yield look()
    while rounds < config.rounds:
        due = min((rounds // every + 1) * every, config.rounds)
        begin, rounds = rounds, min(rounds + learner.stride, due)
        with watch:
            learner.learn(begin, rounds)
        yield look() if rounds == due else Progress(f"Round {rounds:,}", rounds / config.rounds)
