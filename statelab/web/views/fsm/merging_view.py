"""State merging, the classic rival of descent."""

from weakref import WeakKeyDictionary

import streamlit as st

from engines.fsm.config import FsmConfig
from engines.fsm.model.traces import Traces
from engines.fsm.snapshot import FsmSnapshot
from engines.runtime.memo import Memo
from engines.settings import Setting
from engines.stream import last
from statelab.data.spec import DataSpec
from statelab.figures.fsm import machines, verdicts
from statelab.learners import FSM
from statelab.web.ui.component import show
from statelab.web.ui.live import Live
from statelab.web.ui.page import Page
from statelab.web.views.fsm.machine_views import MachineView

_MERGING = Setting(False, "Run state merging on the same examples when training ends", "")
_merged: WeakKeyDictionary[FsmSnapshot, Memo] = WeakKeyDictionary()


def steps(page: Page, live: Live[FsmSnapshot]) -> None:
    """The figures of a run whose recipe is merging."""
    live.panel("merging", lambda now: machines.hard(now.machine), 420)


def beside_descent(page: Page, view: MachineView, spec: DataSpec[Traces]) -> None:
    st.caption(
        "The classic method merges the states of a tree of all examples for as long as none contradicts. It believes "
        "every example, so a few mistakes blow it up."
    )
    if not (page.field("merging", _MERGING, st.toggle) and view.ending):
        return
    ours = view.ending.shown
    config = FsmConfig(recipe="merging", validation=ours.config.validation)
    with page.attempt(), st.spinner("Merging states"):
        merged = _merged.setdefault(view.ending.frame, Memo(1)).get(None, lambda: last(FSM.train(spec.load(), config)))
        for column, title, snapshot in zip(st.columns(2), ("This run", "State merging"), (ours, merged), strict=True):
            with column:
                show(f"contender-{snapshot is merged}", verdicts.contender(title, snapshot, spec.target), 340)


state_merging = beside_descent
