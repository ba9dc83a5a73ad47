"""The error's gradient, taken apart: how hard each wanted output pushes each logit up or down.

The error of `loss.py` is a sum of one term e[u] for each output, so its gradient is a sum too. A push is -∂e[u]/∂logit,
the direction in which descent moves that logit. With d_x for ∂e[u]/∂x:

d_s[t]  = R[x[t]] d_y[t] + T[x[t]] d_s[t + 1]       blame flows back from the output, through the states before it
d_T[x]  = Σ s[t] ⊗ d_s[t + 1]                       over the timesteps that read x
d_R[x]  = Σ s[t] ⊗ d_y[t]
d_logit = p (d_p - Σ p d_p)                         through the softmax of each row

It is in NumPy, so that a figure can use it without loading JAX.
"""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from engines.fsm.config import LOG_LOSS_FLOOR
from engines.fsm.model.soft import SoftMachine


class Pushes(NamedTuple):
    """The first axis is the wanted output that pushes."""

    chance: Float[np.ndarray, " wanted"]  # that the machine gives it
    T: Float[np.ndarray, "wanted input state next"]
    R: Float[np.ndarray, "wanted input state output"]  # with outputs in the states, F's, as if for a single input


def _downhill(p: np.ndarray, d_p: np.ndarray) -> np.ndarray:
    return -p * (d_p - (p * d_p).sum(axis=-1, keepdims=True))


def pushes(soft: SoftMachine, x: Int[np.ndarray, " time"], y: Int[np.ndarray, " wanted"], log_loss: bool) -> Pushes:
    """For one example. `y` has an output for each symbol, or one label for them all. -1 is unknown, and pushes nothing.

    A log loss is not divided by the number of outputs here, so that the pushes of several examples add up.
    """
    states, outputs = soft.run(x)
    if soft.F is None:
        emits, times, read = soft.R, np.arange(len(x)), x
    else:
        emits, times, read = soft.F[None], np.array([len(x)]), np.array([0])
    produced, wanted = outputs[times], y[:, None] == np.arange(emits.shape[-1])
    chance = (produced * wanted).sum(axis=1)
    d_y = -1 * wanted / (chance[:, None] + LOG_LOSS_FLOOR) if log_loss else 2 * (produced - wanted)
    d_y[y < 0] = 0

    d_emits, d_T = np.zeros((len(y), *emits.shape)), np.zeros((len(y), *soft.T.shape))
    d_states = np.zeros((len(states), len(y), len(soft.s0)))
    for u, (time, symbol) in enumerate(zip(times, read, strict=True)):
        d_emits[u, symbol] = np.outer(states[time], d_y[u])
        d_states[time, u] = emits[symbol] @ d_y[u]
    for t in reversed(range(len(x))):
        d_T[:, x[t]] += states[t][:, None] * d_states[t + 1][:, None, :]
        d_states[t] += d_states[t + 1] @ soft.T[x[t]].T
    return Pushes(chance, _downhill(soft.T, d_T), _downhill(emits, d_emits))
