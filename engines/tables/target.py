"""Which column of a table is to be learned, and whether it holds classes or amounts."""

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


def _is_named_as_amount(column: Column) -> bool:
    return column.plain_name.endswith(names.AMOUNT)


def _amounts_among(free: Sequence[Column], task: str) -> list[Column]:
    """The columns that could be a numeric target: those named like one, then the last, then the others."""
    numbers = [each for each in free if each.role == Role.NUMBER and (task == REGRESS or not could_be_classes(each))]
    ranked = sorted(numbers, key=lambda each: (not _is_named_as_amount(each), each is not numbers[-1]))
    return [] if task == CLASSIFY else ranked


def choose_target(table: Table, free: Sequence[Column], task: str) -> Column:
    """Among the `free` columns, the label that `choose_label` is sure of. Otherwise an amount, or a question.

    Any number could be the amount. So the last is taken only if it is named like one, if it stands beside just one
    other column, or if the task is to regress.
    """
    usable = [each for each in free if each.role in (Role.NUMBER, Role.CATEGORY)]
    amounts, of_classes = _amounts_among(free, task), None
    outcomes = [each for each in usable if each.plain_name in names.LABEL + names.OUTCOME]
    try:
        label = choose_label(table, amounts if task == REGRESS else free, by_place=True)
        if label and (task != REGRESS or label in outcomes):
            return label
    except Question as question:
        of_classes = question
    if not amounts:
        remedy = f"Choose the label column from: {listed(free)}."
        raise of_classes or NoLabels(
            f"{table.file} needs one column of {'numbers' if task == REGRESS else 'classes'}. {remedy}"
        )

    last, has_rival = usable[-1], any(each.plain_name not in names.RIVAL for each in outcomes)
    is_a_curve = len(usable) == 2 and not of_classes
    if last in amounts and (task == REGRESS or is_a_curve or (_is_named_as_amount(last) and not has_rival)):
        return last
    asked = "which column is to be predicted?"
    for_amounts = column_question(table, asked, "label_column", amounts)
    for_classes = of_classes.candidates if of_classes and task != REGRESS else ()
    leading = 1 if not has_rival and (_is_named_as_amount(amounts[0]) or amounts[0] is last) else 0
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
