"""A run on a page: its controls, its live panels, and keeping what it found."""

from collections.abc import Callable, Hashable
from typing import Any

import streamlit as st

from engines.errors import InputError
from engines.settings import Config
from engines.stream import Report, Stream
from statelab import saved
from statelab.figures.panel import Panel
from statelab.learners import LEARNERS, Result
from statelab.runs.run import Run, Start
from statelab.sources import Source
from statelab.web.channel import stage
from statelab.web.component import mount, say
from statelab.web.page import Page
from statelab.web.visitor import Slot


class Live:
    """Creating one draws the controls."""

    def __init__(self, page: Page, slot: Slot) -> None:
        self.page, self.slot, self.run = page, slot, slot.run
        page.screen.run = slot.run
        mount(
            "transport",
            f"{page.name}-{bool(self.run.rate)}",
            "stage",
            batch=not self.run.rate,
            stage=stage(self.run),
        )
        self.frame: Any = self.run.shown  # as this script run saw it; panels follow the run itself

    def panel(self, name: str, draw: Callable[[Any], Panel], height: int | None = None) -> Any:
        """Returns what was clicked in the panel, if that caused this rerun."""
        self.page.screen.panels[name := f"{self.page.name}-{name}"] = draw
        return mount(
            "panel",
            name,
            "picked",
            id=name,
            height=height and round(height * (1.2 if self.page.presenting else 1)),
        )


def _slot(page: Page, name: str, identity: Hashable, make: Callable[[], Slot]) -> Slot:
    """The visitor's run of that name, started anew if what defines it has changed."""
    old = page.visitor.slots.get(name)
    if old and old.identity == identity:
        return old
    shelved = page.visitor.shelved.pop(name, None)
    new = page.visitor.slots[name] = shelved if shelved and shelved.identity == identity else make()
    if old:
        page.visitor.replaced += 1
        new.run.set_speed(old.run.speed)
        if (result := old.result()) and result.snapshot.step:
            page.visitor.retire(result)
            st.toast("The previous result is kept under Tuning › Compare.")
        elif old.run.shown and old.run.shown.step and not old.run.rate:
            page.visitor.shelved[name] = old
            st.toast("The previous result comes back if you restore its settings.")
    return new


def follow(
    page: Page,
    identity: Hashable,
    start: Start,
    rate: float | None = None,
    playing: bool = True,
    name: str = "",
    skip: int = 0,
) -> Live:
    """Any stream. `name` tells a page's runs apart, and a new run begins `skip` frames in."""

    def make() -> Slot:
        run = Run(start, rate, playing)
        if skip:
            run.step(skip)
        return Slot(identity, run)

    return Live(page, _slot(page, page.name + name, identity, make))


def train(
    page: Page,
    learner_name: str,
    source: Source | None,
    config: Config | None,
    rate: float | None,
    **options: Any,
) -> Live | None:
    """Train live. A reopened run is shown in place of a new one, and continues if its data is there."""
    learner, reopened = LEARNERS[learner_name], page.visitor.reopened.get(page.name)
    if reopened and (
        reopened.snapshot.config != config or (source and source.content not in ("", reopened.fingerprint))
    ):
        reopened = None
    if config is None or not (source or reopened):
        return None
    first = reopened.snapshot if reopened else None
    trained_on = {"fingerprint": reopened.fingerprint if reopened else ""}

    def start(report: Report) -> Stream[Any]:
        assert source
        data = source.load(report)
        if reopened and data.fingerprint != reopened.fingerprint:
            raise InputError("This is not the data that the saved run learned from, so it cannot continue.")
        trained_on["fingerprint"] = data.fingerprint
        return learner.train(data, config, first, **options)

    def make() -> Slot:
        run = Run(start if source else None, rate, playing=not reopened, first=first)
        origin = source.origin if source else reopened.origin  # type: ignore[union-attr]
        return Slot(identity, run, lambda: run.shown and Result(learner, origin, trained_on["fingerprint"], run.shown))

    identity = (source, config, reopened)
    live = Live(page, _slot(page, page.name, identity, make))
    if result := live.slot.result():
        with page.actions, st.popover("Keep"):
            keeping(page, live.slot.result, result.command)
    return live


def download_run(result: Callable[[], Any], key: str) -> None:
    st.download_button(
        "Save as .statelab", lambda: saved.to_bytes(result()), "run.statelab", key=key, on_click="ignore"
    )


def keeping(page: Page, result: Callable[[], Any], command: str) -> None:
    with st.container(horizontal=True):
        pinning = st.button("Pin for comparison")
        download_run(result, "save")
    if pinning:
        with page.attempt():
            page.visitor.pin(result())
            say(f"Pinned. Tuning › Compare now has {len(page.visitor.pins)}.")
    st.caption("This command repeats the run:")
    st.code(command, "bash", wrap_lines=True, width=420)
