"""The kinds of data set. A new kind is a `SetKind` in a file here, and an entry in `SET_KINDS`."""

from engines.files.kinds import Kind
from statelab.web.state.data_sets import SetKind
from statelab.web.views.data.set_kinds.corpora import CORPUS_SETS
from statelab.web.views.data.set_kinds.machines import MACHINE_SETS
from statelab.web.views.data.set_kinds.tables import TABLE_SETS
from statelab.web.views.data.set_kinds.traces import TRACE_SETS

SET_KINDS: tuple[SetKind, ...] = (
    CORPUS_SETS,
    TABLE_SETS,
    TRACE_SETS,
    MACHINE_SETS,
)


def kind_for(look: Kind) -> SetKind | None:
    """The kind of data set that takes files which look like this."""
    return next((kind for kind in SET_KINDS if look in kind.looks), None)
