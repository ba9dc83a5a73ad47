"""A soft transducer, and which input symbol it takes to have written which output symbol."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

LONGEST_ALIGNED = 60  # symbols on either side of a pair


class SoftTransducer(NamedTuple):
    """The tables of `loss.py`."""

    T: Float[np.ndarray, "input state state"]
    W: Float[np.ndarray, "input+1 state slot symbol+2"]

    def alignment(self, x: Int[np.ndarray, " read"], y: Int[np.ndarray, " written"]) -> np.ndarray:
        """[t, j]: the chance that y[j] was written on reading x[t], given that all of y was. The last t is the end.

        It is the chance of getting that far, times that of writing y[j] there, times that of writing the rest.
        All are 0 if y cannot be written.
        """
        steps = [*x.tolist(), len(self.T)]
        states, slots = self.W.shape[1:3]
        nothing = self.W[steps, :, :, -1].astype(float)  # [t, state, slot]
        can_copy = np.vstack([x[:, None] == y, np.zeros((1, len(y)))])
        writes = self.W[steps][..., y] + can_copy[:, None, None] * self.W[steps][..., -2:-1]  # [t, state, slot, j]

        before = np.zeros((len(steps), slots, states, len(y) + 1))
        a = np.zeros((states, len(y) + 1))
        a[0, 0] = 1
        for t, symbol in enumerate(steps):
            for k in range(slots):
                before[t, k] = a
                a = a * nothing[t, :, k, None]
                a[:, 1:] += before[t, k, :, :-1] * writes[t, :, k]
            a = self.T[symbol].T @ a if t < len(x) else a

        chances, b = np.zeros((len(steps), len(y))), np.zeros_like(a)
        b[:, -1] = 1
        for t, symbol in reversed(list(enumerate(steps))):
            b = self.T[symbol] @ b if t < len(x) else b
            for k in reversed(range(slots)):
                onward = writes[t, :, k] * b[:, 1:]
                chances[t] += (before[t, k, :, :-1] * onward).sum(axis=0)
                b = b * nothing[t, :, k, None]
                b[:, :-1] += onward
        return chances / (a[:, -1].sum() or 1)
