"""A file for a trained machine to answer: one input to a line, or any file of traces."""

import re
from dataclasses import replace
from itertools import accumulate

from engines.errors import InputError
from engines.files import column_names as names
from engines.files.cells import first_lines, most, plain_name
from engines.files.formats.archive import unpack
from engines.files.kinds import Kind, kind_of_lines
from engines.files.opening import OpenedFile
from engines.files.options import NO_COLUMN, SEPARATORS
from engines.files.report import Report, Role
from engines.files.table import stacked
from engines.files.upload import Upload
from engines.fsm.reading.new_inputs import Alphabets, NewInputs
from engines.fsm.reading.new_lines import one_to_a_line, with_answers
from engines.fsm.reading.new_tables import Trained, inputs_in_table
from engines.fsm.reading.trace_columns import TraceOptions

_INPUT_NAMES = (*names.INPUT, *names.STRING, *names.EVENT, "text")


def read_new_inputs(
    upload: Upload,
    alphabets: Alphabets,
    options: TraceOptions,
    trained: Trained,
    report: Report,
    is_test: bool = False,
) -> NewInputs:
    """Every row is kept. A file that `is_test` is known to have answers."""
    alphabets = replace(alphabets, symbols=options.symbols)
    sources = (OpenedFile(file, options, report) for file in unpack([upload], report))
    readings = (_read_file(source, alphabets, options, trained, is_test) for source in sources)
    files = [found for found in readings if found.inputs]
    if not files:
        raise InputError(f"{upload.name} holds no inputs. Give one on each line.")
    if len({found.is_log for found in files}) > 1:
        raise InputError(f"{upload.name} holds both logs and whole inputs. Give files of one kind.")
    if len(files) == 1:
        return files[0]
    starts = accumulate((len(found.table) for found in files), initial=0)
    inputs = [
        each._replace(rows=[start + row for row in each.rows])
        for start, found in zip(starts, files, strict=False)
        for each in found.inputs
    ]
    where = max(found.answers_in for found in files)
    return NewInputs(stacked([found.table for found in files]), inputs, files[0].is_log, where)


def _read_file(
    source: OpenedFile, alphabets: Alphabets, options: TraceOptions, trained: Trained, is_test: bool
) -> NewInputs:
    name, report = source.upload.name, source.report
    if (kind := kind_of_lines(source)) in (Kind.MACHINE, Kind.SAVED_RUN):
        raise InputError(f"{name} is {kind}, and no file of inputs. Give the machine first, and then its inputs.")
    known = set(map(plain_name, (*_INPUT_NAMES, *trained.get(Role.INPUT, ()))))
    is_text = source.format in ("text", "table")
    if is_text and not _is_headed(source, known, alphabets):
        lines = first_lines(source.utf8.start)
        is_table = source.format == "table" and lines and not alphabets.reads(lines[0])
        is_log = bool(options.session_column) and alphabets.inputs.issuperset(lines)
        if not (is_table or is_log):
            if options.output_column != NO_COLUMN and (
                found := with_answers(name, source.text, alphabets, options.outputs, is_test, report)
            ):
                return found
            if most(map(alphabets.reads, lines)) or not _has_columns(source):
                return one_to_a_line(name, source.text, alphabets)
    source = OpenedFile(source.upload, options, report, known)
    if not (table := source.table(keep_empty=True)):
        return one_to_a_line(name, "", alphabets)
    return inputs_in_table(table, alphabets, options, trained, source.format == "JSON")


def _is_headed(source: OpenedFile, known: set[str], alphabets: Alphabets) -> bool:
    """Whether one of the first lines names a column of inputs."""
    lines = (line for line in first_lines(source.utf8.start)[:20] if not alphabets.reads(line))
    cells = (cell for line in lines for cell in re.split(f"[{SEPARATORS}]", line[:2000]))
    return any(plain_name(cell) in known and not cell.endswith(":") for cell in cells)


def _has_columns(source: OpenedFile) -> bool:
    """Whether lines that are no inputs as they stand are the rows of a table, with the inputs in one column."""
    table = OpenedFile(source.upload, source.options, Report()).table(most_rows=100)
    return table is not None and table.has_header
