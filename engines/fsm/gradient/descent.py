"""Adam steps on a block of soft machines."""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array
from jaxtyping import Float, Int

from engines.fsm.gradient.fast_gradient import gradient, row, with_row
from engines.fsm.gradient.layer import Logits

MOST_STEPS = 100  # in one call


class Batches(NamedTuple):
    """Step k learns from tape k mod `used`. The input numbered after the last real one is the reset."""

    x: Int[Array, "tape time"]
    y: Int[Array, "tape time"]
    length: Int[Array, " tape"]
    used: Int[Array, ""]


class DescentSettings(NamedTuple):
    """Run-time values, so that changing one compiles nothing."""

    entropy_weight: float
    learning_rate: float
    beta1: float
    beta2: float


class AdamState(NamedTuple):
    logits: Logits
    mean: Logits  # of recent gradients
    mean_square: Logits


Curves = Float[Array, "step 2 restart"]  # the error and the entropy before each step


@partial(jax.jit, static_argnames="log_loss")
def descend(
    state: AdamState, done: int, steps: int, batches: Batches, given: DescentSettings, log_loss: bool
) -> tuple[AdamState, Curves]:
    """Take `steps` Adam steps after `done`."""
    import optax

    adam = optax.scale_by_adam(given.beta1, given.beta2)

    def step(index: Array, carry: tuple[AdamState, Curves]) -> tuple[AdamState, Curves]:
        (logits, mean, mean_square), curves = carry
        count = done + index
        x, y, length = (row(part, count % batches.used) for part in (batches.x, batches.y, batches.length))
        d_logits, terms = gradient(logits, x, y, length, given.entropy_weight, log_loss)
        direction, moments = adam.update(d_logits, optax.ScaleByAdamState(count, mean, mean_square))
        logits = optax.apply_updates(logits, optax.tree.scale(-given.learning_rate, direction))
        return AdamState(logits, moments.mu, moments.nu), with_row(curves, terms, index)

    restarts = state.logits.s0.shape[-1]
    return jax.lax.fori_loop(0, steps, step, (state, jnp.zeros((MOST_STEPS, 2, restarts))))
