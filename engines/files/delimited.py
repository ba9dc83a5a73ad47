"""CSV, TSV and columns aligned with spaces. DuckDB cuts the rows; we add the line on which each starts."""

import re
from collections.abc import Collection, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engines import limits
from engines.errors import InputError
from engines.files.cells import looks_categorical, most
from engines.files.column import Column
from engines.files.dialect import (
    FIRST_LINES,
    Dialect,
    NoDialect,
    first_lines,
    has_header_line,
    in_duckdb,
    is_aligned_with_spaces,
    only_separator,
    parts_columns,
    sniff,
)
from engines.files.options import NO_SEPARATOR, QUOTES, FileOptions
from engines.files.report import Report
from engines.files.table import Table, check_shape
from engines.files.upload import Upload

TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".psv")

_SEPARATOR_LINE = re.compile(rb'"?sep=([\t -~])"?[,;\t]*(?=\n)')  # Excel's way to name the separator
_BLOCK_CHARACTERS = 1 << 20


def lines_of(text: str) -> Iterator[str]:
    """The lines without their ends. The text is split a block at a time, so that a reader can stop early."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _BLOCK_CHARACTERS) + 1 or len(text)
        yield from text[start:end].removesuffix("\n").split("\n")
        start = end


def read_delimited(
    upload: Upload,
    options: FileOptions,
    familiar: Collection[str],
    report: Report,
    most_rows: int | None,
    must_be_table: bool,
) -> Table | None:
    """Cut a file in UTF-8. Plain text gives None or, if it is named as a table, one column that may be quoted."""
    name, quote = upload.name, QUOTES.get(options.quote)
    must_be_table |= upload.suffix in TABLE_SUFFIXES or bool(options.separator_character) or options.header == "yes"
    separator, data = _stated_separator(upload, options)
    try:
        dialect = sniff(name, data, separator, quote)
    except NoDialect:
        if must_be_table:
            raise
        return None
    if not separator:
        lines = first_lines(data, dialect)
        separator = only_separator(name, lines, dialect.separator) if lines else dialect.separator
        if not (has_header_line(lines, familiar) or parts_columns(lines, separator)):
            if not must_be_table:
                return None
            separator = NO_SEPARATOR
        if separator != dialect.separator:
            dialect = sniff(name, data, separator, quote)
    table = _cut(name, data, dialect, most_rows)
    if quote is None and dialect.quote and _quotes_swallow_rows(table):
        table = _cut(name, data, sniff(name, data, separator, ""), most_rows)
        report.note("read without quotes, since stray ones would merge rows", len(table))
    elif quote is None and not dialect.quote and b'"' in data:
        _check_no_cell_is_torn(table)
    return table


def _stated_separator(upload: Upload, options: FileOptions) -> tuple[str | None, bytes]:
    """The separator that an option, a `sep=` line, a `.tsv` name or aligned numbers give; and the text to cut."""
    separator, data = options.separator_character, upload.data
    if stated := _SEPARATOR_LINE.match(data):
        separator, data = separator or stated[1].decode(), data[stated.end() :]
    if len(separator) > 1 or separator in ('"', "\n", "\r"):
        raise InputError(f"{upload.name}: the separator {separator!r} must be one character, or 'tab', and no quote.")
    if separator == " " or (not separator and is_aligned_with_spaces(data)):
        return " ", re.sub(rb"(?m)^ | $", b"", re.sub(rb"[ \t]{2,}|\t", b" ", data))
    is_tsv = upload.suffix in (".tsv", ".tab") and b"\t" in data[:10_000]
    return separator or ("\t" if is_tsv else None), data


def _cut(name: str, data: bytes, dialect: Dialect, most_rows: int | None) -> Table:
    separator, quote, escape, width = dialect
    check_shape(name, min(estimate_rows(data), most_rows or limits.DOCUMENTS + 1), width)
    # With one column more than any row has, blank lines are passed over in a table of one column too.
    types = {f"column {number}": "VARCHAR" for number in range(1, width + 2)}
    query = f"""SELECT * FROM read_csv(?, delim=?, quote=?, escape=?, columns=?, nullstr=?, auto_detect=false,
        header=false, comment='', null_padding=true, parallel=false) {f"LIMIT {most_rows}" if most_rows else ""}"""
    with in_duckdb(name, data) as (database, path):
        relation = database.sql(query, params=[path, separator, quote, escape, types, "\r"])  # no cell is this null
        # In one batch, so that no column has to be copied together from pieces.
        reader = relation.to_arrow_reader(limits.DOCUMENTS + 1)
        rows = next(iter(reader), None) or pa.RecordBatch.from_pylist([], reader.schema)
    check_shape(name, len(rows), width)
    columns = [Column("", cells) for cells in rows.columns[:width]]
    table = Table(name, columns, np.arange(len(rows)) + 1, separator=separator)
    return table if data.count(b"\n", 0, -1) + 1 == len(rows) else _with_blank_lines(table, data, most_rows)


def estimate_rows(data: bytes) -> int:
    """The line ends that are outside quotes and not blank, scaled up from the first megabyte."""
    start = data[: limits.MB]
    outside_quotes = b"q".join(start.split(b'"')[::2])
    rows = sum(bool(line.strip()) for line in outside_quotes.split(b"\n")[:-1])
    return data.count(b"\n") * rows // max(start.count(b"\n"), 1)


def _with_blank_lines(table: Table, data: bytes, most_rows: int | None) -> Table:
    """Number DuckDB's rows by their lines, and put back the blank lines that it passes over, as empty rows.

    A row starts on the next line that is not blank, and takes one more for each run of line ends in its cells.
    """
    ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
    is_blank = np.diff(ends, prepend=-1) == 1
    if not data.endswith(b"\n"):
        is_blank = np.append(is_blank, False)
    filled_lines = np.flatnonzero(~is_blank)
    taken = np.ones(len(table), int)
    for column in table.columns if len(filled_lines) > len(table) else ():
        taken += pc.count_substring_regex(column.cells, r"\n+").fill_null(0).to_numpy()
    first, last = filled_lines[np.cumsum(taken) - taken], filled_lines[np.cumsum(taken) - 1]
    table.lines = first + 1

    blank = np.flatnonzero(is_blank[: last[-1]] if len(table) == most_rows else is_blank)
    between_rows = blank[np.searchsorted(first, blank) == np.searchsorted(last, blank)]
    if not len(between_rows):
        return table
    check_shape(table.file, (len(table) + len(between_rows)) // 2, 2 * len(table.columns))  # one may follow each row
    lines = np.concatenate([first, between_rows]) + 1
    order = np.argsort(lines)
    rows = np.ma.masked_greater_equal(order, len(table))  # Arrow takes a null for what is masked
    columns = [Column("", column.cells.take(rows)) for column in table.columns]
    return Table(table.file, columns, lines[order], separator=table.separator)


def _quotes_swallow_rows(table: Table) -> bool:
    """Two stray quotes make valid CSV of the rows between them.

    The sign is that most cells of several lines are made of rows: their lines hold another column's labels.
    """
    broken = (column.cells.filter(pc.match_substring(column.cells, "\n")) for column in table.columns)
    texts = [text for cells in broken for text in cells[:FIRST_LINES].to_pylist()]
    if not texts:
        return False
    starts = ([cell or "" for cell in column.cells[:FIRST_LINES].to_pylist()] for column in table.columns)
    labels = {cell for cells in starts if looks_categorical(cells) for cell in cells if cell}

    def is_row(line: str) -> bool:
        return table.separator in line and not labels.isdisjoint(line.split(table.separator))

    # The label of one of the rows stands outside the quotes.
    return most(sum(map(is_row, text.split("\n"))) >= text.count("\n") for text in texts)


def _check_no_cell_is_torn(table: Table) -> None:
    """One broken quote makes DuckDB read a file without any, which tears cells of several lines into short rows."""
    if len(table.columns) < 2:
        return
    is_torn = pc.and_(pc.is_null(table.columns[1].cells), pc.match_substring_regex(table.columns[0].cells, '^"|"$'))
    if (torn := np.flatnonzero(is_torn.fill_null(False)[1:])).size:  # the first row may be a title
        raise InputError(
            f"{table.where(torn[0] + 1)}: a quoted cell runs over several lines, but the file's quotes do not pair up. "
            "Check that the file is whole and that quotes inside a cell are doubled, or choose no quotes."
        )
