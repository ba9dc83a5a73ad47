"""Taking files from the browser."""

import io
from typing import Any

import streamlit as st

from engines import limits
from engines.files.upload import Upload
from statelab.web.server.receiving import largest_upload
from statelab.web.state.streamlit_internals import free_uploads
from statelab.web.ui.page import Page


def receive(page: Page, key: str, label: str, many: bool = False, **details: Any) -> tuple[Upload, ...]:
    """The files that were dropped just now. Streamlit's own copies are let go, and the widget starts afresh."""
    revisions = page.visitor.shell.revisions
    dropped: Any = st.session_state.get(f"upload-{key}-{revisions[key]}")
    files = dropped if isinstance(dropped, list) else [dropped] if dropped else []
    details["max_upload_size"] = largest_upload() // limits.MB
    revision = revisions[key] + 1 if files else revisions[key]
    st.file_uploader(label, accept_multiple_files=many, key=f"upload-{key}-{revision}", **details)
    revisions[key] = revision  # only now: a script run can be cut short at any call to Streamlit
    if not all(isinstance(file, io.BytesIO) for file in files):
        page.visitor.notice = "An upload was cut off before it had arrived. Add its files again."
        return ()
    free_uploads(files)
    return tuple(Upload(file.name, file.getvalue()) for file in files)
