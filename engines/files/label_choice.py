"""Which columns could be the label, and the question to ask where several could."""

import math
from collections import Counter
from collections.abc import Sequence

from engines import limits
from engines.files import column_names as names
from engines.files.column import Column
from engines.files.labelled_lines import yes_and_no
from engines.files.questions import Candidate, Question
from engines.files.report import Role
from engines.files.table import Table
from engines.wording import counted, shortened

_MOST_NUMBERED_CLASSES = 30
_FEWEST_TO_COMPARE = 20  # in fewer rows, two columns may agree by chance


def could_be_classes(column: Column) -> bool:
    """A few values that repeat: words, or whole numbers."""
    if column.role == Role.NUMBER:
        most = min(_MOST_NUMBERED_CLASSES, 0.75 * len(column.cells))
        return not column.holds_fractions and 2 <= column.distinct <= most
    return column.role == Role.CATEGORY and 2 <= column.distinct <= limits.CLASSES


def says_yes_or_no(column: Column) -> bool:
    """Whether its values are such as 0 and 1, or true and false."""
    return column.distinct == 2 and bool(yes_and_no(set(column.filled) - {"?", "NA"}))


def is_copy(column: Column, label: Column) -> bool:
    """Whether a column is the label under other names: each of its values goes with one class, and no two with one."""
    if column.distinct != label.distinct or len(label.cells) < _FEWEST_TO_COMPARE:
        return False
    for rows in (slice(100), slice(None)):  # the first rows are enough to clear most columns
        ours, theirs = _groups(column, rows), _groups(label, rows)
        pairs = {pair for pair in set(zip(ours, theirs, strict=True)) if None not in pair}
        if any(len(set(side)) < len(pairs) for side in zip(*pairs, strict=True)):
            return False
    return len(pairs) == label.distinct


def _groups(column: Column, rows: slice) -> list[object]:
    """The same for equal values, and None for a gap."""
    if column.holds_numbers:
        return [None if math.isnan(number) else number for number in column.numbers[rows].tolist()]
    texts = (text.strip().casefold() for text in column.cells[rows].to_pylist())
    return [None if text in ("", "?") else text for text in texts]


def only_one(columns: Sequence[Column]) -> Column | None:
    """The one column among these, if there is just one. A class's number and its name count as one: the name."""
    if not columns or not all(is_copy(column, columns[0]) for column in columns[1:]):
        return None
    return min(columns, key=lambda column: column.holds_numbers)


def named_as_label(table: Table) -> list[Column]:
    """The columns with the surest names that there are. Beside an `x`, a `y` is a coordinate."""
    sure = [name for name in names.LABEL if name != "y" or not table.named(["x"])]
    for familiar in (sure, names.OUTCOME):
        if found := [column for column in table.named(familiar) if column.role != Role.UNUSED]:
            return found
    return []


def as_option(table: Table, column: Column) -> str:
    """As an option takes a column: by its name, or by its number where the name is ours, or hard to type."""
    number = table.columns.index(column) + 1
    is_clear = column.name != f"column {number}" and column.name.isprintable() and not column.name.startswith("-")
    return column.name if is_clear else str(number)


def column_question(table: Table, asked: str, option: str, columns: Sequence[Column]) -> Question:
    """Ask for one of these columns, and show each one's commonest values."""

    def values(column: Column) -> str:
        common = [shortened(" ".join(text.split()), 24) for text, _ in Counter(column.filled).most_common(4)]
        return f"{counted(column.distinct, 'value')}: {', '.join(common)}{', …' if column.distinct > 4 else ''}"

    candidates = (Candidate(option, as_option(table, column), values(column)) for column in columns)
    return Question(f"{table.file}: {asked}", candidates)


def label_question(table: Table, candidates: Sequence[Column]) -> Question:
    """Likeliest first: a label's name, such a word in the name, the last or first place, two classes, words."""
    familiar = names.LABEL + names.OUTCOME
    ends = [column for column in table.columns if column.role in (Role.NUMBER, Role.CATEGORY)]

    def unlikeliness(column: Column) -> tuple[object, ...]:
        rank = familiar.index(column.plain_name) if column.plain_name in familiar else len(familiar)
        has_the_word = not set(familiar).isdisjoint(column.plain_name.replace(".", " ").split())
        is_at_an_end = column in ends[:1] + ends[-1:]
        is_two_at_an_end = is_at_an_end and column.distinct == 2
        likely = (has_the_word, is_two_at_an_end, says_yes_or_no(column), column in ends[-1:], is_at_an_end)
        return rank, *(not sign for sign in likely), column.holds_numbers, column.distinct

    return column_question(table, "which column is the label?", "label_column", sorted(candidates, key=unlikeliness))
