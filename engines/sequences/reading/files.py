"""The way in for sequences: which of the readers a file or typed text goes to."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate

from engines import limits
from engines.errors import InputError
from engines.files import column_names as names
from engines.files.cells import (
    CellValue,
    count_familiar,
    first_lines,
    lines_of,
    looks_categorical,
    most,
    plain_name,
    to_text,
)
from engines.files.formats.archive import unpack
from engines.files.kinds import Kind, WrongKind, kind_of_lines, kind_of_table
from engines.files.opening import OpenedFile
from engines.files.options import SEPARATORS
from engines.files.report import Report
from engines.files.table import Table, stacked
from engines.files.upload import Upload, with_unix_line_ends
from engines.sequences.reading.columns import EVENT_NAMES, SEQUENCE_NAMES
from engines.sequences.reading.cutting import CHARACTER, cut_cells, in_words, likely_ways
from engines.sequences.reading.lines import is_fence, one_each, read_lines
from engines.sequences.reading.options import Familiar, SequenceOptions, Written
from engines.sequences.reading.tables import read_table
from engines.settings import AUTO

TYPED = "The typed sequences"
_TYPED_CHARACTERS = 400_000
_FEWEST_NAMES = 10  # fewer first events may all differ by chance
_HEADINGS = {*names.FAMILIAR, *EVENT_NAMES, *SEQUENCE_NAMES}


def read_typed(text: str, symbols: str = AUTO) -> Written:
    """A sequence on each line, and no question asked. A single line of words is so many sequences of letters."""
    if len(text) > _TYPED_CHARACTERS:
        raise InputError(f"{TYPED} are over the limit of {_TYPED_CHARACTERS:,} characters. Upload a file.")
    text = with_unix_line_ends(text).strip()
    if not text:
        raise InputError("Nothing is typed. Type a few words, or a sequence of events on each line.")
    if "\n" not in text and symbols in (AUTO, CHARACTER) and len(max(words := re.split(r"[\s,;]+", text), key=len)) > 1:
        text = "\n".join(words)
    return read_lines(TYPED, text, symbols, None, Report(), may_ask=False)


def read_files(
    uploads: Sequence[Upload], options: SequenceOptions, report: Report, familiar: Familiar | None = None
) -> Written:
    """All the files' sequences. New data for a model is read by what is `familiar` to it."""
    files = [_read_file(file, options, report, familiar) for file in unpack(uploads, report)]
    files = [found for found in files if found.sequences]
    if not files:
        raise InputError(f"{uploads[0].name} holds no sequences. Give one on each line, or a log of events.")
    if len(files) == 1:
        return files[0]
    if len({found.is_log for found in files}) > 1:
        raise InputError(f"{uploads[0].name}: logs cannot join files of whole sequences. Give files of one kind.")
    starts = accumulate((len(found.table) for found in files), initial=0)
    return Written(
        [events for found in files for events in found.sequences],
        [f"{found.table.file}, {found.name(at)}" for found in files for at in range(len(found.names))],
        stacked([found.table for found in files]),
        [[start + row for row in rows] for start, found in zip(starts, files, strict=False) for rows in found.rows],
        files[0].is_log,
    )


def _read_file(upload: Upload, options: SequenceOptions, report: Report, familiar: Familiar | None) -> Written:
    source, known = OpenedFile(upload, options, report), familiar and familiar.events
    if (kind := kind_of_lines(source)) in (Kind.MACHINE, Kind.SAVED_RUN):
        raise WrongKind(upload.name, kind, Kind.SEQUENCES)
    if source.format == "JSON" and (items := _items_of_json(source.text)) is not None:
        cells = [cell for _, cell in items]
        sequences, way = cut_cells(upload.name, cells, options.symbols, known)
        report.format, report.learning = "JSON", f"a sequence in each item, {in_words(way)}"
        found = one_each(upload.name, cells, range(1, len(cells) + 1), sequences)
        return found._replace(names=[name for name, _ in items])
    if familiar and familiar.layout and _is_laid_out_as_in_training(source, options, familiar):
        options = options.with_settings(**familiar.layout)
    if (table := _as_table(source, options, familiar)) is None:
        return _names_apart(read_lines(upload.name, source.text, options.symbols, known, report), familiar, report)
    if not len(table):
        return one_each(upload.name, [], [], [])
    if not options.event_column and kind_of_table(table) == Kind.MACHINE:
        raise WrongKind(upload.name, Kind.MACHINE, Kind.SEQUENCES)
    found = read_table(table, options, familiar, report)
    return found if table.has_header else _names_apart(found, familiar, report)


def _is_laid_out_as_in_training(source: OpenedFile, options: SequenceOptions, familiar: Familiar) -> bool:
    """Like a training file that had no header: a table without one, or an event on each line."""
    table = _as_table(OpenedFile(source.upload, options, Report()), options, familiar)
    if table is None:
        return most(line in familiar.events for line in first_lines(source.utf8.start))
    return not table.has_header


def _names_apart(found: Written, familiar: Familiar | None, report: Report) -> Written:
    """If each line starts with a word that stands nowhere else, and the other events repeat, that word is its name."""
    if found.is_log or any(found.names) or len(found.sequences) < _FEWEST_NAMES or not all(found.sequences):
        return found
    firsts = [events[0] for events in found.sequences]
    if len(set(firsts)) < len(firsts) or max(map(len, firsts)) == 1:
        return found
    rests = [events[1:] for events in found.sequences]
    others = [event for events in rests for event in events]
    if not (looks_categorical(others) and set(firsts).isdisjoint([*others, *(familiar.events if familiar else ())])):
        return found
    report.note(f"start with a name, such as {firsts[0][:40]!r}, which is not taken for an event", len(firsts))
    return found._replace(sequences=list(rests), names=firsts)


def _items_of_json(text: str) -> list[tuple[str, CellValue]] | None:
    """Lists or texts, each with its name if it has one: in one list, under their names, or on a line each.

    None for JSON that is a table, or is broken, of which the reader of tables says more.
    """
    whole = None
    with suppress(ValueError, RecursionError):
        try:
            whole = json.loads(text)
        except json.JSONDecodeError:
            whole = None if re.match(r"\s*\{", text) else [json.loads(line) for line in lines_of(text) if line.strip()]
    if isinstance(whole, dict) and all(isinstance(item, list) for item in whole.values()):
        named = list(whole.items())
        headings = list(whole)
    elif isinstance(whole, list):
        named = [("", item) for item in whole]
        headings = whole[0] if whole and isinstance(whole[0], list) else []
    else:
        return None
    is_headed = not set(map(plain_name, map(to_text, headings))).isdisjoint(
        names.SESSION + names.ACTOR + SEQUENCE_NAMES
    )
    firsts = (item[0] if isinstance(item, list) and item else item for _, item in named)
    if is_headed or any(isinstance(first, dict | list) and first for first in firsts):
        return None
    return [(name, tuple(map(to_text, item)) if isinstance(item, list) else to_text(item)) for name, item in named]


def _as_table(source: OpenedFile, options: SequenceOptions, familiar: Familiar | None) -> Table | None:
    """None for text that has a sequence on each line, even if marks part its events, as they would a table's cells."""
    in_training = {plain_name(name) for role in (familiar.columns if familiar else {}).values() for name in role}
    most_rows = limits.DOCUMENTS + 1
    if source.format not in ("text", "table"):
        return OpenedFile(source.upload, options, source.report, in_training).table(most_rows=most_rows)
    headings, lines = _HEADINGS | in_training, [line for line in first_lines(source.utf8.start) if not is_fence(line)]
    if not lines:
        return None
    rows = [re.split(f"[{SEPARATORS}]", line[:2000]) for line in lines]
    if not options.separator and len(rows[0]) == 1 and _is_heading(lines[0].split(), lines[1:], headings, 2):
        options = options.with_settings(separator="space")
    is_stated = options.column_names or options.separator or options.header == "yes" or options.rows == "events"
    is_headed = any(_is_heading(row, lines[at + 1 :], headings, 1) for at, row in enumerate(rows[:20]))
    is_even = len({len(row) for row in rows[len(rows) // 2 : -1] or rows}) == 1 and len(rows[-1]) > 1
    may_be_one = options.symbols == AUTO and is_even and likely_ways(lines) != [CHARACTER] and lines[0][0] != "["
    if not (is_stated or (is_headed and options.header != "no") or may_be_one):
        return None
    opened = OpenedFile(source.utf8, options.with_settings(encoding="utf_8"), source.report, headings)
    if not (is_stated or is_headed):
        with suppress(InputError):
            return opened.table(most_rows=most_rows)
        return None
    return opened.table(most_rows=most_rows)


def _is_heading(cells: Sequence[str], below: Sequence[str], headings: set[str], fewest: int) -> bool:
    """Whether a row has so many familiar names of columns. Events may have such names too, but then they recur."""
    if count_familiar(cells, headings) < fewest:
        return False
    named, own_words = {cell.strip() for cell in cells if plain_name(cell) in headings}, _words(" ".join(cells))
    return not any(named <= set(words) for words in map(_words, below) if words != own_words)


def _words(line: str) -> list[str]:
    return re.findall(rf"[^\s{SEPARATORS}]+", line)
