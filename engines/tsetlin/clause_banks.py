"""A weighted multi-class Tsetlin Machine on a sparse binary matrix."""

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


def epochs_for(config: ClassifierConfig, rows: int, classes: int) -> int:
    """`config.epochs` or, if that is 0, 350,000 × classes / rows, kept between 1 and 120."""
    return config.epochs or int(np.clip(round(350_000 * classes / rows), 1, 120))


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
    """The automata and weights of all classes. Each class's bank trains on its own thread."""

    def __init__(self, config: ClassifierConfig, state: MachineState) -> None:
        banks, outputs, _ = state.weights.shape
        self.config = config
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
    def untrained(cls, config: ClassifierConfig, features: int, classes: int) -> "ClauseBanks":
        """Every automaton at N-1, and weights of ±1: half of each or, in a coalesced bank, at random."""
        check_size(config, features, classes)
        if config.coalesced:
            weights = np.random.default_rng(config.seed).choice([-1, 1], (1, classes, config.clauses))
        else:
            weights = np.tile(starting_weights(config.clauses), (classes, 1, 1))
        banks = len(weights)
        states = starting_states((banks, config.clauses, 2, features), config.N)
        events = np.zeros((banks, config.clauses, 3))
        return cls(config, MachineState(states, weights, events))

    def _compile(self) -> None:
        """Train on nothing, so that no epoch's time includes compiling."""
        nothing = sparse.csr_array((0, self.features), dtype=bool)
        self._train_bank(nothing, self.schedule(np.zeros(0, np.int64), epoch=0), begin=0, end=0, bank=0)

    def schedule(self, labels: np.ndarray, epoch: int) -> Schedule:
        """The rows in a shuffled order, each with one wrong class drawn uniformly. The seed and `epoch` fix it."""
        random = np.random.default_rng([self.config.seed, epoch])
        order = random.permutation(len(labels))
        right = labels[order]
        wrong = (right + random.integers(1, self.classes, len(labels))) % self.classes
        active = random.random((len(self.banks), self.config.clauses)) >= self.config.clause_drop
        epoch_key = draw(self.config.seed, epoch)
        keys = [draw(epoch_key, bank) for bank in range(len(self.banks))]
        return Schedule(np.column_stack([order, wrong, right]), active, keys)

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
