"""A sequence on each line: as it stands, or after its length, as in the PAutomaC competition."""

import re
from collections.abc import Collection, Sequence

from engines.errors import InputError
from engines.files.cells import CellValue, cell_text, first_lines, lines_of
from engines.files.formats.counted_lines import are_counted, counted_symbols
from engines.files.report import Report
from engines.files.table import Table
from engines.sequences.reading.cutting import cut_cells, in_words
from engines.sequences.reading.options import Events, Written
from engines.settings import AUTO

_COMMENT = re.compile(r"# \w+ \w+")  # of two words or more, so that a # can also be an event


def one_each(name: str, cells: Sequence[CellValue], lines: Sequence[int], sequences: list[Events]) -> Written:
    """Sequences that have a line each, and no name."""
    table = Table.of_texts(name, {"sequence": list(map(cell_text, cells))}, lines)
    return Written(sequences, [""] * len(lines), table, [(row,) for row in range(len(lines))])


def read_lines(
    name: str, text: str, symbols: str, known: Collection[str] | None, report: Report, may_ask: bool = True
) -> Written:
    """Blank lines are free, and so are comments above the first sequence."""
    filled = {number: line for number, line in enumerate(map(str.strip, lines_of(text)), start=1) if line}
    while filled and _COMMENT.match(filled[first := next(iter(filled))]) and "#" not in (known or ()):
        report.skip(name, first, "a title or comment")
        del filled[first]
    if symbols == AUTO and are_counted(first_lines(text)):
        return _counted(name, filled, report)
    texts = list(filled.values())
    sequences, way = cut_cells(name, texts, symbols, known, may_ask)
    report.format, report.learning = "a sequence per line", f"a sequence on each line, {in_words(way)}"
    return one_each(name, texts, list(filled), sequences)


def _counted(name: str, filled: dict[int, str], report: Report) -> Written:
    promised = int(filled.pop(next(iter(filled))).split()[0][:20])
    sequences: list[Events] = []
    for number, line in filled.items():
        if (events := counted_symbols(line)) is None:
            raise InputError(
                f"{name}, line {number}: the other lines start with how many events follow, and this one does not. "
                "Mend it or, if the first number is an event too, choose one event per word."
            )
        sequences.append(events)
    if promised != len(sequences):
        report.note(f"read, where the first line says that there are {promised:,}", len(sequences))
    report.format, report.learning = "PAutomaC", "a sequence on each line, after its length"
    return one_each(name, list(filled.values()), list(filled), sequences)
