"""The Data page's controls for how one data set is read: its kind, its options and its columns' roles."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from engines.errors import InputError
from engines.files.options import NO_COLUMN
from engines.files.report import Report, Role
from engines.files.table import find_columns
from statelab.data.kind import DataKind
from statelab.data.registry import KINDS
from statelab.data.sets import DataSet, Shelf
from statelab.web.ui.page import setting_widget

_SINGLE_ROLES = (Role.LABEL, Role.SESSION)  # a new column replaces the old one


def _key(data_set: DataSet, name: str) -> str:
    """A widget keeps its value for as long as its key lasts, and any option may change what the others show."""
    return f"reading-{data_set.key}-{name}-{hash((data_set.kind, data_set.options))}"


def _read_as(shelf: Shelf, key: str, kind: DataKind[Any]) -> None:
    if data_set := shelf.get(key):
        shelf.update(replace(data_set, kind=kind, options=kind.options()))


def kind_box(shelf: Shelf, data_set: DataSet) -> None:
    kinds = {f"Read as {kind.title.lower()}": kind for kind in KINDS if kind.joins_files or len(data_set.files) == 1}
    set_key, key = data_set.key, _key(data_set, "kind of data")  # no option has such a name

    def changed() -> None:
        _read_as(shelf, set_key, kinds[st.session_state[key]])

    index = list(kinds.values()).index(data_set.kind)
    st.selectbox("Kind of data", kinds, index, key=key, on_change=changed, label_visibility="collapsed", width=190)


def reading_options(shelf: Shelf, data_set: DataSet) -> None:
    """All but the options that `column_roles` sets."""
    set_key = data_set.key

    def changed(name: str, key: str) -> None:
        shelf.set_options(set_key, **{name: st.session_state[key]})

    values = data_set.options.values()
    for name, setting in data_set.options.settings().items():
        if name not in data_set.kind.roles.values():
            key = _key(data_set, name)
            setting_widget(setting, values[name], key=key, on_change=partial(changed, name, key))
    if data_set.options.changed():
        st.button("Undo my choices", on_click=partial(_read_as, shelf, set_key, data_set.kind))


def column_roles(shelf: Shelf, data_set: DataSet, report: Report) -> None:
    """A box for each role, with the columns that have it; and one for the roles that are set column by column."""
    kind = data_set.kind
    boxed = [role for role in kind.roles if role not in kind.column_roles]
    if not (report.columns and kind.roles):
        return
    cells = st.columns(len(boxed) + (2 if kind.column_roles else 0))
    for role, cell in zip(boxed, cells, strict=False):
        with cell:
            _role_box(shelf, data_set, report, role)
    if kind.column_roles:
        key = f"reading-{data_set.key}-column"
        first = next((at for at, name in enumerate(report.columns) if name in report.left_out), 0)
        column = cells[-2].selectbox(
            "Any column", range(len(report.columns)), first, report.columns.__getitem__, key=key
        )
        with cells[-1]:
            _use_box(shelf, data_set, report, column)


def _give(shelf: Shelf, set_key: str, columns: Sequence[str], role: Role, chosen: Sequence[int]) -> None:
    if data_set := shelf.get(set_key):
        shelf.set_options(set_key, **with_role(data_set, columns, role, chosen))


def _role_box(shelf: Shelf, data_set: DataSet, report: Report, role: Role) -> None:
    columns, set_key, key = report.columns, data_set.key, _key(data_set, role)
    used = [column for column, used_as in enumerate(report.roles) if used_as == role]
    if not report.learning:  # the files could not be read, so these are only the roles of the values
        used = _asked_for(data_set, columns, role)
    is_single = role in _SINGLE_ROLES

    def changed() -> None:
        chosen = st.session_state[key]
        added = [column for column in chosen if column not in used]
        _give(shelf, set_key, columns, role, added if is_single and added else chosen)

    title = f"{role.capitalize()} column"
    st.multiselect(
        title, range(len(columns)), used, columns.__getitem__, key=key, placeholder="None", on_change=changed
    )


def _use_box(shelf: Shelf, data_set: DataSet, report: Report, column: int) -> None:
    roles, columns, set_key = data_set.kind.column_roles, report.columns, data_set.key
    key, now = _key(data_set, f"use-{column}"), report.roles[column]

    def changed() -> None:
        if (role := st.session_state[key]) and (current := shelf.get(set_key)):
            _give(shelf, set_key, columns, role, sorted({*_asked_for(current, columns, role), column}))

    index = roles.index(now) if now in roles else None
    st.selectbox("Its role", roles, index, str.capitalize, key=key, placeholder=now.capitalize(), on_change=changed)


def with_role(data_set: DataSet, columns: Sequence[str], role: Role, chosen: Sequence[int]) -> dict[str, str]:
    """The options that give these columns a role, and take from them any other that the visitor gave."""
    kind = data_set.kind
    changes = {}
    for other, option in kind.roles.items():
        before = _asked_for(data_set, columns, other)
        if set(before) & set(chosen):
            changes[option] = _spelled(columns, [column for column in before if column not in chosen])
    nothing = NO_COLUMN if role in kind.optional_roles else ""
    return changes | {kind.roles[role]: _spelled(columns, chosen) or nothing}


def _spelled(columns: Sequence[str], chosen: Sequence[int]) -> str:
    """As an option takes them: by name, or by number where the name would be unclear."""

    def is_clear(name: str) -> bool:
        return columns.count(name) == 1 and "," not in name and name != NO_COLUMN

    return ", ".join(columns[column] if is_clear(columns[column]) else str(column + 1) for column in chosen)


def _asked_for(data_set: DataSet, columns: Sequence[str], role: Role) -> list[int]:
    """The columns that a role's option names, even if the files cannot be read that way."""
    wanted = str(data_set.options.values()[data_set.kind.roles[role]])
    try:
        return find_columns(columns, wanted, data_set.name)
    except InputError:
        return []
