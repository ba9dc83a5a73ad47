"""Uploads, kept by the visitor so that they survive a page switch."""

from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from engines.files.archive import check_together
from engines.files.upload import Upload
from engines.settings import Setting
from engines.wording import first_few
from statelab.data.files import MemoryFile
from statelab.web.ui.component import say, small
from statelab.web.ui.page import Page


def receive(page: Page, key: str, label: str, many: bool = False, **details: Any) -> tuple[Upload, ...]:
    """The files that were dropped just now. Streamlit's own copies are let go, and the widget starts afresh."""
    revisions = page.visitor.shell.revisions
    dropped: Any = st.session_state.get(f"upload-{key}-{revisions[key]}")
    files = dropped if isinstance(dropped, list) else [dropped] if dropped else []
    revisions[key] += bool(files)
    st.file_uploader(label, accept_multiple_files=many, key=f"upload-{key}-{revisions[key]}", **details)
    # No public call frees an upload: Streamlit would keep every file that a visitor ever dropped until they leave.
    if context := get_script_run_ctx():
        for file in files:
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
    return tuple(Upload(file.name, file.getvalue()) for file in files)


def _names(page: Page, kind: str) -> str:
    return first_few(file.name for file in page.visitor.uploads.get(kind, ()))


def kept(
    page: Page, kind: str, label: str, many: bool = False, optional: bool = False, **details: Any
) -> tuple[MemoryFile, ...]:
    """The visitor's files of one kind. The page remembers their names, so that a link can ask for them."""
    field, store = f"{kind}_file", page.visitor.uploads
    if fresh := receive(page, kind, label, many, **details):
        with page.attempt():
            check_together(fresh)
            store[kind] = fresh
            for form in page.visitor.forms.values():
                form.set(**{field: None})
    files = store.get(kind, ())
    names = _names(page, kind)
    page.form.values[field] = wanted = page.value(field, Setting(names, label, ""))
    if wanted != names:
        if wanted:
            with page.notices.container():
                say(f"This run needs the file {wanted}. Upload it in the sidebar.", "warning")
        return ()
    if files:
        small(f"Using {names}" + f" and {len(files) - 3} more" * (len(files) > 3))
        if optional and st.button("Remove", key=f"remove-{kind}"):
            del store[kind]
            page.form.set(**{field: None})
            st.rerun()
    elif not optional:
        with page.notices.container():
            say(f"Nothing is uploaded yet. Use “{label}” in the sidebar.")
    return tuple(map(MemoryFile.holding, files))


def is_missing(page: Page, kind: str) -> bool:
    """Whether the page names a file of this kind that the visitor has not uploaded."""
    return page.shown.get(f"{kind}_file", "") not in ("", _names(page, kind))
