"""The loss that descent minimises, in plain JAX. This is the definition; `fast_gradient.py` is its fast derivative.

With the outputs y and the entropy of `layer.py`, on one-hot input:

error = Σ (y[t] - expected[t])²           or, as a log loss, the mean of -log(y[t][expected] + 0.01)
loss  = error + entropy_weight × entropy
"""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
from jax import Array
from jaxtyping import Float, Int

from engines.fsm.config import LOG_LOSS_FLOOR
from engines.fsm.gradient import layer
from engines.fsm.gradient.layer import Logits as Logits


def error(outputs: Float[Array, "*time output"], y: Int[Array, " *time"], log_loss: bool) -> Array:
    """How far the outputs' probabilities are from the expected symbols `y`, where -1 is unknown."""
    expected = jax.nn.one_hot(y, outputs.shape[-1])
    if log_loss:
        return -jnp.mean(jnp.log(jnp.sum(outputs * expected, axis=-1) + LOG_LOSS_FLOOR), where=y >= 0)
    return jnp.sum((outputs - expected) ** 2, where=y[..., None] >= 0)


def loss(logits: Logits, examples: Sequence[tuple[Array, Array]], entropy_weight: float, log_loss: bool) -> Array:
    """Each example is an input and its expected output, as symbol numbers. An output of -1 is unknown."""
    runs = [layer.apply(logits, jax.nn.one_hot(x, len(logits.T))) for x, _ in examples]
    outputs = jnp.vstack([outputs for outputs, _ in runs])
    states = jnp.vstack([states for _, states in runs])
    y = jnp.concatenate([y for _, y in examples])
    return error(outputs, y, log_loss) + entropy_weight * layer.entropy(states)
