"""XES, the XML format of process mining, as a table with a row for each event.

The columns are named as other tools export them: an event's attributes by their keys, such as `concept:name`, and
those of its case by `case:` and their keys.
"""

from __future__ import annotations

import re
from xml.parsers import expat

import numpy as np

from engines import limits
from engines.errors import InputError
from engines.files.column import Column
from engines.files.report import Report
from engines.files.table import Table, check_shape
from engines.files.upload import Upload
from engines.runtime.arrow import pa

CASE, LIFECYCLE = "case:concept:name", "lifecycle:transition"
_LOG_OF_XES = re.compile(rb"<(\w+:)?log\s[^>]*xes")
_CASE_DEPTH, _EVENT_DEPTH = 2, 3  # under the log, which is at 1


def is_xes(upload: Upload) -> bool:
    """By its name, or by an XML root that names the standard."""
    start = upload.data[:10_000]
    is_xml = start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")
    return upload.suffix == ".xes" or (is_xml and bool(_LOG_OF_XES.search(start)))


class _Records:
    """Cells by column, for records that each have any keys."""

    def __init__(self) -> None:
        self.lines: list[int] = []  # on which each record starts
        self._cells: dict[str, list[str]] = {}

    @property
    def width(self) -> int:
        return len(self._cells)

    def set(self, key: str, value: str) -> None:
        """Of the last record. If it has a key twice, the first counts."""
        cells = self._cells.setdefault(key, [])
        missing = len(self.lines) - len(cells)
        if missing > 1:
            cells += [""] * (missing - 1)
        if missing:
            cells.append(value)

    def columns(self) -> dict[str, list[str]]:
        return {key: cells + [""] * (len(self.lines) - len(cells)) for key, cells in self._cells.items()}


class _Gathering:
    """Hears of each element as it is parsed, so that no tree is built. Attributes within attributes are passed over."""

    def __init__(self, name: str, most_rows: int) -> None:
        self.cases, self.events, self.case_of_event = _Records(), _Records(), list[int]()
        self._name, self._most_rows, self._open = name, most_rows, list[str]()
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler, self._parser.EndElementHandler = self._start, self._end
        self._parser.StartDoctypeDeclHandler = self._refuse_doctype

    def parse(self, data: bytes) -> None:
        """A megabyte at a time, until the file ends or has given enough rows."""
        for start in range(0, len(data), limits.MB):
            self._parser.Parse(data[start : start + limits.MB], start + limits.MB >= len(data))
            if len(self.events.lines) >= self._most_rows:
                return

    def _refuse_doctype(self, *_: object) -> None:
        """Only a DOCTYPE can declare entities, which could swell without bound or name other files."""
        raise InputError(f"{self._name} has a DOCTYPE, which XES does not use. Remove it, or export the log again.")

    def _start(self, element: str, attributes: dict[str, str]) -> None:
        parent = self._open[-1] if self._open else ""
        self._open.append(element)
        if "key" not in attributes:
            self._begin_record(element.rpartition(":")[2])
        elif parent == "event" and len(self._open) == _EVENT_DEPTH + 1:
            self._set(self.events, attributes)
        elif parent == "trace" and len(self._open) == _CASE_DEPTH + 1:
            self._set(self.cases, attributes)

    def _begin_record(self, element: str) -> None:
        if element == "trace" and len(self._open) == _CASE_DEPTH:
            self.cases.lines.append(self._parser.CurrentLineNumber)
        elif element == "event" and self._open[1:-1] == ["trace"]:
            self.events.lines.append(self._parser.CurrentLineNumber)
            self.case_of_event.append(len(self.cases.lines) - 1)
        else:
            element = ""  # so that its attributes count for nothing
        self._open[-1] = element

    def _set(self, records: _Records, attributes: dict[str, str]) -> None:
        width = records.width
        records.set(attributes["key"], attributes.get("value", ""))
        if records.width > width or len(records.lines) % 1000 == 0:
            check_shape(self._name, len(self.events.lines), self.cases.width + self.events.width)

    def _end(self, _: str) -> None:
        self._open.pop()


def read_xes(upload: Upload, report: Report, most_rows: int) -> Table:
    """The events in the file's order, which XES defines as theirs. A case without events has no row."""
    limits.check_reading(upload.name, len(upload.data))
    found = _Gathering(upload.name, most_rows)
    try:
        found.parse(upload.data)
    except InputError:
        raise
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise InputError(f"{upload.name} is not valid XES ({error}). Export the log again, in UTF-8.") from error
    case_of_event = np.array(found.case_of_event, int)
    for empty in np.setdiff1d(np.arange(len(found.cases.lines)), case_of_event).tolist():
        report.skip(upload.name, found.cases.lines[empty], "a case without events")
    of_cases = {f"case:{key}": cells for key, cells in found.cases.columns().items()}
    names = _each_its_own(of_cases.pop(CASE, [""] * len(found.cases.lines)))

    def for_each_event(cells: list[str]) -> pa.Array:
        return pa.array(cells, pa.string()).take(case_of_event)

    name_first = sorted(found.events.columns().items(), key=lambda column: column[0] != "concept:name")
    cells = {key: pa.array(values, pa.string()) for key, values in name_first if key != CASE}
    cells = {CASE: for_each_event(names)} | cells | {key: for_each_event(values) for key, values in of_cases.items()}
    columns = [Column(name, values) for name, values in cells.items()]
    return Table(upload.name, columns, np.array(found.events.lines, int), has_header=True)


def _each_its_own(names: list[str]) -> list[str]:
    """Two cases stay two, even if they have one name or none."""
    if all(names) and len({name.strip() for name in names}) == len(names):
        return names
    return [f"{name} (case {number})".lstrip() for number, name in enumerate(names, start=1)]
