"""The way into the FSM learner."""

from dataclasses import replace
from importlib import import_module

import numpy as np

from engines.errors import InputError
from engines.fsm.config import FsmConfig
from engines.fsm.scoring import accuracy
from engines.fsm.snapshot import FsmSnapshot
from engines.fsm.traces import Traces
from engines.stream import Progress, Stream


def split(traces: Traces, share: float) -> tuple[Traces, Traces | None]:
    """The traces to train on, and those held out. The same for every seed."""
    if not share:
        return traces, None
    if len(traces) < 2:
        raise InputError("One example cannot be split for validation. Add examples, or set the share to 0.")
    held = set(np.random.default_rng(0).permutation(len(traces))[: max(int(share * len(traces)), 1)].tolist())
    return (
        Traces(tuple(pair for index, pair in enumerate(traces.pairs) if index not in held)),
        Traces(tuple(traces.pairs[index] for index in sorted(held))),
    )


def train(
    traces: Traces, config: FsmConfig, resume: FsmSnapshot | None = None, threads: int = 0
) -> Stream[FsmSnapshot]:
    """Learn a Mealy machine, from the beginning or from after `resume`."""
    if resume and resume.done:
        return
    training, held_out = split(traces, config.validation)
    yield Progress("Compiling the learner")
    recipe = import_module(f"engines.fsm.{config.recipe}")  # JAX is slow to load: only now, with a status showing
    for item in recipe.train(training, config, resume, threads):
        if held_out and isinstance(item, FsmSnapshot):
            item = replace(item, validation_accuracy=accuracy(item.machine, held_out))
        yield item
