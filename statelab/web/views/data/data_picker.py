"""The picker for each kind of data, for a page that serves any learner."""

from collections.abc import Callable
from functools import partial

from statelab.data.corpora import CORPUS, LABELLED_CORPUS
from statelab.data.spec import Data, DataKind, DataSpec
from statelab.data.tables import TABLE
from statelab.data.traces import TRACES
from statelab.web.ui.page import Page
from statelab.web.views.data.corpus_picker import pick_corpus
from statelab.web.views.data.table_picker import pick_table
from statelab.web.views.data.trace_picker import pick_traces

PICKERS: dict[DataKind[Data], Callable[[Page], DataSpec[Data] | None]] = {
    TRACES: pick_traces,
    CORPUS: partial(pick_corpus, labelled=False),
    LABELLED_CORPUS: partial(pick_corpus, labelled=True),
    TABLE: pick_table,
}
