"""An Excel sheet as rows."""

import io
import re
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any

from engines import limits
from engines.errors import InputError
from engines.files.cells import Row
from engines.files.report import Report
from engines.files.table import Table
from engines.files.upload import Upload, with_unix_line_ends

_MERGED_RANGE = re.compile(rb"<(?:\w+:)?mergeCell\s+ref=[\"']([A-Z]+\d+:[A-Z]+\d+)")
_FILLED_ROW = re.compile(rb"</(?:\w+:)?c>\s*(?:<[^<>]*/>\s*)*</(?:\w+:)?row>")
_FORMULA_WITHOUT_VALUE = re.compile(rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>')
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-Fa-f])_")  # as in _x000D_, a carriage return


def read_excel(upload: Upload, sheet: str, report: Report, most_rows: int) -> Table:
    """The named sheet, or else the longest that is visible. A cell that is merged downwards fills each of its rows."""
    from openpyxl.reader.excel import ExcelReader

    try:
        with zipfile.ZipFile(io.BytesIO(upload.data)) as package:
            # About a third of a workbook's XML is content.
            limits.check_reading(upload.name, sum(part.file_size for part in package.infolist()) // 3)
            reader = ExcelReader(io.BytesIO(upload.data), read_only=True, data_only=True)
            reader.read()
            book, paths = reader.wb, {page.name: link.target for page, link in reader.parser.find_sheets()}
            # Only openpyxl's read-only mode reads row by row. It tells neither merges nor true heights; the XML does.
            pages = [page for page in book.worksheets if page.sheet_state == "visible" or page.title == sheet]
            sources = {page.title: package.read(paths[page.title]) for page in pages}
        chosen = _choose_sheet(upload.name, sources, sheet, report)
        if formula := _FORMULA_WITHOUT_VALUE.search(sources[chosen]):
            raise InputError(
                f"{upload.name}: the formula in cell {formula[1].decode()} has no saved value. "
                "Open the file in a spreadsheet program and save it again, so that its formulas are calculated."
            )
        rows = _sheet_rows(upload.name, book[chosen], _merged_downwards(sources[chosen]))
        return Table.of_rows(upload.name, islice(rows, most_rows))
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error type of its own for a damaged book
        raise InputError(f"{upload.name} is a damaged Excel file. Save it again as .xlsx.") from error


def _choose_sheet(name: str, sources: dict[str, bytes], wanted: str, report: Report) -> str:
    if wanted and wanted not in sources:
        raise InputError(f"{name} has no sheet {wanted!r}. Choose from: {', '.join(sources)}.")
    heights = {title: sum(1 for _ in _FILLED_ROW.finditer(source)) for title, source in sources.items()}
    chosen = wanted or max(heights, key=heights.__getitem__)
    for title, height in heights.items():
        if title != chosen:
            report.note(f"on sheet {title!r}, while {chosen!r} was read", height)
    return chosen


def _merged_downwards(source: bytes) -> dict[int, list[tuple[int, int]]]:
    """First row → the column index and last row of each merged cell that starts there."""
    from openpyxl.utils import range_boundaries

    merged: dict[int, list[tuple[int, int]]] = {}
    for reference in _MERGED_RANGE.findall(source):
        column, first_row, _, last_row = range_boundaries(reference.decode())
        merged.setdefault(first_row, []).append((column - 1, last_row))
    return merged


def _sheet_rows(name: str, page: Any, merged: dict[int, list[tuple[int, int]]]) -> Iterator[Row]:
    page.reset_dimensions()  # some programs record them wrongly
    carried: dict[int, tuple[Any, int]] = {}  # column → a merged cell and its last row
    size = count = last_filled = 0
    for line, values in enumerate(page.iter_rows(values_only=True), start=1):
        cells = [_cell(value) for value in values]
        carried |= {column: (cells[column], last) for column, last in merged.get(line, ()) if column < len(cells)}
        carried = {column: merge for column, merge in carried.items() if line <= merge[1]}
        for column, (cell, _) in carried.items():
            cells += [""] * (column + 1 - len(cells))
            cells[column] = cell
        size, count = size + sum(len(cell) for cell in cells if isinstance(cell, str)), count + len(cells)
        limits.check_reading(name, size, count, line)
        if any(cell not in (None, "") for cell in cells):  # empty rows at the end are only formatting
            yield from (Row(empty, ()) for empty in range(last_filled + 1, line))
            yield Row(line, cells)
            last_filled = line


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        unescaped = _ESCAPED_CONTROL.sub(lambda escape: chr(int(escape[1], 16)), value)
        return with_unix_line_ends(unescaped)
    return value
