"""The one way in for a file: its bytes become text, and its text a table if it is one."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from engines import limits
from engines.errors import InputError
from engines.files import column_names as names
from engines.files.cells import Row
from engines.files.delimited import TABLE_SUFFIXES, estimate_rows, lines_of, read_delimited
from engines.files.dialect import has_header_line
from engines.files.excel import read_excel
from engines.files.header import with_header
from engines.files.json_records import read_json
from engines.files.options import FileOptions
from engines.files.parquet import read_parquet
from engines.files.report import Report, Role
from engines.files.table import Table
from engines.files.upload import Upload

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")

_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*["}]')
_ARFF_START = re.compile(r"(?i)(?>\s|%[^\n]*)*@relation\s")
_START_BYTES = 200_000
_CELL_MARKS = b"\n,;\t|[{"  # any of them may start a new cell


@dataclass
class Source:
    """A file that is no archive, on its way to being read. How it was read goes in the report."""

    upload: Upload
    options: FileOptions
    report: Report
    known_names: Collection[str] = ()  # of its columns, besides the familiar ones and those that the options give

    @cached_property
    def utf8(self) -> bytes:
        """The text, as DuckDB takes it. Its size and cells are counted first, so that too much is refused at once."""
        name, data, chosen = self.upload.name, self.upload.data, self.options.encoding
        limits.check_reading(name, len(data))
        rows = 0 if data[:100].lstrip().startswith((b"[", b"{")) else estimate_rows(data)
        limits.check_reading(name, len(data), sum(map(data.count, _CELL_MARKS)), rows)
        text, encoding = self.upload.text("" if chosen == "auto" else chosen)
        if self.report.encoding in ("", "ascii"):
            self.report.encoding = encoding
        if chosen == "auto" and not encoding.startswith(("ascii", "utf")):
            lines = sum(not line.isascii() for line in lines_of(text))
            self.report.note(f"read as {encoding}; if accents or letters look wrong, choose the encoding", lines)
        utf8 = text.encode()
        return data if utf8 == data else utf8  # most files need no second copy

    @cached_property
    def text(self) -> str:
        """The whole text."""
        return self.utf8.decode()

    @cached_property
    def start(self) -> str:
        """Enough of the text to tell its form."""
        return self.utf8[:_START_BYTES].decode(errors="ignore")

    @cached_property
    def format(self) -> str:
        """Parquet, Excel, JSON or ARFF, which are always tables; or text, which may be one."""
        if self.upload.data.startswith(b"PAR1"):
            return "Parquet"
        if self.upload.data.startswith(b"PK\x03\x04"):
            return "Excel"
        if self.upload.data.startswith(b"\xd0\xcf\x11\xe0"):
            raise InputError(f"{self.upload.name} is in an old or encrypted Office format. Save it as .xlsx or CSV.")
        if self.upload.suffix in JSON_SUFFIXES or _JSON_START.match(self.start):
            return "JSON"
        return "ARFF" if _ARFF_START.match(self.start) else "text"

    @property
    def is_named_as_table(self) -> bool:
        """Whether its format, its name, an option or a header of familiar names says that it is one."""
        if self.format != "text" or self.upload.suffix in TABLE_SUFFIXES or self.options.separator:
            return True
        return has_header_line(self.start.split("\n"), names.FAMILIAR)

    def table(
        self, keep_empty: bool = False, most_rows: int | None = None, must_be_table: bool = False
    ) -> Table | None:
        """The rows under the header; None for plain text. Reading stops at about `most_rows`."""
        upload, options, report = self.upload, self.options, self.report
        familiar = {*names.FAMILIAR, *options.column_names, *self.known_names}
        table: Table | None
        match self.format:
            case "Parquet":
                table = read_parquet(upload, most_rows)
            case "Excel":
                table = read_excel(upload, options.sheet, report, most_rows)
            case "JSON":
                table = read_json(upload.name, self.text, familiar, most_rows)
            case "ARFF":
                table = _read_arff(upload.name, self.text, most_rows)
            case _:
                table = read_delimited(
                    Upload(upload.name, self.utf8), options, familiar, report, most_rows, must_be_table
                )
        if table is None:
            return None
        report.format = "table" if self.format == "text" else self.format
        return with_header(table, familiar, options.header, report, keep_empty)


def _read_arff(name: str, text: str, most_rows: int | None) -> Table:
    """Weka's format. An attribute that lists its values is a category, even if they are numbers."""
    import arff

    try:
        relation = arff.loads(text, return_type=arff.DENSE_GEN)
        rows = (Row(number, values) for number, values in enumerate(relation["data"], start=1))
        table = Table.of_rows(name, islice(rows, most_rows), [name for name, _ in relation["attributes"]])
    except (arff.ArffException, ValueError) as error:
        raise InputError(f"{name} is not ARFF that Statelab can read: {error} Mend it, or save it as CSV.") from error
    for column, (_, values) in zip(table.columns, relation["attributes"], strict=True):
        column.declared = Role.CATEGORY if isinstance(values, list) else None
    return table
