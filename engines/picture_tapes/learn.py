"""The way into the learner that reads pictures: choose a restart by its training outputs, then show it step by step."""

from collections.abc import Generator

import jax
import numpy as np

from engines import limits
from engines.fsm.gradient.hardening import harden
from engines.fsm.model.machine import Machine, state_name
from engines.fsm.model.minimise import minimise
from engines.fsm.model.soft import SoftMachine
from engines.picture_tapes.config import PictureTapeConfig
from engines.picture_tapes.descent import PictureRestart, Pipeline
from engines.picture_tapes.encoder import SYMBOLS
from engines.picture_tapes.scoring import score, wrong_outputs
from engines.picture_tapes.snapshot import PictureTapeSnapshot
from engines.picture_tapes.tapes import PictureTapes, Reel
from engines.stream import Progress, Stopwatch, Stream

_WORKING_BYTES = 32 * limits.MB  # enough for the largest settings


def train(
    data: PictureTapes, config: PictureTapeConfig, resume: PictureTapeSnapshot | None = None
) -> Stream[PictureTapeSnapshot]:
    """A snapshot for each step of the chosen restart, from the beginning or from after `resume`."""
    if resume and resume.done:
        return
    limits.check_memory(_WORKING_BYTES, "the number of states")
    yield Progress("Compiling the learner")
    PictureRestart(data.training, config, 0).advance()

    watch = Stopwatch(resume.seconds if resume else 0)
    number, tried = (resume.restart, resume.tried) if resume else (yield from _choose(data.training, config, watch))
    restart = PictureRestart(data.training, config, number)
    if resume:
        restart.restore(resume.optimiser, resume.curves)
    else:
        yield _snapshot(restart, data, tried, watch.seconds)
    while not restart.done:
        with watch:
            restart.advance()
        yield _snapshot(restart, data, tried, watch.seconds)


def _choose(reel: Reel, config: PictureTapeConfig, watch: Stopwatch) -> Generator[Progress, None, tuple[int, int]]:
    """Returns the restart with the fewest wrong training outputs, and how many were tried. One with none ends it."""
    errors: list[int] = []
    while len(errors) < config.restarts and 0 not in errors:
        restart = PictureRestart(reel, config, len(errors))
        while not restart.done:
            if restart.step % 50 == 0:
                yield Progress(f"Trying random start {restart.number + 1} of at most {config.restarts}")
            with watch:
                restart.advance()
        params = jax.device_get(restart.params)
        machine, _ = harden(params.machine, SYMBOLS, reel.outputs)
        errors.append(wrong_outputs(machine, params.encoder, reel))
    return errors.index(min(errors)), len(errors)


def _machines(params: Pipeline, outputs: tuple[str, ...], is_last: bool) -> tuple[Machine, SoftMachine]:
    """The hard machine, and the soft one with its states in the same order. At the end, states that act alike merge."""
    machine, used = harden(params.machine, SYMBOLS, outputs)
    if is_last:
        smallest = minimise(machine).machine
        used = [used[machine.states.index(state)] for state in smallest.states]
        machine = smallest.renamed({state: state_name(index) for index, state in enumerate(smallest.states)})
    idle = [state for state in range(len(params.machine.s0)) if state not in used]
    return machine, SoftMachine.from_logits(*map(np.asarray, params.machine)).reordered(np.array(used + idle))


def _snapshot(restart: PictureRestart, data: PictureTapes, tried: int, seconds: float) -> PictureTapeSnapshot:
    config, reel, params = restart.config, restart.reel, jax.device_get(restart.params)
    machine, soft = _machines(params, reel.outputs, restart.done)
    return PictureTapeSnapshot(
        config=config,
        step=restart.step,
        fraction=restart.step / config.steps,
        caption=f"step {restart.step} of {config.steps}",
        seconds=seconds,
        restart=restart.number,
        tried=tried,
        encoder=params.encoder,
        average=reel.average,
        outputs=reel.outputs,
        soft=soft,
        machine=machine,
        errors=wrong_outputs(machine, params.encoder, reel),
        score=score(machine, params.encoder, data),
        curves=np.array(restart.curves, np.float32).reshape(-1, 2),
        optimiser=restart.flat_state(),
    )
