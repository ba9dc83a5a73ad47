"""The soft machine as a layer: pure functions over a pytree of logits. These are the machine's equations.

T, R, s0 = the softmax of the logits
y[t]     = Σ x[t][i] s[t] R[i]       the output's probabilities; the sum is over the input symbols i
s[t + 1] = Σ x[t][i] s[t] T[i]       the next state's, with s[0] = s0
entropy  = -Σ m log m                where m is the mean of all state vectors, s0 included

x[t] holds a probability for each input symbol, so a gradient reaches whatever made it. Where x[t] is one-hot, the sums
pick one symbol's tables, as in "Differentiable Finite State Machines" (Mordvintsev, 2022).
"""

from numbers import Integral
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike
from jaxtyping import Bool, Float

from engines.errors import InputError

TINY = 1e-30  # keeps the entropy's gradient finite at probability 0


class Logits(NamedTuple):
    """The parameters. The learner's fast path adds a last axis, for the restarts."""

    T: Float[Array, "input state next *restart"]
    R: Float[Array, "input state output *restart"]
    s0: Float[Array, " state *restart"]


def init(key: Array, inputs: int, states: int, outputs: int, *, lazy_bias: float = 1.0, noise: float = 0.001) -> Logits:
    """Logits for so many `inputs`, `states` and `outputs`, drawn with the JAX random `key`.

    They are normal `noise`, and T gains the identity × `lazy_bias`: a head start for staying in the same state.

    >>> import jax
    >>> from statelab import layer
    >>> [table.shape for table in layer.init(jax.random.key(0), inputs=2, states=8, outputs=3)]
    [(2, 8, 8), (2, 8, 3), (8,)]
    """
    for name, size in {"inputs": inputs, "states": states, "outputs": outputs}.items():
        if not isinstance(size, Integral) or size < 1:
            raise InputError(f"{name} is {size!r}, but it must say how many there are: a whole number from 1 up.")
    shapes = (inputs, states, states), (inputs, states, outputs), (states,)
    keys = jax.random.split(key, len(shapes))
    T, R, s0 = (noise * jax.random.normal(own, shape) for own, shape in zip(keys, shapes, strict=True))
    return Logits(T + lazy_bias * jnp.eye(states), R, s0)


def apply(
    params: Logits, x: ArrayLike, mask: ArrayLike | None = None
) -> tuple[Float[Array, "*batch time output"], Float[Array, "*batch time+1 state"]]:
    """The probabilities of the outputs and of the states, as the machine with these `params` reads `x`.

    `x` is [time, input], with any batch axes in front. `mask` is [time] likewise, and false where `x` is only padding.
    There the machine stays in its state and its outputs are all 0, whatever the padding holds.

    >>> import jax
    >>> from statelab import layer
    >>> params = layer.init(jax.random.key(0), inputs=2, states=8, outputs=3)
    >>> outputs, states = layer.apply(params, [[1.0, 0.0], [0.3, 0.7]])
    >>> outputs.shape, states.shape
    ((2, 3), (3, 8))
    """
    return _run(params, *checked_input(params, x, mask))


@jax.jit
def _run(params: Logits, x: Array, is_real: Array) -> tuple[Array, Array]:
    x = jnp.where(is_real[..., None], x, 0)
    T, R, s0 = map(jax.nn.softmax, params)

    def step(state: Array, now: tuple[Array, Array]) -> tuple[Array, Array]:
        symbol, is_read = now
        following = jnp.einsum("...i,...s,isn->...n", symbol, state, T)
        following = jnp.where(is_read[..., None], following, state)
        return following, following

    start = jnp.broadcast_to(s0.astype(jnp.result_type(x, s0)), (*x.shape[:-2], len(s0)))
    _, later = jax.lax.scan(step, start, (jnp.moveaxis(x, -2, 0), jnp.moveaxis(is_real, -1, 0)))
    states = jnp.moveaxis(jnp.concatenate([start[None], later]), 0, -2)
    outputs = jnp.einsum("...i,...s,iso->...o", x, states[..., :-1, :], R)
    return outputs, states


def entropy(states: ArrayLike, mask: ArrayLike | None = None) -> Float[Array, ""]:
    """How widely the machine spreads its time over its `states`. Added to a loss, it favours few of them.

    It is -Σ m log m, where m is the mean state vector of the whole batch. Give the `mask` that `apply` was given.

    >>> from statelab import layer
    >>> round(float(layer.entropy([[1.0, 0.0], [0.0, 1.0]])), 3)  # log 2
    0.693
    """
    states = jnp.asarray(states)
    if states.ndim < 2:
        raise InputError(f"states has shape {states.shape}. Give the [time + 1, state] array that apply returns.")
    is_real = _checked_mask(mask, (*states.shape[:-2], states.shape[-2] - 1))
    counts = jnp.insert(is_real, 0, True, axis=-1)  # the start, and the state after each real symbol
    mean = jnp.mean(states, axis=tuple(range(counts.ndim)), where=counts[..., None])
    return -jnp.sum(mean * jnp.log(jnp.maximum(mean, TINY)))


def check_params(params: Logits) -> None:
    """Refuse anything but the logits of one machine."""
    if not isinstance(params, tuple | list) or len(params) != len(Logits._fields):
        raise InputError(f"params is a {type(params).__name__}. Give the logits T, R and s0, as init returns them.")
    T, R, s0 = map(jnp.shape, params)
    if len(R) != 3 or (T, s0) != ((R[0], R[1], R[1]), (R[1],)):
        raise InputError(
            f"params has shapes {T}, {R} and {s0}, but T is [input, state, state], R is [input, state, output] and "
            "s0 is [state]. For several machines at once, use jax.vmap."
        )


def checked_input(
    params: Logits, x: ArrayLike, mask: ArrayLike | None
) -> tuple[Float[Array, "*batch time input"], Bool[Array, "*batch time"]]:
    """`x` and its mask as arrays. Only shapes and types are checked, since under `jit` the values are not known."""
    check_params(params)
    inputs = len(params[0])
    remedy = f"For symbols' numbers, give jax.nn.one_hot(symbols, {inputs})."
    try:
        x = jnp.asarray(x)
    except (TypeError, ValueError, SyntaxError) as problem:  # JAX tries to parse a string as a type
        raise InputError(f"x is not one array of numbers. Pad tapes to one length, with a mask. {remedy}") from problem
    if not jnp.issubdtype(x.dtype, jnp.floating):
        raise InputError(f"x holds {x.dtype} values, but the layer reads probabilities, as floats. {remedy}")
    if x.ndim < 2 or x.shape[-1] != inputs:
        raise InputError(f"x has shape {x.shape}, but it must be [time, {inputs}] or [batch, time, {inputs}]. {remedy}")
    return x, _checked_mask(mask, x.shape[:-1])


def _checked_mask(mask: ArrayLike | None, shape: tuple[int, ...]) -> Bool[Array, "*batch time"]:
    is_real = jnp.ones(shape, bool) if mask is None else jnp.asarray(mask, bool)
    if is_real.shape != shape:
        raise InputError(
            f"mask has shape {is_real.shape}, but it must be {shape}: true or false for each timestep. "
            f"From lengths, it is jnp.arange({shape[-1]}) < lengths[..., None]."
        )
    return is_real
