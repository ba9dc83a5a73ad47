"""A multi-class Tsetlin Machine on a sparse binary matrix."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Int, UInt
from scipy import sparse

from engines import limits
from engines.parallel import thread_map
from engines.tsetlin.bank import make_bank, starting_states, starting_weights, state_bytes
from engines.tsetlin.config import ClassifierConfig
from engines.tsetlin.kernels import BYTES_PER_CALL, EVERY_CLASS, train_on_examples
from engines.tsetlin.prediction import Predictor
from engines.tsetlin.random_numbers import draw, mask_pool
from engines.tsetlin.rules import Hyperparameters

_VOTES_AT_ONCE = 4_000_000  # rows × classes


def automata_bytes(config: ClassifierConfig, features: int, classes: int) -> int:
    """The size of all banks: one per class, or one in all if they are coalesced."""
    banks = 1 if config.coalesced else classes
    return banks * state_bytes(config.clauses, features, config.N)


def check_size(config: ClassifierConfig, features: int, classes: int) -> None:
    """Refuse a machine whose training would pass the memory limit."""
    full_copies = 3  # the working one, the last snapshot and the next
    predictors = (config.average + 2) / 8  # a bit per automaton for each epoch that votes, and two in the making
    needed = automata_bytes(config, features, classes) * (full_copies + predictors)
    limits.check_memory(needed, "the clauses or the features")


def _resampled(weights: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """As many rows as there are, each as often as its weight says, to within one: [3 1 0 0] gives [0 0 0 1]."""
    ends = np.cumsum(weights) * (len(weights) / weights.sum())
    return np.searchsorted(ends[:-1], np.arange(len(weights)) + random.random(), side="right")


class Schedule(NamedTuple):
    """What chance decides for one epoch."""

    plan: Int[np.ndarray, "position 3"]  # a row, a wrong class for it, its class
    active: Bool[np.ndarray, "bank clause"]  # the clauses that are not dropped
    keys: list[int]  # of each bank's random numbers


class MachineState(NamedTuple):
    states: UInt[np.ndarray, "bank clause half feature"]
    weights: Int[np.ndarray, "bank output clause"]
    events: Int[np.ndarray, "bank clause feedback"]


class ClauseBanks:
    """The automata and weights of all classes. Each class's bank trains on its own thread.

    `class_weights` say how often each class's rows are shown, relative to the others'.
    """

    def __init__(self, config: ClassifierConfig, state: MachineState, class_weights: np.ndarray | None = None) -> None:
        banks, outputs, _ = state.weights.shape
        self.config = config
        self.class_weights = class_weights
        self.rivals: Int[np.ndarray, " row"] | None = None  # each row's wrong class in this epoch, if by the votes
        self.features = state.states.shape[-1]
        self.classes = banks * outputs
        usable = np.repeat([[True], [config.negations]], self.features, axis=1)
        self.banks = [
            make_bank(states, weights, events, usable, config.N) for states, weights, events in zip(*state, strict=True)
        ]
        self._settings = Hyperparameters(
            config.N, config.T, config.boost, config.literal_budget, not config.coalesced, config.weighted
        )
        self._pool = mask_pool(config.s, self.banks[0].usable.size, config.seed)
        self._compile()

    @classmethod
    def untrained(
        cls, config: ClassifierConfig, features: int, classes: int, class_weights: np.ndarray | None = None
    ) -> "ClauseBanks":
        """Every automaton at N-1, and weights of ±1: half of each or, in a coalesced bank, at random."""
        check_size(config, features, classes)
        if config.coalesced:
            weights = np.random.default_rng(config.seed).choice([-1, 1], (1, classes, config.clauses))
        else:
            weights = np.tile(starting_weights(config.clauses), (classes, 1, 1))
        banks = len(weights)
        states = starting_states((banks, config.clauses, 2, features), config.N)
        events = np.zeros((banks, config.clauses, 3))
        return cls(config, MachineState(states, weights, events), class_weights)

    def _compile(self) -> None:
        """Train on nothing, so that no epoch's time includes compiling."""
        nothing = sparse.csr_array((0, self.features), dtype=bool)
        self._train_bank(nothing, self.schedule(np.zeros(0, np.int64), epoch=0), begin=0, end=0, bank=0)

    def schedule(self, labels: np.ndarray, epoch: int) -> Schedule:
        """The rows in a shuffled order, each with its rival or else any wrong class. The seed and `epoch` fix it."""
        random = np.random.default_rng([self.config.seed, epoch])
        order = random.permutation(len(labels))
        if self.class_weights is not None and len(labels):
            order = _resampled(self.class_weights[labels], random.spawn(1)[0])[order]
        right = labels[order]
        any_wrong = (right + random.integers(1, self.classes, len(labels))) % self.classes
        wrong = any_wrong if self.rivals is None else self.rivals[order]
        active = random.random((len(self.banks), self.config.clauses)) >= self.config.clause_drop
        epoch_key = draw(self.config.seed, epoch)
        keys = [draw(epoch_key, bank) for bank in range(len(self.banks))]
        return Schedule(np.column_stack([order, wrong, right]), active, keys)

    def close_rivals(self, matrix: sparse.csr_array, labels: np.ndarray, epoch: int, threads: int = 0) -> np.ndarray:
        """A wrong class for each row. Of K classes, the one with the r-th most votes has chance log(1 + 1/r) / log K.

        Among many classes, one drawn uniformly is seldom one that the row could be taken for, and teaches little.
        """
        random, predictor = np.random.default_rng([self.config.seed, epoch, 1]), self.predictor()
        rows_at_once = _VOTES_AT_ONCE // self.classes
        rivals = []
        for start in range(0, len(labels), rows_at_once):
            part = slice(start, start + rows_at_once)
            votes = predictor.votes(matrix[part], threads)
            rows = np.arange(len(votes))
            untied = votes + random.random(votes.shape)
            untied[rows, labels[part]] = -np.inf
            ranks = (self.classes ** random.random(len(rows))).astype(int)
            rivals.append(np.argsort(-untied, axis=1)[rows, ranks - 1])
        return np.concatenate(rivals)

    def _train_bank(self, matrix: sparse.csr_array, schedule: Schedule, begin: int, end: int, bank: int) -> None:
        train_on_examples(
            self.banks[bank],
            self._settings,
            self._pool,
            matrix.indptr.astype(np.int32, copy=False),
            matrix.indices.astype(np.int32, copy=False),
            schedule.plan,
            EVERY_CLASS if self.config.coalesced else bank,
            schedule.active[bank],
            schedule.keys[bank],
            begin,
            end,
        )

    def learn(
        self, matrix: sparse.csr_array, labels: np.ndarray, epoch: int, begin: int, end: int, threads: int = 0
    ) -> Iterator[int]:
        """Train on positions `begin:end` of an epoch's schedule, yielding the position reached now and then."""
        if begin == 0 and self.config.rivals == "close" and self.classes > 2:
            self.rivals = self.close_rivals(matrix, labels, epoch, threads)
        schedule = self.schedule(labels, epoch)
        rows_per_call = max(BYTES_PER_CALL // self.banks[0].states.nbytes, 1)
        for start in range(begin, end, rows_per_call):
            stop = min(start + rows_per_call, end)
            thread_map(partial(self._train_bank, matrix, schedule, start, stop), range(len(self.banks)), threads)
            yield stop

    def state(self) -> MachineState:
        """A copy, from which `ClauseBanks(config, state)` goes on exactly as this machine would."""
        return MachineState(
            states=np.stack([bank.states[..., : self.features] for bank in self.banks]),
            weights=np.stack([bank.weights for bank in self.banks]),
            events=np.stack([bank.events for bank in self.banks]),
        )

    def predictor(self) -> Predictor:
        """A copy of the clauses as they stand: `banks.predictor().votes(matrix)`."""
        return Predictor(
            included=np.concatenate([bank.included for bank in self.banks]),
            weights=np.ascontiguousarray(np.concatenate([bank.weights.T for bank in self.banks])),
            first_class=np.repeat(np.arange(len(self.banks), dtype=np.int32), self.config.clauses),
        )
