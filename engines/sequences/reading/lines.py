"""A sequence on each line: as it stands, after its length as in the PAutomaC competition, or under its name."""

import re
from collections.abc import Collection, Sequence

from engines.errors import InputError
from engines.files.cells import CellValue, cell_text, lines_of
from engines.files.formats.counted_lines import are_counted, counted_symbols, counts_in
from engines.files.report import Report
from engines.files.table import Table
from engines.sequences.reading.cutting import CHARACTER, cut_cells, in_words
from engines.sequences.reading.options import Events, Written
from engines.settings import AUTO

_COMMENT = re.compile(r"# \w+ \w+")  # of two words or more, so that a # can also be an event
_RESIDUES = re.compile(r"[A-Za-z*.-]+")


def is_fence(line: str) -> bool:
    """Such a line stands above and below data that was copied from a chat or a README."""
    return line.startswith("```")


def one_each(name: str, cells: Sequence[CellValue], lines: Sequence[int], sequences: list[Events]) -> Written:
    """Sequences that have a line each, and no name."""
    table = Table.of_texts(name, {"sequence": list(map(cell_text, cells))}, lines)
    return Written(sequences, [""] * len(lines), table, [(row,) for row in range(len(lines))])


def read_lines(
    name: str, text: str, symbols: str, known: Collection[str] | None, report: Report, may_ask: bool = True
) -> Written:
    """Blank lines are free, and so are comments above the first sequence."""
    numbered = enumerate(map(str.strip, lines_of(text)), start=1)
    filled = {number: line for number, line in numbered if line and not is_fence(line)}
    while filled and _COMMENT.match(filled[first := next(iter(filled))]) and "#" not in (known or ()):
        report.skip(name, first, "a title or comment")
        del filled[first]
    texts = list(filled.values())
    if symbols == AUTO and are_counted(texts) and not _start_with_events(texts, known):
        return _counted(name, filled, report)
    if symbols in (AUTO, CHARACTER) and _is_fasta(texts):
        return _fasta(name, filled, report)
    sequences, way = cut_cells(name, texts, symbols, known, may_ask)
    report.format, report.learning = "a sequence per line", f"a sequence on each line, {in_words(way)}"
    return one_each(name, texts, list(filled), sequences)


def _start_with_events(lines: Sequence[str], known: Collection[str] | None) -> bool:
    """Whether what look like lengths are all events of a model, and no true count of the lines says otherwise."""
    is_announced = counts_in(lines[0])[:1] == [len(lines) - 1]
    return known is not None and not is_announced and all(line.split(maxsplit=1)[0] in known for line in lines)


def _counted(name: str, filled: dict[int, str], report: Report) -> Written:
    if counts := counts_in(filled[first := next(iter(filled))]):
        del filled[first]
    sequences: list[Events] = []
    for number, line in filled.items():
        if (events := counted_symbols(line)) is None:
            raise InputError(
                f"{name}, line {number}: the other lines start with how many events follow, and this one does not. "
                "Mend it or, if the first number is an event too, choose one event per word."
            )
        sequences.append(events)
    if counts and counts[0] != len(sequences):
        report.note(f"read, where the first line says that there are {counts[0]:,}", len(sequences))
    report.format, report.learning = "PAutomaC", "a sequence on each line, after its length"
    return one_each(name, list(filled.values()), list(filled), sequences)


def _is_fasta(lines: Sequence[str]) -> bool:
    """DNA and proteins come so: `>` and a name, and then the letters on any number of lines."""
    others = [line for line in lines if line[0] != ">"] if lines and lines[0][0] == ">" else []
    return bool(others) and all(map(_RESIDUES.fullmatch, others))


def _fasta(name: str, filled: dict[int, str], report: Report) -> Written:
    names: dict[int, str] = {}
    parts: list[list[str]] = []
    for number, line in filled.items():
        if line[0] == ">":
            names[number] = line[1:].strip()
            parts.append([])
        else:
            parts[-1].append(line)
    texts = list(map("".join, parts))
    report.format, report.learning = "FASTA", f"a sequence under each name, {in_words(CHARACTER)}"
    return one_each(name, texts, list(names), list(map(list, texts)))._replace(names=list(names.values()))
