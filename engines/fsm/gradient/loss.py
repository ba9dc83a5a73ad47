"""The loss that descent minimises, in plain JAX. This is the definition; `fast_gradient.py` is its fast derivative.

T, R, s0 = the softmax of the logits
y[t]     = s[t] R[x[t]]                      the output's probabilities
s[t + 1] = s[t] T[x[t]]                      the next state's, with s[0] = s0
error    = Σ (y[t] - expected[t])²           or, as a log loss, the mean of -log(y[t][expected] + 0.01)
entropy  = -Σ m log m                        where m is the mean of all state vectors, s0 included
loss     = error + entropy_weight × entropy
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array
from jaxtyping import Float, Int

from engines.fsm.config import LOG_LOSS_FLOOR

TINY = 1e-30  # keeps the entropy's gradient finite at probability 0


class Logits(NamedTuple):
    """The parameters. The fast path adds a last axis, for the restarts."""

    T: Float[Array, "input state next *restart"]
    R: Float[Array, "input state output *restart"]
    s0: Float[Array, " state *restart"]


def run(logits: Logits, x: Int[Array, " time"]) -> tuple[Float[Array, "time+1 state"], Float[Array, "time output"]]:
    """The state and output probabilities at each step of one input."""
    T, R, s0 = map(jax.nn.softmax, logits)

    def step(state: Array, symbol: Array) -> tuple[Array, Any]:
        following = state @ T[symbol]
        return following, (following, state @ R[symbol])

    _, (states, outputs) = jax.lax.scan(step, s0, x)
    return jnp.vstack([s0, states]), outputs


def loss(logits: Logits, examples: Sequence[tuple[Array, Array]], entropy_weight: float, log_loss: bool) -> Array:
    """Each example is an input and its expected output, as symbol numbers. An output of -1 is unknown."""
    runs = [run(logits, x) for x, _ in examples]
    states = jnp.vstack([states for states, _ in runs])
    outputs = jnp.vstack([outputs for _, outputs in runs])
    y = jnp.concatenate([y for _, y in examples])
    expected = jax.nn.one_hot(y, outputs.shape[1])
    if log_loss:
        error = -jnp.mean(jnp.log(jnp.sum(outputs * expected, axis=1) + LOG_LOSS_FLOOR), where=y >= 0)
    else:
        error = jnp.sum((outputs - expected) ** 2, where=y[:, None] >= 0)
    mean_state = states.mean(axis=0)
    entropy = -jnp.sum(mean_state * jnp.log(jnp.maximum(mean_state, TINY)))
    return error + entropy_weight * entropy
