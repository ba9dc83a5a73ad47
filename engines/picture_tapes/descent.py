"""Gradient descent on an encoder and a soft machine at once.

x       = softmax(encoder(pictures))          how likely each picture is to be each symbol
y, s    = layer.apply(machine, x)
loss    = the log loss of y + weight × the entropy of s

Two schedules help. Tapes start short and grow, since on a long one an unsure encoder blurs the state beyond use.
The entropy's weight is 0 until halfway, since it would otherwise take away the states that counting needs.
"""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array
from jaxtyping import Float, Int

from engines.fsm.gradient import layer
from engines.fsm.gradient.compilations import keep_compilations_on_disk
from engines.fsm.gradient.loss import error
from engines.picture_tapes.config import PictureTapeConfig
from engines.picture_tapes.encoder import SYMBOLS, PictureEncoder
from engines.picture_tapes.tapes import LENGTH, Reel

_BATCH = 32  # tapes
_SHORTEST = 3  # pictures of a tape that the first step reads
_SMUDGE = 0.35  # the most ink that is added to a pixel or taken from it, so that no picture is learned by heart
_ENCODER_PACE = 1 / 40  # of the machine's learning rate
_ADAM = optax.scale_by_adam(0.8, 0.95)

jax.tree_util.register_dataclass(PictureEncoder)


class Pipeline(NamedTuple):
    """All that is learned."""

    encoder: PictureEncoder
    machine: layer.Logits


class TapeBatch(NamedTuple):
    """What one step learns from."""

    pictures: Float[np.ndarray, "tape time pixel"]
    wanted: Int[np.ndarray, "tape time"]
    length: float  # the rest of each tape is masked
    entropy_weight: float


def loss(params: Pipeline, batch: TapeBatch) -> tuple[Array, Float[Array, " 2"]]:
    """The loss, and its two terms: the error and the entropy."""
    mask = jnp.broadcast_to(jnp.arange(LENGTH) < batch.length, batch.wanted.shape)
    x = jax.nn.softmax(params.encoder.logits(batch.pictures))
    outputs, states = layer.apply(params.machine, x, mask)
    wrong = error(outputs, jnp.where(mask, batch.wanted, -1), log_loss=True)
    entropy = layer.entropy(states, mask)
    return wrong + batch.entropy_weight * entropy, jnp.stack([wrong, entropy])


@jax.jit
def _step(
    params: Pipeline, moments: optax.OptState, batch: TapeBatch, learning_rate: float
) -> tuple[Pipeline, optax.OptState, Float[Array, " 2"]]:
    gradient, terms = jax.grad(loss, has_aux=True)(params, batch)
    direction, moments = _ADAM.update(gradient, moments)
    updates = optax.tree.scale(-learning_rate, direction)
    updates = updates._replace(encoder=optax.tree.scale(_ENCODER_PACE, updates.encoder))
    return optax.apply_updates(params, updates), moments, terms


@partial(jax.jit, static_argnames=("states", "outputs"))
def _start(encoder: PictureEncoder, seed: int, states: int, outputs: int) -> tuple[Pipeline, optax.OptState]:
    machine = layer.init(jax.random.key(seed), len(SYMBOLS), states, outputs, lazy_bias=0.0, noise=0.3)
    params = Pipeline(encoder, machine)
    return params, _ADAM.init(params)


class PictureRestart:
    """One run from a random start. Its `number` and the seed fix that start, and every batch."""

    def __init__(self, reel: Reel, config: PictureTapeConfig, number: int) -> None:
        keep_compilations_on_disk()
        self.reel, self.config, self.number = reel, config, number
        self.curves: list[np.ndarray] = []  # the error and the entropy before each step
        self._centred = reel.pictures - reel.average
        random = np.random.default_rng([config.seed, number])
        encoder, seed = PictureEncoder.at_random(random), int(random.integers(2**31))
        self.params, self._moments = _start(encoder, seed, config.states, len(reel.outputs))

    @property
    def step(self) -> int:
        return len(self.curves)

    @property
    def done(self) -> bool:
        return self.step == self.config.steps

    def advance(self) -> None:
        """Take one Adam step."""
        self.params, self._moments, terms = _step(self.params, self._moments, self._batch(), self.config.learning_rate)
        self.curves.append(np.asarray(terms))

    def _batch(self) -> TapeBatch:
        random = np.random.default_rng([self.config.seed, self.number, self.step + 1])
        chosen = random.integers(len(self.reel.tapes), size=_BATCH)
        pictures = self._centred[self.reel.tapes[chosen]]
        smudges = _SMUDGE * (2 * random.random(pictures.shape, np.float32) - 1)
        progress = self.step / self.config.steps
        length = np.interp(progress, (0, 2 / 3), (_SHORTEST, LENGTH))
        entropy_weight = np.interp(progress, (1 / 2, 2 / 3), (0, self.config.entropy_weight))
        return TapeBatch(pictures + smudges, self.reel.wanted[chosen], float(length), float(entropy_weight))

    def flat_state(self) -> Float[np.ndarray, " number"]:
        """The parameters and Adam's moments, end to end."""
        leaves = jax.tree.leaves((self.params, self._moments))
        return np.concatenate([np.asarray(leaf).ravel() for leaf in leaves], dtype=np.float32)

    def restore(self, flat_state: Float[np.ndarray, " number"], curves: Float[np.ndarray, "step 2"]) -> None:
        """Go back to where a run was saved."""
        leaves, structure = jax.tree.flatten((self.params, self._moments))
        parts = np.split(flat_state, np.cumsum([leaf.size for leaf in leaves])[:-1])
        restored = (part.reshape(leaf.shape).astype(leaf.dtype) for part, leaf in zip(parts, leaves, strict=True))
        self.params, self._moments = jax.tree.unflatten(structure, restored)
        self.curves = list(curves)
