"""Everything that belongs to one browser tab. It outlives page switches and brief disconnects."""

import gc
import secrets
import threading
import time
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from engines import limits
from engines.errors import InputError
from engines.files.upload import Upload
from engines.memo import Memo
from engines.stream import Frame, Snapshot
from statelab.data.spec import Data, DataSpec
from statelab.figures.panel import Panel
from statelab.learners.learner import Result
from statelab.runs.history import F, size_of
from statelab.runs.pool import Pool
from statelab.runs.run import Run

Spec = TypeVar("Spec", bound=DataSpec[Data])
Draw = Callable[[Any], Panel]  # each takes the frames of its own kind of run

KEPT_AFTER_LEAVING = 120.0  # seconds; as long as Streamlit keeps the session
MOST_VISITORS = 300
MOST_PINS = 8
_GRACE = 3.0  # seconds that runs go on with no connection
_REPLACED_PER_COLLECTION = 4
_MOST_EARLIER = 4
_EARLIER_BYTES = 64 * limits.MB


@dataclass
class Form:
    """A page's settings. Values from a link are text until a widget has checked them."""

    values: dict[str, Any] = field(default_factory=dict)
    revisions: Counter[str] = field(default_factory=Counter)  # a widget takes a new value with a new key
    link_problems: list[str] = field(default_factory=list)
    unchecked: set[str] = field(default_factory=set)
    from_link: bool = False  # and untouched since
    drafts: dict[str, str] = field(default_factory=dict)  # what was typed for each kind of data; never replaced
    switched_from: str = ""  # the kind of data that the visitor has just left

    def set(self, **values: Any) -> None:
        """None returns a setting to its default."""
        self.revisions.update(values.keys())
        self.values = {name: value for name, value in (self.values | values).items() if value is not None}

    def replace(self, values: dict[str, Any]) -> None:
        self.set(**dict.fromkeys(self.values) | values)
        self.link_problems, self.from_link = [], False


@dataclass
class Slot(Generic[F]):
    """A run, and what it was started with."""

    identity: Hashable
    run: Run[F]
    result: Callable[[], Result[Snapshot] | None] = lambda: None


@dataclass
class Screen:
    """What the open page shows live: one run, and how to draw each panel from its frame."""

    run: Run[Any] | None = None
    panels: dict[str, Draw] = field(default_factory=dict)


class Visitor:
    def __init__(self) -> None:
        self.token = secrets.token_urlsafe(24)
        self.forms: dict[str, Form] = {}
        self.slots: dict[str, Slot[Any]] = {}
        self.shelved: dict[str, Slot[Any]] = {}  # the batch that each slot held before
        self.uploads: dict[str, tuple[Upload, ...]] = {}
        self.downloads: set[str] = set()  # the corpora that the visitor asked to fetch
        self._specs = Memo(6)
        self.pins: list[Result[Snapshot]] = []
        self.earlier: list[Result[Snapshot]] = []  # results that a change of settings replaced, newest first
        self.reopened: dict[str, Result[Snapshot]] = {}  # by page
        self.shell = Form()  # the lesson and the presentation mode
        self.screen = Screen()
        self.replaced = 0  # runs dropped since the last collection
        self.served, self.sockets, self.seen = 0.0, 0, time.monotonic()

    def form(self, page: str) -> Form:
        return self.forms.setdefault(page, Form())

    def remembered(self, spec: Spec) -> Spec:
        """The equal spec from an earlier run of the page's script, if there is one, since it has read its files."""
        return self._specs.get(spec, lambda: spec)

    def active_runs(self) -> list[Run[Frame]]:
        present = self.sockets or time.monotonic() - self.seen < _GRACE
        return [slot.run for slot in list(self.slots.values())] if present else []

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
