"""A multi-class Tsetlin Machine on a sparse binary matrix."""

import math
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Int, UInt
from scipy import sparse

from engines.answers import slices
from engines.runtime.parallel import thread_map
from engines.stream import Progress, Stream
from engines.tsetlin.classifier.head_start import give_head_start
from engines.tsetlin.config import ClassifierConfig
from engines.tsetlin.kernels.bank import (
    Scratch,
    is_mostly_unpadded,
    make_bank,
    padded_states,
    starting_states,
    starting_weights,
    state_bytes,
    without_padding,
)
from engines.tsetlin.kernels.lazy_updates import DEFERRED_BYTES_PER_CALL, deferring_cost, train_deferring
from engines.tsetlin.kernels.planes import slice_states
from engines.tsetlin.kernels.prediction import VOTES_AT_ONCE, Predictor
from engines.tsetlin.kernels.random_numbers import draw, mask_pool
from engines.tsetlin.kernels.updates import BEGIN, BYTES_PER_CALL, END, LABEL, OUTPUT, PLACE, train_on_examples
from engines.tsetlin.rules import Hyperparameters


def can_defer(config: ClassifierConfig) -> bool:
    """Whether `lazy_updates.py` can follow the rules with these settings."""
    return config.s == 1 and not config.literal_budget and config.fuzzy == 1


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

    predictor_type = Predictor

    def __init__(self, config: ClassifierConfig, state: MachineState, class_weights: np.ndarray | None = None) -> None:
        banks, outputs, _ = state.weights.shape
        self.config = config
        self.class_weights = class_weights
        self.rivals: Int[np.ndarray, " row"] | None = None  # each row's wrong class in this epoch, if by the votes
        self._schedules: dict[int, Schedule] = {}  # only that of the epoch under way, which may come in many parts
        self.features = state.states.shape[-1]
        self.classes = banks * outputs
        usable = np.repeat([[True], [config.negations]], self.features, axis=1)
        self._states = padded_states(state.states, config.N)
        self._is_lent = False  # whether a `state()` shares them
        parts = zip(self._states, state.weights, state.events, strict=True)
        self.banks = [make_bank(states, weights, events, usable, config.N) for states, weights, events in parts]
        self._settings = Hyperparameters(
            config.N, config.T, config.boost, config.literal_budget, not config.coalesced, config.weighted, config.fuzzy
        )
        self._pool = mask_pool(config.s, self.banks[0].usable.size, config.seed)

    @classmethod
    def untrained(
        cls, config: ClassifierConfig, features: int, classes: int, class_weights: np.ndarray | None = None
    ) -> "ClauseBanks":
        """Every automaton at N-1, and weights of ±1: half of each or, in a coalesced bank, at random."""
        if config.coalesced:
            weights = np.random.default_rng(config.seed).choice([-1, 1], (1, classes, config.clauses))
        else:
            weights = np.tile(starting_weights(config.clauses), (classes, 1, 1))
        banks = len(weights)
        states = starting_states((banks, config.clauses, 2, features), config.N)
        events = np.zeros((banks, config.clauses, 3))
        return cls(config, MachineState(states, weights, events), class_weights)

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
        rivals = []
        for part in slices(len(labels), VOTES_AT_ONCE // self.classes):
            votes = predictor.votes(matrix[part], threads)
            rows = np.arange(len(votes))
            untied = votes + random.random(votes.shape)
            untied[rows, labels[part]] = -np.inf
            ranks = (self.classes ** random.random(len(rows))).astype(int)
            rivals.append(np.argsort(-untied, axis=1)[rows, ranks - 1])
        return np.concatenate(rivals)

    def _updates(self, starts: np.ndarray, plan: np.ndarray, begin: int, end: int) -> list[np.ndarray]:
        """Each bank's share of `plan[begin:end]`, in the columns that `updates.py` names.

        A row's own class learns it with label 1, and then its wrong class with label 0.
        """
        rows, wrong, right = plan[begin:end].T
        updates = np.zeros((len(rows), 2, 5), np.int32)
        banks = np.zeros((len(rows), 2), np.min_scalar_type(self.classes))  # small numbers sort fastest
        firsts, ends = starts[rows], starts[1:][rows]
        for turn, (label, classes) in enumerate([(1, right), (0, wrong)]):
            column = updates[:, turn].T
            column[BEGIN], column[END], column[LABEL] = firsts, ends, label
            column[PLACE] = np.arange(2 * begin + label, 2 * end, 2)
            (column[OUTPUT] if self.config.coalesced else banks[:, turn])[:] = classes
        by_bank = updates.reshape(-1, 5).take(np.argsort(banks.ravel(), kind="stable"), axis=0)
        return np.split(by_bank, np.bincount(banks.ravel(), minlength=len(self.banks)).cumsum()[:-1])

    def _examples(self, matrix: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
        """`(starts, features)` for the kernel, in which row r is `features[starts[r]:starts[r + 1]]`."""
        return matrix.indptr, matrix.indices.astype(np.int32, copy=False)

    def _cheapest_kernel(self, matrix: sparse.csr_array) -> tuple[float, bool]:
        """What an update costs, in bytes of automata, and whether that is by deferring steps. Results are the same."""
        config, rows = self.config, max(matrix.shape[0], 1)
        active = math.ceil(config.clauses * (1 - config.clause_drop))
        direct = state_bytes(active, self.features, config.N)
        deferring = deferring_cost(active, self.features, config.N, matrix.nnz / rows, 2 * rows / len(self.banks))
        return (deferring, True) if can_defer(config) and deferring < direct else (direct, False)

    def _train_bank(
        self, features: np.ndarray, schedule: Schedule, updates: list[np.ndarray], defers: bool, number: int
    ) -> None:
        bank, active, key = self.banks[number], schedule.active[number], schedule.keys[number]
        if defers:
            train_deferring(bank, self._settings, self.features, features, updates[number], active, key)
        elif len(updates[number]):
            scratch = Scratch.for_bank(bank)
            slice_states(bank, active, self.config.N, scratch.tile, False)
            train_on_examples(bank, self._settings, self._pool, features, updates[number], active, key, scratch)
            slice_states(bank, active, self.config.N, scratch.tile, True)

    def scoring_bytes(self, matrix: sparse.csr_array) -> int:
        """If scoring these rows is the slow part of a snapshot, the bytes of automata that would cost as much."""
        return 0

    def compile_for(self, matrix: sparse.csr_array) -> None:
        """Compile the kernel that `learn` will use, so that no epoch's time includes that."""
        compile_kernels(self.config.N, defers=self._cheapest_kernel(matrix)[1])

    def learn(
        self, matrix: sparse.csr_array, labels: np.ndarray, epoch: int, begin: int, end: int, threads: int = 0
    ) -> Iterator[int]:
        """Train on positions `begin:end` of an epoch's schedule, yielding the position reached now and then."""
        if begin == epoch == 0 and self.config.head_start and not self.config.coalesced:
            self._take_back_states()
            give_head_start(self._states, matrix, labels, self.config)
        if begin == 0 and self.config.rivals == "close" and self.classes > 2:
            self.rivals = self.close_rivals(matrix, labels, epoch, threads)
        if begin == 0 or epoch not in self._schedules:
            self._schedules = {epoch: self.schedule(labels, epoch)}
        schedule, (starts, features) = self._schedules[epoch], self._examples(matrix)
        cost, defers = self._cheapest_kernel(matrix)
        rows_per_call = math.ceil((DEFERRED_BYTES_PER_CALL if defers else BYTES_PER_CALL) / cost)
        for start in range(begin, end, rows_per_call):
            stop = min(start + rows_per_call, end)
            updates = self._updates(starts, schedule.plan, start, stop)
            self._take_back_states()
            thread_map(partial(self._train_bank, features, schedule, updates, defers), range(len(self.banks)), threads)
            yield stop

    def learn_epochs(
        self, matrix: sparse.csr_array, labels: np.ndarray, epochs: range, voting: range, threads: int = 0
    ) -> Stream[Predictor]:
        """Train whole epochs, and yield the machine as it stands after each `voting` one."""
        for epoch in epochs:
            for _position in self.learn(matrix, labels, epoch, 0, len(labels), threads):
                yield Progress(f"Epoch {epoch + 1}")
            if epoch in voting:
                yield self.predictor()

    def _take_back_states(self) -> None:
        """Go on with a copy of the automata, if they were lent."""
        if self._is_lent:
            self._states, self._is_lent = padded_states(self._states, self.config.N), False
            self.banks = [bank._replace(states=own) for bank, own in zip(self.banks, self._states, strict=True)]

    def state(self) -> MachineState:
        """What `ClauseBanks(config, state)` needs to go on exactly as this machine would. It never changes.

        The automata are lent, and copied only when learning goes on. By then the previous snapshot can be let go of,
        so there are two sets of them in memory and not three.
        """
        self._is_lent = is_mostly_unpadded(self.features)
        return MachineState(
            states=without_padding(self._states, self.features),
            weights=np.stack([bank.weights for bank in self.banks]),
            events=np.stack([bank.events for bank in self.banks]),
        )

    def predictor(self) -> Predictor:
        """A copy of the clauses as they stand: `banks.predictor().votes(matrix)`."""
        return self.predictor_type(
            included=np.concatenate([bank.included for bank in self.banks]),
            weights=np.ascontiguousarray(np.concatenate([bank.weights.T for bank in self.banks])),
            first_class=np.repeat(np.arange(len(self.banks), dtype=np.int32), self.config.clauses),
            fuzzy=self.config.fuzzy,
        )


@cache
def compile_kernels(n: int, *, defers: bool) -> None:
    """Train a tiny machine with memory depth `n`, which compiles the kernels or loads them from the cache."""
    tiny = ClauseBanks.untrained(ClassifierConfig(preset="quick", clauses=2, N=n), features=2, classes=2)
    matrix = sparse.csr_array(np.eye(2, dtype=bool))
    schedule = tiny.schedule(np.arange(2), epoch=0)
    tiny._train_bank(matrix.indices, schedule, tiny._updates(matrix.indptr, schedule.plan, 0, 2), defers, 0)
