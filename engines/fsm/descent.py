"""Gradient descent on many soft machines at once: the equations of `soft.py` and their derivatives.

Restarts lie along the last axis, so every inner loop is as wide as the block. The backward pass is
written out, because autodiff cannot reverse a loop whose length is a run-time value, and such loops
let one compilation serve every string in a length bucket at no cost for the padding.
"""

import operator
import os
from functools import partial, reduce
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from jax import Array, lax
from jaxtyping import Float, Int

from engines.cache import cache_folder

MOST_STEPS = 100  # in one call
LOG_LOSS_FLOOR = 0.01

# On a CPU, have XLA compile each loop into one function. By default a step is hundreds of tiny
# kernels whose dispatch costs more than their work. XLA reads this when JAX first computes something.
if "xla_backend_extra_options" not in os.environ.setdefault("XLA_FLAGS", ""):
    os.environ["XLA_FLAGS"] += " --xla_backend_extra_options=xla_cpu_small_while_loop_byte_threshold=4000000000"
if not jax.config.values["jax_compilation_cache_dir"]:
    jax.config.update("jax_compilation_cache_dir", str(cache_folder("jax")))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.1)


class Logits(NamedTuple):
    T: Float[Array, "input state next restart"]
    R: Float[Array, "input state output restart"]
    s0: Float[Array, "state restart"]


class Batches(NamedTuple):
    """Step k learns from tape k mod `used`. The input numbered after the last real one returns to s0."""

    x: Int[Array, "tape time"]
    y: Int[Array, "tape time"]
    length: Int[Array, " tape"]
    used: Int[Array, ""]


class Knobs(NamedTuple):
    entropy_weight: float
    learning_rate: float
    beta1: float
    beta2: float


_at = partial(lax.dynamic_index_in_dim, keepdims=False, allow_negative_indices=False)
_put = partial(lax.dynamic_update_index_in_dim, axis=0, allow_negative_indices=False)


def _fold(combine: Any, terms: Array, axis: int) -> Array:
    """A reduction as a chain of elementwise steps, which XLA fuses and vectorises across restarts."""
    return reduce(combine, jnp.unstack(terms, axis=axis))


def _dot(a: Array, b: Array, axis: int) -> Array:
    return reduce(jnp.add, map(operator.mul, jnp.unstack(a, axis=axis), jnp.unstack(b, axis=axis)))


def _softmax(logits: Array) -> Array:
    raised = jnp.exp(logits - _fold(jnp.maximum, logits, -2)[..., None, :])
    return raised * (1 / _fold(jnp.add, raised, -2))[..., None, :]


def _through_softmax(p: Array, gradient: Array) -> Array:
    return p * (gradient - _dot(p, gradient, -2)[..., None, :])


def gradients(
    logits: Logits, x: Array, y: Array, length: Array, entropy_weight: float, log_loss: bool
) -> tuple[Logits, Float[Array, "2 restart"]]:
    """The gradient of error + entropy_weight × entropy on one tape, and those two terms.

    The error is the sum of squared differences or, with `log_loss`, the mean of -log(p + 0.01).
    A tape starts with a reset, so the states after its symbols are the n + 1 of each trace.
    """
    T, R, s0 = map(_softmax, logits)
    inputs, size, outputs, lanes = R.shape
    moves = jnp.concatenate([T, jnp.broadcast_to(s0, (1, size, size, lanes))])
    emits = jnp.concatenate([R, jnp.zeros_like(R[:1])])
    is_symbol = x < inputs
    share = 1 / jnp.sum(is_symbol)
    wanted = jax.nn.one_hot(y, outputs) * is_symbol[:, None]

    def forward(t: Array, carry: tuple[Array, ...]) -> tuple[Array, ...]:
        state, history, total = carry
        following = _dot(state[:, None], _at(moves, _at(x, t)), 0)
        return following, _put(history, state, t), total + following

    _, history, total = lax.fori_loop(0, length, forward, (s0, jnp.zeros((len(x), *s0.shape)), 0 * s0))
    log_mean = jnp.log(jnp.maximum(total / length, 1e-30))
    d_entropy = -entropy_weight * (log_mean + 1) / length

    def backward(back: Array, carry: tuple[Array, ...]) -> tuple[Array, ...]:
        d_state, d_moves, d_emits, error = carry
        t = length - 1 - back
        symbol, state, target = _at(x, t), _at(history, t)[:, None], _at(wanted, t)[:, None]
        produced = _dot(state, _at(emits, symbol), 0)
        if log_loss:
            d_produced = -share * target / (produced + LOG_LOSS_FLOOR)
            error += -share * target * jnp.log(produced + LOG_LOSS_FLOOR)
        else:
            d_produced = 2 * (produced - target)
            error += (produced - target) ** 2
        d_moves = _put(d_moves, _at(d_moves, symbol) + state * d_state, symbol)
        d_emits = _put(d_emits, _at(d_emits, symbol) + state * d_produced, symbol)
        d_state = _dot(_at(moves, symbol), d_state[None], 1) + _dot(_at(emits, symbol), d_produced[None], 1)
        return d_state + d_entropy, d_moves, d_emits, error

    start = (d_entropy, jnp.zeros_like(moves), jnp.zeros_like(emits), jnp.zeros((outputs, lanes)))
    _, d_moves, d_emits, error = lax.fori_loop(0, length, backward, start)
    d_tables = (d_moves[:inputs], d_emits[:inputs], _fold(jnp.add, d_moves[inputs], 0))
    terms = jnp.stack([_fold(jnp.add, error, 0), -_dot(total / length, log_mean, 0)])
    return Logits(*map(_through_softmax, (T, R, s0), d_tables)), terms


@partial(jax.jit, static_argnames="log_loss")
def descend(state: Any, done: int, steps: int, batches: Batches, knobs: Knobs, log_loss: bool) -> Any:
    """Take `steps` Adam steps after `done`. `state` is the logits and Adam's two moments.

    Returns the new state, and the error and entropy before each step.
    """
    adam = optax.scale_by_adam(knobs.beta1, knobs.beta2)

    def step(index: Array, carry: Any) -> Any:
        (logits, mean, square), log = carry
        count = done + index
        tape = (_at(part, count % batches.used) for part in (batches.x, batches.y, batches.length))
        gradient, terms = gradients(logits, *tape, knobs.entropy_weight, log_loss)  # type: ignore[call-arg]
        moves, after = adam.update(gradient, optax.ScaleByAdamState(count, mean, square))
        logits = optax.apply_updates(logits, optax.tree.scale(-knobs.learning_rate, moves))
        return (logits, after.mu, after.nu), _put(log, terms, index)

    return lax.fori_loop(0, steps, step, (state, jnp.zeros((MOST_STEPS, 2, state[0].s0.shape[-1]))))
