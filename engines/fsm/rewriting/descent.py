"""Adam's steps on one soft transducer.

A transition's logits are the sum of three: its state's, its symbol's and its own. Its own are pulled towards 0, so a
rare letter does as the others do in that state, or as it does itself in the other states.
"""

import math
from collections.abc import Sequence

import numpy as np

from engines.fsm.config import FsmConfig
from engines.fsm.model.traces import Trace, Traces
from engines.fsm.rewriting.fast_gradient import gradient
from engines.fsm.rewriting.pairs import Pairs, encode
from engines.fsm.rewriting.soft import LONGEST_ALIGNED, SoftTransducer
from engines.runtime.compiling import kernel

_BATCH = 1200  # input symbols × output symbols in one step
_FEWEST_SLOTS, _MOST_SLOTS = 3, 8
_OWN_PENALTY = 0.002  # times the absolute value of each of a transition's own logits


def _shortened(pair: Trace) -> Trace:
    """The same share of both sides. That may be a little wrong at its end, which repair puts right."""
    share = min(LONGEST_ALIGNED / max(*map(len, pair), 1), 1)
    return Trace(pair.input[: round(share * len(pair.input))], pair.output[: round(share * len(pair.output))])


def batches(traces: Traces, sample: Sequence[Trace]) -> list[Pairs]:
    """The sample in parts that each take about the same work."""
    parts: list[list[Trace]] = []
    work = _BATCH
    for pair in map(_shortened, sample):
        if work >= _BATCH:
            parts.append([])
            work = 0
        parts[-1].append(pair)
        work += (len(pair.input) + 1) * (len(pair.output) + 1)
    if len(parts) > 1 and 2 * work < _BATCH:
        parts[-2:] = [parts[-2] + parts[-1]]
    return [encode(part, traces.inputs, traces.outputs) for part in parts]


def slots_for(sample: Sequence[Trace]) -> int:
    """More than the usual three if nearly every output gains more than one symbol, as with a long suffix."""
    gain = np.quantile([len(pair.output) - len(pair.input) for pair in sample], 0.1)
    return int(np.clip(gain + 2, _FEWEST_SLOTS, _MOST_SLOTS))


@kernel(nogil=True, fastmath=True)
def _adam(
    logits: np.ndarray, d_logits: np.ndarray, moments: np.ndarray, step: int, rate: float, beta1: float, beta2: float
) -> None:
    """One step in place, on flat arrays. `moments` has the running means of the gradient and of its square."""
    first, second = 1 / (1 - beta1**step), 1 / (1 - beta2**step)
    for at, slope in enumerate(d_logits):
        moments[0, at] = beta1 * moments[0, at] + (1 - beta1) * slope
        moments[1, at] = beta2 * moments[1, at] + (1 - beta2) * slope * slope
        logits[at] -= rate * first * moments[0, at] / (math.sqrt(second * moments[1, at]) + 1e-8)


class _Choices:
    """One table of probabilities, [restart, symbol, state, ..., choice], as logits that learn.

    The last row of the symbols holds each state's logits, and the last row of the states each symbol's.
    """

    def __init__(self, logits: np.ndarray, inputs: int) -> None:
        self.logits, self.inputs = logits, inputs
        self.moments = np.zeros((2, logits.size))

    def probabilities(self) -> np.ndarray:
        total = self.logits[:, :-1, :-1] + self.logits[:, :-1, -1:]
        total[:, : self.inputs] += self.logits[:, -1:, :-1]  # the end is no symbol, and takes no part in a default
        raised = np.exp(total - total.max(axis=-1, keepdims=True))
        return raised / raised.sum(axis=-1, keepdims=True)

    def step(self, p: np.ndarray, d_p: np.ndarray, number: int, config: FsmConfig) -> None:
        """`d_p` is the loss's derivative with respect to the probabilities `p`."""
        d_total = p * (d_p - (p * d_p).sum(axis=-1, keepdims=True))
        d_logits = np.zeros_like(self.logits)
        d_logits[:, :-1, :-1] = d_total + _OWN_PENALTY * np.sign(self.logits[:, :-1, :-1])
        d_logits[:, :-1, -1] = d_total.sum(axis=2)
        d_logits[:, -1, :-1] = d_total[:, : self.inputs].sum(axis=1)
        adam = float(config.learning_rate), float(config.beta1), float(config.beta2)
        _adam(self.logits.reshape(-1), d_logits.reshape(-1), self.moments, number, *adam)


class Restarts:
    """A few restarts that descend side by side. Each depends only on the seed and its own number."""

    def __init__(self, parts: list[Pairs], states: int, slots: int, config: FsmConfig, numbers: Sequence[int]) -> None:
        self.parts, self.config, self.numbers, self.step = parts, config, numbers, 0
        self.curves = np.zeros((len(numbers), config.steps, 2), np.float32)  # error, entropy
        inputs, symbols = parts[0].end, parts[0].copy
        randoms = [np.random.default_rng([config.seed, number]) for number in numbers]

        def noise(*shape: int) -> np.ndarray:
            return config.noise * np.array([random.standard_normal(shape) for random in randoms])

        T, W = noise(inputs + 1, states + 1, states), noise(inputs + 2, states + 1, slots, symbols + 2)
        T[:, -1, :-1] += config.lazy_bias * np.eye(states)
        # At first a slot mostly writes nothing, so that all of them together write about one symbol.
        W[:, :-1, -1, :, -1] += math.log((symbols + 1) * (slots - 1))
        W[:, :inputs, -1, :, -2] += math.log(symbols + 1) / 2
        self._T, self._W = _Choices(T, inputs), _Choices(W, inputs)

    @property
    def done(self) -> bool:
        return self.step == self.config.steps

    def soft(self) -> list[SoftTransducer]:
        """Each restart as it stands."""
        T, W = (table.probabilities().astype(np.float32) for table in (self._T, self._W))
        return list(map(SoftTransducer, T, W))

    def advance(self, steps: int) -> None:
        """Take that many steps, or those that are left."""
        for _ in range(min(steps, self.config.steps - self.step)):
            T, W = self._T.probabilities(), self._W.probabilities()
            by_state = np.ascontiguousarray(np.moveaxis(W, 2, -1))
            d_T, d_W = np.zeros_like(T), np.zeros_like(by_state)
            pairs, weight = self.parts[self.step % len(self.parts)], float(self.config.entropy_weight)
            for at in range(len(T)):
                self.curves[at, self.step] = gradient(T[at], by_state[at], pairs, weight, d_T[at], d_W[at])
            self.step += 1
            self._T.step(T, d_T, self.step, self.config)
            self._W.step(W, np.moveaxis(d_W, -1, 2), self.step, self.config)
