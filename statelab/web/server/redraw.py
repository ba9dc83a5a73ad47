"""Which of a browser's panels to draw next, and what it already shows."""

import logging
import math
import time
from contextlib import nullcontext
from typing import NamedTuple

from engines.errors import InputError
from engines.stream import Frame
from statelab.figures.panel import Draw, encode, message
from statelab.runs.budget import BUDGET
from statelab.runs.foreground import FOREGROUND
from statelab.runs.source import UNEXPECTED
from statelab.web.state.visitor import Screen

TURN = 0.6  # seconds between the turns of the panels that do not keep up


class RedrawJob(NamedTuple):
    run: int
    frame: Frame
    panels: dict[str, Draw]
    is_first: bool  # the run's first picture, which a visitor is waiting for

    def draw(self) -> tuple[dict[str, str], float]:
        """The panels as JSON, and the processor time that they took."""
        started, texts = time.thread_time(), {}
        with FOREGROUND.answering() if self.is_first else nullcontext():
            for name, draw in self.panels.items():
                if not self.is_first:
                    FOREGROUND.give_way()
                texts[name] = _drawn(draw, self.frame)
        return texts, time.thread_time() - started


def _cannot_wait(_: str) -> None:
    """All visitors share the painters."""
    raise InputError("The server has no memory free for this figure just now. Reload the page to try again.")


def _drawn(draw: Draw, frame: Frame) -> str:
    try:
        with BUDGET.serving(_cannot_wait):
            return encode(draw(frame))
    except InputError as problem:
        return encode(message(str(problem), "error"))
    except Exception:
        logging.getLogger(__name__).exception("A panel failed")
        return encode(message(UNEXPECTED, "error"))


class _Shown(NamedTuple):
    draw: Draw
    frame: Frame
    text: str
    job: int


class RedrawSchedule:
    """A run at rest shows one frame in every panel, and a playing one in every panel in view.

    At full speed only the leading one keeps up, so that drawing leaves the processor to training.
    The panels that do not keep up take turns. In a crowd they all do, so that everybody soon sees something,
    but a run's first picture has every panel in view.
    """

    def __init__(self) -> None:
        self._visible: list[str] = []
        self._shown: dict[str, _Shown] = {}
        self._in_view = self._jobs = 0
        self._last_turn = 0.0
        self._run: int | None = None
        self.pictured: int | None = None  # the last run of which anything was drawn
        self._repeats: object = None

    def look_at(self, visible: list[str], in_view: int) -> None:
        """`visible` begins with the panels in view, the leading one first."""
        self._visible, self._in_view = visible, in_view
        self._shown = {name: self._shown[name] for name in visible if name in self._shown}

    def forget(self, name: str) -> None:
        self._shown.pop(name, None)

    def _last_drawn(self, name: str) -> int:
        return self._shown[name].job if name in self._shown else -1

    def next_job(self, screen: Screen) -> RedrawJob | None:
        slot, shown = screen.slot, self._shown
        if slot is None:
            return None
        run, repeats = slot.run, slot.repeats and (slot.repeats.number, slot.repeated, slot.repeats.error)
        number, frame = run.number, run.shown
        if (number, repeats) != (self._run, self._repeats):
            self._run, self._repeats = number, repeats
            self._last_turn = time.monotonic()
            shown.clear()
        if frame is None:
            return None
        wanted = {name: screen.panels[name] for name in self._visible if name in screen.panels}
        stale = [name for name, draw in wanted.items() if shown.get(name, ())[:2] != (draw, frame)]
        in_view, is_first = self._visible[: self._in_view], number != self.pictured
        if run.playing and run.rate:
            leading = in_view[:1] if run.speed == "full" else in_view
            now = [name for name in stale if name in leading or (name in in_view and name not in shown)]
            waiting = sorted(set(stale) - set(now), key=self._last_drawn)
            stale = now
            if waiting and time.monotonic() - self._last_turn >= TURN:
                stale, self._last_turn = [*now, waiting[0]], time.monotonic()
        if (crowding := FOREGROUND.crowding) > 1:
            next_in_turn = sorted(stale, key=self._last_drawn)[: math.ceil(len(stale) / crowding)]
            stale = [name for name in stale if name in next_in_turn or (is_first and name in in_view)]
        return RedrawJob(number, frame, {name: wanted[name] for name in stale}, is_first) if stale else None

    def record(self, job: RedrawJob, panels: dict[str, str]) -> dict[str, str]:
        """Note what was drawn, and return the panels that differ from what the browser shows."""
        changed = {
            name: text for name, text in panels.items() if name not in self._shown or self._shown[name].text != text
        }
        self._shown |= {name: _Shown(job.panels[name], job.frame, text, self._jobs) for name, text in panels.items()}
        self._jobs, self.pictured = self._jobs + 1, job.run
        return changed
