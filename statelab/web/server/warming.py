"""Loading the engines and their examples while a browser is starting a page, or a visitor reads one that needs none."""

import threading
from functools import cache
from pathlib import Path

from engines.fsm import discrete
from engines.runtime.rehearsal import Rehearsal
from engines.stream import last, snapshots
from engines.tsetlin import rehearsals
from statelab.data.corpora import REVIEWS
from statelab.data.traces import PostTask
from statelab.learners import AUTOENCODER, CLASSIFIER, FSM
from statelab.web.state.session import TITLES

# What its page opens with: small enough for many frames a second, and for a class of visitors.
SMALL_CLASSIFIER = {"clauses": 100, "features": 10_000}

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


def _learn_as_if_typed() -> None:
    last(FSM.train(PostTask(0).load(), FSM.config()))


def _first_frames() -> None:
    """Numba compiles in another process only. Here it would hold its lock, and Python's, against a visitor's run."""
    next(snapshots(FSM.train(PostTask(0).load(), FSM.config(recipe="post", restarts=1))))
    if not rehearsals.FIRST_CLASSIFIER.see_through():
        return
    rehearsals.FIRST_AUTOENCODER.begin()
    next(snapshots(CLASSIFIER.train(REVIEWS.load(), CLASSIFIER.config.from_settings(SMALL_CLASSIFIER))))
    if not rehearsals.FIRST_AUTOENCODER.see_through():
        return
    next(snapshots(AUTOENCODER.train(REVIEWS.load(), AUTOENCODER.config())))
    if Rehearsal(Path(discrete.__file__).parent, (), _learn_as_if_typed).see_through():
        _learn_as_if_typed()


@cache
def warm_up() -> None:
    """Once per server, and a moment from now, so as not to slow the page that asks."""
    timer = threading.Timer(1.0, _first_frames)
    timer.daemon = True
    timer.start()
