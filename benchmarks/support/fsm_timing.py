"""Times one piece of FSM work, warm, with whichever checkout is on the path. `fsm_speed.py` runs it as a script.

It takes a file of traces, settings as JSON and a number of repeats. It uses only what older checkouts have too.
"""

import json
import sys
import time
from pathlib import Path

from engines.files.upload import Upload
from engines.fsm.config import FsmConfig
from engines.fsm.learn import train
from engines.fsm.trace_files import read_trace_files
from engines.stream import last


def timed(path: Path, config: FsmConfig, repeats: int) -> dict[str, float]:
    """The seconds of the fastest run after the first, which compiles, and what the run found."""
    traces = read_trace_files([Upload.from_path(path)]).traces
    found, seconds = last(train(traces, config)), []
    for _ in range(repeats):
        started = time.perf_counter()
        last(train(traces, config))
        seconds.append(time.perf_counter() - started)
    return {"seconds": min(seconds), "states": len(found.machine.states), "errors": found.errors}


if __name__ == "__main__":
    _, file, settings, repeats = sys.argv
    print(json.dumps(timed(Path(file), FsmConfig(**json.loads(settings)), int(repeats))))
