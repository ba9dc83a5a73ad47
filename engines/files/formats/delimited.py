"""CSV, TSV and aligned columns. DuckDB finds the dialect and cuts the rows; we say whether text is a table at all."""

import re
import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from string import ascii_uppercase
from typing import Any, NamedTuple

import numpy as np

from engines.errors import InputError
from engines.files.cells import FIRST_LINES, first_lines, looks_categorical, most
from engines.files.column import Column
from engines.files.options import NO_SEPARATOR, QUOTES, SEPARATOR_NAMES, SEPARATORS, FileOptions
from engines.files.questions import PossibleAnswer, Question
from engines.files.report import Report
from engines.files.table import Table, check_shape
from engines.files.upload import Upload
from engines.files.values import is_number
from engines.runtime.arrow import pc
from engines.runtime.memo import Memo

_SEPARATOR_LINE = re.compile(rb'"?sep=([\t -~])"?[,;\t]*(?=\n)')  # Excel's way to name the separator
_OFFLINE = {"autoinstall_known_extensions": "false", "autoload_known_extensions": "false", "temp_directory": ""}
_sniffed = Memo(16)  # by a text's hash, since a file is looked at for its kind before it is read


class NoDialect(InputError):
    """Text that no separator and quote cut into rows."""


class Dialect(NamedTuple):
    """A mark that the file does not use is empty."""

    separator: str
    quote: str
    escape: str
    width: int  # the cells of its widest row


def read_delimited(
    file: Upload, options: FileOptions, is_table: bool, is_headed: bool, report: Report, most_rows: int
) -> Table | None:
    """Cut a file in UTF-8. Plain text gives None or, if it `is_table` all the same, one column that may be quoted."""
    file, separator = _with_stated_separator(file, options.separator_character)
    if not (is_table or separator or _may_have_columns(file.start)):
        return None
    quote = QUOTES.get(options.quote)
    try:
        dialect = _sniff(file, separator, quote)
    except NoDialect:
        if is_table:
            raise
        return None
    separator = separator or _fitting_separator(file, dialect, is_headed or options.header == "yes")
    if separator == NO_SEPARATOR and not is_table:
        return None
    dialect = dialect if separator == dialect.separator else _sniff(file, separator, quote)
    table = _cut(file, dialect, most_rows)
    if quote is None and dialect.quote and _quotes_swallow_rows(table):
        table = _cut(file, _sniff(file, separator, ""), most_rows)
        report.note("read without quotes, since stray ones would merge rows", len(table))
    elif quote is None and not dialect.quote and dialect.width > 1:
        starts, rest = table.columns[0].cells[1:], table.columns[1].cells[1:]  # the first row may be a title
        if pc.any(pc.match_substring_regex(starts.filter(rest.is_null()), '^"|"$')).as_py():
            raise NoDialect(f"{file.name}: its quotes do not pair up. Check that it is whole, or choose no quotes.")
    return table


def _with_stated_separator(file: Upload, separator: str) -> tuple[Upload, str | None]:
    """The text to cut, and the separator that an option, a `sep=` line, aligned numbers or a `.tsv` name give."""
    data = file.data
    if stated := _SEPARATOR_LINE.match(data):
        separator, data = separator or stated[1].decode(), data[stated.end() :]
    if len(separator) > 1 or separator in ('"', "\n", "\r"):
        raise InputError(f"{file.name}: the separator {separator!r} must be one character, or 'tab', and no quote.")
    if separator == " " or (not separator and _is_aligned(file.start)):
        separator, data = " ", re.sub(rb"(?m)^ | $", b"", re.sub(rb"[ \t]{2,}|\t", b" ", data))
    is_tsv = file.suffix in (".tsv", ".tab") and "\t" in file.start
    return Upload(file.name, data), separator or ("\t" if is_tsv else None)


def _may_have_columns(start: str) -> bool:
    """If not, `_fitting_separator` would find none in any dialect, and DuckDB need not be loaded."""
    may_be_quoted = re.search(rf"(?<![^\n {SEPARATORS}])[\"']", start) and any(mark in start for mark in SEPARATORS)
    return bool(may_be_quoted) or any(_parts_columns(first_lines(start) or [""], mark) for mark in SEPARATORS)


def _is_aligned(start: str) -> bool:
    """Whether the first lines are equally many words, three or more, of which half are numbers or like `A12`."""
    lines = first_lines(start[: start.rfind("\n") + 1])
    rows = [re.findall(r'"[^"]*"|\S+', line) for line in lines]
    is_tsv = "\t" in start and "  " not in start and len({line.count("\t") for line in lines}) == 1
    if is_tsv or len(rows) < 2 or len(set(map(len, rows))) > 1 or len(rows[0]) < 3:
        return False
    words = [word for row in rows[1:20] for word in row]
    numbers = [word for word in words if is_number(word.lstrip(ascii_uppercase)) and not word.endswith(",")]
    return 2 * len(numbers) >= len(words)


@contextmanager
def _in_duckdb(file: Upload) -> Iterator[tuple[Any, str]]:
    """A connection that reaches neither disk nor network, and the path at which it finds the file."""
    import duckdb
    from fsspec.implementations.memory import MemoryFileSystem

    memory, path = MemoryFileSystem(), f"memory:///{uuid.uuid4()}"
    memory.pipe(path, file.data)
    try:
        with duckdb.connect(config={**_OFFLINE, "threads": 1}) as database:
            database.register_filesystem(memory)
            yield database, path
    except duckdb.Error as error:
        cause = "its quotes do not pair up, or a row is over 2 MB"
        raise NoDialect(f"{file.name} cannot be cut into columns: {cause}. Save it again as CSV or JSON.") from error
    finally:
        memory.rm(path)


def _sniff(file: Upload, separator: str | None, quote: str | None) -> Dialect:
    """The dialect of a whole file. A mark that is given is taken as it is."""
    if b'"' not in file.data and b"'" not in file.data:
        quote = ""  # trying each way of quoting would take four times as long
    given = {key: mark for key, mark in (("delim", separator), ("quote", quote)) if mark is not None}
    query = f"""SELECT Delimiter, Quote, Escape, len(Columns) FROM sniff_csv(?, null_padding=true, all_varchar=true,
        sample_size=-1, comment='', header=false {"".join(f", {key}=?" for key in given)})"""

    def ask() -> Dialect:
        with _in_duckdb(file) as (database, path):
            [found] = database.execute(query, [path, *given.values()]).fetchall()
        return Dialect._make("" if mark == "(empty)" else mark for mark in found)

    return _sniffed.get((hash(file.data), len(file.data), separator, quote), ask)


def _fitting_separator(file: Upload, dialect: Dialect, has_header: bool) -> str:
    """DuckDB names one separator even for prose, and even where another fits as well. In that case we ask."""
    sniffed, quote, start = dialect.separator, dialect.quote, file.start
    if quote:
        inside = f"(?:{re.escape(dialect.escape or quote)}{quote}|[^{quote}])*+"
        start = re.sub(rf"(?<![^\n {re.escape(sniffed)}]){quote}{inside}{quote}?", "q", start)
    lines = first_lines(start) or [""]
    fits = {mark: _evenness(lines, re.escape(mark)) for mark in SEPARATORS if _parts_columns(lines, mark)}
    if sniffed != "," and all(is_number(cell.strip()) for cell in lines[-1].split(sniffed) if "," in cell):
        fits.pop(",", None)  # they are decimal commas
    plausible = [mark for mark in fits if mark == sniffed or fits[mark] >= max(fits.get(sniffed, 0), 0.8)]
    plausible = [mark for mark in plausible if fits[mark] == 1] or plausible
    if len(plausible) > 1:
        plausible.sort(key=lambda mark: (-fits[mark], mark == ","))  # commas also stand in sentences and in numbers
        cuts = {SEPARATOR_NAMES[mark]: str(lines[-1][:80].split(mark)) for mark in plausible}
        raise Question(
            f"{file.name}: what parts its columns?", (PossibleAnswer("separator", *cut) for cut in cuts.items())
        )
    return plausible[0] if plausible else sniffed if has_header else NO_SEPARATOR


def _evenness(lines: Sequence[str], pattern: str) -> float:
    """The largest share of the lines that hold a pattern equally often, and at least once."""
    counts = Counter(len(re.findall(pattern, line)) for line in lines)
    return max((alike / len(lines) for count, alike in counts.items() if count), default=0)


def _parts_columns(lines: Sequence[str], mark: str) -> bool:
    """Whether most lines hold a mark equally often. Where spaces follow it, a column must hold numbers or labels."""

    def are_data(cells: Sequence[str]) -> bool:
        are_labels = looks_categorical(cells) and len(set(cells)) > 1 and most(" " not in cell for cell in cells)
        return are_labels or most(map(is_number, cells)) or mark == "\t"

    if _evenness(lines, re.escape(mark) + r"(?![ \xa0])") > 0.5:
        return True
    rows = (map(str.strip, line.split(mark)) for line in lines if mark in line)
    return _evenness(lines, re.escape(mark)) > 0.5 and any(map(are_data, zip(*rows, strict=False)))


def _cut(file: Upload, dialect: Dialect, most_rows: int) -> Table:
    separator, quote, escape, width = dialect
    check_shape(file.name, min(file.estimated_rows, most_rows), width)
    # With one column more than any row has, blank lines are passed over in a table of one column too.
    types = {f"column {number}": "VARCHAR" for number in range(width + 1)}
    query = """SELECT * FROM read_csv(?, delim=?, quote=?, escape=?, columns=?, nullstr=chr(13), auto_detect=false,
        header=false, comment='', null_padding=true, parallel=false) LIMIT ?"""
    with _in_duckdb(file) as (database, path):
        relation = database.sql(query, params=[path, separator, quote, escape, types, most_rows])
        rows = relation.to_arrow_reader(most_rows).read_all().combine_chunks()
    check_shape(file.name, len(rows), width)
    columns = [Column("", cells.chunk(0) if len(rows) else cells.combine_chunks()) for cells in rows.columns[:width]]
    table = Table(file.name, columns, np.arange(len(rows)) + 1, separator=separator)
    has_a_row_per_line = file.data.count(b"\n", 0, -1) + 1 == len(rows)
    return table if has_a_row_per_line or not len(rows) else _with_lines(table, file.data)


def _with_lines(table: Table, data: bytes) -> Table:
    """Number DuckDB's rows by their lines, and put back the blank lines that it passes over, as empty rows.

    A row starts on the next line that is not blank, and takes one more for each run of line ends in its cells.
    """
    ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
    is_blank = np.append(np.diff(ends, prepend=-1) == 1, False)
    filled, blank = np.flatnonzero(~is_blank), np.flatnonzero(is_blank)
    taken = 1 + sum(pc.count_substring_regex(column.cells, r"\n+").fill_null(0).to_numpy() for column in table.columns)
    first, last = filled[np.cumsum(taken) - taken], filled[np.cumsum(taken) - 1]
    is_outside_rows = np.searchsorted(first, blank) == np.searchsorted(last, blank)
    is_read = np.searchsorted(filled, blank) <= np.sum(taken)
    lines = np.concatenate([first, blank[is_outside_rows & is_read]]) + 1
    check_shape(table.file, len(lines) // 2, len(table.columns))  # a blank line may follow each row
    rows = np.ma.masked_greater_equal(np.argsort(lines), len(table))  # Arrow takes a null for what is masked
    columns = [Column("", column.cells.take(rows)) for column in table.columns]
    return Table(table.file, columns, np.sort(lines), separator=table.separator)


def _quotes_swallow_rows(table: Table) -> bool:
    """Two stray quotes make valid CSV of the rows between them. Then most cells of several lines hold rows' labels."""
    broken = (column.cells.filter(pc.match_substring(column.cells, "\n")) for column in table.columns)
    texts = [text for cells in broken for text in cells[:FIRST_LINES].to_pylist()]
    starts = (column.cells[:FIRST_LINES].to_pylist() for column in table.columns if texts)
    labels = {cell for cells in starts if looks_categorical(cells) for cell in cells if cell}

    def is_row(line: str) -> bool:
        return table.separator in line and not labels.isdisjoint(line.split(table.separator))

    return most(sum(map(is_row, text.split("\n"))) >= text.count("\n") for text in texts)
