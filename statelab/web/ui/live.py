"""A run on a page: its controls, its live panels, and keeping what it found."""

import itertools
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from typing import Any, Generic

import streamlit as st

from engines.settings import Config, Setting
from engines.stream import Report, Snapshot, Stream
from statelab.data.spec import DataSpec
from statelab.figures.experiments.changes import WordedMeasure
from statelab.figures.film import Still, of_run
from statelab.figures.panel import Panel
from statelab.learners.learner import C, D, Learner, Result, S
from statelab.runs.history import F
from statelab.runs.run import LiveRun
from statelab.runs.source import Start
from statelab.web.server.channel import stage
from statelab.web.state.links import PAUSED_AT
from statelab.web.state.slot import Slot
from statelab.web.state.training import Training
from statelab.web.state.visitor import Visitor
from statelab.web.ui import comparing, folds
from statelab.web.ui.component import mount, say
from statelab.web.ui.keeping import keeping
from statelab.web.ui.page import Page

ClickedPoint = Sequence[float]  # x and y

RATE = 20  # frames a second at normal speed
_PAUSED_AT = Setting(0, "The paused step", "", 0, 10**9)


@st.fragment
def _transport(key: str, calls: Iterator[int], **data: Any) -> None:
    """The controls. When the run reaches a new stage, they call this fragment again, and it reruns the page.

    A fragment waits its turn. A plain rerun would cut short the one that is answering a click, and lose the click.
    """
    if next(calls):
        st.rerun()
    mount("transport", key, "stage", **data)


class Live(Generic[F]):
    """Creating one draws the controls."""

    def __init__(self, page: Page, slot: Slot[F], waits: bool = False) -> None:
        self.page, self.slot = page, slot
        self._waits = waits  # for Play, when its page is opened
        page.screen.slot = slot
        self._link_the_pause()
        _transport(
            f"{page.name}-{bool(self.run.rate)}",
            itertools.count(),
            batch=not self.run.rate,
            repeatable=bool(slot.start and slot.as_result),
            stage=stage(self.run),
        )
        self.frame = self.run.shown  # as this script run saw it; panels follow the run itself

    @property
    def run(self) -> LiveRun[F]:
        """A slider replaces it with no run of the script."""
        return self.slot.run

    def _link_the_pause(self) -> None:
        """Go once to the step that a link names. From then on, the link names the step at which the run rests.

        It need not name the end of a run that plays by itself.
        """
        page, run = self.page, self.run
        if PAUSED_AT in page.form.values:
            step = page.value(PAUSED_AT, _PAUSED_AT)
            page.form.set(**{PAUSED_AT: None})
            if run.rate:
                run.pause_at(step)
                page.shown[PAUSED_AT] = step
            return
        is_paused = not (run.playing or run.is_hurrying)
        if run.rate and run.shown and is_paused and (self._waits or not run.finished):
            page.shown[PAUSED_AT] = run.shown.step

    def _film(self, draw: Callable[[F], Panel], now: F) -> Iterator[Still]:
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
        film: Callable[[F], Iterator[Still]] | None = None,
        **data: Any,
    ) -> Any:
        """Returns what was clicked in the panel, if that caused this rerun. Its GIF shows the run, or else `film`."""
        self.page.screen.panels[name := f"{self.page.name}-{name}"] = draw
        self.page.screen.films[name] = film or partial(self._film, draw)
        if folds.is_out_of_sight():
            return None
        return mount(
            "panel",
            name,
            "picked",
            id=name,
            film=bool(film or self.run.rate),
            height=height and round(height * (1.2 if self.page.presenting else 1)),
            **data,
        )

    def clickable(
        self, name: str, draw: Callable[[F], Panel], height: int, hear: Callable[[ClickedPoint], None]
    ) -> None:
        """A picture of a plane. However fast it is clicked, `hear` gets each place once, before the page is drawn."""
        form, state = self.page.form, f"panel-{self.page.name}-{name}"

        def clicked() -> None:
            for click in st.session_state.get(state, {}).get("picked") or ():
                if click["number"] > form.moves[name]:
                    form.moves[name] = click["number"]
                    hear(click["place"])

        self.panel(name, draw, height, on_event=clicked, clicksHeard=form.moves[name])

    def row(self, widths: Sequence[int], height: int, **panels: Callable[[F], Panel]) -> list[Any]:
        """Named panels side by side. Returns what was clicked in each."""
        clicks = []
        for column, (name, draw) in zip(st.columns(widths), panels.items(), strict=True):
            with column:
                clicks.append(self.panel(name, draw, height))
        return clicks

    def ghosted(self, draw: Callable[[F], Panel]) -> Callable[[F], Panel]:
        """The same plot, with the previous run behind it."""
        return comparing.overlaid(self.slot, draw)

    def banded(self, draw: Callable[[F], Panel]) -> Callable[[F], Panel]:
        """A plot over time, with the previous run behind it, and the band of five seeds once that is asked for."""
        self.page.screen.curves.append(draw)
        return self.ghosted(draw)


def _slot(
    page: Page,
    name: str,
    identity: Hashable,
    make: Callable[[], Slot[F]],
    config: Config | None = None,
    reopened: Result[Snapshot] | None = None,
) -> Slot[F]:
    """The visitor's run of that name, started anew if what defines it has changed."""
    visitor = page.visitor
    with visitor.changing:
        old = visitor.slots.get(name)
        if old and old.identity == identity and (page.is_behind or (old.config, old.reopened) == (config, reopened)):
            new = old
        else:
            shelved = visitor.shelved.pop(name, None)
            new = shelved if shelved and shelved.identity == identity else make()
            new.about, new.config, new.reopened = page.about, config, reopened
        visitor.slots = {other: slot for other, slot in visitor.slots.items() if other != name} | {name: new}
    if old and new is not old:
        _take_over(visitor, name, old, new)
    return new


def _take_over(visitor: Visitor, name: str, old: Slot[F], new: Slot[F]) -> None:
    visitor.replaced += 1
    new.run.set_speed(old.run.speed)
    if old.identity == new.identity and new.run.rate:
        new.ghost = old.as_ghost()
    if (result := old.result()) and result.snapshot.step:
        visitor.retire(result)
        if not new.ghost:
            st.toast("The previous result is kept under Your work › Compare.")
    elif old.run.shown and old.run.shown.step and not old.run.rate:
        visitor.shelved[name] = old
        st.toast("The previous result comes back if you restore its settings.")


def follow(
    page: Page, identity: Hashable, start: Start[F], rate: float | None = None, playing: bool = True, name: str = ""
) -> Live[F]:
    """Any stream. `name` tells a page's runs apart. Visitors share a batch whose link holds all of it."""
    key = (page.name, name, identity) if page.is_public and not rate else None
    slot = _slot(page, page.name + name, identity, lambda: Slot(identity, LiveRun(start, rate, playing, key=key)))
    return Live(page, slot)


def step_through(page: Page, config: C, start: Callable[[C, Report], Stream[F]], rate: float, skip: int) -> Live[F]:
    """A stream that depends on a config alone, and follows its sliders. A new run waits, `skip` frames in."""

    def make() -> Slot[F]:
        run = LiveRun(partial(start, config), rate, playing=False)
        run.step(skip)
        return Slot(None, run, start=start)

    return Live(page, _slot(page, page.name, None, make, config), waits=True)


def _are_alike(learner: Learner[Any, Any, Any], kept: Config, chosen: Config) -> bool:
    """In the settings that the learner uses. A page has no box for the others."""
    used = (name for name in kept.settings() if name not in learner.unused_settings)
    return all(chosen.values().get(name) == getattr(kept, name) for name in used)


def _reopened(page: Page, spec: DataSpec[D] | None, config: C | None) -> Result[Any] | None:
    """The run that was reopened on this page, unless the visitor has since chosen other settings or data."""
    result = page.visitor.reopened.get(page.name)
    if result is None or config is None or result.spec.link["data"] != page.shown.get("data"):
        return None
    if not _are_alike(result.learner, result.snapshot.config, config):
        return None
    if spec and not spec.SLOW and spec.load().fingerprint != result.fingerprint:
        return None
    return result


def train(
    page: Page,
    learner: Learner[D, C, S],
    spec: DataSpec[D] | None,
    config: C | None,
    rate: float | None = RATE,
    measures: Sequence[WordedMeasure] = (),
) -> Live[S] | None:
    """Train live, or with no `rate` as a batch. The `measures` say what a change of settings did.

    A reopened run is shown in place of a new one, and continues if its data is there.
    """
    reopened = _reopened(page, spec, config)
    named: DataSpec[Any] | None = spec or (reopened.spec if reopened else None)
    if config is None or named is None:
        return None

    def make() -> Slot[S]:
        is_shared = page.is_public and not reopened
        fingerprint = reopened.fingerprint if reopened else ""
        training = Training.public(learner, named) if is_shared else Training(learner, named, fingerprint)
        shared_as = (training, rate) if is_shared else None

        def resume(report: Report) -> Stream[S]:
            return training.start(config, report, run.first)

        run: LiveRun[S]
        if reopened:
            run = LiveRun(resume if spec else None, rate, playing=False, first=reopened.snapshot)
        else:
            run = LiveRun(partial(training.start, config), rate, key=shared_as and (shared_as, config))
        steered = training.start if spec and rate else None
        return Slot(identity, run, training.result, start=steered, shared_as=shared_as)

    if (origin := page.form.origin) and origin.data == named.link and _are_alike(learner, origin.config, config):
        with page.notices.container():  # or the controls would move as it goes, and Streamlit drop their request
            say(origin.words)
    identity = spec if rate else (spec, config)
    live = Live(page, _slot(page, page.name, identity, make, config, reopened))
    if measures:
        with page.subtitle:
            live.panel("change", partial(comparing.change_line, live.slot, measures))
    if result := live.slot.result():
        if data_set := page.visitor.shelf.get(page.about):
            data_set.fingerprints.add(result.fingerprint)
        with page.actions, folds.popover("Keep", "keep"):
            if not folds.is_out_of_sight():
                keeping(page, live.slot, spec, result)
    return live
