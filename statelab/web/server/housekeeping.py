"""Keeping the server within its memory budget, and giving back the memory of those who have left."""

import logging
import time
from itertools import count

from streamlit import runtime

from statelab.runs import process_memory
from statelab.runs.budget import BUDGET
from statelab.runs.foreground import FOREGROUND
from statelab.web.state import visitor as visitors
from statelab.web.state.making_room import collect, make_room

_ROUND = 0.5  # seconds
_ROUNDS_TO_TIDY = 10


def _free_streamlits_copies() -> None:
    """Of uploads and downloads. It drops a closed session's only when some later session closes."""
    streamlit = runtime.get_instance()
    while visitors.ended_sessions:
        session = visitors.ended_sessions.pop()
        streamlit.uploaded_file_mgr.remove_session_files(session)
        streamlit.media_file_mgr.clear_session_refs(session)
    streamlit.media_file_mgr.remove_orphaned_files()


def _tidy_up() -> None:
    has_garbage = visitors.tidy_up() or bool(visitors.ended_sessions)
    _free_streamlits_copies()
    if has_garbage or BUDGET.shortfall() > 0:
        collect()
    else:
        process_memory.hand_back()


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
