"""Traces from typed text and from files."""

import ast
import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from engines import limits
from engines.errors import InputError
from engines.files.archive import unpack
from engines.files.delimited import read_delimited
from engines.files.opening import TABLE_SUFFIXES, FileOptions, open_file
from engines.files.table import Cell, Number, Table, filled_width, plain_name, to_table
from engines.files.upload import Upload
from engines.fsm.traces import Place, Symbols, Trace, Traces, check_pair
from engines.settings import setting

_INPUT_NAMES, _OUTPUT_NAMES = frozenset({"input", "inputs", "in"}), frozenset({"output", "outputs", "out"})
_ID_NAMES = frozenset({"id", "session", "session id", "trace", "trace id"})
_FAMILIAR = _INPUT_NAMES | _OUTPUT_NAMES
_PREFIX = re.compile(r"\s*(?:(?P<input>(?:training )?in(?:put)?)|(?:expected )?out(?:[po]ut)?)\s*:", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class TraceOptions(FileOptions):
    symbols: str = setting(
        "auto",
        "One symbol per",
        "How text is cut. 'auto' takes words where each input has as many as its output.",
        choices=("auto", "character", "word"),
    )


_Cutter = Callable[[str], Symbols]


class _Pair(NamedTuple):
    where: str
    input: Cell
    output: Cell
    place: Place


def _listed(cell: Cell) -> Cell:
    """A list written out in text, as JSON or Python prints it, becomes a list."""
    if isinstance(cell, str) and re.fullmatch(r"""\[\s*(["'].*["']|\d+(\s*,\s*\d+)+)\s*\]""", cell):
        for parse in (json.loads, ast.literal_eval):
            try:
                return tuple(map(str, parse(cell)))
            except (ValueError, SyntaxError, TypeError, RecursionError):
                continue
    return cell


def _words(text: str) -> Symbols:
    return tuple(text.split())


def _commas(text: str) -> Symbols:
    return tuple(word.strip() for word in text.split(","))


def _letter_for_letter(texts: Sequence[tuple[str, str]]) -> bool:
    """Whether, case aside, each input character always gives the same output character."""
    if any(len(given) != len(expected) for given, expected in texts):
        return False
    pairs = {(a.lower(), b.lower()) for given, expected in texts for a, b in zip(given, expected, strict=True)}
    return len(pairs) == len(dict(pairs))


def _cut(pairs: Sequence[_Pair], symbols: str) -> list[Trace]:
    """One way of cutting serves all pairs: the one under which most inputs match their outputs."""
    texts = [
        (given, expected) for _, given, expected, _ in pairs if isinstance(given, str) and isinstance(expected, str)
    ]
    cells = [cell for pair in texts for cell in pair]
    words = [word for cell in cells for word in cell.split()]
    ways: list[tuple[_Cutter, _Cutter]] = [(_words, _words) if symbols == "word" else (tuple, tuple)]
    if symbols == "auto":
        if len(words) > len(cells):
            ways = [(_words, _words), (tuple, tuple), (_words, tuple), (tuple, _words)]
            if len(set(map(len, words))) > 1 and _letter_for_letter(texts):
                ways[:2] = ways[1::-1]  # "hi there" → "HI THERE" is prose, in which a space is a symbol
        if any("," in cell for cell in cells) and all(all(_commas(cell)) for cell in cells):
            ways.insert(0, (_commas, _commas))
    cut_input, cut_output = max(ways, key=lambda way: sum(len(way[0](a)) == len(way[1](b)) for a, b in texts))
    return [
        Trace(
            cut_input(given) if isinstance(given, str) else given,
            cut_output(expected) if isinstance(expected, str) else expected,
        )
        for _, given, expected, _ in pairs
    ]


def _traces(pairs: Sequence[_Pair], symbols: str) -> list[Trace]:
    traces = _cut(pairs, symbols)
    for pair, trace in zip(pairs, traces, strict=True):
        check_pair(*trace, pair.where)
    return traces


def _from_lines(text: str, name: str, notes: Counter[str]) -> list[_Pair]:
    lines = [(at, line, _PREFIX.match(line)) for at, line in enumerate(text.split("\n"), start=1) if line.strip()]
    pairs, waiting = [], None
    for index, (at, line, prefix) in enumerate(lines):
        content = line[prefix.end() if prefix else 0 :].strip()
        following = lines[index + 1][2] if index + 1 < len(lines) else None
        if not waiting and not prefix and (line.lstrip().startswith("# ") or (following and following["input"])):
            notes["skipped: a title or comment"] += 1
        elif prefix and bool(prefix["input"]) == bool(waiting):
            due = "an output" if waiting else "an input"
            raise InputError(f"{name}, line {at}: {due} should come here. Put each output right under its input.")
        elif waiting:
            where = f"{name}, lines {waiting[0]} and {at}"
            pairs.append(_Pair(where, _listed(waiting[1]), _listed(content), Place(name, waiting[0])))
            waiting = None
        else:
            waiting = at, content
    if waiting:
        raise InputError(f"{name}, line {waiting[0]}: this input has no output. Add the output on the next line.")
    return pairs


def _from_table(table: Table, name: str, exact: bool, notes: Counter[str]) -> list[_Pair]:
    """`exact` keeps the spaces at the ends of a cell, as JSON means them."""
    notes += table.notes
    columns = [*table.named(_INPUT_NAMES), *table.named(_OUTPUT_NAMES)]
    if not columns and len(table.names) == 2:
        columns = [0, 1]
    if len(columns) != 2 and table.rows:
        raise InputError(f"{name} needs one 'input' and one 'output' column, but has: {', '.join(table.names[:20])}.")
    pairs = []
    for row in table.rows:
        place, cells = (
            f"{name}, row {row.line}",
            [row.cells[at] if at < len(row.cells) else "" for at in columns],
        )
        if filled_width(row) > len(table.names):
            raise InputError(f"{place} has more cells than there are columns. Put quotes around cells with commas.")
        if any(isinstance(cell, Number) for cell in cells):
            raise InputError(f"{place} holds a number, which loses leading zeros. Store the traces as text.")
        given, expected = (cell if exact or not isinstance(cell, str) else _listed(cell.strip()) for cell in cells)
        ids = (str(row.cells[at]).strip() for at in table.named(_ID_NAMES) if at < len(row.cells))
        pairs.append(_Pair(place, given, expected, Place(name, row.line, next(ids, "") or None)))
    return pairs


def _is_table(text: str, suffix: str) -> bool:
    headers = ({plain_name(cell) for cell in re.split(r"[\t,;|]", line)} for line in text[:5000].split("\n")[:20])
    return suffix in TABLE_SUFFIXES or any(cells & _INPUT_NAMES and cells & _OUTPUT_NAMES for cells in headers)


def _in_alphabets(pair: _Pair, known: Traces) -> _Pair:
    def cut(cell: Cell, alphabet: Symbols) -> Symbols:
        return parse_symbols(cell, alphabet) if isinstance(cell, str) else cell

    return pair._replace(input=cut(pair.input, known.inputs), output=cut(pair.output, known.outputs))


def parse_traces(text: str, name: str = "Examples", beside: Traces | None = None) -> Traces:
    """Typed pairs of lines: an input, then its output. `beside` other traces, they are cut into the same symbols."""
    if len(text) > 4 * limits.TRACE_LENGTH:
        raise InputError(f"{name}: over the limit of {4 * limits.TRACE_LENGTH:,} typed characters. Upload a file.")
    if not text.strip():
        raise InputError(f"{name}: nothing is typed. Type an input on one line and its output on the next.")
    pairs = _from_lines(text, name, Counter())
    traces = _traces([_in_alphabets(pair, beside) for pair in pairs] if beside else pairs, "auto")
    return Traces(tuple(traces), tuple(pair.place for pair in pairs))


def read_traces(uploads: Sequence[Upload], options: TraceOptions | None = None) -> tuple[Traces, Counter[str]]:
    """The traces of one or more files, and notes on the rows that were skipped."""
    options, traces, notes = options or TraceOptions(), [], Counter[str]()
    places: list[Place] = []
    for upload in unpack(uploads):
        if len(upload.data) > limits.TRACE_FILE_BYTES:
            raise InputError(
                f"{upload.name} is over the limit of {limits.TRACE_FILE_BYTES // limits.MB} MB for traces. Use fewer."
            )
        opened = open_file(upload, options, _FAMILIAR)
        grid = opened.grid or (
            read_delimited(opened.text, upload.suffix) if _is_table(opened.text, upload.suffix) else None
        )
        exact = opened.format == "JSON"
        if grid:
            # Short traces repeat like labels do, so only a familiar name marks a header.
            named = any(plain_name(cell) in _FAMILIAR for row in grid.rows[:20] for cell in row.cells)
            header = "no" if options.header == "auto" and not named else options.header
            pairs = _from_table(to_table(grid, _FAMILIAR, header), upload.name, exact, notes)
        else:
            pairs = _from_lines(opened.text, upload.name, notes)
        traces += _traces(pairs, "character" if exact and options.symbols == "auto" else options.symbols)
        places += [pair.place for pair in pairs]
    return Traces(tuple(traces), tuple(places)), +notes


def parse_symbols(text: str, alphabet: Symbols) -> Symbols:
    """One typed sequence, cut the way that finds most of its symbols in `alphabet`."""
    listed = _listed(text.strip())
    if isinstance(listed, tuple):
        return listed
    ways = [_words(text), _commas(text)]
    if all(len(symbol) == 1 for symbol in alphabet):
        ways.insert(0, tuple(text.strip()))
    return max(ways, key=lambda way: sum(symbol in alphabet for symbol in way) / max(len(way), 1)) if listed else ()


def as_text(traces: Traces) -> str:
    """Text that `parse_traces` reads back as the same traces."""
    for write in ("".join, " ".join, lambda symbols: json.dumps(symbols, ensure_ascii=False)):
        text = "\n\n".join(f"{write(given)}\n{write(expected)}" for given, expected in traces.pairs)
        try:
            if parse_traces(text) == traces:
                break
        except InputError:
            continue
    return text


def as_json_lines(traces: Traces) -> str:
    return "".join(json.dumps(trace._asdict(), ensure_ascii=False) + "\n" for trace in traces.pairs)


def spelled(symbols: Sequence[str | None]) -> str:
    """For reading, with ∅ where an output is undefined."""
    shown = ["∅" if symbol is None else symbol for symbol in symbols]
    return ("" if all(len(symbol) == 1 for symbol in shown) else " ").join(shown)
