"""Traces from typed text and from files, and back to text."""

import json
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from engines import limits
from engines.errors import InputError
from engines.files import column_names as names
from engines.files.archive import is_saved_run, unpack
from engines.files.cells import Cell
from engines.files.header import MOST_TITLE_ROWS, count_familiar
from engines.files.kinds import Kind, WrongKind, is_prose, kind_of_table, kind_of_text
from engines.files.opening import TABLE_SUFFIXES, has_header_line, open_delimited, open_file
from engines.files.report import Report
from engines.files.table import Grid, to_table
from engines.files.upload import Upload, with_unix_line_ends
from engines.fsm.symbols import WrittenPair, check_symbol_count, parse_symbols, spelled, to_traces
from engines.fsm.trace_columns import TraceOptions
from engines.fsm.trace_lines import pairs_in_lines
from engines.fsm.trace_tables import PlacedTraces, traces_in_table
from engines.fsm.traces import Place, Symbols, Trace, Traces

__all__ = [
    "TraceOptions",
    "TraceReading",
    "as_json_lines",
    "as_text",
    "parse_symbols",
    "parse_traces",
    "read_trace_files",
    "read_traces",
    "spelled",
]

_TYPED_CHARACTERS = 4 * limits.TRACE_LENGTH


@dataclass
class TraceReading(Report):
    """Traces, and every choice that was made in reading them."""

    traces: Traces


def parse_traces(text: str, name: str = "Examples", beside: Traces | None = None) -> Traces:
    """Typed pairs of lines: an input, then its output. `beside` other traces, they are cut into the same symbols."""
    if len(text) > _TYPED_CHARACTERS:
        raise InputError(f"{name}: over the limit of {_TYPED_CHARACTERS:,} typed characters. Upload a file.")
    if not text.strip():
        raise InputError(f"{name}: nothing is typed. Type an input on one line and its output on the next.")
    pairs = pairs_in_lines(name, with_unix_line_ends(text), Report())
    if beside:
        pairs = [_in_alphabets(pair, beside) for pair in pairs]
    return Traces(tuple(to_traces(pairs, "auto")), tuple(pair.place for pair in pairs))


def _in_alphabets(pair: WrittenPair, known: Traces) -> WrittenPair:
    def cut(cell: Cell, alphabet: Symbols) -> Symbols:
        return parse_symbols(cell, alphabet) if isinstance(cell, str) else cell

    return pair._replace(input=cut(pair.input, known.inputs), output=cut(pair.output, known.outputs))


def read_traces(uploads: Sequence[Upload], options: TraceOptions | None = None) -> tuple[Traces, Counter[str]]:
    """The traces of one or more files, and notes on their rows. `read_trace_files` tells more."""
    reading = read_trace_files(uploads, options)
    return reading.traces, reading.notes


def read_trace_files(uploads: Sequence[Upload], options: TraceOptions | None = None) -> TraceReading:
    """Read one or more files as one set of traces: pairs of lines, tables with a trace in each row, or event logs."""
    options, report = options or TraceOptions(), Report()
    pairs: list[Trace] = []
    places: list[Place] = []
    total = 0
    for upload in unpack(uploads, report):
        found, found_at = _read_file(upload, options, report)
        total += sum(len(trace.input) for trace in found)
        check_symbol_count(upload.name, total)
        pairs += found
        places += found_at
    if not pairs:
        raise InputError(f"{uploads[0].name} holds no examples. Check that it is the right file.")
    traces = Traces(tuple(pairs), tuple(places))
    _note_lookalikes(traces, report)
    return TraceReading(traces, **vars(report))


def _read_file(upload: Upload, options: TraceOptions, report: Report) -> PlacedTraces:
    if is_saved_run(upload):
        raise WrongKind(upload.name, Kind.SAVED_RUN, Kind.TRACES)
    if len(upload.data) > limits.TRACE_FILE_BYTES:
        megabytes = limits.TRACE_FILE_BYTES // limits.MB
        raise InputError(f"{upload.name} is over the limit of {megabytes} MB for traces. Use fewer.")
    familiar = names.OF_TRACES | options.column_names
    opened = open_file(upload, options, familiar, report)
    if isinstance(opened, Grid):
        return _read_grid(opened, options, report)
    if (kind := kind_of_text(opened)) not in (None, Kind.TRACES):
        raise WrongKind(upload.name, kind, Kind.TRACES)
    is_asked_for = options.separator or options.input_column or options.output_column
    if is_asked_for or upload.suffix in TABLE_SUFFIXES or has_header_line(opened, familiar | names.OF_CORPORA):
        report.format = "table"
        grid, _ = open_delimited(upload, opened, options, familiar)
        return _read_grid(grid, options, report)
    report.format = "pairs of lines"
    try:
        pairs = pairs_in_lines(upload.name, opened, report)
        return to_traces(pairs, options.symbols), [pair.place for pair in pairs]
    except InputError as error:
        is_in_class_folder = "/" in upload.name and len(opened.strip().splitlines()) == 1
        if kind is None and (is_prose(opened) or is_in_class_folder):
            raise WrongKind(upload.name, Kind.CORPUS, Kind.TRACES, f"Read as traces: {error}") from error
        raise


def _read_grid(grid: Grid, options: TraceOptions, report: Report) -> PlacedTraces:
    familiar = names.OF_TRACES | names.OF_CORPORA | set(names.ACCEPTED) | options.column_names
    header = options.header
    if header == "auto" and grid.names is None:
        top = grid.peek()[:MOST_TITLE_ROWS]
        # Short traces repeat as labels do, so between two columns only a familiar name marks a header.
        if all(len(row.cells) <= 2 and not count_familiar(row, familiar) for row in top):
            header = "no"
    table = to_table(grid, familiar, report, header, most_rows=limits.TRACE_SYMBOLS + 1)
    is_named_as_traces = table.named(names.INPUT) and table.named(names.OUTPUT)
    kind = None if options.input_column or options.output_column else kind_of_table(table)
    if kind not in (None, Kind.TRACES) and not (kind == Kind.CORPUS and is_named_as_traces):
        raise WrongKind(table.file, kind, Kind.TRACES, "If it does hold traces, choose the input and output columns.")
    return traces_in_table(table, options, report, is_json=report.format == "JSON")


def _note_lookalikes(traces: Traces, report: Report) -> None:
    """`Error` beside `error` is probably a slip, but symbols are taken exactly as they are written."""
    for side, alphabet in enumerate((traces.inputs, traces.outputs)):
        first_spelling: dict[str, str] = {}
        for symbol in alphabet:
            plain = unicodedata.normalize("NFKC", symbol).casefold().strip(" .")
            other = first_spelling.setdefault(plain, symbol)
            if other != symbol and len(plain) > 1:
                rows = min(sum(trace[side].count(spelling) for trace in traces.pairs) for spelling in (other, symbol))
                report.note(f"{other!r} and {symbol!r} look alike, but count as two symbols", rows)


def as_text(traces: Traces) -> str:
    """Text that `parse_traces` reads back as the same traces, in the plainest form that does."""
    for write in ("".join, " ".join):
        text = "\n\n".join(f"{write(given)}\n{write(expected)}" for given, expected in traces.pairs)
        try:
            if parse_traces(text) == traces:
                return text
        except InputError:
            continue
    return "\n\n".join("\n".join(json.dumps(side, ensure_ascii=False) for side in trace) for trace in traces.pairs)


def as_json_lines(traces: Traces) -> str:
    """One `{"input": [...], "output": [...]}` on each line."""
    return "".join(json.dumps(trace._asdict(), ensure_ascii=False) + "\n" for trace in traces.pairs)
