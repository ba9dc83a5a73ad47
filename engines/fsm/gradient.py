"""The gradient of `loss.py`, tuned for many restarts at once.

Restarts lie along the last axis, so every inner loop is as wide as the block. The backward pass is
written out, because autodiff cannot reverse a loop whose length is a run-time value, and such loops
let one compilation serve every string in a length bucket at no cost for the padding.
A name that starts with `d_` holds the loss's derivative by the thing named.
"""

import operator
from collections.abc import Callable
from functools import partial, reduce

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.experimental.xla_metadata import set_xla_metadata
from jaxtyping import Float

from engines.fsm.loss import LOG_LOSS_FLOOR, TINY, Logits

Carry = tuple[Array, ...]

# array[index] and its update, without the bounds logic that would slow a loop down.
row = partial(lax.dynamic_index_in_dim, keepdims=False, allow_negative_indices=False)
with_row = partial(lax.dynamic_update_index_in_dim, axis=0, allow_negative_indices=False)


def _loop(count: Array | int, body: Callable[[Array, Carry], Carry], start: Carry) -> Carry:
    """`lax.fori_loop`, marked for XLA to compile into one function.

    On a CPU, a pass would otherwise be hundreds of tiny kernels whose dispatch costs more than their work.
    Mark only innermost loops: XLA aborts on a marked one that holds another.
    """
    result = jax.jit(lambda carry: lax.fori_loop(0, count, body, carry))(start)
    return set_xla_metadata(result, xla_cpu_small_call="true", inlineable="false")


def _fold(combine: Callable[[Array, Array], Array], terms: Array, axis: int) -> Array:
    """A reduction as a chain of elementwise steps, which XLA fuses and vectorises across restarts."""
    return reduce(combine, jnp.unstack(terms, axis=axis))


def _dot(a: Array, b: Array, axis: int) -> Array:
    return reduce(jnp.add, map(operator.mul, jnp.unstack(a, axis=axis), jnp.unstack(b, axis=axis)))


def _softmax(logits: Array) -> Array:
    raised = jnp.exp(logits - _fold(jnp.maximum, logits, -2)[..., None, :])
    return raised * (1 / _fold(jnp.add, raised, -2))[..., None, :]


def _through_softmax(p: Array, d_p: Array) -> Array:
    return p * (d_p - _dot(p, d_p, -2)[..., None, :])


def gradient(
    logits: Logits, x: Array, y: Array, length: Array, entropy_weight: float, log_loss: bool
) -> tuple[Logits, Float[Array, "2 restart"]]:
    """The gradient of error + entropy_weight × entropy on a tape's first `length` symbols, and those two terms.

    The reset is one more input, which moves every state to s0 and emits nothing. A tape starts with
    one, so the states after its symbols are the n + 1 of each trace.
    """
    T, R, s0 = map(_softmax, logits)
    inputs, size, outputs, restarts = R.shape
    moves = jnp.concatenate([T, jnp.broadcast_to(s0, (1, size, size, restarts))])
    emits = jnp.concatenate([R, jnp.zeros_like(R[:1])])
    known = y >= 0
    share = 1 / jnp.sum(known)
    expected = jax.nn.one_hot(y, outputs)  # all zeros where it is unknown

    def forward(t: Array, carry: Carry) -> Carry:
        state, history, total = carry
        following = _dot(state[:, None], row(moves, row(x, t)), 0)
        return following, with_row(history, state, t), total + following

    _, history, total = _loop(length, forward, (s0, jnp.zeros((len(x), *s0.shape)), 0 * s0))
    log_mean = jnp.log(jnp.maximum(total / length, TINY))
    d_each_state = -entropy_weight * (log_mean + 1) / length  # the entropy's part

    def backward(steps_back: Array, carry: Carry) -> Carry:
        d_state, d_moves, d_emits, error = carry
        t = length - 1 - steps_back
        symbol, state, target = row(x, t), row(history, t)[:, None], row(expected, t)[:, None]
        produced = _dot(state, row(emits, symbol), 0) * row(known, t)
        if log_loss:
            d_produced = -share * target / (produced + LOG_LOSS_FLOOR)
            error += -share * target * jnp.log(produced + LOG_LOSS_FLOOR)
        else:
            d_produced = 2 * (produced - target)
            error += (produced - target) ** 2
        d_moves = with_row(d_moves, row(d_moves, symbol) + state * d_state, symbol)
        d_emits = with_row(d_emits, row(d_emits, symbol) + state * d_produced, symbol)
        d_state = _dot(row(moves, symbol), d_state[None], 1) + _dot(row(emits, symbol), d_produced[None], 1)
        return d_state + d_each_state, d_moves, d_emits, error

    start = (d_each_state, jnp.zeros_like(moves), jnp.zeros_like(emits), jnp.zeros((outputs, restarts)))
    _, d_moves, d_emits, error = _loop(length, backward, start)
    d_T, d_R, d_s0 = d_moves[:inputs], d_emits[:inputs], _fold(jnp.add, d_moves[inputs], 0)
    entropy = -_dot(total / length, log_mean, 0)
    d_logits = Logits(_through_softmax(T, d_T), _through_softmax(R, d_R), _through_softmax(s0, d_s0))
    return d_logits, jnp.stack([_fold(jnp.add, error, 0), entropy])
