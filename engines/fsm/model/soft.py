"""A soft Mealy machine as snapshots hold it: three tensors of probabilities, in NumPy so that figures need no JAX."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from jaxtyping import Float, Int

from engines.fsm.model.machine import Machine


@dataclass(frozen=True, eq=False)
class SoftMachine:
    T: Float[np.ndarray, "input state next"]
    R: Float[np.ndarray, "input state output"]
    s0: Float[np.ndarray, " state"]
    F: Float[np.ndarray, "state output"] | None = None  # where the outputs are in the states; R is then all zeros

    def run(
        self, symbols: Int[np.ndarray, " time"]
    ) -> tuple[Float[np.ndarray, "time+1 state"], Float[np.ndarray, "time output"]]:
        """State and output probabilities, as `gradient/layer.py` gives them for one-hot input.

        With outputs in the states, y[t] = s[t] F for each of the n + 1 states.
        """
        states, outputs = [self.s0], []
        for x in symbols:
            outputs.append(states[-1] @ self.R[x])
            states.append(states[-1] @ self.T[x])
        return np.array(states), np.array(outputs) if self.F is None else np.array(states) @ self.F

    def reordered(self, order: Int[np.ndarray, " state"]) -> Self:
        """The same machine with its states in another order."""
        F = None if self.F is None else self.F[order]
        return type(self)(self.T[:, order][:, :, order], self.R[:, order], self.s0[order], F)

    def with_outputs_in_states(self) -> Self:
        """For a machine that was trained with a last input that ends a string: that input's R becomes F."""
        return type(self)(self.T[:-1], np.zeros_like(self.R[:-1]), self.s0, self.R[-1])

    @classmethod
    def from_logits(cls, T: np.ndarray, R: np.ndarray, s0: np.ndarray) -> Self:
        """The softmax of each table's rows."""
        raised = (np.exp(logits - logits.max(axis=-1, keepdims=True)) for logits in (T, R, s0))
        return cls(*(table / table.sum(axis=-1, keepdims=True) for table in raised))

    @classmethod
    def from_machine(cls, machine: Machine, inputs: tuple[str, ...], outputs: tuple[str, ...]) -> Self:
        """One-hot tables. The rows of undefined transitions are all zero."""
        number = {state: index for index, state in enumerate(machine.states)}
        T = np.zeros((len(inputs), len(number), len(number)), np.float32)
        R = np.zeros((len(inputs), len(number), len(outputs)), np.float32)
        for source, symbol, output, target in machine.transitions:
            T[inputs.index(symbol), number[source], number[target]] = 1
            R[inputs.index(symbol), number[source]] = [output == other for other in outputs]
        rows = [[output == other for other in outputs] for output in machine.state_outputs]
        return cls(T, R, np.eye(1, len(number), dtype=np.float32)[0], np.array(rows, np.float32) if rows else None)
