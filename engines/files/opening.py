"""The one way in for a file: its bytes become text, and its text a table if it is one."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from engines import limits
from engines.errors import InputError
from engines.files import column_names as names
from engines.files.cells import Row, count_familiar, first_lines, lines_of
from engines.files.formats.delimited import read_delimited
from engines.files.formats.excel import read_excel
from engines.files.formats.json_records import read_json
from engines.files.formats.parquet import read_parquet
from engines.files.formats.xes import is_xes, read_xes
from engines.files.header import with_header
from engines.files.options import SEPARATORS, FileOptions
from engines.files.report import Report, Role
from engines.files.table import Table
from engines.files.upload import Upload

_CELL_MARKS = b"\n,;\t|[{"  # any of them may start a new cell


@dataclass
class OpenedFile:
    """A file that is no archive, on its way to being read. How it was read goes in the report."""

    upload: Upload
    options: FileOptions
    report: Report
    known_names: Collection[str] = ()  # of its columns, besides the familiar ones and those that the options give

    @cached_property
    def utf8(self) -> Upload:
        """The same file in UTF-8. Its size and cells are counted first, so that too much is refused at once."""
        name, data, chosen = self.upload.name, self.upload.data, self.options.encoding
        limits.check_reading(name, len(data))
        limits.check_reading(name, len(data), sum(map(data.count, _CELL_MARKS)), self.upload.estimated_rows)
        text, encoding = self.upload.text("" if chosen == "auto" else chosen)
        if self.report.encoding in ("", "ascii"):
            self.report.encoding = encoding
        if chosen == "auto" and not encoding.startswith(("ascii", "utf")):
            lines = sum(not line.isascii() for line in lines_of(text))
            self.report.note(f"read as {encoding}; if accents or letters look wrong, choose the encoding", lines)
        return self.upload if (encoded := text.encode()) == data else Upload(name, encoded)

    @property
    def text(self) -> str:
        return self.utf8.data.decode()

    @cached_property
    def format(self) -> str:
        """Parquet, Excel, XES, JSON or ARFF; `table` for text that is named or headed as one; and otherwise `text`."""
        if self.upload.data.startswith((b"PAR1", b"PK\x03\x04")):
            return "Parquet" if self.upload.data.startswith(b"PAR1") else "Excel"
        if self.upload.data.startswith(b"\xd0\xcf\x11\xe0"):
            raise InputError(f"{self.upload.name} is in an old or encrypted Office format. Save it as .xlsx or CSV.")
        if is_xes(self.upload):
            return "XES"
        start, suffix = self.utf8.start, self.upload.suffix
        if suffix in (".json", ".jsonl", ".ndjson") or re.match(r'\s*(\[\s*)?\{\s*["}]', start):
            return "JSON"
        if re.match(r"(?i)(?>\s|%[^\n]*)*@relation\s", start):
            return "ARFF"
        is_stated = suffix in (".csv", ".tsv", ".tab", ".psv") or self.options.separator or self.options.header == "yes"
        return "table" if is_stated or self.options.column_names or self.known_names or self._is_headed else "text"

    @cached_property
    def _is_headed(self) -> bool:
        rows = (re.split(f"[{SEPARATORS}]", line[:2000]) for line in first_lines(self.utf8.start)[:20])
        return any(count_familiar(row, names.FAMILIAR) >= 2 for row in rows)

    def table(self, keep_empty: bool = False, most_rows: int = 0) -> Table | None:
        """The rows under the header; None for plain text. Reading stops at about `most_rows`."""
        upload, options, report, most_rows = self.upload, self.options, self.report, most_rows or limits.DOCUMENTS + 1
        familiar = {name for name in (*names.FAMILIAR, *options.column_names, *self.known_names) if not name.isdigit()}
        readers = {
            "Parquet": lambda: read_parquet(upload, most_rows),
            "Excel": lambda: read_excel(upload, options.sheet, report, most_rows),
            "XES": lambda: read_xes(upload, report, most_rows),
            "JSON": lambda: read_json(upload.name, self.text, familiar, most_rows),
            "ARFF": lambda: _read_arff(upload.name, self.text, most_rows),
            "table": lambda: read_delimited(self.utf8, options, True, self._is_headed, report, most_rows),
            "text": lambda: read_delimited(self.utf8, options, False, False, report, most_rows),
        }
        table = readers[self.format]()
        report.format = self.format.replace("text", "table")
        return None if table is None else with_header(table, familiar, options.header, report, keep_empty)


def _read_arff(name: str, text: str, most_rows: int) -> Table:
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
