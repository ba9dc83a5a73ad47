"""A weighted multi-class Tsetlin Machine on a sparse binary matrix."""

from collections.abc import Iterator

import numpy as np
from jaxtyping import Int, UInt
from scipy import sparse

from engines import limits
from engines.parallel import thread_map
from engines.tsetlin.bank import make_bank, starting_states, state_bytes
from engines.tsetlin.chance import draw, mask_pool
from engines.tsetlin.config import ClassifierConfig
from engines.tsetlin.kernels import BYTES_PER_SPAN, classify_span
from engines.tsetlin.rules import Rules
from engines.tsetlin.voters import Voters


def check_size(config: ClassifierConfig, features: int, classes: int) -> int:
    """The bytes that the automata take, if a run with them fits the limit."""
    banks = 1 if config.coalesced else classes
    size = banks * state_bytes(config.clauses, features, config.N)
    # The working copy, the last snapshot and the next; then a bit per automaton for each epoch that votes.
    limits.check_memory(size * (3 + (config.average + 2) / 8), "the clauses or the features")
    return size


class ClauseBanks:
    """The automata and weights of all classes. Each class's bank trains on its own thread."""

    def __init__(
        self,
        config: ClassifierConfig,
        states: UInt[np.ndarray, "bank clause half feature"],
        weights: Int[np.ndarray, "bank output clause"],
        events: Int[np.ndarray, "bank clause feedback"],
    ) -> None:
        self.config, self.features, self.classes = (
            config,
            states.shape[-1],
            weights.shape[0] * weights.shape[1],
        )
        usable = np.repeat([[True], [config.negations]], self.features, axis=1)
        self.banks = [make_bank(*parts, usable, config.N) for parts in zip(states, weights, events, strict=True)]
        self._rules = Rules(config.N, config.T, config.boost, config.literal_budget, not config.coalesced)
        self._pool = mask_pool(config.s, self.banks[0].usable.size, config.seed)
        nothing = sparse.csr_array((0, self.features), dtype=bool)
        self._span(0, nothing, np.zeros((0, 3), np.int64), np.ones(config.clauses, bool), 0, 0, 0)  # compiles

    @classmethod
    def fresh(cls, config: ClassifierConfig, features: int, classes: int) -> "ClauseBanks":
        check_size(config, features, classes)
        if config.coalesced:
            weights = np.random.default_rng(config.seed).choice([-1, 1], (1, classes, config.clauses))
        else:
            weights = np.tile(np.where(np.arange(config.clauses) < config.clauses / 2, 1, -1), (classes, 1, 1))
        shape = (len(weights), config.clauses)
        return cls(config, starting_states((*shape, 2, features), config.N), weights, np.zeros((*shape, 3)))

    def schedule(self, labels: np.ndarray, epoch: int) -> tuple[np.ndarray, np.ndarray, list[int]]:
        """An epoch's rows of (document, a wrong class, its class); each bank's awake clauses; each bank's key."""
        random = np.random.default_rng([self.config.seed, epoch])
        order = random.permutation(len(labels))
        wrong = (labels[order] + random.integers(1, self.classes, len(labels))) % self.classes
        awake = random.random((len(self.banks), self.config.clauses)) >= self.config.clause_drop
        keys = [draw(draw(self.config.seed, epoch), bank) for bank in range(len(self.banks))]
        return np.column_stack([order, wrong, labels[order]]), awake, keys

    def _span(self, bank: int, matrix: sparse.csr_array, plan: np.ndarray, awake: np.ndarray, *rest: int) -> None:
        starts, words = (part.astype(np.int32, copy=False) for part in (matrix.indptr, matrix.indices))
        own = -1 if self.config.coalesced else bank
        classify_span(self.banks[bank], self._rules, self._pool, starts, words, plan, own, awake, *rest)

    def learn(
        self, matrix: sparse.csr_array, labels: np.ndarray, epoch: int, begin: int, end: int, threads: int = 0
    ) -> Iterator[int]:
        """Train on positions `begin:end` of an epoch, yielding the position reached now and then."""
        plan, awake, keys = self.schedule(labels, epoch)
        stride = max(BYTES_PER_SPAN // self.banks[0].states.nbytes, 1)
        for start in range(begin, end, stride):
            stop = min(start + stride, end)
            thread_map(
                lambda bank: self._span(bank, matrix, plan, awake[bank], keys[bank], start, stop),  # noqa: B023
                range(len(self.banks)),
                threads,
            )
            yield stop

    def state(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Copies of what the constructor takes."""
        return (
            np.stack([bank.states[..., : self.features] for bank in self.banks]),
            np.stack([bank.weights for bank in self.banks]),
            np.stack([bank.events for bank in self.banks]),
        )

    def voters(self) -> Voters:
        return Voters(
            np.concatenate([bank.included for bank in self.banks]),
            np.ascontiguousarray(np.concatenate([bank.weights.T for bank in self.banks])),
            np.repeat(np.arange(len(self.banks), dtype=np.int32), self.config.clauses),
        )


def epochs_for(config: ClassifierConfig, documents: int, classes: int) -> int:
    return config.epochs or int(np.clip(round(350_000 * classes / documents), 1, 120))
