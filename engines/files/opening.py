"""Opening an upload by its format: as rows if it has a structure of its own, and otherwise as text."""

import re
from collections.abc import Collection, Sequence

from engines import limits
from engines.errors import InputError
from engines.files.cells import Row, most, plain_name
from engines.files.delimited import Dialect, find_dialect, lines_of, read_delimited
from engines.files.excel import read_excel
from engines.files.header import MOST_TITLE_ROWS, count_familiar
from engines.files.json_records import read_json
from engines.files.options import QUOTES, FileOptions
from engines.files.parquet import read_parquet
from engines.files.report import Report
from engines.files.table import Grid, Table
from engines.files.upload import Upload

TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".psv")
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")

_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*["}]')
_CELL_MARKS = b"\n,;\t|[{"  # any of them may start a new cell
_SEPARATORS = "\t,;|"


def open_file(upload: Upload, options: FileOptions, familiar: Collection[str], report: Report) -> Grid | str:
    """The rows of a Parquet, Excel or JSON file, or the text of any other. The format goes in the report."""
    if upload.data.startswith(b"PAR1"):
        report.format = "Parquet"
        return read_parquet(upload)
    if upload.data.startswith(b"PK\x03\x04"):
        report.format = "Excel"
        return read_excel(upload, options.sheet, report)
    if upload.data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{upload.name} is in an old or encrypted Office format. Save it as .xlsx or CSV.")
    text = decode(upload, options, report)
    if upload.suffix in JSON_SUFFIXES or _JSON_START.match(text):
        report.format = "JSON"
        return read_json(upload.name, text, familiar)
    report.format = "text"
    return text


def decode(upload: Upload, options: FileOptions, report: Report) -> str:
    """A file's text. Its size and cells are counted in the bytes first, so that too much is refused at once."""
    limits.check_reading(upload.name, len(upload.data))
    cells = sum(map(upload.data.count, _CELL_MARKS))
    limits.check_reading(upload.name, len(upload.data), cells, _estimate_rows(upload.data))
    text, encoding = upload.text("" if options.encoding == "auto" else options.encoding)
    if report.encoding in ("", "ascii"):
        report.encoding = encoding
    if options.encoding == "auto" and not encoding.startswith(("ascii", "utf")):
        lines = sum(not line.isascii() for line in lines_of(text))
        report.note(f"read as {encoding}; if accents or letters look wrong, choose the encoding", lines)
    return text


def _estimate_rows(data: bytes) -> int:
    """The line ends that are outside quotes and not blank, scaled up from the first megabyte. Not known for JSON."""
    start = data[: limits.MB]
    if b"\n" not in start or start.lstrip().startswith((b"[", b"{")):
        return 0
    outside_quotes = b"q".join(start.split(b'"')[::2])
    rows = sum(bool(line.strip()) for line in outside_quotes.split(b"\n")[:-1])
    return data.count(b"\n") * rows // start.count(b"\n")


def has_header_line(text: str, familiar: Collection[str]) -> bool:
    """Whether one of the first lines holds two familiar column names, whatever parts them."""
    lines = text[:10_000].split("\n")[:MOST_TITLE_ROWS]
    rows = (Row(0, re.split(f"[{_SEPARATORS}]", line)) for line in lines)
    return any(count_familiar(row, familiar) >= 2 for row in rows)


def open_delimited(upload: Upload, text: str, options: FileOptions, familiar: Collection[str]) -> tuple[Grid, Dialect]:
    """Text as rows, with the dialect that cut them. A cut that the file itself contradicts is refused."""
    first_line = text[:10_000].lstrip("\n").partition("\n")[0]
    is_tsv = upload.suffix in (".tsv", ".tab") and "\t" in first_line
    separator = options.separator_character or ("\t" if is_tsv else "")
    dialect = find_dialect(upload.name, text, separator, QUOTES.get(options.quote))
    grid = read_delimited(upload.name, text, dialect)
    if not options.separator and (other := _separator_in_header(grid.peek(), familiar)):
        raise InputError(
            f"{upload.name}: its header is parted by {other!r}, but its rows look parted by {dialect.separator!r}. "
            "Choose the separator."
        )
    return grid, dialect


def _separator_in_header(rows: Sequence[Row], familiar: Collection[str]) -> str | None:
    """A separator that was not cut at, although it parts off a familiar name and stands in most rows."""
    top = rows[:MOST_TITLE_ROWS]
    if any(count_familiar(row, familiar) for row in top):
        return None
    for line in (str(row.cells[0]) for row in top if len(row.cells) == 1):
        for mark in _SEPARATORS:
            parts_a_name = any(plain_name(part) in familiar for part in line.split(mark))
            if parts_a_name and f"{mark} " not in line and most(mark in "".join(map(str, row.cells)) for row in rows):
                return mark
    return None


def check_not_shredded(table: Table) -> None:
    """Refuse a table that was read without quotes because one is broken, if others hold several lines together."""
    if len(table.names) < 2:
        return
    opened_at, is_ragged = None, False
    for row, cells in enumerate(zip(*table.columns, strict=True)):
        line = table.separator.join(map(str, (*cells, *table.spilled.get(row, ()))))
        is_ragged = is_ragged or row in table.spilled or not cells[-1]
        if line.count('"') % 2 == 0:
            continue
        if opened_at is not None and is_ragged and f'"{table.separator}' in line + table.separator:
            raise InputError(
                f"{table.where(opened_at)}: a quoted cell runs over several lines, but the file's quotes do not "
                "pair up. Check that the file is whole and that quotes inside a cell are doubled, or choose no quotes."
            )
        opened_at = row if f'{table.separator}"' in table.separator + line else None
        is_ragged = row in table.spilled or not cells[-1]
