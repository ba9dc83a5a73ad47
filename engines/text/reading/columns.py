"""Which columns of a table are the text, and which the label."""

from collections.abc import Sequence

from engines.errors import InputError
from engines.files import column_names as names
from engines.files.column import Column
from engines.files.kinds import documents_in
from engines.files.label_choice import choose_label, column_question, could_be_classes
from engines.files.report import Role
from engines.files.table import Table, listed
from engines.text.reading.labels import one_hot_columns


def text_columns(table: Table, label: Sequence[Column]) -> list[Column]:
    """The one with a text's name, or the only one of sentences, after any title. Without a header, all of those."""
    words = [column for column in table.columns if column not in label and not column.holds_numbers]
    words.sort(key=lambda column: -sum(map(len, set(column.sample))))
    titles = [column for column in words if column.plain_name in names.TITLE and not could_be_classes(column)]
    documents = [column for column in documents_in(table) if column in words]
    if documents and not table.has_header:
        return documents
    named = [column for familiar in (names.TEXT, names.REMARK) for column in words if column.plain_name in familiar]
    named = [column for column in named if column in documents or not documents]
    unlabelled = [column for column in words if column.plain_name not in names.LABEL + names.OUTCOME]
    found = named[:1] or [column for column in words if column in documents and column not in titles] or unlabelled[:1]
    if len(found) > 1:
        raise column_question(table, "which column is the text?", "text_column", found)
    if not found:
        raise InputError(f"{table.file} has no column of text. Choose the text column from: {listed(table.columns)}.")
    return [column for column in titles if column not in found][:1] + found


def label_columns(table: Table, text: Sequence[Column]) -> list[Column]:
    """One column, several that are one-hot, or none."""
    free = [column for column in table.columns if column not in text and column.filled]
    if table.has_header and not table.named(names.LABEL) and (one_hot := one_hot_columns(free)):
        return one_hot
    if label := choose_label(table, free, by_place=False):
        return [label]
    # Labels may also be all alike, or too few to repeat, or several in a cell.
    is_tiny = len(table) < 8 and not table.has_header
    last_resort = [each for each in free if each.role == Role.CATEGORY or is_tiny or "|" in "".join(each.sample)]
    return last_resort if len(last_resort) == 1 else []
