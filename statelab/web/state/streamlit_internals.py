"""All that Statelab takes from inside Streamlit, which has no public calls for this care of uploads and downloads.

Streamlit may change these parts without notice. It then treats them in its own way, and nothing else is lost.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import streamlit

_CHANGED = (AttributeError, TypeError)  # what a renamed or reshaped part raises


def _runtime() -> Any:
    return streamlit.runtime


def session_id() -> str | None:
    """That of the script that is running, if one is."""
    with suppress(*_CHANGED):
        return _runtime().scriptrunner.get_script_run_ctx().session_id
    return None


def keep_upload_addresses() -> None:
    """A browser asks where to send a file. A script that starts just then would erase the answer, and lose the file."""
    with suppress(*_CHANGED):
        _runtime().forward_msg_queue._LIFECYCLE_MSG_TYPES |= {"file_urls_response"}


def free_uploads(files: Iterable[Any]) -> None:
    """Streamlit would keep every file that a visitor ever dropped until they leave."""
    with suppress(*_CHANGED):
        context = _runtime().scriptrunner.get_script_run_ctx()
        for file in files:
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)


def free_sessions(ended: Iterable[str]) -> None:
    """Streamlit drops a closed session's uploads and downloads only when some later session closes."""
    with suppress(*_CHANGED):
        server = _runtime().get_instance()
        for session in ended:
            server.uploaded_file_mgr.remove_session_files(session)
            server.media_file_mgr.clear_session_refs(session)
        server.media_file_mgr.remove_orphaned_files()
