"""Examples of what a machine does, with some outputs made wrong."""

import random
from dataclasses import dataclass

from engines import limits
from engines.errors import InputError
from engines.fsm.examples.sample_strings import labelled_strings
from engines.fsm.model.machine import Machine
from engines.fsm.model.traces import Trace, Traces
from engines.settings import Config, seed_setting, setting

_PER_TRACE, _PER_SYMBOL = 600, 64  # bytes


@dataclass(frozen=True, kw_only=True)
class SampleConfig(Config):
    traces: int = setting(300, "Walks", "How many random walks, or labelled strings.", 1, limits.TRACE_SYMBOLS)
    length: int = setting(
        15, "Walk length", "The inputs of each walk, or of the longest string.", 1, limits.TRACE_LENGTH
    )
    noise: float = setting(0.0, "Noise", "The chance that an output is swapped for a different one.", 0, 1)
    seed: int = seed_setting()


def sample(machine: Machine, config: SampleConfig) -> Traces:
    """Random walks over a Mealy machine, or else distinct labelled strings. Noise does not change the inputs."""
    if config.traces * config.length > limits.TRACE_SYMBOLS:
        raise InputError(
            f"That is {config.traces * config.length:,} symbols, over the limit of {limits.TRACE_SYMBOLS:,}. "
            "Lower the number of examples or their length."
        )
    limits.claim(config.traces * (_PER_TRACE + _PER_SYMBOL * config.length))
    chance, spoiler = random.Random(config.seed), random.Random(f"noise {config.seed}")
    if machine.kind.outputs_on_states:
        labels = labelled_strings(machine, config.traces, config.length, chance)
        clean = [Trace(string, (label,)) for string, label in labels.items()]
    else:
        clean = _walks(machine, config, chance)

    def recorded(output: str | None) -> str | None:
        if spoiler.random() >= config.noise or len(machine.outputs) == 1 or output is None:
            return output
        return spoiler.choice([other for other in machine.outputs if other != output])

    return Traces(tuple(Trace(given, tuple(map(recorded, expected))) for given, expected in clean), kind=machine.kind)


def _walks(machine: Machine, config: SampleConfig, chance: random.Random) -> list[Trace]:
    """A walk ends early in a state with no way out."""
    leaving = machine.leaving
    if not leaving[machine.start]:
        raise InputError("The machine's start state has no transitions. Point the start arrow at another.")

    def walk() -> Trace:
        edges = [chance.choice(leaving[machine.start])]
        while len(edges) < config.length and leaving[edges[-1].target]:
            edges.append(chance.choice(leaving[edges[-1].target]))
        return Trace(tuple(edge.input for edge in edges), tuple(edge.output for edge in edges))

    return [walk() for _ in range(config.traces)]
