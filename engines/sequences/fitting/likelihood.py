"""The likelihood of a sequence, in plain JAX. `kernels.py` computes the same, and is tested against this."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int


def probabilities(logits: Float[Array, "label state state"]) -> Float[Array, "label state state"]:
    """M[x][i, j], the chance that state i writes x and goes to j. A logit of −∞ is an edge that is not there."""
    return jax.nn.softmax(logits, axis=(0, 2))


def log_likelihood(logits: Float[Array, "label state state"], codes: Int[Array, " code"]) -> Float[Array, ""]:
    """log(s · M[BEGIN] · M[x₁] ⋯ M[xₙ] · M[END] · 1), where s is the last state, which stands outside the machine.

    So M[BEGIN] holds the chances of starting in each state, and M[END] those of stopping.
    The state probabilities are scaled to a sum of 1 at each step, and the scales multiply to the likelihood.
    """
    M = probabilities(logits)

    def step(states: Array, code: Array) -> tuple[Array, Array]:
        arriving = states @ M[code]
        return arriving / arriving.sum(), jnp.log(arriving.sum())

    outside = jnp.zeros(M.shape[1]).at[-1].set(1)
    return jax.lax.scan(step, outside, codes)[1].sum()
