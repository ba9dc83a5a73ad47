"""The post's recipe the plain way: autodiff of the loss, with vmap over restarts.

It is the baseline for the speed benchmark, and the reference that the fast Adam steps are tested against.
"""

from functools import partial
from typing import Any

import jax
import optax
from jax import Array

from engines.fsm.gradient.loss import Logits, loss


@partial(jax.jit, static_argnames="steps")
def train(logits: Logits, x: Array, y: Array, steps: int = 400) -> Logits:
    """`logits` have restarts on their first axis."""
    adam = optax.adam(0.25, 0.5, 0.5)

    def step(carry: Any, _: None) -> tuple[Any, None]:
        params, state = carry
        updates, state = adam.update(jax.grad(loss)(params, [(x, y)], 0.01, False), state)
        return (optax.apply_updates(params, updates), state), None

    return jax.vmap(lambda start: jax.lax.scan(step, (start, adam.init(start)), length=steps)[0][0])(logits)
