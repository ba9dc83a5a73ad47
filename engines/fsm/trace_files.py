"""Traces from typed text and from files, and back to text."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from engines import limits
from engines.errors import InputError
from engines.files import column_names as names
from engines.files.cells import CellValue, Null, first_lines
from engines.files.formats.archive import unpack
from engines.files.formats.labelled_lines import LineForm, repeat_few_symbols, with_label, yes_and_no
from engines.files.kinds import Kind, WrongKind, are_prose, documents_in, kind_of_lines, kind_of_table
from engines.files.opening import OpenedFile
from engines.files.questions import Question
from engines.files.report import Report
from engines.files.upload import Upload, with_unix_line_ends
from engines.fsm.model.kinds import Answer, MachineKind, Symbols
from engines.fsm.model.symbols import UNKNOWN, WrittenPair, check_symbol_count, parse_symbols, to_traces
from engines.fsm.model.traces import Trace, Traces
from engines.fsm.reading.labelled import to_labelled_traces
from engines.fsm.reading.rewrites import has_arrows, offer_rewriting, parting_of, rewrites_in_lines, to_rewriting_traces
from engines.fsm.reading.trace_columns import TraceOptions
from engines.fsm.reading.trace_lines import check_lines_are_pairs, labelled_form, labelled_in_lines, pairs_in_lines
from engines.fsm.reading.trace_tables import pairs_in_table, rewrites_in_table

_ARROW_HEADS = {ord(head): f"\\u{ord(head):04x}" for head in ">→↦⇒⟶"}
_TYPED_CHARACTERS = 4 * limits.TRACE_LENGTH


@dataclass
class TraceReading(Report):
    """Traces, and every choice that was made in reading them."""

    traces: Traces


def parse_traces(
    text: str, name: str = "Examples", beside: Traces | None = None, options: TraceOptions | None = None
) -> Traces:
    """Typed examples: pairs of lines, an input and then its output; or lines such as `+ 0110` and `01 -> odd`.

    If the `options` ask for a transducer, they are lines such as `fly -> flies`.
    `beside` other traces, they are of the same kind, and are cut into the same symbols.
    """
    if len(text) > _TYPED_CHARACTERS:
        raise InputError(f"{name}: over the limit of {_TYPED_CHARACTERS:,} typed characters. Upload a file.")
    if not text.strip():
        raise InputError(f"{name}: nothing is typed. Type an input on one line and its output on the next.")
    text, options = with_unix_line_ends(text), options or TraceOptions()
    if beside.kind.rewrites if beside else options.rewrites:
        return to_rewriting_traces(rewrites_in_lines(name, text, Report()), options.symbols, beside)
    if options.is_open and not beside:
        offer_rewriting(name, text)
    if form := _labelled_form(text, options):
        return to_labelled_traces(labelled_in_lines(name, text, form, Report()), "auto", beside)
    if beside and beside.kind.outputs_on_states:
        example = beside.kind.how_to_type
        raise InputError(f"{name}: the other examples are labelled strings. On each line, type {example}.")
    pairs = pairs_in_lines(name, text, Report())
    if beside:
        pairs = [_in_alphabets(pair, beside) for pair in pairs]
    try:
        return Traces(tuple(to_traces(pairs, "auto")), tuple(pair.place for pair in pairs))
    except Question as offer:
        if beside:  # the others have settled the kind
            raise InputError(str(offer.__cause__)) from offer
        raise


def _labelled_form(text: str, options: TraceOptions) -> LineForm | None:
    """Once the outputs are said to be labels, lines of two parts need no other sign of it."""
    if options.outputs == "symbols":
        return None
    is_said = options.outputs == "labels" and parting_of(text) is not None
    return labelled_form(text) or (with_label if is_said else None)


def options_for(kind: MachineKind) -> TraceOptions:
    """Those under which typed examples of this kind are read without a question."""
    return TraceOptions(kind=kind.name) if kind.rewrites else TraceOptions()


def _in_alphabets(pair: WrittenPair, known: Traces) -> WrittenPair:
    def cut(cell: CellValue, alphabet: Symbols) -> Symbols:
        return parse_symbols(cell, alphabet) if isinstance(cell, str) else cell

    given, expected = cut(pair.input, known.inputs), cut(pair.output, (*known.outputs, UNKNOWN))
    if isinstance(pair.output, str) and UNKNOWN not in (*given, *known.inputs, *known.outputs):
        expected = tuple(Null() if output == UNKNOWN else output for output in expected)
    return pair._replace(input=given, output=expected)


def read_trace_files(uploads: Sequence[Upload], options: TraceOptions | None = None) -> TraceReading:
    """Read one or more files as one set of traces: pairs of lines, labelled strings, tables, or event logs."""
    options, report = options or TraceOptions(), Report()
    pairs, cut, total = list[WrittenPair](), list[Trace](), 0
    for upload in unpack(uploads, report):
        written, found = _read_file(OpenedFile(upload, options, report), options)
        pairs += written
        cut += found  # labelled and rewritten strings are cut once all are read
        total += sum(len(trace.input) for trace in found) or len(written)
        check_symbol_count(upload.name, total)
        if 0 < len(cut) < len(pairs):
            raise InputError(f"{upload.name}: labelled strings cannot join traces of symbols. Give files of one kind.")
    if not pairs:
        raise InputError(f"{uploads[0].name} holds no examples. Check that it is the right file.")
    places = tuple(pair.place for pair in pairs)
    if options.rewrites:
        traces = to_rewriting_traces(pairs, options.symbols)
    else:
        traces = Traces(tuple(cut), places) if cut else to_labelled_traces(pairs, options.symbols)
    _note_lookalikes(traces, report)
    return TraceReading(traces, **vars(report))


def _read_file(source: OpenedFile, options: TraceOptions) -> tuple[list[WrittenPair], list[Trace]]:
    """The file's examples as they are written and, unless they are labelled or rewritten strings, as traces."""
    name, report = source.upload.name, source.report
    if len(source.upload.data) > limits.TRACE_FILE_BYTES:
        raise InputError(f"{name} is over the limit of {limits.TRACE_FILE_BYTES >> 20} MB for traces. Use fewer.")
    if (kind := kind_of_lines(source)) in (Kind.MACHINE, Kind.SAVED_RUN):
        raise WrongKind(name, kind, Kind.TRACES)
    is_text = source.format == "text" or (source.format == "table" and has_arrows(source.utf8.start))
    table = None if is_text else source.table(most_rows=limits.TRACE_SYMBOLS + 100)
    is_lines = is_text or (source.format == "table" and table is not None and len(table.columns) == 1)
    if is_lines and options.rewrites:
        return rewrites_in_lines(name, source.text, report), []
    if is_lines and options.is_open:
        offer_rewriting(name, source.text)
    if source.format == "text":
        return _read_lines(name, source.text, kind, options, report)
    if not (table := table or source.table(most_rows=limits.TRACE_SYMBOLS + 100)):
        return [], []
    if options.rewrites and kind_of_table(table) != Kind.MACHINE:
        return rewrites_in_table(table, options, report), []
    # It was brought as traces, so it is sent away only if its cells cannot be symbols.
    has_amounts = any(column.holds_fractions for column in table.columns)
    has_documents = any(not repeat_few_symbols(column.sample) for column in documents_in(table))
    is_unfit = (has_amounts or has_documents) and not table.named(names.INPUT + names.EVENT)
    kind = Kind.TRACES if options.input_column or options.output_column else kind_of_table(table)
    if kind == Kind.MACHINE or (is_unfit and kind in (Kind.CORPUS, Kind.MEASUREMENTS)):
        raise WrongKind(name, kind, Kind.TRACES, "If it does hold traces, choose the input and output columns.")
    symbols = "character" if source.format == "JSON" and options.symbols == "auto" else options.symbols
    pairs, are_labels = pairs_in_table(table, options, symbols, report)
    return pairs, [] if are_labels else to_traces(pairs, symbols)


def _read_lines(
    name: str, text: str, kind: Kind | None, options: TraceOptions, report: Report
) -> tuple[list[WrittenPair], list[Trace]]:
    is_in_class_folder = "/" in name and len(first_lines(text)) == 1
    is_corpus = kind is None and (are_prose(first_lines(text)) or is_in_class_folder)
    if not is_corpus and (form := _labelled_form(text, options)):
        report.format, report.learning = "a labelled string per line", "each line's label from its string"
        return labelled_in_lines(name, text, form, report), []
    report.format, report.learning = "pairs of lines", "every second line from the line above it"
    try:
        pairs = pairs_in_lines(name, text, report)
        traces = [] if options.outputs == "labels" else to_traces(pairs, options.symbols)
    except InputError as error:
        if is_corpus:
            raise WrongKind(name, Kind.CORPUS, Kind.TRACES, f"Read as traces: {error}") from error
        raise
    if options.outputs == "auto":
        check_lines_are_pairs(name, text, traces)
    return pairs, traces


def _note_lookalikes(traces: Traces, report: Report) -> None:
    report.note_lookalikes(traces.inputs, lambda symbol: sum(pair.input.count(symbol) for pair in traces.pairs))
    report.note_lookalikes(traces.outputs, lambda symbol: sum(pair.output.count(symbol) for pair in traces.pairs))


def as_text(traces: Traces) -> str:
    """Text that `parse_traces` reads back as the same traces, with `options_for` their kind, in the plainest form."""
    for text in spellings(traces):
        with suppress(InputError):
            if parse_traces(text, options=options_for(traces.kind)) == traces:
                break
    return text


def spellings(traces: Traces) -> Iterator[str]:
    """The ways to type the traces, plainest first. The last is always exact."""
    for spell in (partial(_joined, ""), partial(_joined, " "), _as_list):
        yield "\n".join(traces.kind.typed(*pair, spell) for pair in traces.pairs).removesuffix("\n")


def _joined(gap: str, symbols: Answer) -> str:
    return gap.join(UNKNOWN if symbol is None else symbol for symbol in symbols)


def _as_list(symbols: Answer) -> str:
    """With no arrow in it, which would part a string from its label."""
    if not symbols:
        return ""
    return json.dumps(symbols, ensure_ascii=False).translate(_ARROW_HEADS)


def as_json_lines(traces: Traces) -> str:
    """One `{"input": [...], "output": [...]}` on each line, with `"label"` for the output of a labelled string."""
    needs_lists = not traces.kind.accepts and not all(map(_is_plain_class, traces.outputs))

    def record(trace: Trace) -> dict[str, object]:
        if not traces.kind.outputs_on_states:
            return trace._asdict()
        return {"input": trace.input, "label": trace.output if needs_lists else trace.output[0]}

    return "".join(json.dumps(record(trace), ensure_ascii=False) + "\n" for trace in traces.pairs)


def _is_plain_class(label: str) -> bool:
    """Whether a label reads back as itself, and not as a verdict or as none."""
    return label.isascii() and label.isalnum() and not yes_and_no([label])
