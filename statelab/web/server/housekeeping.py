"""Keeping the server within its memory budget, and giving back the memory of those who have left."""

import logging
import time
from itertools import count

from statelab.data.folder.offering import FOLDER
from statelab.runs import process_memory
from statelab.runs.budget import ASK_AGAIN, BUDGET
from statelab.runs.foreground import FOREGROUND
from statelab.web.state import visitor as visitors
from statelab.web.state.making_room import collect, make_room
from statelab.web.state.streamlit_internals import free_sessions

_ROUND = 0.5  # seconds
_ROUNDS_TO_TIDY = 10


def _tidy_up() -> None:
    has_garbage = visitors.tidy_up() or bool(visitors.ended_sessions)
    ended = [visitors.ended_sessions.pop() for _ in range(len(visitors.ended_sessions))]  # others may add meanwhile
    free_sessions(ended)
    if has_garbage or BUDGET.shortfall() > 0:
        collect()
    else:
        process_memory.hand_back()


def watch_the_folder() -> None:
    """For ever, on a thread of its own. Reading waits for memory, as a visitor's does."""
    while True:
        try:
            with BUDGET.serving(lambda _: time.sleep(ASK_AGAIN)):
                FOLDER.refresh()
        except Exception:
            logging.getLogger(__name__).exception("Looking at the data folder failed")
        time.sleep(FOLDER.pause)


def keep_house() -> None:
    """For ever, on a thread of its own."""
    for at in count(1):
        time.sleep(_ROUND)
        FOREGROUND.visitors = visitors.connected()
        try:
            if at % _ROUNDS_TO_TIDY == 0:
                _tidy_up()
            make_room(BUDGET, visitors.everybody())
        except Exception:
            logging.getLogger(__name__).exception("Housekeeping failed")
