"""Loading the engines and their examples while a visitor reads a page that needs none."""

import threading
from functools import cache

from engines.stream import snapshots
from statelab.learners import LEARNERS
from statelab.sources import REVIEWS, TASK_NAMES, builtin_corpus


def _first_frames() -> None:
    fsm, words = LEARNERS["fsm"], LEARNERS["autoencoder"]
    next(snapshots(fsm.train(TASK_NAMES["task:0"].traces, fsm.config.from_settings({"recipe": "post", "restarts": 1}))))
    next(snapshots(words.train(builtin_corpus(REVIEWS).data, words.config())))


@cache
def warm_up() -> None:
    """Once per server, and a moment from now, so as not to slow the page that asks."""
    timer = threading.Timer(1.0, _first_frames)
    timer.daemon = True
    timer.start()
