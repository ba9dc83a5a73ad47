"""Times one piece of FSM work, warm, with whichever checkout is on the path. `fsm_speed.py` runs it as a script."""

import json
import sys
import time
from pathlib import Path

from engines.files.upload import Upload
from engines.fsm.config import FsmConfig
from engines.fsm.examples.sample import SampleConfig, sample
from engines.fsm.examples.tasks import TASKS
from engines.fsm.formats.dot import read_dot
from engines.fsm.learn import train
from engines.fsm.model.traces import Traces
from engines.stream import last


def timed(traces: Traces, config: FsmConfig, repeats: int) -> dict[str, float]:
    """The seconds of the fastest run after the first, which compiles, and what the run found."""
    found, seconds = last(train(traces, config)), []
    for _ in range(repeats):
        started = time.perf_counter()
        last(train(traces, config))
        seconds.append(time.perf_counter() - started)
    return {"seconds": min(seconds), "states": len(found.machine.states), "errors": found.errors}


def main(work: str) -> None:
    """`work` is "restarts", or a DOT file to take noisy walks on."""
    if work == "restarts":
        result = timed(TASKS[9].traces, FsmConfig(recipe="post", restarts=1000), repeats=20)
    else:
        walks = sample(read_dot(Upload.from_path(Path(work))), SampleConfig(traces=300, length=15, noise=0.02))
        result = timed(walks, FsmConfig(), repeats=2)
    print(json.dumps(result))


if __name__ == "__main__":
    main(sys.argv[1])
