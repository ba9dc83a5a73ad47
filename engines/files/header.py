"""Finding a table's header among its first rows, under any titles."""

from collections import Counter
from collections.abc import Collection, Sequence

from engines.files.cells import Row, cell_text, filled_width, looks_categorical, looks_numeric, plain_name

MOST_TITLE_ROWS = 20


def usual_width(rows: Sequence[Row]) -> int:
    """The commonest number of cells in a row; in a tie, the larger."""
    counts = Counter(filled_width(row.cells) for row in rows)
    return max(counts, key=lambda width: (counts[width], width), default=0)


def column_of(rows: Sequence[Row], column: int) -> list[str]:
    """One column's texts, empty where a row is too short."""
    return [cell_text(row.cells[column]) if column < len(row.cells) else "" for row in rows]


def count_familiar(row: Row, familiar: Collection[str]) -> int:
    """How many different familiar column names a row holds."""
    return len({name for name in map(plain_name, row.cells) if name in familiar})


def find_header(rows: Sequence[Row], familiar: Collection[str], header: str = "auto") -> int | None:
    """The index of the header among the first rows, none of them empty; None if there is no header.

    It is the first row with two familiar names. Otherwise it is the first row as wide as the table,
    if that has one familiar name, or is unlike the rows under it, or if `header` is "yes".
    """
    if header == "no":
        return None
    top = rows[:MOST_TITLE_ROWS]
    for index, row in enumerate(top):
        if count_familiar(row, familiar) >= 2 and not _recurs(row, rows[index + 1 :], familiar):
            return index
    width = usual_width(rows)
    has_one_column_name = width == 1 and any(count_familiar(row, familiar) for row in top[:1])
    start = _titles_above_one_column(rows) if width == 1 and not has_one_column_name else 0
    for index, row in enumerate(top[start:], start):
        below = rows[index + 1 :]
        filled = sum(bool(cell_text(cell)) for cell in row.cells)
        is_named = count_familiar(row, familiar) > 0 and not _recurs(row, below, familiar)
        if is_named and filled >= min(width, 2):
            return index
        if filled_width(row.cells) >= width and filled >= min(width, 2):
            return index if header == "yes" or _stands_apart(row, below) else None
    return None


def _titles_above_one_column(rows: Sequence[Row]) -> int:
    """No width tells a title from a header here, but the only blank line among the first rows does."""
    top = rows[:MOST_TITLE_ROWS]
    gaps = [index for index in range(1, len(top)) if top[index].line > top[index - 1].line + 1]
    is_title = len(gaps) == 1 and gaps[0] <= 3 and len(cell_text(top[gaps[0]].cells[0]).split()) == 1
    return gaps[0] if is_title else 0


def _recurs(row: Row, below: Sequence[Row], familiar: Collection[str]) -> bool:
    """A label such as "review" may be a familiar name too, but then it comes again and again."""
    others = [other for other in below[:200] if other.cells != row.cells]
    as_familiar = sum(count_familiar(other, familiar) >= count_familiar(row, familiar) for other in others)
    return as_familiar > max(len(others) // 8, 1)


def _stands_apart(first: Row, below: Sequence[Row]) -> bool:
    """Whether a first row of unfamiliar words is a header: short, and unlike what is under it."""
    names = [cell_text(cell) for cell in first.cells[: filled_width(first.cells)]]
    if len(below) < 3 or any(len(name.split()) > 4 or len(name) > 40 for name in names):
        return False
    numbered = [str(number) for number in range(len(names))]
    if len(names) > 2 and names in (numbered, ["", *numbered[:-1]]):  # as pandas heads columns that have no names
        return True
    unlike = []
    for column, name in enumerate(names):
        values = column_of(below, column)
        if looks_numeric(values) and name:
            unlike.append(not looks_numeric([name]))
        elif looks_categorical(values):
            if name.casefold() in map(str.casefold, values):
                return False
            unlike.append(True)
        else:
            unlike.append(len(name.split()) == 1 and all(len(value.split()) > 2 for value in values if value))
    return any(unlike)
