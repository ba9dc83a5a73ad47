"""Loading the engines and their examples while a browser is starting a page, or a visitor reads one that needs none."""

import threading
from functools import cache

from engines.stream import last, snapshots
from engines.tsetlin import rehearsals
from statelab.data.corpora import REVIEWS
from statelab.data.traces import PostTask
from statelab.learners import AUTOENCODER, FSM
from statelab.web.state.session import TITLES

_REHEARSALS = {"classifier": rehearsals.FIRST_CLASSIFIER, "words": rehearsals.FIRST_AUTOENCODER}  # by page
_OTHER_WORK = TITLES.keys() - {"home", "classifier"}  # the pages to which the classifier's rehearsal gives way


def hear_of_page(page: str) -> None:
    """A browser has asked for the page, and will take a second to run its script. With empty caches, use that time.

    The server rehearses the classifier from its start.
    """
    if page in _OTHER_WORK:
        rehearsals.FIRST_CLASSIFIER.stop()
    if rehearsal := _REHEARSALS.get(page):
        rehearsal.begin()
        if rehearsal.was_needed:
            _read_the_reviews()


@cache
def _read_the_reviews() -> None:
    threading.Thread(target=lambda: REVIEWS.load().tokens, name="warming", daemon=True).start()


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
