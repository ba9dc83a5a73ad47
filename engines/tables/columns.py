"""Which column of a table is the label, which are features, and which only tell the rows apart."""

from collections import Counter

import numpy as np

from engines.errors import InputError
from engines.files import column_names as names
from engines.files.cells import looks_categorical, plain_name
from engines.files.numbers import holds_numbers, is_gap, to_number
from engines.files.report import Role
from engines.files.table import Table

_MOST_NUMBERED_CLASSES = 30


def _filled(table: Table, column: int) -> list[str]:
    return [text for text in table.sample(column) if not is_gap(text)]


def _is_named_as_id(name: str) -> bool:
    plain = plain_name(name)
    return plain in names.ID or plain.endswith((" id", ".id"))


def _numbers_the_rows(table: Table, column: int) -> bool:
    """Whole numbers, all different, which leave few out; or which stand first, and only rise or have no name."""
    texts = table.texts(column)
    if len(set(texts)) < len(texts) or not all(text.isdecimal() for text in texts):
        return False
    numbers = np.array(texts, float)
    is_dense = np.ptp(numbers) < 1.5 * len(numbers)
    is_unnamed = table.has_header and table.names[column] == "column 1"
    return bool(is_dense or (column == 0 and (is_unnamed or (np.diff(numbers) > 0).all())))


def _could_be_classes(table: Table, column: int) -> bool:
    """A few values that repeat: words, or whole numbers."""
    texts = _filled(table, column)
    if len(set(texts)) < 2 or not looks_categorical(texts):
        return False
    if not holds_numbers(texts):
        return True
    counts = Counter(text for text in table.texts(column) if not is_gap(text))
    all_repeat = min(counts.values()) > 1
    return all_repeat and len(counts) <= _MOST_NUMBERED_CLASSES and all(to_number(text).is_integer() for text in counts)


def choose_label(table: Table, wanted: str) -> int:
    """The column that was asked for, or has a label's name, or stands where labels do: last, or alone among numbers."""
    if wanted:
        found, *more = table.find(wanted)
        if more:
            raise InputError(f"{table.file}: a table of measurements has one label column. Choose one of {wanted!r}.")
        return found
    y_is_a_label = () if table.named(["x"]) else ("y",)
    if named := table.named((*names.LABEL, *names.OUTCOME, *y_is_a_label)):
        return named[0]
    columns = [column for column, name in enumerate(table.names) if not _is_named_as_id(name)]
    candidates = [column for column in columns if _could_be_classes(table, column)]
    in_words = [column for column in candidates if not holds_numbers(table.sample(column))]
    if in_words == columns[:1] != []:
        return columns[0]
    if candidates and candidates[-1] == columns[-1]:
        return columns[-1]
    for only in (in_words, candidates):
        if len(only) == 1:
            return only[0]
    problem = f"any of {table.listed(candidates)} could be the label" if candidates else "no column looks like classes"
    raise InputError(f"{table.file}: {problem}. Choose the label column from: {table.listed()}.")


def role_of(table: Table, column: int) -> Role:
    """What a column other than the label is good for. Text that seldom repeats, such as a name, is unused."""
    if _is_named_as_id(table.names[column]) or (len(table.names) > 2 and _numbers_the_rows(table, column)):
        return Role.ID
    if holds_numbers(table.sample(column)):
        return Role.NUMBER
    return Role.CATEGORY if looks_categorical([text for text in table.sample(column) if text]) else Role.UNUSED
