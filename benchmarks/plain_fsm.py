"""The post's recipe written the plain way: einsum, scan and autodiff, with vmap over restarts.

It is the baseline for the speed benchmark, and the reference that the fast kernel is tested against.
"""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import optax
from jax import Array


def loss(logits: tuple[Array, Array, Array], x: Array, y: Array, entropy_weight: float) -> Array:
    T, R, s0 = (jax.nn.softmax(table) for table in logits)

    def tick(state: Array, symbol: Array) -> Any:
        following = jnp.einsum("x,s,xst->t", symbol, state, T)
        return following, (following, jnp.einsum("x,s,xsy->y", symbol, state, R))

    _, (states, outputs) = jax.lax.scan(tick, s0, x)
    mean = jnp.vstack([s0, states]).mean(axis=0)
    return jnp.sum((outputs - y) ** 2) - entropy_weight * jnp.sum(mean * jnp.log(jnp.maximum(mean, 1e-30)))


@partial(jax.jit, static_argnames="steps")
def train(logits: tuple[Array, Array, Array], x: Array, y: Array, steps: int = 400) -> Any:
    """`logits` have restarts on their first axis; `x` and `y` are one-hot."""
    adam = optax.adam(0.25, 0.5, 0.5)

    def step(carry: Any, _: None) -> tuple[Any, None]:
        params, state = carry
        updates, state = adam.update(jax.grad(loss)(params, x, y, 0.01), state)
        return (optax.apply_updates(params, updates), state), None

    return jax.vmap(lambda start: jax.lax.scan(step, (start, adam.init(start)), length=steps)[0][0])(logits)
