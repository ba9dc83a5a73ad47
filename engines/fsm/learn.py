"""The way into the FSM learner."""

from dataclasses import replace

from engines.errors import InputError
from engines.fsm.analysis.scoring import accuracy, split
from engines.fsm.config import FsmConfig
from engines.fsm.model.traces import Traces
from engines.fsm.snapshot import FsmSnapshot
from engines.stream import Progress, Stream


def _after(resume: FsmSnapshot | None, stream: Stream[FsmSnapshot]) -> Stream[FsmSnapshot]:
    """For a recipe that cannot start in the middle: its run is replayed unseen up to the saved snapshot."""
    for item in stream:
        if resume and isinstance(item, FsmSnapshot) and item.step <= resume.step and not item.done:
            yield Progress("Catching up with the saved run", item.fraction)
        else:
            yield item


def train(
    traces: Traces, config: FsmConfig, resume: FsmSnapshot | None = None, threads: int = 0, is_watched: bool = True
) -> Stream[FsmSnapshot]:
    """Learn a machine of the kind that suits the traces, from the beginning or from after `resume`.

    Unless it `is_watched`, snapshots that are made only to be looked at are left out.
    """
    if resume and resume.done:
        return
    if config.start:
        traces.kind.require_drawing()
    if config.recipe == "merging" and traces.kind.why_not_merged:
        raise InputError(traces.kind.why_not_merged)
    training, held_out = split(traces, config.validation)
    yield Progress("Compiling the learner")
    # JAX and Numba are slow to load, so a recipe is imported only now, with a status showing.
    if traces.kind.rewrites:
        from engines.fsm.rewriting import recipe

        stream = _after(resume, recipe.train(training, config, threads))
    elif config.recipe == "merging":
        from engines.fsm.recipes import merging

        stream = merging.train(training, config, resume, is_watched)
    elif config.recipe == "post" and not config.start:
        from engines.fsm.recipes import plain_descent

        stream = plain_descent.train(training, config, resume, threads)
    else:
        from engines.fsm.recipes import auto

        stream = _after(resume, auto.train(training, config, threads, is_watched))
    for item in stream:
        if held_out and isinstance(item, FsmSnapshot) and not item.is_mid_merging:
            item = replace(item, validation_accuracy=accuracy(item.machine, held_out))
        yield item
