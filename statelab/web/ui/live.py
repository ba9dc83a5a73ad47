"""A run on a page: its controls, its live panels, and keeping what it found."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, Generic

import streamlit as st

from engines.errors import InputError
from engines.settings import Setting
from engines.stream import Report, Snapshot, Stream
from statelab import saved
from statelab.data.spec import DataSpec
from statelab.figures.film import Still, of_run
from statelab.figures.panel import Panel
from statelab.learners.learner import C, D, Learner, Result, S
from statelab.runs.history import F
from statelab.runs.run import Run, Start
from statelab.web.server.channel import stage
from statelab.web.state.links import PAUSED_AT
from statelab.web.state.visitor import Slot
from statelab.web.ui.component import mount, say
from statelab.web.ui.page import Page

_PAUSED_AT = Setting(0, "The paused step", "", 0, 10**9)


class Live(Generic[F]):
    """Creating one draws the controls."""

    def __init__(self, page: Page, slot: Slot[F]) -> None:
        self.page, self.slot, self.run = page, slot, slot.run
        page.screen.run = slot.run
        self._link_the_pause()
        mount(
            "transport",
            f"{page.name}-{bool(self.run.rate)}",
            "stage",
            batch=not self.run.rate,
            stage=stage(self.run),
        )
        self.frame = self.run.shown  # as this script run saw it; panels follow the run itself

    def _link_the_pause(self) -> None:
        """Go once to the step that a link names. From then on, the link names the step at which the run rests."""
        page, run = self.page, self.run
        if PAUSED_AT in page.form.values:
            step = page.value(PAUSED_AT, _PAUSED_AT)
            page.form.set(**{PAUSED_AT: None})
            if run.rate:
                run.pause_at(step)
        elif run.rate and run.shown and run.shown.step and not (run.playing or run.finished):
            page.shown[PAUSED_AT] = run.shown.step

    def _film(self, draw: Callable[[F], Panel], now: F) -> list[Still]:
        return of_run([frame for frame in self.run.history.frames if frame.step <= now.step], draw)

    def latest(self) -> F:
        """The frame on show when a download is clicked, which may be long after the script ran."""
        assert self.run.shown, "a download is offered only once there is a frame"
        return self.run.shown

    def panel(
        self,
        name: str,
        draw: Callable[[F], Panel],
        height: int | None = None,
        film: Callable[[F], list[Still]] | None = None,
    ) -> Any:
        """Returns what was clicked in the panel, if that caused this rerun. Its GIF shows the run, or else `film`."""
        self.page.screen.panels[name := f"{self.page.name}-{name}"] = draw
        self.page.screen.films[name] = film or partial(self._film, draw)
        return mount(
            "panel",
            name,
            "picked",
            id=name,
            film=bool(film or self.run.rate),
            height=height and round(height * (1.2 if self.page.presenting else 1)),
        )


def _slot(page: Page, name: str, identity: Hashable, make: Callable[[], Slot[F]]) -> Slot[F]:
    """The visitor's run of that name, started anew if what defines it has changed."""
    old = page.visitor.slots.get(name)
    if old and old.identity == identity:
        return old
    shelved = page.visitor.shelved.pop(name, None)
    new = page.visitor.slots[name] = shelved if shelved and shelved.identity == identity else make()
    new.about = page.about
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
    start: Start[F],
    rate: float | None = None,
    playing: bool = True,
    name: str = "",
    skip: int = 0,
) -> Live[F]:
    """Any stream. `name` tells a page's runs apart, and a new run begins `skip` frames in."""

    def make() -> Slot[F]:
        run = Run(start, rate, playing)
        if skip:
            run.step(skip)
        return Slot(identity, run)

    return Live(page, _slot(page, page.name + name, identity, make))


def _reopened(page: Page, spec: DataSpec[D] | None, config: C | None) -> Result[Any] | None:
    """The run that was reopened on this page, unless the visitor has since chosen other settings or data."""
    result = page.visitor.reopened.get(page.name)
    if result is None or result.snapshot.config != config or result.spec.link["data"] != page.shown.get("data"):
        return None
    if spec and not spec.SLOW and spec.load().fingerprint != result.fingerprint:
        return None
    return result


def train(
    page: Page, learner: Learner[D, C, S], spec: DataSpec[D] | None, config: C | None, rate: float | None
) -> Live[S] | None:
    """Train live. A reopened run is shown in place of a new one, and continues if its data is there."""
    reopened = _reopened(page, spec, config)
    named = spec or (reopened.spec if reopened else None)
    if config is None or named is None:
        return None
    first: S | None = reopened.snapshot if reopened else None
    fingerprint = reopened.fingerprint if reopened else ""

    run: Run[S]

    def start(report: Report) -> Stream[S]:
        nonlocal fingerprint
        assert spec
        data = spec.load(report)
        if reopened and data.fingerprint != reopened.fingerprint:
            raise InputError("This is not the data that the saved run learned from, so it cannot continue.")
        fingerprint = data.fingerprint
        return learner.train_live(data, config, run.first)

    def make() -> Slot[S]:
        nonlocal run
        run = Run(start if spec else None, rate, playing=not reopened, first=first)
        return Slot(identity, run, lambda: Result(learner, named, fingerprint, run.shown) if run.shown else None)

    identity = (spec, config, reopened)
    live = Live(page, _slot(page, page.name, identity, make))
    if result := live.slot.result():
        if data_set := page.visitor.shelf.get(page.about):
            data_set.fingerprints.add(result.fingerprint)
        with page.actions, st.popover("Keep"):
            _keeping(page, lambda: live.slot.result() or result, result.command)
    return live


def download_run(result: Callable[[], Result[Snapshot]], key: str) -> None:
    st.download_button(
        "Save as .statelab", lambda: saved.to_bytes(result()), "run.statelab", key=key, on_click="ignore"
    )


def _keeping(page: Page, result: Callable[[], Result[Snapshot]], command: str) -> None:
    with st.container(horizontal=True):
        pinning = st.button("Pin for comparison")
        download_run(result, "save")
    if pinning:
        with page.attempt():
            page.visitor.pin(result())
            say(f"Pinned. Tuning › Compare now has {len(page.visitor.pins)}.")
    st.caption("This command repeats the run:")
    st.code(command, "bash", wrap_lines=True, width=420)
