"""The way into the FSM learner."""

from dataclasses import replace

from engines.fsm.analysis.scoring import accuracy, split
from engines.fsm.config import FsmConfig
from engines.fsm.model.traces import Traces
from engines.fsm.snapshot import FsmSnapshot
from engines.stream import Progress, Stream


def train(
    traces: Traces, config: FsmConfig, resume: FsmSnapshot | None = None, threads: int = 0, is_watched: bool = True
) -> Stream[FsmSnapshot]:
    """Learn a machine of the kind that suits the traces, from the beginning or from after `resume`.

    Unless it `is_watched`, snapshots that are made only to be looked at are left out.
    """
    if resume and resume.done:
        return
    training, held_out = split(traces, config.validation)
    yield Progress("Compiling the learner")
    # JAX and Numba are slow to load, so a recipe is imported only now, with a status showing.
    if config.recipe == "merging":
        from engines.fsm.recipes import merging

        stream = merging.train(training, config, resume, is_watched)
    elif config.recipe == "post" and not config.start:
        from engines.fsm.recipes import plain_descent

        stream = plain_descent.train(training, config, resume, threads)
    else:
        from engines.fsm.recipes import auto

        stream = auto.train(training, config, resume, threads)
    for item in stream:
        if held_out and isinstance(item, FsmSnapshot) and not item.is_mid_merging:
            item = replace(item, validation_accuracy=accuracy(item.machine, held_out))
        yield item
