"""The way into the FSM learner."""

from dataclasses import replace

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
    # JAX and Numba are slow to load, so a recipe is imported only now, with a status showing.
    if config.recipe == "merging":
        from engines.fsm.recipes.merging import train as recipe
    elif config.recipe == "post" and not config.start:
        from engines.fsm.recipes.plain_descent import train as recipe
    else:
        from engines.fsm.recipes.auto import train as recipe
    for item in recipe(training, config, resume, threads):
        if held_out and isinstance(item, FsmSnapshot):
            item = replace(item, validation_accuracy=accuracy(item.machine, held_out))
        yield item
