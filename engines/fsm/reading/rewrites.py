"""Pairs for a transducer, whose outputs may have any length: noticing them, reading them, and cutting them."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import partial
from itertools import takewhile

from engines.errors import InputError
from engines.files import column_names as names
from engines.files.cells import (
    FIRST_LINES,
    CellValue,
    Null,
    as_list_if_written_so,
    first_lines,
    lines_of,
    looks_categorical,
    most,
    plain_name,
)
from engines.files.formats.labelled_lines import PREFIX, yes_and_no
from engines.files.questions import PossibleAnswer, Question
from engines.files.report import Report
from engines.fsm.model.kinds import TRANSDUCER, Symbols
from engines.fsm.model.symbols import (
    EMPTY_LIST,
    EMPTY_STRING,
    REWRITING,
    Cutter,
    WrittenPair,
    between_commas,
    characters,
    check_symbol_count,
    checked,
    telling_sample,
    words,
)
from engines.fsm.model.traces import Place, Trace, Traces
from engines.fsm.reading.trace_lines import COMMENT, pairs_in_lines
from engines.wording import shortened

Sides = tuple[str, str]
Parting = Callable[[str], Sides | None]  # None for a line that is not one input and one output

_QUOTED = r'"(?:[^"]|"")*"'
_ARROW = r"(?:(?<=\s)-+>|->|=>|[→↦⇒⟶])"
_QUOTED_INPUT = re.compile(rf"\s*({_QUOTED})\s*{_ARROW}(.*)")
_LONGEST_COMPARED = 100  # characters
_ENOUGH_TO_REPEAT = 5  # rows
_PER_CLASS = 3  # rows, on average
_FEW_SYMBOLS = 4


class Exact(str):
    """Text that is just its characters, as in quotes, and never a way to write a list or the empty string."""

    __slots__ = ()


def _unquoted(text: str) -> str:
    """Spaces at the ends count only inside quotes."""
    text = text.strip()
    return Exact(text[1:-1].replace('""', '"')) if re.fullmatch(_QUOTED, text) else text


def _at_arrow(line: str) -> Sides | None:
    """Of several arrows, the one after a quoted input counts, or else the one that stands between spaces."""
    quoted = _QUOTED_INPUT.fullmatch(line)
    ways = [list(quoted.groups())] if quoted else [re.split(_ARROW, line), re.split(rf"\s{_ARROW}\s", line)]
    return next(((_unquoted(sides[0]), _unquoted(sides[1])) for sides in ways if len(sides) == 2), None)


def _at_tab(line: str) -> Sides | None:
    """A tab is no space, so those beside it are symbols."""
    cells = re.split("\t+", line.rstrip("\t"))
    if "\t" not in line or len(cells) > 2:
        return None
    return cells[0], "".join(cells[1:])


def _at_mark(mark: str, line: str) -> Sides | None:
    cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=mark, skipinitialspace=True), [])
    return (cells[0], cells[1]) if len(cells) == 2 else None


def _at_spaces(line: str) -> Sides | None:
    cells = line.split(maxsplit=2)
    return (cells[0], cells[1]) if len(cells) == 2 else None


_PARTINGS: tuple[Parting, ...] = (_at_arrow, _at_tab, partial(_at_mark, ","), partial(_at_mark, ";"))


def _first_lines(text: str) -> list[str]:
    return [line for line in first_lines(text) if not COMMENT.match(line)]


def parting_of(text: str, at_spaces: bool = True) -> Parting | None:
    """How most lines hold an input and its output; None if they do not."""
    lines = _first_lines(text)
    if most(map(PREFIX.match, lines)):
        return None
    partings = (*_PARTINGS, _at_spaces) if at_spaces else _PARTINGS
    return next((parting for parting in partings if most(map(parting, lines))), None)


def has_arrows(text: str) -> bool:
    """Whether most lines are an input, an arrow and an output."""
    return parting_of(text) is _at_arrow


def _resemble(given: str, expected: str) -> bool:
    """Whether most of the shorter one stands in the other too, in the same order."""
    given, expected = (side[:_LONGEST_COMPARED].casefold() for side in (given, expected))
    shared = sum(block.size for block in SequenceMatcher(None, given, expected, autojunk=False).get_matching_blocks())
    return expected in EMPTY_STRING or shared > 0.6 * min(len(given), len(expected))


def are_classes(sides: Sequence[Sides]) -> bool:
    """Whether more examples would bring no new outputs: they are few, and each comes again or all have one length."""
    counts = Counter(expected for _, expected in set(sides))
    are_few = 0 < _PER_CLASS * len(counts) <= counts.total()
    return are_few and (min(counts.values()) > 1 or len(set(map(len, counts))) == 1)


def look_rewritten(sides: Sequence[Sides], may_be_unlike: bool = True) -> bool:
    """Whether the outputs are strings and no labels: they resemble their inputs, or else they seldom repeat."""
    outputs = [expected for _, expected in sides]
    if all(len(output) <= 1 for output in outputs) or yes_and_no(set(outputs) - {""}) or are_classes(sides):
        return False
    are_its_symbols = set("".join(outputs)) <= set("".join(given for given, _ in sides))
    are_many = (len(outputs) >= _ENOUGH_TO_REPEAT or are_its_symbols) and not looks_categorical(outputs)
    return (may_be_unlike and are_many) or most(_resemble(*pair) for pair in sides[:FIRST_LINES])


def offer_rewriting(name: str, text: str) -> None:
    """Ask about lines such as `fly → flies`, which could be taken for labelled strings or for pairs of lines."""
    if not (parting := parting_of(text)):
        return
    sides = list(filter(None, map(parting, _first_lines(text))))
    uneven = next((pair for pair in sides if len(pair[0]) != len(pair[1])), None)
    has_lists = any(isinstance(as_list_if_written_so(side), tuple) for pair in sides for side in pair)
    if has_lists or not (uneven or parting is _at_arrow) or not look_rewritten(sides, parting is not _at_spaces):
        return
    example = uneven or sides[0]
    number = next(number for number, line in enumerate(lines_of(text), 1) if parting(line.strip(" \xa0")) == example)
    given, expected = (repr(shortened(side, 30)) for side in example)
    misfits = sum(len(pair[0]) != len(pair[1]) for pair in sides)
    slip = " Only this line changes its length, so it may be a slip." if misfits == 1 and len(sides) > 2 else ""
    answers = [REWRITING, PossibleAnswer("outputs", "labels", "Take each output as a label, the name of a class")]
    if parting is not _at_arrow:
        answers.append(PossibleAnswer("outputs", "symbols", "Take every second line as the output of the line above"))
    lengths = ", which has another length" if uneven else ""
    raise Question(f"{name}, line {number}: is {given} to be rewritten as {expected}{lengths}?{slip}", answers)


def rewrites_in_lines(name: str, text: str, report: Report) -> list[WrittenPair]:
    """An input and its output on each line, or else each output under its input."""
    if not (parting := parting_of(text)):
        report.format, report.learning = "pairs of lines", "to rewrite each line as the one under it"
        return pairs_in_lines(name, text, report)
    report.format, report.learning = "an input and its output per line", "to rewrite each input as its output"
    pairs: list[WrittenPair] = []
    for number, line in enumerate(lines_of(text), start=1):
        if not line.strip():
            continue
        if not (sides := parting(line)) and COMMENT.match(line.strip()):
            report.skip(name, number, "a title or comment")
        elif not sides:
            raise InputError(
                f"{name}, line {number} is not one input and one output, as the others are. Write it as they are "
                'written, with ε for an empty string, and "quotes" round one that holds the mark between the two.'
            )
        else:
            pairs.append(WrittenPair(*sides, Place(name, number), f"{name}, line {number}"))
            check_symbol_count(name, len(pairs))
    return without_header(pairs, report) if parting is not _at_arrow else pairs


def without_header(pairs: list[WrittenPair], report: Report) -> list[WrittenPair]:
    """Rows with no output above the names of the columns are titles. Without such names they are pairs."""
    titles = sum(1 for _ in takewhile(lambda pair: not pair.output, pairs))
    if not _starts_with_names(pairs[titles : titles + FIRST_LINES]):
        return pairs
    for at, pair in enumerate(pairs[: titles + 1]):
        why = "a title or comment" if at < titles else "the names of the columns"
        report.skip(str(pair.place.file), pair.place.row, why)
    return pairs[titles + 1 :]


def _starts_with_names(pairs: Sequence[WrittenPair]) -> bool:
    """A first row names the columns if it says `input` or `output`, or if it alone is no string rewritten."""
    sides = [pair[:2] for pair in pairs if isinstance(pair.input, str) and isinstance(pair.output, str)]
    if len(sides) < 2 or sides[0] != pairs[0][:2]:
        return False
    (given, expected), *others = ((str(given), str(expected)) for given, expected in sides)
    is_named = plain_name(given) in names.INPUT and plain_name(expected) in names.OUTPUT
    are_words = given[:1].isalpha() and expected[:1].isalpha() and len(set(given + expected)) > _FEW_SYMBOLS
    is_alone = are_words and len(others) >= _ENOUGH_TO_REPEAT and not _resemble(given, expected)
    letters = set("".join(side for pair in others for side in pair))
    is_foreign = all(most(letter not in letters for letter in side) for side in (given, expected))
    is_unlike = given[:1] != expected[:1] and most(one[:1] == other[:1] for one, other in others)
    return is_named or (is_alone and (is_foreign or is_unlike))


def _cell(cell: CellValue, has_lists: bool) -> CellValue:
    """Accents are joined to their letters, `["a"]` is a list, and ε is empty."""
    if not isinstance(cell, str):
        return cell
    if not isinstance(cell, Exact):
        cell = () if cell in EMPTY_STRING or (has_lists and cell == EMPTY_LIST) else as_list_if_written_so(cell)
    return unicodedata.normalize("NFC", cell) if isinstance(cell, str) else cell


def _cutter(pairs: Sequence[tuple[CellValue, CellValue]], symbols: str, beside: Traces | None) -> Cutter:
    """Each character is a symbol, spaces included, unless single spaces or commas part words that come again."""
    if symbols != "auto":
        return words if symbols == "word" else characters
    if beside and {" ", ","} & {*beside.inputs, *beside.outputs}:
        return characters
    sample = telling_sample([[side for side in pair if isinstance(side, str)] for pair in pairs])
    inputs, texts = [pair[0] for pair in sample if pair], [text for pair in sample for text in pair]
    known = [*beside.inputs, *beside.outputs] if beside else []
    for mark, cut in ((",", between_commas), (" ", words)):
        parts = [part for text in texts for part in cut(text)]
        is_regular = all(parts) and all(mark == "," or text == " ".join(cut(text)) for text in texts)
        come_again = 2 * len(set(parts) - set(known)) <= len(parts)
        if is_regular and come_again and any(mark in text for text in inputs):
            return cut
    return words if any(len(symbol) > 1 for symbol in known) else characters


def to_rewriting_traces(pairs: Sequence[WrittenPair], symbols: str, beside: Traces | None = None) -> Traces:
    """Both sides of all pairs are cut in one way, which `symbols` names unless it is "auto"."""
    has_lists = any(isinstance(as_list_if_written_so(side), tuple) for pair in pairs for side in pair[:2])
    cells = [(_cell(pair.input, has_lists), _cell(pair.output, has_lists)) for pair in pairs]
    cutter = _cutter(cells, symbols, beside)

    def cut(cell: CellValue) -> Symbols:
        return cell if isinstance(cell, tuple) else cutter(cell) if cell else ()

    def trace(given: CellValue, expected: CellValue) -> Trace:
        return Trace(cut(given), tuple(None if isinstance(symbol, Null) else symbol for symbol in cut(expected)))

    traces = checked(pairs, (trace(*both) for both in cells), TRANSDUCER)
    return Traces(tuple(traces), tuple(pair.place for pair in pairs), TRANSDUCER)
