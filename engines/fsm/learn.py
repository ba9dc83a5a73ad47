"""The way into the FSM learner."""

from dataclasses import replace
from importlib import import_module

from engines.fsm.analysis.scoring import accuracy, split
from engines.fsm.config import FsmConfig
from engines.fsm.model.traces import Traces
from engines.fsm.snapshot import FsmSnapshot
from engines.stream import Progress, Stream


def train(
    traces: Traces, config: FsmConfig, resume: FsmSnapshot | None = None, threads: int = 0
) -> Stream[FsmSnapshot]:
    """Learn a machine of the kind that suits the traces, from the beginning or from after `resume`."""
    if resume and resume.done:
        return
    training, held_out = split(traces, config.validation)
    yield Progress("Compiling the learner")
    module = "from_sketch" if config.start else {"post": "plain_descent"}.get(config.recipe, config.recipe)
    recipe = import_module(f"engines.fsm.recipes.{module}")  # JAX is slow to load: only now, with a status showing
    for item in recipe.train(training, config, resume, threads):
        if held_out and isinstance(item, FsmSnapshot):
            item = replace(item, validation_accuracy=accuracy(item.machine, held_out))
        yield item
