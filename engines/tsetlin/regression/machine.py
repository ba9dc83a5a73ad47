"""One bank of clauses learning a target, stage by stage."""

import math
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from jaxtyping import Float, Int, UInt64

from engines.answers import dense_pieces
from engines.tables.measurements import Measurements
from engines.tables.thresholds import Thresholds
from engines.tsetlin.classifier.clause_banks import MachineState
from engines.tsetlin.kernels.bank import (
    Scratch,
    aligned_zeros,
    make_bank,
    pack_bits,
    padded_states,
    starting_states,
    starting_weights,
    words_per_half,
)
from engines.tsetlin.kernels.planes import slice_states
from engines.tsetlin.kernels.prediction import Predictor
from engines.tsetlin.kernels.random_numbers import draw, mask_pool
from engines.tsetlin.kernels.regression import train_on_targets
from engines.tsetlin.kernels.updates import BYTES_PER_CALL
from engines.tsetlin.regression.config import STAGES, RegressorConfig
from engines.tsetlin.rules import Hyperparameters


class TargetScale(NamedTuple):
    """A vote of v stands for the amount mean + spread × v / T. If all amounts are equal, votes count for nothing."""

    mean: float
    spread: float  # the standard deviation
    T: int

    @classmethod
    def of(cls, amounts: Float[np.ndarray, " row"], margin: int) -> Self:
        return cls(float(amounts.mean()), float(amounts.std()), margin)

    @property
    def per_vote(self) -> float:
        return self.spread / self.T

    def in_votes(self, amounts: Float[np.ndarray, " row"]) -> Int[np.ndarray, " row"]:
        return np.rint((amounts - self.mean) / (self.per_vote or 1)).astype(np.int64)


class Stage(NamedTuple):
    """A moment at which the machine is kept."""

    step: int  # the rows seen by then
    averaged: int  # how many stages' machines then predict together, this one's included


def stages_of(config: RegressorConfig, rows: int) -> list[Stage]:
    """Most is learned early, so stage k of K ends after (k / K)² of the rows. The average reaches back ever further."""
    numbers = range(1, STAGES + 1)
    averaged = {
        math.ceil(config.epochs * rows * k**2 / STAGES**2): math.ceil(config.average * k / STAGES) for k in numbers
    }
    return [Stage(*each) for each in averaged.items()]


def packed_rows(thresholds: Thresholds, table: Measurements) -> UInt64[np.ndarray, "row word"]:
    """Each row's features, a bit for each."""
    features = len(thresholds.names)
    rows = aligned_zeros((len(table), words_per_half(features)), np.dtype(np.uint64))
    for piece in dense_pieces((len(table), features)):
        rows[piece] = pack_bits(thresholds.answers(table.part(piece).columns))
    return rows


def untrained_state(config: RegressorConfig, features: int) -> MachineState:
    """Every automaton at N-1. Half the clauses have the weight +1, and half -1."""
    states = starting_states((1, config.clauses, 2, features), config.N)
    return MachineState(states, starting_weights(config.clauses)[None, None], np.zeros((1, config.clauses, 3)))


class RegressionMachine:
    """The automata and weights, with the `rows` that they learn from and each row's target in votes."""

    def __init__(
        self,
        config: RegressorConfig,
        state: MachineState,
        rows: UInt64[np.ndarray, "row word"],
        targets: Int[np.ndarray, " row"],
    ) -> None:
        self._config, self._rows, self._targets = config, rows, targets
        self._features = state.states.shape[-1]
        usable = np.ones((2, self._features), bool)
        states = padded_states(state.states[0], config.N)
        self._bank = make_bank(states, state.weights[0], state.events[0], usable, config.N)
        self._settings = Hyperparameters(config.N, config.T, config.boost, config.literal_budget)
        self._pool = mask_pool(config.s, self._bank.usable.size, config.seed)
        self._orders: dict[int, np.ndarray] = {}  # only that of the epoch under way

    def order(self, epoch: int) -> Int[np.ndarray, " row"]:
        """The rows, shuffled. The seed and `epoch` fix it."""
        if epoch not in self._orders:
            self._orders = {epoch: np.random.default_rng([self._config.seed, epoch]).permutation(len(self._rows))}
        return self._orders[epoch]

    def _rows_shown(self, begin: int, end: int) -> Int[np.ndarray, " step"]:
        rows = len(self._rows)
        epochs = range(begin // rows, math.ceil(end / rows))
        return np.concatenate([self.order(each)[max(begin - each * rows, 0) : end - each * rows] for each in epochs])

    def learn(self, begin: int, end: int) -> Iterator[int]:
        """Take the steps `begin:end` of the whole run, a row each, and yield the step reached now and then."""
        bank, n, key = self._bank, self._config.N, draw(self._config.seed, 0)
        scratch, everyone = Scratch.for_bank(bank), np.ones(self._config.clauses, bool)
        steps_per_call = math.ceil(BYTES_PER_CALL / bank.states.nbytes)
        for start in range(begin, end, steps_per_call):
            order = self._rows_shown(start, min(start + steps_per_call, end))
            slice_states(bank, everyone, n, scratch.tile, False)
            train_on_targets(
                bank, self._settings, self._pool, self._rows, self._targets, order, key, start, everyone, scratch
            )
            slice_states(bank, everyone, n, scratch.tile, True)
            yield start + len(order)

    def state(self) -> MachineState:
        """A copy, from which another machine would go on exactly as this one."""
        bank = self._bank
        return MachineState(
            *(part[None].copy() for part in (bank.states[..., : self._features], bank.weights, bank.events))
        )

    def predictor(self) -> Predictor:
        """A copy of the clauses as they stand."""
        return Predictor(
            self._bank.included.copy(), self._bank.weights.T.copy(), np.zeros(self._config.clauses, np.int32)
        )


@cache
def compile_regression(n: int) -> None:
    """Train a tiny machine with memory depth `n`, so that no run's time includes compiling."""
    config, rows = RegressorConfig(clauses=2, T=1, literal_budget=0, N=n), pack_bits(np.eye(2, dtype=bool))
    list(RegressionMachine(config, untrained_state(config, 2), rows, np.arange(2)).learn(0, 1))
