"""Examples of what a machine does, with some outputs made wrong."""

import random
from dataclasses import dataclass, replace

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
    """Random walks over a Mealy machine, or else whole strings. Noise does not change the inputs."""
    if config.traces * config.length > limits.TRACE_SYMBOLS:
        raise InputError(
            f"That is {config.traces * config.length:,} symbols, over the limit of {limits.TRACE_SYMBOLS:,}. "
            "Lower the number of examples or their length."
        )
    limits.claim(config.traces * (_PER_TRACE + _PER_SYMBOL * config.length))
    chance, spoiler = random.Random(config.seed), random.Random(f"noise {config.seed}")
    if machine.kind.rewrites:
        return _rewritten(machine, config, chance, spoiler)
    if machine.kind.outputs_on_states:
        labels = labelled_strings(machine, config.traces, config.length, chance)
        clean = [Trace(string, (label,)) for string, label in labels.items()]
    else:
        clean = [_walk(machine, config.length, chance) for _ in range(config.traces)]

    def recorded(output: str | None) -> str | None:
        if spoiler.random() >= config.noise or len(machine.outputs) == 1 or output is None:
            return output
        return spoiler.choice([other for other in machine.outputs if other != output])

    return Traces(tuple(Trace(given, tuple(map(recorded, expected))) for given, expected in clean), kind=machine.kind)


def _rewritten(machine: Machine, config: SampleConfig, chance: random.Random, spoiler: random.Random) -> Traces:
    """Strings of every length, since a transducer also writes at the end. Noise adds a symbol or drops one."""
    named = replace(machine, transitions=tuple(edge for edge in machine.transitions if edge.input in machine.inputs))

    def pair() -> Trace:
        walk = _walk(named, chance.randint(1, config.length), chance)
        output = machine.answer(walk.input)
        if spoiler.random() >= config.noise:
            return Trace(walk.input, output)
        at = spoiler.randint(0, len(output))
        if at < len(output) and spoiler.random() < 0.5:
            return Trace(walk.input, output[:at] + output[at + 1 :])
        return Trace(walk.input, (*output[:at], spoiler.choice(machine.outputs), *output[at:]))

    return Traces(tuple(pair() for _ in range(config.traces)), kind=machine.kind)


def _walk(machine: Machine, length: int, chance: random.Random) -> Trace:
    """It ends early in a state with no way out."""
    leaving = machine.leaving
    if not leaving[machine.start]:
        raise InputError("The machine's start state has no transitions. Point the start arrow at another.")
    edges = [chance.choice(leaving[machine.start])]
    while len(edges) < length and leaving[edges[-1].target]:
        edges.append(chance.choice(leaving[edges[-1].target]))
    return Trace(tuple(edge.input for edge in edges), tuple(edge.output for edge in edges))
