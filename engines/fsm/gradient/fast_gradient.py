"""The gradient of `loss.py`, tuned for many restarts at once.

Restarts lie along the last axis, so every inner loop is as wide as the block. The backward pass is
written out, because autodiff cannot reverse a loop whose length is a run-time value, and such loops
let one compilation serve every string in a length bucket at no cost for the padding.
A name that starts with `d_` holds the loss's derivative by the thing named.
"""

import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.experimental.xla_metadata import set_xla_metadata
from jaxtyping import Float

from engines.fsm.config import LOG_LOSS_FLOOR
from engines.fsm.gradient.layer import TINY, Logits

Carry = tuple[Array, ...]

# array[index] and its update, without the bounds logic that would slow a loop down.
row = partial(lax.dynamic_index_in_dim, keepdims=False, allow_negative_indices=False)
with_row = partial(lax.dynamic_update_index_in_dim, axis=0, allow_negative_indices=False)


def _in_one_piece(function: Callable[..., Any], *arguments: Any) -> Any:
    """`function(*arguments)`, marked for XLA to compile as one function.

    On a CPU, a pass would otherwise be hundreds of tiny kernels whose dispatch costs more than their work.
    """
    return set_xla_metadata(jax.jit(function)(*arguments), xla_cpu_small_call="true", inlineable="false")


def _loop(count: Array | int, body: Callable[[Array, Carry], Carry], start: Carry) -> Carry:
    """`lax.fori_loop` in one piece. Only for innermost loops: XLA aborts on a marked one that holds another."""
    return _in_one_piece(lambda carry: lax.fori_loop(0, count, body, carry), start)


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

    The reset is one more input, which moves every state to s0 and has no known output. A tape starts with
    one, so the states after its symbols are the n + 1 of each trace.
    """
    T, R, s0 = _in_one_piece(partial(jax.tree.map, _softmax), logits)
    inputs, size, outputs, restarts = R.shape
    moves = jnp.concatenate([T, jnp.broadcast_to(s0, (1, size, size, restarts))])
    known = (y >= 0).astype(jnp.float32)
    share = known / jnp.sum(known)
    expected = jax.nn.one_hot(y, outputs)  # all zeros where it is unknown

    # Squared error reads every output's probability, and log loss only that of the expected one.
    read = 1 if log_loss else outputs
    emits = R.swapaxes(1, 2).reshape(-1, read, size, restarts)
    emit_rows = jnp.where(y < 0, 0, x * outputs + y if log_loss else x)

    def score(t: Array, produced: Array) -> tuple[Array, Array]:
        """One symbol's error, and its derivative by the probabilities that were read."""
        if log_loss:
            return -row(share, t) * jnp.log(produced + LOG_LOSS_FLOOR), -row(share, t) / (produced + LOG_LOSS_FLOOR)
        miss = produced * row(known, t) - row(expected, t)[:, None]
        return miss**2, 2 * miss

    def forward(t: Array, carry: Carry) -> Carry:
        state, states, d_outputs, total, error = carry
        wrong, d_produced = score(t, _dot(state[None], row(emits, row(emit_rows, t)), 1))
        following = _dot(state[:, None], row(moves, row(x, t)), 0)
        states, d_outputs = with_row(states, state, t), with_row(d_outputs, d_produced, t)
        return following, states, d_outputs, total + following, error + wrong

    records = (lax.empty((len(x), width, restarts), jnp.float32) for width in (size, read))
    _, states, d_outputs, total, error = _loop(length, forward, (s0, *records, 0 * s0, jnp.zeros((read, restarts))))
    log_mean = jnp.log(jnp.maximum(total / length, TINY))
    d_each_state = -entropy_weight * (log_mean + 1) / length  # the entropy's part

    def backward(steps_back: Array, carry: Carry) -> Carry:
        d_state, d_moves, d_emits = carry
        t = length - 1 - steps_back
        symbol, emit_row = row(x, t), row(emit_rows, t)
        state, d_produced = row(states, t), row(d_outputs, t)[:, None]
        d_moves = d_moves.at[symbol].add(state[:, None] * d_state)
        d_emits = with_row(d_emits, row(d_emits, emit_row) + state * d_produced, emit_row)
        d_state = _dot(row(moves, symbol), d_state[None], 1) + _dot(row(emits, emit_row), d_produced, 0)
        return d_state + d_each_state, d_moves, d_emits

    _, d_moves, d_emits = _loop(length, backward, (d_each_state, jnp.zeros_like(moves), jnp.zeros_like(emits)))
    d_T, d_s0 = d_moves[:inputs], _fold(jnp.add, d_moves[inputs], 0)
    d_R = d_emits.reshape(inputs, outputs, size, restarts).swapaxes(1, 2)
    entropy = -_dot(total / length, log_mean, 0)
    d_logits = _in_one_piece(partial(jax.tree.map, _through_softmax), Logits(T, R, s0), Logits(d_T, d_R, d_s0))
    return d_logits, jnp.stack([_fold(jnp.add, error, 0), entropy])
