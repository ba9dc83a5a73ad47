"""Random walks over a machine, with some outputs made wrong."""

import random
from dataclasses import dataclass

from engines import limits
from engines.errors import InputError
from engines.fsm.machine import Machine, Transition
from engines.fsm.traces import Trace, Traces
from engines.settings import Config, seed_setting, setting


@dataclass(frozen=True, kw_only=True)
class SampleConfig(Config):
    traces: int = setting(300, "Walks", "How many random walks to take.", 1, limits.TRACE_SYMBOLS)
    length: int = setting(15, "Walk length", "How many inputs each walk has.", 1, limits.TRACE_LENGTH)
    noise: float = setting(0.0, "Noise", "The chance that an output is swapped for a different one.", 0, 1)
    seed: int = seed_setting()


def sample(machine: Machine, config: SampleConfig) -> Traces:
    """A walk ends early in a state with no way out. A seed gives the same inputs at every noise level."""
    if config.traces * config.length > limits.TRACE_SYMBOLS:
        raise InputError(
            f"That is {config.traces * config.length:,} symbols, over the limit of {limits.TRACE_SYMBOLS:,}. "
            "Lower the number of walks or their length."
        )
    leaving: dict[str, list[Transition]] = {state: [] for state in machine.states}
    for edge in machine.transitions:
        leaving[edge.source].append(edge)
    if not leaving[machine.start]:
        raise InputError("The machine's start state has no transitions. Point the start arrow at another.")
    outputs = sorted({edge.output for edge in machine.transitions})
    walker, spoiler = random.Random(config.seed), random.Random(f"noise {config.seed}")

    def recorded(output: str) -> str:
        if spoiler.random() >= config.noise or len(outputs) == 1:
            return output
        return spoiler.choice([other for other in outputs if other != output])

    def walk() -> Trace:
        edges = [walker.choice(leaving[machine.start])]
        while len(edges) < config.length and leaving[edges[-1].target]:
            edges.append(walker.choice(leaving[edges[-1].target]))
        return Trace(tuple(edge.input for edge in edges), tuple(recorded(edge.output) for edge in edges))

    return Traces(tuple(walk() for _ in range(config.traces)))
