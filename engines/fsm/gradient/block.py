"""A block of restarts that descend together, from noise or from a softened machine."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Any

import jax
import numpy as np
from jaxtyping import Float

from engines.fsm.config import MOST_SOFT_STATES, FsmConfig
from engines.fsm.discrete.start import Start
from engines.fsm.discrete.tape import Tape, TransitionTable
from engines.fsm.gradient.descent import MOST_STEPS, AdamState, Batches, Curves, DescentSettings, descend
from engines.fsm.gradient.layer import Logits
from engines.fsm.gradient.padding import PaddedSizes
from engines.runtime.jax_cache import compiled_once
from engines.runtime.memo import Memo

_IMPOSSIBLE = -1e9  # the logit of an output that only pads the alphabet
_HEAD_START = 6.0  # added to the logit of each choice of a machine that a restart begins from
_CERTAIN = 1e4  # a logit this far ahead has probability exactly 1 in floating point, so its row's gradient is exactly 0
# Restarts from a drawing take these in turn: how many states they may add, and how far ahead the drawn choices begin.
_VARIANTS = tuple(product((MOST_SOFT_STATES, 0, 1, 3), (4.0, 2.0, 1.0, 0.5)))
_WORK_PER_CALL = 3e8  # multiply-adds: about a tenth of a second
# The widest vectors that the processor has, and a maximum that need not look out for NaN.
_COMPILER_OPTIONS: dict[str, Any] = {"xla_cpu_prefer_vector_width": 512, "xla_cpu_enable_fast_min_max": True}
_compiled = Memo(32)


def _padded(tapes: Sequence[Tape], sizes: PaddedSizes) -> Batches:
    reset = sizes.inputs
    x = np.full((sizes.tapes, sizes.length), reset, np.int32)
    y, lengths = np.full_like(x, -1), np.zeros(len(x), np.int32)
    for index, tape in enumerate(tapes):
        lengths[index] = len(tape.x)
        x[index, : len(tape.x)] = np.where(tape.x == tape.inputs, reset, tape.x)
        y[index, : len(tape.x)] = tape.y
    return Batches._make([x, y, lengths, np.int32(len(tapes))])


class CompiledProblem:
    """Tapes and settings made ready for `descend`, compiled on creation."""

    def __init__(self, tapes: Sequence[Tape], states: int, config: FsmConfig) -> None:
        sizes = PaddedSizes.of(tapes, states)
        self.config, self.states, self.per_block = config, states, sizes.per_block
        self.inputs, self.outputs = tapes[0].inputs, tapes[0].outputs
        self._shapes = [(sizes.inputs, states, states), (sizes.inputs, states, sizes.outputs), (states,)]

        longest = max(len(tape.x) for tape in tapes)
        work_per_step = self.per_block * sizes.per_input * (3 * longest + 40 * sizes.inputs)
        self.steps_per_call = int(np.clip(_WORK_PER_CALL // work_per_step, 1, MOST_STEPS))

        given = DescentSettings(config.entropy_weight, config.learning_rate, config.beta1, config.beta2)
        self._arguments = jax.device_put((_padded(tapes, sizes), given))
        key = sizes, config.uses_log_loss
        self._descend = _compiled.get(key, lambda: compiled_once(key, Path(__file__).parent, self._compile))

    def _compile(self) -> jax.stages.Compiled:
        lowered = descend.lower(self.start(0), 0, 0, *self._arguments, log_loss=self.config.uses_log_loss)
        return lowered.compile(_COMPILER_OPTIONS)

    def start(self, block: int) -> AdamState:
        """Logits of noise plus the lazy bias on T's diagonal, and Adam's moments at zero."""
        random = np.random.default_rng([self.config.seed, self.states, block])
        T, R, s0 = (
            random.standard_normal((*shape, self.per_block), np.float32) * self.config.noise for shape in self._shapes
        )
        T += self.config.lazy_bias * np.eye(self.states, dtype=np.float32)[:, :, None]
        R[:, :, self.outputs :] = _IMPOSSIBLE
        zeros = Logits._make(np.zeros_like(table) for table in (T, R, s0))
        return AdamState(Logits._make([T, R, s0]), zeros, zeros)

    def descend(self, state: AdamState, done: int, steps: int) -> tuple[AdamState, Curves]:
        """Take `steps` Adam steps after `done`."""
        return self._descend(state, done, steps, *self._arguments)


class Block:
    """`problem.per_block` restarts. Which ones is fixed by `number` and the seed."""

    def __init__(self, problem: CompiledProblem, number: int) -> None:
        self.problem, self.number, self.step = problem, number, 0
        self._state = problem.start(number)
        self.curves: Float[np.ndarray, "step 2 restart"] = np.zeros(
            (problem.config.steps, 2, problem.per_block), np.float32
        )

    def advance(self, steps: int = MOST_STEPS) -> None:
        """Take up to `steps` steps: fewer at the end of the run, or where they would take long."""
        steps = min(steps, self.problem.steps_per_call, len(self.curves) - self.step)
        self._state, curves = self.problem.descend(self._state, self.step, steps)
        self.curves[self.step : self.step + steps] = np.asarray(curves)[:steps]
        self.step += steps

    @property
    def done(self) -> bool:
        return self.step == len(self.curves)

    def logits(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """T, R and s0 without padding, restarts first."""
        T, R, s0 = (np.moveaxis(np.asarray(table), -1, 0) for table in self._state.logits)
        return T[:, : self.problem.inputs], R[:, : self.problem.inputs, :, : self.problem.outputs], s0

    def flat_state(self, restart: int) -> np.ndarray:
        """One restart's logits and Adam moments, end to end."""
        return np.concatenate([np.asarray(leaf)[..., restart].ravel() for leaf in jax.tree.leaves(self._state)])

    def _starting_logits(self, restart: int) -> list[np.ndarray]:
        """Before the first step: one restart's T, R and s0, to be changed in place."""
        return [np.asarray(logits)[..., restart] for logits in self._state.logits]

    def start_from(self, restart: int, table: TransitionTable, head_start: float | np.ndarray = _HEAD_START) -> None:
        """Before the first step: give one restart a discrete machine, softened so that descent can change it."""
        T, R, s0 = self._starting_logits(restart)
        ahead = np.broadcast_to(head_start, table.targets.shape)
        for logits, choices in ((T, table.targets), (R, table.outputs)):
            states, symbols = np.nonzero(choices >= 0)
            logits[symbols, states, choices[states, symbols]] += ahead[states, symbols]
        s0[0] += _HEAD_START

    def start_from_drawing(self, start: Start) -> None:
        """Before the first step: give every restart the drawing. Its locks and its start state become certain."""
        states, symbols = np.nonzero(start.table.targets >= 0)
        for restart in range(self.problem.per_block):
            spare_states, head_start = _VARIANTS[(self.number * self.problem.per_block + restart) % len(_VARIANTS)]
            T, _, s0 = self._starting_logits(restart)
            T[symbols, states, states] -= self.problem.config.lazy_bias  # the drawing takes its place
            self.start_from(restart, start.table, np.where(start.locked, _CERTAIN, head_start))
            T[:, :, start.size + spare_states :] -= _CERTAIN
            s0[0] += _CERTAIN

    def restore(self, restart: int, flat_state: np.ndarray, curves: np.ndarray) -> None:
        """Put one restart back where it was saved."""
        leaves, structure = jax.tree.flatten(jax.tree.map(np.array, self._state))
        ends = np.cumsum([leaf[..., restart].size for leaf in leaves])
        for leaf, values in zip(leaves, np.split(flat_state, ends[:-1]), strict=True):
            leaf[..., restart] = values.reshape(leaf.shape[:-1])
        self._state, self.step = jax.tree.unflatten(structure, leaves), len(curves)
        self.curves[: self.step, :, restart] = curves
