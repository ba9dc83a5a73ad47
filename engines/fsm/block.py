"""A block of restarts that descend together, and the padded shapes that keep compilations few."""

from collections.abc import Sequence
from typing import Any

import jax
import numpy as np
from jaxtyping import Float

from engines import limits
from engines.fsm.config import FsmConfig
from engines.fsm.descent import MOST_STEPS, Batches, Knobs, Logits, descend
from engines.fsm.tape import Tape
from engines.memo import Memo
from engines.parallel import CORES

_IMPOSSIBLE = -1e9  # the logit of an output that only pads the alphabet
_WORK_PER_CALL = 3e8  # multiply-adds: about a tenth of a second
_compiled = Memo(32)


def _alphabet_bucket(size: int) -> int:
    return next(bucket for bucket in (2, 4, 8, 12, 16, 24, 32, 64, 128, limits.ALPHABET) if size <= bucket)


def _length_bucket(length: int, smallest: int) -> int:
    return smallest if length <= smallest else _length_bucket(length, 4 * smallest)


class Problem:
    """Tapes and settings made ready for `descend`, compiled on creation."""

    def __init__(self, tapes: Sequence[Tape], states: int, config: FsmConfig) -> None:
        self.config, self.states = config, states
        self.inputs, self.outputs = tapes[0].inputs, tapes[0].outputs
        inputs, outputs = _alphabet_bucket(self.inputs), _alphabet_bucket(self.outputs)
        longest = max(len(tape.x) for tape in tapes)
        length, row = _length_bucket(longest, 64), states * (states + outputs)
        self.lanes = 128 if (length + 16 * inputs) * row <= 32_000 else 8
        floats = self.lanes * (length * (states + outputs) + 12 * inputs * row)
        limits.check_memory(4 * floats * CORES, "the number of states, or use fewer traces")
        work = self.lanes * row * (3 * longest + 40 * inputs)
        self.steps_per_call = int(np.clip(_WORK_PER_CALL // work, 1, MOST_STEPS))
        self._shapes = [(inputs, states, states), (inputs, states, outputs), (states,)]

        x = np.full((_length_bucket(len(tapes), 1), length), inputs, np.int32)
        y, lengths = np.zeros_like(x), np.zeros(len(x), np.int32)
        for index, tape in enumerate(tapes):
            lengths[index] = len(tape.x)
            x[index, : len(tape.x)] = np.where(tape.x == tape.inputs, inputs, tape.x)
            y[index, : len(tape.x)] = tape.y
        knobs = Knobs(config.entropy_weight, config.learning_rate, config.beta1, config.beta2)
        self._arguments = jax.device_put((Batches._make([x, y, lengths, np.int32(len(tapes))]), knobs))
        log_loss = config.recipe == "auto"
        self._descend = _compiled.get(
            (x.shape, *self._shapes, log_loss),
            lambda: descend.lower(self.start(0), 0, 0, *self._arguments, log_loss=log_loss).compile(),
        )

    def start(self, block: int) -> tuple[Logits, ...]:
        """Noise plus the lazy bias, and Adam's moments at zero."""
        random = np.random.default_rng([self.config.seed, self.states, block])
        T, R, s0 = (
            random.standard_normal((*shape, self.lanes), np.float32) * self.config.noise for shape in self._shapes
        )
        T += self.config.lazy_bias * np.eye(self.states, dtype=np.float32)[:, :, None]
        R[:, :, self.outputs :] = _IMPOSSIBLE
        zeros = Logits._make(np.zeros_like(table) for table in (T, R, s0))
        return Logits._make([T, R, s0]), zeros, zeros

    def descend(self, state: Any, done: int, steps: int) -> Any:
        return self._descend(state, done, steps, *self._arguments)


class Block:
    """`problem.lanes` restarts. Which ones is fixed by `number` and the seed."""

    def __init__(self, problem: Problem, number: int) -> None:
        self.problem, self.number, self.step = problem, number, 0
        self._state = problem.start(number)
        self.curves: Float[np.ndarray, "step 2 restart"] = np.zeros(
            (problem.config.steps, 2, problem.lanes), np.float32
        )

    def advance(self, steps: int = MOST_STEPS) -> None:
        """Take up to `steps` steps: fewer at the end of the run, or where they would take long."""
        steps = min(steps, self.problem.steps_per_call, len(self.curves) - self.step)
        self._state, log = self.problem.descend(self._state, self.step, steps)
        self.curves[self.step : self.step + steps] = np.asarray(log)[:steps]
        self.step += steps

    @property
    def done(self) -> bool:
        return self.step == len(self.curves)

    def logits(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """T, R and s0 without padding, restarts first."""
        T, R, s0 = (np.moveaxis(np.asarray(table), -1, 0) for table in self._state[0])
        return T[:, : self.problem.inputs], R[:, : self.problem.inputs, :, : self.problem.outputs], s0

    def lane_state(self, lane: int) -> np.ndarray:
        """One restart's logits and Adam moments, flattened."""
        return np.concatenate([np.asarray(leaf)[..., lane].ravel() for leaf in jax.tree.leaves(self._state)])

    def restore(self, lane: int, flat: np.ndarray, curves: np.ndarray) -> None:
        leaves, structure = jax.tree.flatten(jax.tree.map(np.array, self._state))
        ends = np.cumsum([leaf[..., lane].size for leaf in leaves])
        for leaf, values in zip(leaves, np.split(flat, ends[:-1]), strict=True):
            leaf[..., lane] = values.reshape(leaf.shape[:-1])
        self._state, self.step = jax.tree.unflatten(structure, leaves), len(curves)
        self.curves[: self.step, :, lane] = curves
