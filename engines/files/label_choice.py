"""Which column is the label, if its name or its place leaves no doubt. Otherwise we ask."""

from collections import Counter
from collections.abc import Sequence

from engines import limits
from engines.files import column_names as names
from engines.files.cells import tidy
from engines.files.column import Column
from engines.files.formats.labelled_lines import yes_and_no
from engines.files.questions import PossibleAnswer, Question
from engines.files.report import Role
from engines.files.table import Table
from engines.wording import counted, shortened

_MOST_NUMBERED_CLASSES = 30
_MOST_UNASKED_NUMBERS = 10  # more whole numbers may be a count or an age


def could_be_classes(column: Column) -> bool:
    """A few values that repeat: words, or whole numbers."""
    if column.role == Role.NUMBER and not column.holds_fractions:
        return 2 <= column.distinct <= min(_MOST_NUMBERED_CLASSES, 0.75 * len(column.cells))
    return column.role == Role.CATEGORY and 2 <= column.distinct <= limits.CLASSES


def is_copy(column: Column, label: Column) -> bool:
    """Whether a column is the label under other names: each of its values goes with one class, and no two with one."""

    def keys(of: Column, rows: slice) -> list[str]:
        cells = of.numbers[rows].astype(str).tolist() if of.holds_numbers else of.cells[rows].to_pylist()
        return [cell.strip().casefold() for cell in cells]

    def is_one_to_one(rows: slice) -> bool:
        pairs = set(zip(keys(column, rows), keys(label, rows), strict=True))
        known = [pair for pair in pairs if {"", "?", "nan"}.isdisjoint(pair)]
        return all(len(set(side)) == len(known) for side in zip(*known, strict=True))

    # The first rows are enough to clear most columns.
    return column.distinct == label.distinct and is_one_to_one(slice(50)) and is_one_to_one(slice(None))


def choose_label(table: Table, free: Sequence[Column], by_place: bool) -> Column | None:
    """The label among the `free` columns; None if none could be. `by_place` is for tables of measurements."""
    usable = [column for column in free if column.role in (Role.NUMBER, Role.CATEGORY)]
    sure = set(names.LABEL) - ({"y"} if table.named(["x"]) else set())  # beside an x, a y is a coordinate
    filled = [column for column in free if column.role != Role.UNUSED and not column.is_named_as_id]
    surely = [column for column in filled if sure.intersection(column.plain_name.split("."))]
    named = surely or [column for column in filled if set(names.OUTCOME).intersection(column.plain_name.split("."))]
    if len(surely) == 1:
        return surely[0]
    candidates = list(dict.fromkeys([*named, *filter(could_be_classes, usable)]))
    are_named = any(column.plain_name not in names.RIVAL for column in named)
    found = named if are_named else candidates
    in_words = [column for column in found if not column.holds_numbers]
    if len(in_words) == 1 and all(is_copy(column, in_words[0]) for column in found):
        found = in_words  # a class's number and its name count as one
    has_no_rival = are_named and len(candidates) == 1
    if not found or (len(found) == 1 and (surely or has_no_rival or not (by_place and usable))):
        return next(iter(found), None)
    label = _by_place(found, are_named, usable[0], usable[-1]) if by_place else None
    if label and (are_named or not _may_be_a_count(label, table.has_header and label is not usable[-1])):
        return label
    ends = usable[:1] + usable[-1:]
    yes_or_no = list(filter(_says_yes_or_no, candidates))
    candidates.sort(key=lambda column: _unlikeliness(column, ends, yes_or_no if len(yes_or_no) < 3 else []))
    asked = "which column is the label?"
    if by_place and usable[-1] not in candidates and usable[-1].holds_numbers:
        asked += f" It must hold classes, not amounts as {usable[-1].name!r} does."
    raise column_question(table, asked, "label_column", candidates)


def _says_yes_or_no(column: Column) -> bool:
    return column.distinct == 2 and bool(yes_and_no(set(column.filled) - {"?", "NA"}))


def _by_place(found: Sequence[Column], are_named: bool, first: Column, last: Column) -> Column | None:
    """The last column if it has no rival, or the first if it is the only one found."""
    others = [column for column in found if column is not last]
    if last not in found:
        label, has_rivals = first, found != [first] or (are_named and _says_yes_or_no(last))
    elif are_named or _says_yes_or_no(last):
        label, has_rivals = last, any(are_named or _says_yes_or_no(column) for column in others)
    else:
        alike = [column for column in others if last.holds_numbers or not column.holds_numbers]
        is_a_feature = len(alike) == 1 and alike[0] is not first and _tells_much(alike[0], last)
        label, has_rivals = last, bool(alike and not is_a_feature) or any(column.distinct == 2 for column in others)
    return None if has_rivals else label


def _may_be_a_count(column: Column, stands_first: bool) -> bool:
    """As an age is, or the `bedrooms` at the start of a table of prices."""
    return column.holds_numbers and column.distinct > (2 if stands_first else _MOST_UNASKED_NUMBERS)


def _tells_much(column: Column, label: Column) -> bool:
    """Whether knowing a column saves a third of the mistakes of always giving the commonest label."""
    most_often: dict[str, int] = {}
    for (value, _), rows in Counter(zip(column.sample, label.sample, strict=True)).most_common():
        most_often.setdefault(value, rows)
    mistakes = len(label.sample) - max(Counter(label.sample).values())
    return len(label.sample) - sum(most_often.values()) <= 2 / 3 * mistakes


def _unlikeliness(column: Column, ends: Sequence[Column], yes_or_no: Sequence[Column]) -> tuple[object, ...]:
    """Likeliest is a label's name, then such a word in the name, two classes at one end, a rare yes-or-no, an end."""
    familiar = names.LABEL + names.OUTCOME
    rank = familiar.index(column.plain_name) if column.plain_name in familiar else len(familiar)
    has_the_word = not set(familiar).isdisjoint(column.plain_name.split())
    signs = has_the_word, column in ends and column.distinct == 2, column in yes_or_no, column in ends[1:]
    return (
        rank,
        *(not sign for sign in signs),
        column not in ends,
        not _says_yes_or_no(column),
        column.holds_numbers,
        column.distinct,
    )


def column_question(
    table: Table, asked: str, option: str, columns: Sequence[Column], *more: PossibleAnswer
) -> Question:
    """Ask for one of these columns, and show each one's commonest values."""

    def candidate(column: Column) -> PossibleAnswer:
        common = [shortened(tidy(text), 24) for text, _ in Counter(column.filled).most_common(4)]
        is_typable = table.has_header and column.name.isprintable()
        name = column.name if is_typable else str(column.place)
        return PossibleAnswer(option, name, f"{counted(column.distinct, 'value')}, such as {', '.join(common)}")

    return Question(f"{table.file}: {asked}", [*map(candidate, columns), *more])
