"""Which column of a table is to be learned, and whether it holds classes or amounts."""

import re
from collections.abc import Sequence

import numpy as np

from engines import limits
from engines.errors import InputError
from engines.files import column_names as names
from engines.files.cells import looks_categorical
from engines.files.column import Column
from engines.files.kinds import NoLabels
from engines.files.label_choice import (
    MOST_NUMBERED_CLASSES,
    MOST_UNASKED_NUMBERS,
    choose_label,
    column_question,
    could_be_classes,
)
from engines.files.questions import Question
from engines.files.report import Role
from engines.files.table import Table, listed
from engines.files.values import is_number
from engines.settings import AUTO
from engines.tables.measurements import Measurements

CLASSIFY, REGRESS = "classify", "regress"
_OUTCOMES = set(names.OUTCOME) - set(names.RIVAL)


def _is_named_as_amount(column: Column) -> bool:
    """By a whole word, as `SalePrice` and `Price (EUR)` are, and `sewage` is not."""
    return any(word.lower() in names.AMOUNT for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", column.name))


def could_be_measured(column: Column) -> bool:
    """Numbers that nothing but their values could mark as ids. Years all differ too, as do the points of a line."""
    return column.holds_numbers and not (column.declared or column.is_named_as_id)


def _usable(free: Sequence[Column], task: str) -> list[Column]:
    """Numbers and categories. What looks like ids counts too where a curve or a target is expected."""
    expected = free if len(free) == 2 else free[-1:] if task == REGRESS else ()
    return [
        each
        for each in free
        if each.role in (Role.NUMBER, Role.CATEGORY) or (each in expected and could_be_measured(each))
    ]


def _amounts_among(usable: Sequence[Column], task: str) -> list[Column]:
    """The columns that could be a numeric target: those named like one, then the last, then the others."""
    numbers = [
        each for each in usable if each.role != Role.CATEGORY and (task == REGRESS or not could_be_classes(each))
    ]
    ranked = sorted(numbers, key=lambda each: (not _is_named_as_amount(each), each is not numbers[-1]))
    return [] if task == CLASSIFY else ranked


def _last_is_the_amount(usable: Sequence[Column], amounts: Sequence[Column], task: str) -> bool:
    """Any number could be the target. So the last needs a task, or just one other number, or the only telling name."""
    first, last = usable[0], usable[-1]
    if last is not amounts[0]:
        return False
    is_a_curve = len(usable) == 2 and (
        first in amounts or (first.holds_numbers and first.distinct > MOST_UNASKED_NUMBERS)
    )
    return task == REGRESS or is_a_curve or list(filter(_is_named_as_amount, amounts)) == [last]


def choose_target(table: Table, free: Sequence[Column], task: str) -> Column:
    """Among the `free` columns, the label that `choose_label` is sure of. Otherwise an amount, or a question."""
    usable, asked = _usable(free, task), "which column is the label?"
    amounts, label, of_classes = _amounts_among(usable, task), None, None
    try:
        label = choose_label(table, amounts if task == REGRESS else free, by_place=True)
    except Question as question:
        of_classes = None if task == REGRESS else question
    if label and label.plain_name in (*names.LABEL, *(names.OUTCOME if task == REGRESS else _OUTCOMES)):
        return label
    if label and task != REGRESS:
        if amounts and amounts[0] is usable[-1] and _is_named_as_amount(usable[-1]):  # district, area, price
            raise column_question(table, asked, "label_column", [usable[-1], label])
        return label
    if not amounts:
        wanted = "numbers" if task == REGRESS else "classes"
        remedy = f"Choose the label column from: {listed(free)}."
        raise of_classes or NoLabels(f"{table.file} needs one column of {wanted}. {remedy}")

    has_rival = task != REGRESS and any(each.plain_name in _OUTCOMES for each in usable)
    if not has_rival and _last_is_the_amount(usable, amounts, task):
        return usable[-1]
    for_amounts = column_question(table, asked, "label_column", amounts)
    leading = 1 if not has_rival and usable[-1] in amounts else 0
    for_classes = of_classes.candidates if of_classes else ()
    candidates = [*for_amounts.candidates[:leading], *for_classes, *for_amounts.candidates[leading:]]
    raise Question(for_amounts.asked, dict.fromkeys(candidates))


def _are_numbered_classes(label: Column) -> bool:
    """A handful of values; or a few, or a numbering from 0 or 1, of which each is in two rows or more."""
    values, rows = np.unique(label.numbers[np.isfinite(label.numbers)], return_counts=True)
    is_a_numbering = not label.holds_fractions and values[0] <= 1 and np.ptp(values) < 2 * len(values)
    are_few = len(values) <= MOST_NUMBERED_CLASSES or (is_a_numbering and len(values) <= limits.CLASSES)
    return len(values) <= MOST_UNASKED_NUMBERS or (are_few and rows.min() > 1)


def holds_amounts(table: Table, label: Column, task: str) -> bool:
    """Whether to regress. Unless the `task` says, numbers that could be classes, such as ratings, are classes."""
    if task == REGRESS and not label.holds_numbers:
        remedy = "Choose another label column, or set the task to classify."
        raise InputError(f"{table.file}: {label.name!r} holds no numbers, so it cannot be regressed on. {remedy}")
    if task == REGRESS or not label.holds_numbers:
        return task == REGRESS
    if looks_categorical(label.sample):
        return task == AUTO and label.declared != Role.CATEGORY and not _are_numbered_classes(label)
    if task == CLASSIFY:
        remedy = "Set the task to regress, choose another label column, or group its values into a few classes."
        raise InputError(f"{table.file}: {label.name!r} holds amounts, not classes. {remedy}")
    return True


def other_task(table: Measurements) -> str | None:
    """The task that the table was not read for, if its target could be taken either way."""
    if table.amounts is None:
        return REGRESS if len(table.balance) > 2 and all(map(is_number, table.balance)) else None
    rows = np.unique(table.amounts, return_counts=True)[1]
    return CLASSIFY if rows.min() > 1 and 1 < len(rows) <= limits.CLASSES else None
