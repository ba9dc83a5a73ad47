"""Sequences in a table. Each row is one event of a log, or a whole sequence: in one cell, or across the columns."""

import re
from collections.abc import Sequence

import numpy as np

from engines.errors import InputError
from engines.files import column_names as names
from engines.files.cells import as_list_if_written_so, looks_categorical, most, tidy
from engines.files.column import Column
from engines.files.formats.xes import LIFECYCLE
from engines.files.options import NO_COLUMN
from engines.files.questions import PossibleAnswer, Question
from engines.files.report import Report, Role
from engines.files.sessions import check_order_of_file, numbered, rows_in_order, session_columns, session_numbers
from engines.files.table import Table, listed
from engines.runtime.arrow import pa, pc
from engines.sequences.reading.columns import EVENT_NAMES, SEQUENCE_NAMES, EventColumns, choose_columns
from engines.sequences.reading.cutting import CHARACTER, cut_cells, in_words, likely_ways
from engines.sequences.reading.options import Events, Familiar, SequenceOptions, Written
from engines.settings import AUTO
from engines.wording import quoted

_UNUSED = "no part of a sequence"


def read_table(table: Table, options: SequenceOptions, familiar: Familiar | None, report: Report) -> Written:
    if _are_names_and_sequences(table, options, familiar):
        return _in_cells(table, EventColumns(table.columns[1:2], table.columns[:1], []), options, familiar, report)
    if steps := _steps_across(table, options, familiar):
        return _across(table, steps, report)
    columns = choose_columns(table, options, familiar)
    if _is_log(table, columns, options, familiar):
        return _log(table, columns, options, familiar, report)
    return _in_cells(table, columns, options, familiar, report)


def _are_names_and_sequences(table: Table, options: SequenceOptions, familiar: Familiar | None) -> bool:
    """Two columns and no header, as in `block 7,open read close`."""
    if table.has_header or len(table.columns) < 2 or options.rows == "events" or options.column_names:
        return False
    first, second, *others = table.columns
    if any(column.filled for column in others) or first.distinct < len(table) or first.role == Role.TIME:
        return False
    if familiar:
        return familiar.events.isdisjoint(first.sample) and not most(cell in familiar.events for cell in second.sample)
    return CHARACTER not in likely_ways(second.sample)


def _steps_across(table: Table, options: SequenceOptions, familiar: Familiar | None) -> list[Column]:
    """The columns of a table that has a sequence across each row; none for any other table.

    Its header counts the steps, or it has none and its rows end in different columns. Rows of one length may be a log.
    """
    if len(table.columns) < 2 or options.rows == "events" or options.event_column or options.session_column:
        return []
    if table.has_header:
        stem = re.sub(r"\d+$", "", table.columns[-1].plain_name)
        steps = [column for column in table.columns if re.fullmatch(rf"{re.escape(stem)}\d+", column.plain_name)]
        return steps if len(steps) >= max(len(table.columns) - 1, 2) else []
    if any(column.role == Role.TIME for column in table.columns):
        return []
    if options.rows == "sequences" or not all(table.columns[-1].sample):
        return table.columns
    if familiar:
        are_known = most(cell in familiar.events for cell in table.columns[0].sample)
        return table.columns if are_known and most(cell in familiar.events for cell in table.columns[1].sample) else []
    if set(table.columns[0].sample) & set(table.columns[1].sample) and not table.columns[0].holds_numbers:
        return table.columns  # the same events stand in several columns
    first = quoted(table.rows(np.arange(1))[0][:5])
    answers = [
        PossibleAnswer("rows", "sequences", "Each cell is one of its events"),
        PossibleAnswer("rows", "events", "One column says what happened, and another in which session"),
    ]
    raise Question(f"{table.file}: is a row such as {first} a whole sequence, or one event of a log?", answers)


def _across(table: Table, steps: Sequence[Column], report: Report) -> Written:
    ids = [column for column in table.columns if column not in steps]
    cells = zip(*(map(tidy, column.texts()) for column in steps), strict=True)
    report.learning = "a sequence across each row, each cell an event"
    table.describe(dict.fromkeys(steps, Role.EVENT) | dict.fromkeys(ids, Role.ID), report)
    return _a_row_each(table, [list(filter(None, row)) for row in cells], ids)


def _a_row_each(table: Table, sequences: list[Events], ids: Sequence[Column]) -> Written:
    titles = ids[0].texts() if ids else [""] * len(table)
    return Written(sequences, titles, table, [(row,) for row in range(len(table))])


def _is_log(table: Table, columns: EventColumns, options: SequenceOptions, familiar: Familiar | None) -> bool:
    """Whether each row is one event, and not a whole sequence."""
    event = columns.event[0]
    if options.rows != AUTO:
        return options.rows == "events"
    if most(isinstance(as_list_if_written_so(cell), tuple) for cell in event.values(np.arange(min(len(table), 20)))):
        return False
    if options.session_column or len(columns.event) > 1:
        return True
    roles = familiar.columns if familiar else {}
    if table.has_all(roles.get(Role.EVENT, ())) and (Role.SESSION in roles or Role.ID in roles):
        return Role.SESSION in roles  # its rows are what they were in training
    if columns.session:
        return columns.session[0].distinct < len(table) or _holds_single_events(event, familiar)
    if event.plain_name in SEQUENCE_NAMES or (len(table.columns) == 1 and event.plain_name not in EVENT_NAMES):
        return False
    return bool(columns.order) or looks_categorical(event.sample)


def _holds_single_events(column: Column, familiar: Familiar | None) -> bool:
    """Beside ids that never repeat, which may be those of rows or of whole sequences."""
    if familiar:
        return familiar.events.issuperset(column.sample)
    return not set(column.plain_name.split()).isdisjoint(names.EVENT) and CHARACTER in likely_ways(column.sample)


def _in_cells(
    table: Table, columns: EventColumns, options: SequenceOptions, familiar: Familiar | None, report: Report
) -> Written:
    column, *others = columns.event
    if others:
        raise InputError(f"{table.file}: whole sequences stand in one column. Choose one of {listed(columns.event)}.")
    if column.stores_numbers:
        raise InputError(f"{table.file} stores sequences as numbers, which loses leading zeros. Store them as text.")
    table = _without(table, _is_empty(column), "no sequence", columns, report)
    sequences, way = cut_cells(table.file, columns.event[0].values(), options.symbols, familiar and familiar.events)
    report.learning = f"a sequence in each cell of {listed(columns.event)}, {in_words(way)}"
    table.describe({columns.event[0]: Role.EVENT} | dict.fromkeys(columns.session, Role.ID), report, _UNUSED)
    return _a_row_each(table, sequences, columns.session)


def _is_empty(column: Column) -> np.ndarray:
    return np.asarray(pc.equal(pc.utf8_trim_whitespace(column.cells), ""))


def _without(table: Table, is_skipped: np.ndarray, reason: str, columns: EventColumns, report: Report) -> Table:
    """The other rows. The `columns` become those of the new table."""
    if not is_skipped.any():
        return table
    if is_skipped.all():
        raise InputError(f"{table.file}: every row would be left out ({reason}). Choose other columns.")
    for line in table.lines[is_skipped].tolist():
        report.skip(table.file, line, reason)
    rest = table.part(np.flatnonzero(~is_skipped))
    new = dict(zip(table.columns, rest.columns, strict=True))
    for role in (columns.event, columns.session, columns.order):
        role[:] = map(new.__getitem__, role)
    return rest


def _log(
    table: Table, columns: EventColumns, options: SequenceOptions, familiar: Familiar | None, report: Report
) -> Written:
    if options.lifecycle == "complete" and (stages := table.named([LIFECYCLE])):
        is_kept = pc.is_in(pc.utf8_lower(pc.utf8_trim_whitespace(stages[0].cells)), pa.array(["complete", ""]))
        table = _without(table, ~np.asarray(is_kept), "another stage than complete", columns, report)
    table = _without(table, _is_empty(columns.event[0]), "no event", columns, report)
    named_in_training = familiar.columns.get(Role.SESSION, ()) if familiar else ()
    is_settled = bool(options.session_column) or table.has_all(named_in_training)
    if not is_settled and report.format != "XES":
        columns.session = session_columns(table, columns.session, columns.free(table))
    if columns.session:
        table = _without(table, _is_empty(columns.session[0]), "no session", columns, report)
    if report.format == "XES" and not options.order_column:
        columns.order = []  # the standard says that the file's order is the events'
    columns.order = _with_every_time(table, columns.order)
    sessions = session_numbers(table, columns.session, columns.order, is_settled)
    if not (columns.order or options.order_column or familiar or report.format == "XES"):
        check_order_of_file(table, sessions, columns.free(table))
    rows = rows_in_order(table, sessions, columns.order)
    numbers, events = numbered(columns.event)
    event_of_row = np.array(events, object)[numbers].tolist()
    firsts = np.array([own[0] for own in rows])
    titles = columns.session[0].texts(firsts) if columns.session else [""] * len(rows)
    _describe_log(table, columns, report)
    return Written([[event_of_row[row] for row in own] for own in rows], titles, table, rows, is_log=True)


def _with_every_time(table: Table, order: Sequence[Column]) -> list[Column]:
    """A column that is mostly empty says something else, such as when a payment is due. A few gaps need mending."""
    filled = [column for column in order if most(column.sample)]
    if filled and all(_is_empty(column).any() for column in filled):
        raise InputError(
            f"{table.where(int(_is_empty(filled[0]).argmax()))} has nothing in {filled[0].name[:40]!r}. "
            f"Fill it in, or choose {NO_COLUMN} as the order column to keep the file's order."
        )
    return filled


def _describe_log(table: Table, columns: EventColumns, report: Report) -> None:
    report.learning = f"the events in {listed(columns.event)}, in sessions by {listed(columns.session) or 'no column'}"
    report.learning += f", in order of {listed(columns.order) or 'the file'}"
    roles = dict.fromkeys(columns.event, Role.EVENT) | dict.fromkeys(columns.session, Role.SESSION)
    table.describe(roles | dict.fromkeys(columns.order, Role.ORDER), report, _UNUSED)
