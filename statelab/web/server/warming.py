"""Loading the engines and their examples while a visitor reads a page that needs none."""

import threading
from functools import cache

from engines.stream import last, snapshots
from statelab.data.corpora import REVIEWS
from statelab.data.traces import PostTask
from statelab.learners import AUTOENCODER, FSM


def _first_frames() -> None:
    next(snapshots(FSM.train(PostTask(0).load(), FSM.config(recipe="post", restarts=1))))
    next(snapshots(AUTOENCODER.train(REVIEWS.load(), AUTOENCODER.config())))
    last(FSM.train(PostTask(0).load(), FSM.config()))  # what typed examples will need


@cache
def warm_up() -> None:
    """Once per server, and a moment from now, so as not to slow the page that asks."""
    timer = threading.Timer(1.0, _first_frames)
    timer.daemon = True
    timer.start()
