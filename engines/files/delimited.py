"""CSV and TSV, where a stray quote must never swallow the rows after it."""

import csv
import re
from collections import Counter
from collections.abc import Iterator

from engines import limits
from engines.files.table import Grid, Row

DELIMITERS = ["\t", ",", ";", "|"]
_SAMPLE_CHARACTERS = 30_000

csv.field_size_limit(limits.UNPACKED_BYTES)


def _records(lines: list[str], delimiter: str, quote: str, escape: str | None) -> Iterator[tuple[Row, int]]:
    """Each row with the number of lines it took; 0 if its quotes were malformed and so kept as text."""
    start, padded = 0, 2 * sum(line.partition(delimiter)[2][:1] == " " for line in lines[:200]) >= len(lines[:200])
    while start < len(lines):
        base, rest = start, (lines[at] + "\n" for at in range(start, len(lines)))
        reader = csv.reader(
            rest, delimiter=delimiter, quotechar=quote, escapechar=escape, strict=True, skipinitialspace=padded
        )
        try:
            for cells in reader:
                yield Row(start + 1, cells), base + reader.line_num - start
                start = base + reader.line_num
        except csv.Error:
            yield Row(start + 1, _loosely(lines[start], delimiter, quote)), 0
            start += 1


def _loosely(line: str, delimiter: str, quote: str) -> list[str]:
    """A cell counts as quoted only if it both starts and ends with a quote."""
    d, q = re.escape(delimiter), re.escape(quote)
    cells = re.finditer(rf" *{q}(.*?){q} *(?:{d})|([^{d}]*){d}", line + delimiter)
    return [cell[2] if cell[1] is None else cell[1].replace(2 * quote, quote) for cell in cells]


def read_delimited(text: str, suffix: str) -> Grid:
    from clevercsv import Detector  # slow to load

    lines = text.removesuffix("\n").split("\n")
    declared = re.fullmatch(r'"?sep=(.)"?', lines[0])  # Excel's way to name the separator
    sample = "\n".join(filter(str.strip, text[:_SAMPLE_CHARACTERS].split("\n")[bool(declared) : 200]))
    # A separator is in most lines; a character that is in just a few belongs to the text.
    counted = re.sub(r'"[^"]*"', "", sample).split("\n")
    likely = [mark for mark in DELIMITERS if 2 * sum(mark in line for line in counted) >= len(counted)]
    if declared or ("\t" in likely and suffix != ".csv"):
        likely = [declared[1] if declared else "\t"]
    dialect = Detector().detect(sample, delimiters=likely) if likely else None
    delimiter = (dialect and dialect.delimiter) or (likely[0] if likely else "," if suffix == ".csv" else "\t")
    single = dialect and dialect.quotechar == "'" and re.search(rf"(?m)'(?:{re.escape(delimiter)}|$)", sample)
    escape = "\\" if dialect and dialect.escapechar == "\\" else None
    records = list(_records(lines, delimiter, "'" if single else '"', escape))[bool(declared) :]

    grid = Grid([], delimiter=delimiter)
    width = Counter(len(row.cells) for row, _ in records if row.cells).most_common(1)
    common = Counter((at, cell) for row, span in records[:2000] if span == 1 for at, cell in enumerate(row.cells))
    for row, span in records:
        # Two stray quotes can pair up across lines. Then each line between is a whole row with a known label.
        apart = [line.split(delimiter) for line in lines[row.line - 1 : row.line - 1 + span]] if span > 1 else []
        if apart and all(
            len(cells) == width[0][0] and any(cell and common[at, cell] > 1 for at, cell in enumerate(cells))
            for cells in apart
        ):
            grid.rows += [Row(row.line + offset, cells) for offset, cells in enumerate(apart)]
        else:
            grid.rows.append(row)
        grid.notes["stray quote kept as text"] += span == 0
    return grid
