"""Which columns of a table are the text, and which the label."""

from collections.abc import Sequence
from typing import NamedTuple

from engines.errors import InputError
from engines.files import column_names as names
from engines.files.cells import most, plain_name
from engines.files.column import Column
from engines.files.kinds import documents_in
from engines.files.label_choice import column_question, could_be_classes, label_question, named_as_label, only_one
from engines.files.options import NO_COLUMN
from engines.files.report import Role
from engines.files.table import Table, listed
from engines.text.labels import is_flag, is_set


class Columns(NamedTuple):
    """Several text columns are joined, and several label columns are one-hot."""

    text: list[Column]
    label: list[Column]
    label_problem: InputError | None = None  # it matters only to those who need labels


def choose_columns(table: Table, wanted_text: str, wanted_label: str) -> Columns:
    """The columns that were asked for, and otherwise those that their values and names leave no doubt about."""
    label, text = table.find(wanted_label), table.find(wanted_text)
    if set(text) & set(label):
        raise InputError(f"{table.file}: {wanted_label!r} cannot be both the text and the label. Choose another.")
    if not text:
        text = _text_columns(table, [column for column in table.columns if column not in label])
        titles = [column for column in table.named(names.TITLE) if column not in text + label]
        text = [column for column in titles if not could_be_classes(column)][:1] + text
    if wanted_label == NO_COLUMN or label:
        return Columns(text, label)
    try:
        return Columns(text, _label_columns(table, [column for column in table.columns if column not in text]))
    except InputError as problem:
        return Columns(text, [], problem)


def _text_columns(table: Table, free: Sequence[Column]) -> list[Column]:
    """The one with a text's name, or the only one of sentences. Without a header, all of those are joined."""

    def length(column: Column) -> int:
        return sum(map(len, set(column.sample)))

    for familiar in (names.TEXT, names.REMARK):
        if named := [column for column in table.named(familiar) if column in free and column.filled]:
            return [max(named, key=length)]
    documents = [column for column in documents_in(table) if column in free]
    if documents and not table.has_header:
        return documents
    found = [column for column in documents if column.plain_name not in names.TITLE] or documents
    if len(found) > 1:
        raise column_question(table, "which column is the text?", "text_column", sorted(found, key=length)[::-1])
    labels = named_as_label(table) if len(table.columns) > 1 else []
    words = [column for column in free if not column.holds_numbers and column not in labels]
    if not words:
        raise InputError(f"{table.file} has no column of text. Choose the text column from: {listed(table.columns)}.")
    return found or [max(words, key=length)]


def _label_columns(table: Table, free: Sequence[Column]) -> list[Column]:
    """By the strongest sign that any column shows: a label's name, being one-hot, or values that repeat."""
    filled = [column for column in free if column.filled]
    candidates = [column for column in filled if could_be_classes(column)]
    named = [column for column in named_as_label(table) if column in filled]
    flags = [column for column in filled if most(map(is_flag, column.filled))] if table.has_header else []
    if not named and len(flags) > 1 and _are_one_hot(flags):
        return flags
    nested = [column for column in filled if _is_nested_label(column.name)]
    # A few rows are too few to repeat, and several labels in a cell seldom do.
    last_resort = [
        column
        for column in filled
        if column.role not in (Role.ID, Role.NUMBER, Role.TIME) or len(table) < 8 or "|" in "".join(column.filled)
        if column.role == Role.CATEGORY or not table.has_header or "|" in "".join(column.filled)
    ]
    for found in (named, [column for column in nested if column in candidates], nested, candidates, last_resort):
        if label := only_one(found):
            return [label]
        if found:
            raise label_question(table, list(dict.fromkeys([*found, *candidates])))
    return []


def _is_nested_label(name: str) -> bool:
    """As in `meta.label` or `label.name`."""
    return "." in name and any(plain_name(part) in names.LABEL + names.OUTCOME for part in name.split("."))


def _are_one_hot(flags: Sequence[Column]) -> bool:
    counts = [sum(map(is_set, row)) for row in zip(*(column.sample for column in flags), strict=True)]
    return max(counts) == 1 and most(counts)
