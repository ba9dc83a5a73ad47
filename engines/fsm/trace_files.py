"""Traces from typed text and from files, and back to text."""

import json
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice

from engines import limits
from engines.errors import InputError
from engines.files import column_names as names
from engines.files.archive import unpack
from engines.files.cells import Cell, Null
from engines.files.delimited import lines_of
from engines.files.dialect import FIRST_LINES
from engines.files.kinds import Kind, WrongKind, are_prose, documents_in, kind_of_lines, kind_of_table
from engines.files.labelled_lines import repeat_few_symbols, yes_and_no
from engines.files.opening import Source
from engines.files.report import Report
from engines.files.table import Table
from engines.files.upload import Upload, with_unix_line_ends
from engines.fsm.labelled import to_labelled_traces
from engines.fsm.symbols import UNKNOWN, Found, WrittenPair, check_symbol_count, parse_symbols, spelled, to_traces
from engines.fsm.trace_columns import TraceOptions
from engines.fsm.trace_lines import check_lines_are_pairs, labelled_form, labelled_in_lines, pairs_in_lines
from engines.fsm.trace_tables import traces_in_table
from engines.fsm.traces import ACCEPT, ACCEPTOR, MEALY, MOORE, Answer, Place, Symbols, Trace, Traces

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

_READABLE = (None, Kind.TRACES, Kind.LABELLED_STRINGS)
_TYPED_CHARACTERS = 4 * limits.TRACE_LENGTH


@dataclass
class TraceReading(Report):
    """Traces, and every choice that was made in reading them."""

    traces: Traces


def parse_traces(text: str, name: str = "Examples", beside: Traces | None = None) -> Traces:
    """Typed examples: pairs of lines, an input and then its output; or lines such as `+ 0110` and `01 -> odd`.

    `beside` other traces, they are cut into the same symbols.
    """
    if len(text) > _TYPED_CHARACTERS:
        raise InputError(f"{name}: over the limit of {_TYPED_CHARACTERS:,} typed characters. Upload a file.")
    if not text.strip():
        raise InputError(f"{name}: nothing is typed. Type an input on one line and its output on the next.")
    text = with_unix_line_ends(text)
    if form := labelled_form(text):
        return to_labelled_traces(labelled_in_lines(name, text, form, Report()), "auto", beside)
    if beside and beside.kind != MEALY:
        example = "+ or -, a space and a string" if beside.kind == ACCEPTOR else "a string, -> and its label"
        raise InputError(f"{name}: the other examples are labelled strings. On each line, type {example}.")
    pairs = pairs_in_lines(name, text, Report())
    if beside:
        pairs = [_in_alphabets(pair, beside) for pair in pairs]
    return Traces(tuple(to_traces(pairs, "auto")), tuple(pair.place for pair in pairs))


def _in_alphabets(pair: WrittenPair, known: Traces) -> WrittenPair:
    def cut(cell: Cell, alphabet: Symbols) -> Symbols:
        return parse_symbols(cell, alphabet) if isinstance(cell, str) else cell

    given, expected = cut(pair.input, known.inputs), cut(pair.output, (*known.outputs, UNKNOWN))
    if isinstance(pair.output, str) and UNKNOWN not in (*given, *known.inputs, *known.outputs):
        expected = tuple(Null() if output == UNKNOWN else output for output in expected)
    return pair._replace(input=given, output=expected)


def read_traces(uploads: Sequence[Upload], options: TraceOptions | None = None) -> tuple[Traces, Counter[str]]:
    """The traces of one or more files, and notes on their rows. `read_trace_files` tells more."""
    reading = read_trace_files(uploads, options)
    return reading.traces, reading.notes


def read_trace_files(uploads: Sequence[Upload], options: TraceOptions | None = None) -> TraceReading:
    """Read one or more files as one set of traces: pairs of lines, labelled strings, tables, or event logs."""
    options, report = options or TraceOptions(), Report()
    pairs: list[Trace] = []
    places: list[Place] = []
    labelled: list[WrittenPair] = []
    total = 0
    for upload in unpack(uploads, report):
        found = _read_file(upload, options, report)
        total += sum(len(trace.input) for trace in found.traces) + len(found.labelled)
        check_symbol_count(upload.name, total)
        pairs += found.traces
        places += found.places
        labelled += found.labelled
    if pairs and labelled:
        raise InputError(
            f"{labelled[0].place.file} holds labelled strings, but {places[0].file} has an output for each symbol. "
            "Give files of one kind."
        )
    if not pairs and not labelled:
        raise InputError(f"{uploads[0].name} holds no examples. Check that it is the right file.")
    traces = to_labelled_traces(labelled, options.symbols) if labelled else Traces(tuple(pairs), tuple(places))
    _note_lookalikes(traces, report)
    return TraceReading(traces, **vars(report))


def _read_file(upload: Upload, options: TraceOptions, report: Report) -> Found:
    if len(upload.data) > limits.TRACE_FILE_BYTES:
        megabytes = limits.TRACE_FILE_BYTES // limits.MB
        raise InputError(f"{upload.name} is over the limit of {megabytes} MB for traces. Use fewer.")
    source = Source(upload, options, report)
    if (kind := kind_of_lines(source)) not in _READABLE:
        raise WrongKind(upload.name, kind, Kind.TRACES)
    names_columns = bool(options.input_column or options.output_column)
    if not (source.is_named_as_table or names_columns):
        return _read_lines(source, kind, options, report)
    table = source.table(most_rows=limits.TRACE_SYMBOLS + 100, must_be_table=True)
    assert table is not None
    if len(table) and not names_columns:
        _check_kind(table)
    return traces_in_table(table, options, report, is_json=source.format == "JSON")


def _check_kind(table: Table) -> None:
    """A table was brought as traces, so it is sent away only if its cells cannot be symbols."""
    kind = kind_of_table(table)
    has_inputs = table.named(names.INPUT + names.EVENT)
    has_amounts = any(column.holds_fractions for column in table.columns) and not has_inputs
    has_documents = any(not repeat_few_symbols(column.sample) for column in documents_in(table)) and not has_inputs
    if {Kind.MACHINE: True, Kind.MEASUREMENTS: has_amounts, Kind.CORPUS: has_documents}.get(kind):
        raise WrongKind(table.file, kind, Kind.TRACES, "If it does hold traces, choose the input and output columns.")


def _read_lines(source: Source, kind: Kind | None, options: TraceOptions, report: Report) -> Found:
    name, text = source.upload.name, source.text
    is_in_class_folder = "/" in name and len(text.strip().splitlines()) == 1
    is_corpus = kind is None and (are_prose(list(islice(lines_of(text), FIRST_LINES))) or is_in_class_folder)
    if options.outputs != "symbols" and (form := labelled_form(text)):
        if is_corpus:
            raise WrongKind(name, Kind.CORPUS, Kind.TRACES)
        report.format, report.learning = "a labelled string per line", "each line's label from its string"
        return Found(labelled=labelled_in_lines(name, text, form, report))
    report.format, report.learning = "pairs of lines", "every second line from the line above it"
    try:
        pairs = pairs_in_lines(name, text, report)
        found = Found(labelled=pairs) if options.outputs == "labels" else Found(to_traces(pairs, options.symbols))
    except InputError as error:
        if is_corpus:
            raise WrongKind(name, Kind.CORPUS, Kind.TRACES, f"Read as traces: {error}") from error
        raise
    if options.outputs == "auto":
        check_lines_are_pairs(name, text, found.traces)
    return found._replace(places=[pair.place for pair in pairs[: len(found.traces)]])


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
    for text in spellings(traces):
        with suppress(InputError):
            if parse_traces(text) == traces:
                break
    return text


def spellings(traces: Traces) -> Iterator[str]:
    """The ways to type the traces, plainest first. The last is always exact."""
    for write in (partial(_joined, ""), partial(_joined, " "), _as_list):
        yield _written(traces, write)


def _joined(gap: str, symbols: Answer) -> str:
    return gap.join(UNKNOWN if symbol is None else symbol for symbol in symbols)


def _as_list(symbols: Answer) -> str:
    """With no arrow in it, which would part a string from its label."""
    if not symbols:
        return ""
    return json.dumps(symbols, ensure_ascii=False).replace("->", "-\\u003e").replace("→", "\\u2192")


def _written(traces: Traces, write: Callable[[Answer], str]) -> str:
    if traces.kind == MEALY:
        return "\n\n".join(f"{write(given)}\n{write(expected)}" for given, expected in traces.pairs)
    if traces.kind == MOORE:
        return "\n".join(f"{write(given) or 'ε'} -> {write(label)}" for given, label in traces.pairs)
    return "\n".join(f"{'+' if label == (ACCEPT,) else '-'} {write(given) or 'ε'}" for given, label in traces.pairs)


def as_json_lines(traces: Traces) -> str:
    """One `{"input": [...], "output": [...]}` on each line, with `"label"` for the output of a labelled string."""
    needs_lists = traces.kind == MOORE and not all(map(_is_plain_class, traces.outputs))

    def record(trace: Trace) -> dict[str, object]:
        if traces.kind == MEALY:
            return trace._asdict()
        return {"input": trace.input, "label": trace.output if needs_lists else trace.output[0]}

    return "".join(json.dumps(record(trace), ensure_ascii=False) + "\n" for trace in traces.pairs)


def _is_plain_class(label: str) -> bool:
    """Whether a label reads back as itself, and not as a verdict or as none."""
    return label.isascii() and label.isalnum() and not yes_and_no([label])
