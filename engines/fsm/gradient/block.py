"""A block of restarts that descend together, and the padded shapes that keep compilations few."""

import math
from collections.abc import Sequence
from typing import Any

import jax
import numpy as np
from jaxtyping import Float

from engines import limits
from engines.fsm import memory
from engines.fsm.config import FsmConfig
from engines.fsm.discrete.tape import Tape, TransitionTable
from engines.fsm.gradient.descent import MOST_STEPS, AdamState, Batches, Curves, DescentSettings, descend
from engines.fsm.gradient.loss import Logits
from engines.runtime import jax_cache
from engines.runtime.cache import cache_folder
from engines.runtime.memo import Memo
from engines.runtime.parallel import CORES

FEWEST_RESTARTS = 16  # where the recipe chooses their number
_IMPOSSIBLE = -1e9  # the logit of an output that only pads the alphabet
_HEAD_START = 6.0  # added to the logit of each choice of a machine that a restart begins from
_WORK_PER_CALL = 3e8  # multiply-adds: about a tenth of a second
_COPIES = 14  # of the parameters: Adam's state before and after a call, and the workings of the gradient
_WIDE_BLOCK, _NARROW_BLOCK = 128, 8  # restarts
_SMALL_PROBLEM = 32_000  # multiply-adds in one restart's pass, up to which a wide block stays in the cache
# The widest vectors that the processor has, and a maximum that need not look out for NaN.
_COMPILER_OPTIONS: dict[str, Any] = {"xla_cpu_prefer_vector_width": 512, "xla_cpu_enable_fast_min_max": True}
_compiled = Memo(32)


def _alphabet_bucket(size: int) -> int:
    return next(bucket for bucket in (2, 4, 8, 12, 16, 24, 32, 64, 128, limits.ALPHABET) if size <= bucket)


def _length_bucket(length: int, smallest: int) -> int:
    return smallest if length <= smallest else _length_bucket(length, 4 * smallest)


def _padded(tapes: Sequence[Tape], length: int, reset: int) -> Batches:
    x = np.full((_length_bucket(len(tapes), 1), length), reset, np.int32)
    y, lengths = np.full_like(x, -1), np.zeros(len(x), np.int32)
    for index, tape in enumerate(tapes):
        lengths[index] = len(tape.x)
        x[index, : len(tape.x)] = np.where(tape.x == tape.inputs, reset, tape.x)
        y[index, : len(tape.x)] = tape.y
    return Batches._make([x, y, lengths, np.int32(len(tapes))])


def _keep_compilations_on_disk() -> None:
    """JAX has one such cache for the whole process, so a folder that the user has set is left alone."""
    if not jax.config.values["jax_compilation_cache_dir"]:
        jax_cache.keep_in(cache_folder("jax"))


class Problem:
    """Tapes and settings made ready for `descend`, compiled on creation. The tapes are batches of `whole`."""

    def __init__(self, whole: Tape, tapes: Sequence[Tape], states: int, config: FsmConfig) -> None:
        self.config, self.states = config, states
        self.inputs, self.outputs = tapes[0].inputs, tapes[0].outputs
        inputs, outputs = _alphabet_bucket(self.inputs), _alphabet_bucket(self.outputs)
        self._shapes = [(inputs, states, states), (inputs, states, outputs), (states,)]
        longest = max(len(tape.x) for tape in tapes)
        length = _length_bucket(longest, 64)

        per_input = states * (states + outputs)  # parameters, and so multiply-adds for one symbol
        small = (length + 16 * inputs) * per_input <= _SMALL_PROBLEM
        self.per_block = _WIDE_BLOCK if small else _NARROW_BLOCK
        self.bytes = self._most_bytes(len(tapes), length)
        memory.check(whole, config.states, self.bytes)
        work_per_step = self.per_block * per_input * (3 * longest + 40 * inputs)
        self.steps_per_call = int(np.clip(_WORK_PER_CALL // work_per_step, 1, MOST_STEPS))

        batches = _padded(tapes, length, reset=inputs)
        given = DescentSettings(config.entropy_weight, config.learning_rate, config.beta1, config.beta2)
        self._arguments = jax.device_put((batches, given))
        self._descend = _compiled.get((batches.x.shape, *self._shapes, config.recipe), self._compile)

    def _most_bytes(self, tapes: int, length: int) -> float:
        """The blocks that descend at once, the tapes, and what `auto` keeps of each restart."""
        (inputs, states, _), (_, _, outputs), _ = self._shapes
        config, parameters = self.config, inputs * states * (states + outputs)
        restarts = config.restarts or FEWEST_RESTARTS
        blocks = min(math.ceil((config.first_restart % self.per_block + restarts) / self.per_block), CORES)
        restart = _COPIES * parameters + length * (states + outputs) + 4 * config.steps
        block = self.per_block * restart + length * (outputs + 4)
        kept = restarts * (2 * parameters + 1000) if config.recipe == "auto" else 0
        return 4 * (blocks * block + 4 * _length_bucket(tapes, 1) * length + kept)

    def _compile(self) -> jax.stages.Compiled:
        _keep_compilations_on_disk()
        lowered = descend.lower(self.start(0), 0, 0, *self._arguments, log_loss=self.config.recipe == "auto")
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

    def __init__(self, problem: Problem, number: int) -> None:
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

    def starting_logits(self, restart: int) -> list[np.ndarray]:
        """Before the first step: one restart's T, R and s0, to be changed in place."""
        return [np.asarray(logits)[..., restart] for logits in self._state.logits]

    def start_from(self, restart: int, table: TransitionTable) -> None:
        """Before the first step: give one restart a discrete machine, softened so that descent can change it."""
        T, R, s0 = self.starting_logits(restart)
        for logits, choices in ((T, table.targets), (R, table.outputs)):
            states, symbols = np.nonzero(choices >= 0)
            logits[symbols, states, choices[states, symbols]] += _HEAD_START
        s0[0] += _HEAD_START

    def restore(self, restart: int, flat_state: np.ndarray, curves: np.ndarray) -> None:
        """Put one restart back where it was saved."""
        leaves, structure = jax.tree.flatten(jax.tree.map(np.array, self._state))
        ends = np.cumsum([leaf[..., restart].size for leaf in leaves])
        for leaf, values in zip(leaves, np.split(flat_state, ends[:-1]), strict=True):
            leaf[..., restart] = values.reshape(leaf.shape[:-1])
        self._state, self.step = jax.tree.unflatten(structure, leaves), len(curves)
        self.curves[: self.step, :, restart] = curves
