"""The definition of what descent lowers for a transducer. Training uses `fast_gradient.py`, which is tested against it.

A soft transducer starts in state 0 and has two tables of probabilities:

    T[x, s, s']     reading x in state s leads to s'
    W[x, s, k, w]   and fills its slot k with w: a symbol, a copy of x, or nothing, in that order

A last input, the end, fills the slots once more. It has nothing to copy.
"""

import jax.numpy as jnp
from jax import Array
from jaxtyping import Float, Int

COPY, NOTHING = -2, -1


def likelihood(
    T: Float[Array, "input state state"],
    W: Float[Array, "input+1 state slot symbol+2"],
    x: Int[Array, " read"],
    y: Int[Array, " written"],
) -> Float[Array, ""]:
    """P(y | x), summed over every path and every alignment.

    a[j, s] is the chance of being in state s with exactly the first j symbols of y written.

        a slot:     a[j, s] ← a[j, s] P(nothing) + a[j - 1, s] P(y[j])
        a move:     a ← a T[x]
    """

    def write(a: Array, slots: Array, can_copy: Array) -> Array:
        for slot in slots.swapaxes(0, 1):
            writes_next = slot[:, y].T + can_copy[:, None] * slot[:, COPY]
            a = (a * slot[:, NOTHING]).at[1:].add(a[:-1] * writes_next)
        return a

    a = jnp.zeros((len(y) + 1, T.shape[1])).at[0, 0].set(1)
    for symbol in x:
        a = write(a, W[symbol], y == symbol) @ T[symbol]
    return write(a, W[-1], jnp.zeros(len(y)))[-1].sum()


def entropy(T: Float[Array, "input state state"], inputs: list[Int[Array, " read"]]) -> Float[Array, ""]:
    """-Σ p log p, where p is each state's share of the time. It is low if few states are in use."""
    visits = []
    for x in inputs:
        visits.append(jnp.zeros(T.shape[1]).at[0].set(1))
        for symbol in x:
            visits.append(visits[-1] @ T[symbol])
    shares = jnp.mean(jnp.array(visits), axis=0)
    return -jnp.sum(shares * jnp.log(shares + 1e-12))


def loss(T: Array, W: Array, pairs: list[tuple[Array, Array]], entropy_weight: float) -> Float[Array, ""]:
    """The mean of -log P(y | x), plus the weighted entropy."""
    error = -jnp.mean(jnp.array([jnp.log(likelihood(T, W, x, y)) for x, y in pairs]))
    return error + entropy_weight * entropy(T, [x for x, _ in pairs])
