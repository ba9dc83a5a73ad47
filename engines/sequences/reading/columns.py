"""Which columns of a table hold the events, the sessions and the order."""

from collections.abc import Sequence
from dataclasses import dataclass

from engines.errors import InputError
from engines.files import column_names as names
from engines.files.cells import looks_categorical, plain_name
from engines.files.column import Column
from engines.files.formats.xes import LIFECYCLE
from engines.files.label_choice import column_question
from engines.files.report import Role
from engines.files.sessions import is_named_as_session, order_columns
from engines.files.table import Table, listed
from engines.sequences.reading.options import Familiar, SequenceOptions

EVENT_NAMES = (*names.EVENT, *names.INPUT)
SEQUENCE_NAMES = (*names.STRING, "events", "activities", "name", "names")  # of a column that holds whole sequences


@dataclass
class EventColumns:
    """Only the events' are never empty."""

    event: list[Column]
    session: list[Column]  # or the name of a whole sequence
    order: list[Column]

    def free(self, table: Table) -> list[Column]:
        """The filled columns that have no role yet."""
        taken = self.event + self.session + self.order
        return [column for column in table.columns if column not in taken and column.filled]


def choose_columns(table: Table, options: SequenceOptions, familiar: Familiar | None) -> EventColumns:
    """Those that were asked for; then those of the training file; then by their names and values, or we ask."""

    def asked_for(option: str, role: Role) -> list[Column]:
        in_training = familiar.columns.get(role, ()) if familiar else ()
        if option or not table.has_all(in_training):
            return table.find(option)
        return [table.named([plain_name(name)])[0] for name in in_training]

    found = EventColumns(
        asked_for(options.event_column, Role.EVENT),
        asked_for(options.session_column, Role.SESSION),
        asked_for(options.order_column, Role.ORDER),
    )
    if familiar and not found.event:
        found.event = _with_known_events(found.free(table), familiar)
    if len(found.free(table)) > (0 if found.event else 1) and not (found.session or options.session_column):
        found.session = _named_session(table, found.free(table))
    if len(found.free(table)) > (0 if found.event else 1) and not (found.order or options.order_column):
        found.order = order_columns(table, found.free(table))
    if not found.event:
        found.event = _with_stages(table, _event_column(table, found.free(table)), options, familiar)
    if not (found.session or options.session_column):
        found.session = _likely_session(table, found.free(table))
    if set(found.event) & set(found.session):
        raise InputError(f"{table.file}: one column cannot be both the event and the session. Choose another.")
    return found


def _named_session(table: Table, free: Sequence[Column]) -> list[Column]:
    """One that repeats comes first, since a `trace_id` may be each request's own."""
    named = [
        column for column in (*table.named(names.SESSION), *free) if column in free and is_named_as_session(column)
    ]
    return sorted(named, key=lambda column: column.distinct == len(table))[:1]


def _with_known_events(free: Sequence[Column], familiar: Familiar) -> list[Column]:
    """The only column, if there is just one, most of whose cells a model knows as events."""
    fitting = [each for each in free if 2 * sum(cell in familiar.events for cell in each.sample) > len(each.sample)]
    return fitting if len(fitting) == 1 else []


def _event_column(table: Table, free: Sequence[Column]) -> Column:
    """The only one that is named so, or has such a word in its name, or could hold events at all."""
    if not free:
        raise InputError(f"{table.file} has no column of events. Choose it from: {listed(table.columns)}.")
    usable = [column for column in free if column.role != Role.TIME and not column.holds_fractions] or list(free)
    repeating = [column for column in usable if looks_categorical(column.sample) or column.stores_lists]
    rivals = (
        [column for column in table.named(EVENT_NAMES) if column in usable],
        [column for column in repeating if any(word in column.plain_name for word in names.EVENT)],
        [column for column in table.named(SEQUENCE_NAMES) if column in usable],
        [
            each
            for each in usable
            if each.plain_name not in names.ACTOR and not each.is_named_as_id and each.declared != Role.ID
        ],
        usable if len(table.columns) == 1 else [],
    )
    likeliest = next(filter(None, rivals), [])
    if len(likeliest) == 1:
        return likeliest[0]
    few_values_first = sorted(usable, key=lambda each: (each not in likeliest, each.distinct < 2, each.distinct))
    raise column_question(table, "which column says what happened?", "event_column", few_values_first)


def _with_stages(table: Table, event: Column, options: SequenceOptions, familiar: Familiar | None) -> list[Column]:
    """An activity that starts and one that completes are two events."""
    stages = [column for column in table.named([LIFECYCLE]) if column is not event and column.distinct]
    if familiar and stages:
        return [event] if familiar.events.intersection(event.sample) else [event, *stages]
    return [event, *(column for column in stages if column.distinct > 1 and options.lifecycle == "all")]


def _likely_session(table: Table, free: Sequence[Column]) -> list[Column]:
    """A user's, or else some other id that repeats, or else any id."""
    ids = [column for column in (*table.named(names.ACTOR), *free) if column in free]
    ids = [column for column in ids if column.is_named_as_id or column.plain_name in names.ACTOR]
    return [column for column in ids if column.distinct < len(table)][:1] or ids[:1]
