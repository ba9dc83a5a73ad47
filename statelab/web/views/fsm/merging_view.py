"""State merging, the classic rival of descent: its own steps, and its result beside descent's."""

from weakref import WeakKeyDictionary

import streamlit as st

from engines.fsm.config import FsmConfig
from engines.fsm.model.traces import Traces
from engines.fsm.snapshot import FsmSnapshot
from engines.runtime.memo import Memo
from engines.settings import Setting
from engines.stream import Progress
from statelab.data.spec import DataSpec
from statelab.figures.fsm import merge_steps, verdicts
from statelab.figures.panel import Panel
from statelab.learners import FSM
from statelab.web.ui.component import show
from statelab.web.ui.live import Live
from statelab.web.ui.page import Page
from statelab.web.ui.working import working
from statelab.web.views.fsm.machine_views import MachineView

_rivals: WeakKeyDictionary[FsmSnapshot, Memo] = WeakKeyDictionary()


def steps(page: Page, live: Live[FsmSnapshot]) -> None:
    """The tree and the evidence."""
    focus = page.shown.get("focus")

    def picture(now: FsmSnapshot) -> Panel:
        """The finished machine has the visitor's names for its states, and their focus."""
        shown = (live.slot.ending if now.done else None) or now
        names = dict(zip(now.machine.states, shown.machine.states, strict=False))
        return merge_steps.progress(shown, names.get(str(focus)))

    is_under_a_lesson = "lesson" in page.visitor.shell.values
    live.row([3, 2], 260 if is_under_a_lesson else 330, merging=picture, evidence=merge_steps.evidence)


def beside_descent(page: Page, view: MachineView, spec: DataSpec[Traces]) -> None:
    """The run's result, and on request that of the other method on the same examples."""
    has_merged = page.shown.get("recipe") == "merging"
    recipe, title = ("auto", "Gradient descent") if has_merged else ("merging", "State merging")
    st.caption(
        "State merging folds a tree of all examples together for as long as no example is contradicted. It believes "
        "every example, so a few mistakes cost it many states. Gradient descent can set mistakes aside."
    )
    wanted = Setting(False, f"Run {title.lower()} on the same examples when this run ends", "")
    if not (page.field("merging", wanted, st.toggle) and view.ending):
        return
    ours = view.ending.shown
    config = FsmConfig(recipe=recipe, validation=ours.config.validation)

    def trained() -> FsmSnapshot:
        with working(f"Running {title.lower()}") as report:
            for item in FSM.train_unwatched(spec.load(), config):
                report(Progress("", item.fraction))
        assert not isinstance(item, Progress)
        return item

    with page.attempt():
        rival = _rivals.setdefault(view.ending.frame, Memo(1)).get(None, trained)
        for column, name, snapshot in zip(st.columns(2), ("This run", title), (ours, rival), strict=True):
            with column:
                show(f"contender-{snapshot is rival}", verdicts.contender(name, snapshot, spec.target), 340)
