"""Everything that belongs to one browser tab. It outlives page switches, reloads and brief disconnects."""

import gc
import secrets
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

from engines import limits
from engines.errors import InputError
from engines.settings import Config, Setting
from engines.stream import Frame, Snapshot
from statelab.figures.film import Still
from statelab.learners.learner import Result
from statelab.runs.history import size_of
from statelab.runs.pool import Pool
from statelab.runs.repeats import Draw
from statelab.runs.run import Run
from statelab.web.state.data_sets import Shelf
from statelab.web.state.form import Form, Move
from statelab.web.state.slot import Slot

KEPT_AFTER_LEAVING = 120.0  # seconds; as long as Streamlit keeps the session
MOST_VISITORS = 300
MOST_PINS = 8
_GRACE = 3.0  # seconds that runs go on with no connection
_REPLACED_PER_COLLECTION = 4
_MOST_EARLIER = 4
_EARLIER_BYTES = 64 * limits.MB


@dataclass
class Screen:
    """What the open page shows live: one run, how to draw each panel from its frame, and the sliders."""

    slot: Slot[Any] | None = None
    panels: dict[str, Draw] = field(default_factory=dict)
    films: dict[str, Callable[[Any], list[Still]]] = field(default_factory=dict)  # for GIFs, from the frame on show
    curves: list[Draw] = field(default_factory=list)  # the figures that get a band from five seeds
    page: str = ""
    sliders: dict[str, Setting] = field(default_factory=dict)

    @property
    def run(self) -> Run[Any] | None:
        return self.slot.run if self.slot else None


class Visitor:
    def __init__(self) -> None:
        self.token = secrets.token_urlsafe(24)
        self.forms: dict[str, Form] = {}
        self.slots: dict[str, Slot[Any]] = {}  # the one last on show comes last
        self.changing = threading.Lock()  # the page's script and the live connection both replace runs
        self.shelved: dict[str, Slot[Any]] = {}  # the batch that each slot held before
        self.shelf = Shelf()
        self.downloads: set[str] = set()  # the corpora that the visitor asked to fetch
        self.pins: list[Result[Snapshot]] = []
        self.earlier: list[Result[Snapshot]] = []  # results that a change of settings replaced, newest first
        self.run_names: WeakKeyDictionary[Result[Snapshot], str] = WeakKeyDictionary()  # those that were typed
        self.reopened: dict[str, Result[Snapshot]] = {}  # by page
        self.shell = Form()  # the lesson and the presentation mode
        self.screen = Screen()
        self.replaced = 0  # runs dropped since the last collection
        self.served, self.sockets, self.seen = 0.0, 0, time.monotonic()

    def form(self, page: str) -> Form:
        return self.forms.setdefault(page, Form())

    def delete(self, key: str) -> None:
        """Free a data set, and the live runs that hold its data. Pinned runs hold none."""
        self.shelf.remove(key)
        for form in self.forms.values():
            form.forget(key)
        self.slots = {name: slot for name, slot in self.slots.items() if slot.about != key}
        self.shelved = {name: slot for name, slot in self.shelved.items() if slot.about != key}
        self.replaced += _REPLACED_PER_COLLECTION

    def delete_typed(self) -> None:
        for form in self.forms.values():
            form.forget_typed()

    def delete_kept_runs(self) -> None:
        self.pins, self.earlier, self.reopened = [], [], {}

    def active_runs(self) -> list[Run[Frame]]:
        present = self.sockets or time.monotonic() - self.seen < _GRACE
        return [run for slot in list(self.slots.values()) for run in slot.runs] if present else []

    def slide(self, screen: Screen, move: Move) -> None:
        """Take a slider's value, and let the run follow it. The page's script, when it next runs, reports any fault."""
        spec, form, slot = screen.sliders.get(move.name), self.form(screen.page), screen.slot
        with self.changing:
            if spec is None or move.page != screen.page or move.number <= form.moves[move.name]:
                return
            form.moves[move.name] = move.number
            try:
                value = spec.check(move.value)
            except InputError as problem:
                form.link_problems = [str(problem)]
                return
            form.enter(move.name, value)
            if slot and slot.start and slot.config and slot in self.slots.values():
                with suppress(InputError):  # the value does not go with the other settings
                    self._tune(slot, slot.config.with_settings(**{move.name: value}), move)

    def _tune(self, slot: Slot[Any], config: Config, move: Move) -> None:
        if config == slot.config:
            return
        if move.drag != slot.drag and (result := slot.result()) and result.snapshot.step:
            self.retire(result)
        slot.tune(config, move.drag)

    def retire(self, result: Result[Snapshot]) -> None:
        self.earlier = [result, *self.earlier][:_MOST_EARLIER]
        while len(self.earlier) > 1 and sum(size_of(kept.snapshot) for kept in self.earlier) > _EARLIER_BYTES:
            self.earlier.pop()

    def pin(self, result: Result[Snapshot]) -> None:
        if any(pinned.snapshot is result.snapshot for pinned in self.pins):
            return
        if (
            len(self.pins) >= MOST_PINS
            or sum(size_of(pin.snapshot) for pin in (*self.pins, result)) > limits.RUN_BYTES // 2
        ):
            raise InputError("There is no room for another pinned run. Remove one on the Compare page.")
        self.pins.append(result)


_visitors: dict[str, Visitor] = {}
POOL = Pool(lambda: list(_visitors.values()))


def admit() -> Visitor:
    if len(_visitors) >= MOST_VISITORS:
        raise InputError(f"This server already has {MOST_VISITORS} visitors. Try again in a few minutes.")
    visitor = Visitor()
    _visitors[visitor.token] = visitor
    return visitor


def find(token: str) -> Visitor | None:
    return _visitors.get(token)


def watching() -> int:
    return sum(
        bool(visitor.sockets and visitor.screen.run and visitor.screen.run.playing)
        for visitor in list(_visitors.values())
    )


def tidy_up() -> None:
    """Forget the absent, and free their runs and the replaced ones, which are in cycles with their panels."""
    now, visitors = time.monotonic(), list(_visitors.values())
    gone = [visitor for visitor in visitors if not visitor.sockets and now - visitor.seen > KEPT_AFTER_LEAVING]
    for visitor in gone:
        del _visitors[visitor.token]
    if gone or sum(visitor.replaced for visitor in visitors) >= _REPLACED_PER_COLLECTION:
        for visitor in visitors:
            visitor.replaced = 0
        threading.Thread(target=gc.collect, daemon=True).start()
