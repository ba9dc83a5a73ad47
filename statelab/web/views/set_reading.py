"""The Data page's controls for how one data set is read: its kind, its options and its columns' roles."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from engines.errors import InputError
from engines.files.options import NO_COLUMN
from engines.files.report import Report, Role
from engines.files.table import Table
from engines.settings import Value
from statelab.web.state.data_sets import DataSet, SetKind, Shelf
from statelab.web.ui.page import setting_widget
from statelab.web.views.set_kinds import SET_KINDS


def _key(data_set: DataSet, name: str) -> str:
    """A widget keeps its value for as long as its key lasts, and any option may change what the others show."""
    return f"reading-{data_set.key}-{name}-{hash((data_set.kind, data_set.options))}"


def _set_options(shelf: Shelf, key: str, **changes: Value) -> None:
    if data_set := shelf.get(key):
        shelf.update(replace(data_set, options=data_set.options.with_settings(**changes)))


def _read_as(shelf: Shelf, key: str, kind: SetKind) -> None:
    if data_set := shelf.get(key):
        shelf.update(data_set.read_as(kind))


def kind_box(shelf: Shelf, data_set: DataSet) -> None:
    kinds = {
        f"Read as {kind.title.lower()}": kind for kind in SET_KINDS if kind.joins_files or len(data_set.files) == 1
    }
    set_key, key = data_set.key, _key(data_set, "kind")

    def changed() -> None:
        _read_as(shelf, set_key, kinds[st.session_state[key]])

    index = list(kinds.values()).index(data_set.kind)
    st.selectbox("Kind of data", kinds, index, key=key, on_change=changed, label_visibility="collapsed", width=190)


def reading_options(shelf: Shelf, data_set: DataSet) -> None:
    """All but the options that `column_roles` sets."""
    set_key = data_set.key

    def changed(name: str, key: str) -> None:
        _set_options(shelf, set_key, **{name: st.session_state[key]})

    values = data_set.options.values()
    for name, setting in data_set.options.settings().items():
        if name not in data_set.kind.roles.values():
            key = _key(data_set, name)
            setting_widget(setting, values[name], key=key, on_change=partial(changed, name, key))
    if data_set.options.changed():
        st.button("Undo my choices", on_click=partial(_read_as, shelf, set_key, data_set.kind))


def column_roles(shelf: Shelf, data_set: DataSet, report: Report) -> None:
    """For each role, the columns that have it."""
    roles, columns, set_key = data_set.kind.roles, report.columns, data_set.key
    if not (columns and roles):
        return

    def changed(role: Role, key: str) -> None:
        if current := shelf.get(set_key):
            _set_options(shelf, set_key, **with_role(current, columns, role, st.session_state[key]))

    boxes: dict[str, Role] = {}  # one for each option; where two roles share one, the role that is in use
    for role, option in roles.items():
        if option not in boxes or role in report.roles:
            boxes[option] = role
    for role, cell in zip(boxes.values(), st.columns(len(boxes)), strict=True):
        used = [column for column, used_as in enumerate(report.roles) if used_as == role]
        key = _key(data_set, role)
        cell.multiselect(
            f"{role.capitalize()} column",
            range(len(columns)),
            used or _asked_for(data_set, columns, role),
            partial(_column_title, columns),
            key=key,
            placeholder="None",
            on_change=partial(changed, role, key),
        )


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


def _column_title(columns: Sequence[str], column: int) -> str:
    name = columns[column]
    return name if columns.count(name) == 1 else f"{name} ({column + 1})"


def _spelled(columns: Sequence[str], chosen: Sequence[int]) -> str:
    """As an option takes them: by name, or by number where the name would be unclear."""

    def is_clear(name: str) -> bool:
        return columns.count(name) == 1 and "," not in name and name != NO_COLUMN

    return ", ".join(columns[column] if is_clear(columns[column]) else str(column + 1) for column in chosen)


def _asked_for(data_set: DataSet, columns: Sequence[str], role: Role) -> list[int]:
    """The columns that a role's option names, even if the files cannot be read that way."""
    wanted = str(data_set.options.values()[data_set.kind.roles[role]])
    try:
        return Table(data_set.name, list(columns), has_header=True).find(wanted) if wanted else []
    except InputError:
        return []
