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

MOST_NUMBERED_CLASSES = 30
MOST_UNASKED_NUMBERS = 10  # more whole numbers may be a count or an age


def could_be_classes(column: Column) -> bool:
    """A few values that repeat: words, or whole numbers."""
    if column.role == Role.NUMBER and not column.holds_fractions:
        return 2 <= column.distinct <= min(MOST_NUMBERED_CLASSES, 0.75 * len(column.cells))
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
    surely = _called(free, sure)
    if len(surely) == 1:
        return surely[0]
    named = surely or _called(free, set(names.OUTCOME))
    candidates = list(dict.fromkeys([*named, *filter(could_be_classes, usable)]))
    are_named = any(column.plain_name not in names.RIVAL for column in named)
    found = _without_copies(named if are_named else candidates)
    if not found:
        return None
    has_no_rival = are_named and len(candidates) == 1
    place_matters = by_place and usable
    if len(found) == 1 and (surely or has_no_rival or not place_matters):
        return found[0]
    if by_place and (label := _by_place(found, are_named, usable[0], usable[-1])):
        stands_first = table.has_header and label is not usable[-1]
        if are_named or not _may_be_a_count(label, stands_first):
            return label
    asked = "which column is the label?"
    raise column_question(table, asked, "label_column", _likeliest_first(candidates, ends=usable[:1] + usable[-1:]))


def _called(columns: Sequence[Column], words: set[str]) -> list[Column]:
    """Those with such a name, or such a part of a dotted name. Ids and empty columns do not count."""
    filled = (column for column in columns if column.role != Role.UNUSED and not column.is_named_as_id)
    return [column for column in filled if words.intersection(column.plain_name.split("."))]


def _without_copies(found: list[Column]) -> list[Column]:
    """A class's number and its name count as one column: that of the name."""
    in_words = [column for column in found if not column.holds_numbers]
    are_copies = len(in_words) == 1 and all(is_copy(column, in_words[0]) for column in found)
    return in_words if are_copies else found


def _says_yes_or_no(column: Column) -> bool:
    return column.distinct == 2 and bool(yes_and_no(set(column.filled) - {"?", "NA"}))


def _by_place(found: Sequence[Column], are_named: bool, first: Column, last: Column) -> Column | None:
    """The last column if it has no rival, or the first if it is the only one found."""
    if last not in found:
        last_is_a_rival = are_named and _says_yes_or_no(last)
        return first if found == [first] and not last_is_a_rival else None
    others = [column for column in found if column is not last]
    if are_named:
        has_rivals = bool(others)
    elif _says_yes_or_no(last):
        has_rivals = any(map(_says_yes_or_no, others))
    else:
        alike = [column for column in others if last.holds_numbers or not column.holds_numbers]
        is_a_feature = len(alike) == 1 and alike[0] is not first and _tells_much(alike[0], last)
        has_rivals = bool(alike and not is_a_feature) or any(column.distinct == 2 for column in others)
    return None if has_rivals else last


def _may_be_a_count(column: Column, stands_first: bool) -> bool:
    """As an age is, or the `bedrooms` at the start of a table of prices."""
    return column.holds_numbers and column.distinct > (2 if stands_first else MOST_UNASKED_NUMBERS)


def _tells_much(column: Column, label: Column) -> bool:
    """Whether knowing a column saves a third of the mistakes of always giving the commonest label."""
    most_often: dict[str, int] = {}
    for (value, _), rows in Counter(zip(column.sample, label.sample, strict=True)).most_common():
        most_often.setdefault(value, rows)
    mistakes = len(label.sample) - max(Counter(label.sample).values())
    return len(label.sample) - sum(most_often.values()) <= 2 / 3 * mistakes


def _likeliest_first(candidates: Sequence[Column], ends: Sequence[Column]) -> list[Column]:
    familiar, yes_or_no = names.LABEL + names.OUTCOME, list(filter(_says_yes_or_no, candidates))

    def likelihood(column: Column) -> tuple[int, ...]:
        """Each sign decides only where those above it are equal."""
        return (
            -familiar.index(column.plain_name) if column.plain_name in familiar else -len(familiar),
            not set(familiar).isdisjoint(column.plain_name.split()),
            column in ends and column.distinct == 2,
            column in yes_or_no and len(yes_or_no) < 3,
            column in ends[1:],
            column in ends,
            column in yes_or_no,
            not column.holds_numbers,
            -column.distinct,
        )

    return sorted(candidates, key=likelihood, reverse=True)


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
