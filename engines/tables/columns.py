"""Which column of a table is the label, which are features, and why the others are left out."""

from collections.abc import Mapping, Sequence

from engines.errors import InputError
from engines.files import column_names as names
from engines.files.column import Column
from engines.files.label_choice import (
    could_be_classes,
    is_copy,
    label_question,
    named_as_label,
    only_one,
    says_yes_or_no,
)
from engines.files.report import Role
from engines.files.table import Table, listed

FEATURES = (Role.NUMBER, Role.CATEGORY)

_MOST_UNASKED_NUMBERS = 10  # more whole numbers may be a count or an age
_WHY_NOT_A_FEATURE = {
    Role.ID: "an id: it only tells the rows apart",
    Role.TIME: "dates or times",
    Role.TEXT: "free text",
    Role.UNUSED: "empty",
}


def choose_label(table: Table, free: Sequence[Column]) -> Column:
    """The label among the `free` columns, if its name or its place leaves no doubt. Otherwise we ask."""
    usable = [column for column in free if column.role in FEATURES]
    candidates = [column for column in usable if could_be_classes(column)]
    named = [column for column in named_as_label(table) if column in free]
    if not named and not candidates:
        raise InputError(f"{table.file}: no column looks like classes. Choose the label column from: {listed(free)}.")
    label = _by_name(named, usable) if named else _by_place(candidates, usable)
    if label is None:
        raise label_question(table, list(dict.fromkeys([*named, *candidates])))
    return label


def _by_name(named: Sequence[Column], usable: Sequence[Column]) -> Column | None:
    """`label` is the label wherever it stands. A name such as `class` must also stand at one end of the table."""
    label = only_one(named)
    if label is None or label.plain_name in names.LABEL or not usable or usable[-1] in named:
        return label
    return label if usable[0] in named and not says_yes_or_no(usable[-1]) else None


def _by_place(candidates: Sequence[Column], usable: Sequence[Column]) -> Column | None:
    """The last column if it has no rival, or the first if no other could be classes."""
    first, last = usable[0], usable[-1]
    label = last if last in candidates else first
    if label not in candidates or (label.holds_numbers and label.distinct > _MOST_UNASKED_NUMBERS):
        return None
    others = [column for column in candidates if column is not label and not is_copy(column, label)]
    if label is first:
        rivals = others
    elif says_yes_or_no(label):
        rivals = [column for column in others if says_yes_or_no(column)]
    else:
        in_words = [column for column in others if label.holds_numbers or not column.holds_numbers]
        rivals = [column for column in others if column.distinct == 2 or (column in in_words and column is first)]
        rivals += in_words[1:]  # among many categories, the last is just one more
    return None if rivals else label


def feature_roles(
    table: Table, label: Column, chosen: Mapping[Column, Role]
) -> tuple[dict[Column, Role], dict[Column, str]]:
    """The roles of the columns that are used, and the reasons why the others are not. What was `chosen` holds."""
    roles, reasons = {}, {}
    for column in table.columns:
        role = Role.LABEL if column is label else chosen.get(column, column.role)
        if column in chosen and role == Role.UNUSED:
            reasons[column] = "as you chose"
        elif role in _WHY_NOT_A_FEATURE:
            reasons[column] = _WHY_NOT_A_FEATURE[role]
        elif column is not label and column not in chosen and is_copy(column, label):
            reasons[column] = "the label under other names"
        else:
            roles[column] = role
    return roles, reasons
