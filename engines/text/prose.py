"""Telling prose from a table. Sentences have commas too, and must not lose their words to made-up columns."""

from collections.abc import Collection, Sequence

from engines.files.cells import Row, filled_width, looks_categorical, looks_numeric, most
from engines.files.header import MOST_TITLE_ROWS, column_of, count_familiar, find_header, usual_width

_SPACES = (" ", "\xa0")


def has_columns(rows: Sequence[Row], separator: str, familiar: Collection[str], named_as_table: bool) -> bool:
    """Whether the first rows of a text, cut at a separator, are really a table of several columns.

    They are if a header names two columns, or if a column holds labels. Short of that, the separators must
    not be followed by spaces as in sentences, and the file's name or a header must speak for a table.
    """
    top = rows[:MOST_TITLE_ROWS]
    if any(count_familiar(row, familiar) >= 2 for row in top):
        return True
    header = find_header(rows, familiar)
    body = rows if header is None else rows[header + 1 :]
    if usual_width(body) < 2:
        return header is not None and filled_width(rows[header].cells) > 1 and not _is_spaced([rows[header]])
    names_one_column = header is None and any(len(row.cells) == 1 and count_familiar(row, familiar) for row in top)
    if names_one_column:
        return has_label_column(body, separator) and not _is_spaced(body)
    if has_label_column(body, separator):
        return True
    is_named = header is not None and count_familiar(rows[header], familiar) > 0
    is_numbered = looks_numeric(column_of(body, 0))
    return (is_named or named_as_table) and (is_numbered or not _is_spaced(body))


def has_label_column(rows: Sequence[Row], separator: str) -> bool:
    """Whether the rows are about equally wide, and some column's values repeat."""
    width = usual_width(rows)
    full_rows = [row for row in rows if filled_width(row.cells) >= width]  # so that a title adds no value
    is_regular = len(full_rows) >= 0.8 * len(rows)
    columns = [column_of(full_rows, column) for column in range(width)]
    if _is_spaced(rows):  # sentences may all start or end alike
        columns = [values for values in columns if len(set(values)) > 1]
    return width > 1 and is_regular and any(_are_labels(values, separator) for values in columns)


def with_clauses_joined(row: Row, separator: str) -> Row:
    """Undo the cuts that a space follows: `good,Hot, fresh soup` has two cells."""
    cells: list[str] = []
    for cell in map(str, row.cells):
        if cells and cell.startswith(_SPACES):
            cells[-1] += separator + cell
        else:
            cells.append(cell)
    return Row(row.line, cells)


def _is_spaced(rows: Sequence[Row]) -> bool:
    return most(str(cell).startswith(_SPACES) for row in rows for cell in row.cells[1:] if cell)


def _are_labels(values: Sequence[str], separator: str) -> bool:
    """Clauses may repeat too, so beside a comma labels have to be single words."""
    are_words = 10 * sum(" " in value for value in values) <= len(values)
    return looks_categorical(values) and (separator == "\t" or are_words)
