"""Everything that belongs to one browser tab. It outlives page switches, reloads and disconnects."""

import math
import re
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

from engines import limits
from engines.errors import InputError
from engines.settings import Config, Setting
from engines.stream import Frame, Snapshot
from statelab.data.folder.offering import FOLDER
from statelab.data.sets import Shelf
from statelab.figures.film import Still
from statelab.figures.panel import Draw, Panel
from statelab.learners.learner import Result
from statelab.runs.budget import ASK_AGAIN
from statelab.runs.history import size_of
from statelab.runs.pool import Pool
from statelab.runs.run import LiveRun
from statelab.web.state.form import Form, Move, is_private
from statelab.web.state.new_data import NewData
from statelab.web.state.slot import Slot

KEPT_AFTER_LEAVING = 120.0  # seconds after which a tab with no connection is absent
MOST_ABSENT = 10  # that a private server keeps; a shared one keeps none
MOST_VISITORS = 300
MOST_PINS = 8
_GRACE = 3.0  # seconds that runs go on with no connection
_WAIT_SHOWN = 1.0  # seconds after the last word of it
_REPLACED_PER_COLLECTION = 4
_MOST_EARLIER = 4
_EARLIER_BYTES = 64 * limits.MB
_TOKEN = re.compile(r"[A-Za-z0-9_-]{32}")


@dataclass
class Screen:
    """What the open page shows live: one run, how to draw each panel from its frame, and the sliders."""

    slot: Slot[Any] | None = None
    panels: dict[str, Draw] = field(default_factory=dict)
    films: dict[str, Callable[[Any], Iterator[Still]]] = field(default_factory=dict)  # GIFs, from the frame on show
    still_panels: dict[str, Panel] = field(default_factory=dict)  # figures that follow no run, for their downloads
    curves: list[Draw] = field(default_factory=list)  # the figures that get a band from five seeds
    page: str = ""
    sliders: dict[str, Setting] = field(default_factory=dict)

    @property
    def run(self) -> LiveRun[Any] | None:
        return self.slot.run if self.slot else None

    def clear(self) -> None:
        self.slot, self.panels, self.films, self.curves = None, {}, {}, []
        self.still_panels = {}


class Visitor:
    def __init__(self) -> None:
        self.token = secrets.token_urlsafe(24)
        self.forms: dict[str, Form] = {}
        self.slots: dict[str, Slot[Any]] = {}  # the one last on show comes last
        self.changing = threading.Lock()  # the page's script and the live connection both replace runs
        self.shelved: dict[str, Slot[Any]] = {}  # the batch that each slot held before
        self.shelf = Shelf(FOLDER)
        self.downloads: set[str] = set()  # the corpora that the visitor asked to fetch
        self.pins: list[Result[Snapshot]] = []
        self.earlier: list[Result[Snapshot]] = []  # results that a change of settings replaced, newest first
        self.run_names: WeakKeyDictionary[Result[Snapshot], str] = WeakKeyDictionary()  # those that were typed
        self.reopened: dict[str, Result[Snapshot]] = {}  # by page
        self.new_data: dict[str, NewData] = {}  # by page
        self.shell = Form()  # the lesson and the presentation mode
        self.screen = Screen()
        self.next_screen = self.screen  # the one that the page's script is filling
        self.replaced = 0  # runs dropped since the last collection
        self.served, self.sockets, self.seen = 0.0, 0, time.monotonic()
        self.touched = self.seen  # when a widget or a control was last used
        self.sessions: set[str] = set()  # Streamlit's, one for each load of the page
        self.notice = ""  # of what the server had to drop, until it is dismissed
        self.part_names: WeakKeyDictionary[object, str] = WeakKeyDictionary()  # in the tab's copy: see `tab_copy`
        self.handed_back: dict[str, bytes] | None = None  # the parts of that copy, while the tab is returning it
        self._wait = "", 0.0

    def form(self, page: str) -> Form:
        return self.forms.setdefault(page, Form())

    def delete(self, key: str) -> None:
        """Free a data set, and the live runs that hold its data. Pinned runs hold none."""
        self.shelf.remove(key)
        for form in self.forms.values():
            form.forget(key)
        self.new_data = {page: new for page, new in self.new_data.items() if new.data_set != key}
        self.slots = {name: slot for name, slot in self.slots.items() if slot.about != key}
        self.shelved = {name: slot for name, slot in self.shelved.items() if slot.about != key}
        self.replaced += _REPLACED_PER_COLLECTION

    @property
    def has_typed(self) -> bool:
        return any(form.has_typed for form in self.forms.values())

    def delete_typed(self) -> None:
        for form in self.forms.values():
            form.forget_typed()

    def delete_kept_runs(self) -> None:
        self.pins, self.earlier, self.reopened = [], [], {}

    @property
    def has_earlier_runs(self) -> bool:
        return bool(self.earlier or self.shelved or any(slot.ghost for slot in list(self.slots.values())))

    def forget_earlier_runs(self) -> None:
        for slot in [*self.slots.values(), *self.shelved.values()]:
            slot.ghost = None
        self.earlier, self.shelved = [], {}

    @property
    def has_data(self) -> bool:
        return bool(len(self.shelf) or self.shelf.class_work.files or self.pins or self.reopened or self.new_data)

    def forget_data(self) -> None:
        """With the runs that hold it. Each part is emptied in place, since Streamlit's widgets may hold on to it."""
        for slot in list(self.slots.values()):
            if is_private(slot.about) or slot.reopened:
                self._close(slot)
        for data_set in self.shelf:
            self.delete(data_set.key)
        self.shelf.remove_class_work()
        self.forget_earlier_runs()
        self.pins.clear()
        self.new_data.clear()
        self.reopened = {}
        self.screen.clear()
        self.next_screen.clear()
        ended_sessions.update(self.sessions)

    def forget_everything(self) -> None:
        self.forget_data()
        for slot in list(self.slots.values()):
            self._close(slot)

    def _close(self, slot: Slot[Any]) -> None:
        with self.changing:
            self.slots = {name: other for name, other in self.slots.items() if other is not slot}
        for run in slot.runs:
            run.close()

    @property
    def idle(self) -> float:
        return time.monotonic() - self.touched

    @property
    def is_absent(self) -> bool:
        """Its tab is closed, or will bring its own copy when it returns."""
        return not self.sockets and time.monotonic() - self.seen > KEPT_AFTER_LEAVING

    @property
    def is_training(self) -> bool:
        return any(run.due < math.inf for run in self.active_runs())

    def tell_of_wait(self, note: str) -> None:
        """For as long as this is repeated, the page says that a script, an upload or a download is waiting."""
        self.touched = time.monotonic()
        self._wait = note, self.touched + _WAIT_SHOWN

    def pause(self, note: str) -> None:
        """Wait a moment for memory, with the note on the page."""
        self.tell_of_wait(note)
        self.seen = time.monotonic()
        time.sleep(ASK_AGAIN)

    @property
    def wait(self) -> str:
        note, until = self._wait
        return note if time.monotonic() < until else ""

    @property
    def runs(self) -> list[LiveRun[Frame]]:
        return [run for slot in list(self.slots.values()) for run in slot.runs]

    def active_runs(self) -> list[LiveRun[Frame]]:
        return self.runs if self.sockets or time.monotonic() - self.seen < _GRACE else []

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
            or sum(size_of(pin.snapshot) for pin in (*self.pins, result)) > limits.in_force().run_bytes // 2
        ):
            raise InputError("There is no room for another pinned run. Remove one on the Compare page.")
        self.pins.append(result)


_visitors: dict[str, Visitor] = {}
ended_sessions: set[str] = set()  # Streamlit's, whose files nobody needs any more


def everybody() -> list[Visitor]:
    return list(_visitors.values())


POOL = Pool(everybody)


def admit(token: str = "") -> Visitor:
    """An open tab that the server has forgotten keeps its `token`, and is to hand back its copy of its work."""
    if len(_visitors) >= MOST_VISITORS:
        raise InputError(f"This server already has {MOST_VISITORS} visitors. Try again in a few minutes.")
    visitor = Visitor()
    if _TOKEN.fullmatch(token):
        visitor.token, visitor.handed_back = token, {}
    return _visitors.setdefault(visitor.token, visitor)


def forget(visitor: Visitor) -> None:
    _visitors.pop(visitor.token, None)
    visitor.forget_everything()


def find(token: str) -> Visitor | None:
    return _visitors.get(token)


def connected() -> int:
    return sum(1 for visitor in everybody() if visitor.sockets)


def in_session(session: str) -> Visitor | None:
    return next((visitor for visitor in everybody() if session in visitor.sessions), None)


def watching() -> int:
    return sum(1 for visitor in everybody() if visitor.sockets and visitor.screen.run and visitor.screen.run.playing)


def tidy_up() -> bool:
    """Forget the absent. Returns whether they, or replaced runs, have left enough garbage to collect."""
    visitors = everybody()
    last_seen_first = sorted((each for each in visitors if each.is_absent), key=lambda each: -each.seen)
    gone = last_seen_first if limits.in_force().is_shared else last_seen_first[MOST_ABSENT:]
    for visitor in gone:
        forget(visitor)
    has_garbage = bool(gone) or sum(visitor.replaced for visitor in visitors) >= _REPLACED_PER_COLLECTION
    for visitor in visitors if has_garbage else ():
        visitor.replaced = 0
    return has_garbage
