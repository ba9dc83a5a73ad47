"""Which of a browser's panels to draw next, and what it already shows."""

import logging
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from engines.errors import InputError
from statelab.figures.panel import Panel, encode, message
from statelab.runs.run import UNEXPECTED
from statelab.web.visitor import Screen

Draw = Callable[[Any], Panel]
_FRAMES_PER_TURN = 4
LULL = 0.4  # seconds without a new frame, after which the next turn does not wait for one


class Job(NamedTuple):
    run: int
    frame: Any
    panels: dict[str, Draw]

    def paint(self) -> tuple[dict[str, str], float]:
        """The panels as JSON, and the processor time that they took."""
        started = time.thread_time()
        return {name: _paint(draw, self.frame) for name, draw in self.panels.items()}, time.thread_time() - started


def _paint(draw: Draw, frame: Any) -> str:
    try:
        return encode(draw(frame))
    except InputError as problem:
        return encode(message(str(problem), "error"))
    except Exception:
        logging.getLogger(__name__).exception("A panel failed")
        return encode(message(UNEXPECTED, "error"))


class _Hung(NamedTuple):
    draw: Draw
    frame: Any
    text: str
    job: int


class Easel:
    """A run at rest shows one frame in every panel, and a playing one in every panel in view.

    At full speed only the leading one keeps up, so that drawing leaves the processor to training.
    The panels that do not keep up take turns.
    """

    def __init__(self) -> None:
        self._visible: list[str] = []
        self._hung: dict[str, _Hung] = {}
        self._in_view = self._jobs = 0
        self._last_job = 0.0
        self._run: int | None = None

    def look_at(self, visible: list[str], in_view: int) -> None:
        """`visible` begins with the panels in view, the leading one first."""
        self._visible, self._in_view = visible, in_view
        self._hung = {name: self._hung[name] for name in visible if name in self._hung}

    def forget(self, name: str) -> None:
        self._hung.pop(name, None)

    def next_job(self, screen: Screen) -> Job | None:
        run, hung = screen.run, self._hung
        if run is None:
            return None
        number, frame = run.number, run.shown
        if number != self._run:
            self._run = number
            hung.clear()
        wanted = {name: screen.panels[name] for name in self._visible if frame and name in screen.panels}
        stale = [name for name, draw in wanted.items() if hung.get(name, ())[:2] != (draw, frame)]
        if run.playing and run.rate:
            in_view = self._visible[: self._in_view]
            leading = in_view[:1] if run.speed == "full" else in_view
            now = [name for name in stale if name in leading or (name in in_view and name not in hung)]
            waiting = sorted(set(stale) - set(now), key=lambda name: hung[name].job if name in hung else -1)
            turn = self._jobs % _FRAMES_PER_TURN == 1 if now else time.monotonic() - self._last_job >= LULL
            stale = now + waiting[:turn]
        return Job(number, frame, {name: wanted[name] for name in stale}) if stale else None

    def hang(self, job: Job, panels: dict[str, str]) -> dict[str, str]:
        """Returns the panels that differ from what the browser shows."""
        changed = {
            name: text for name, text in panels.items() if name not in self._hung or self._hung[name].text != text
        }
        self._hung |= {name: _Hung(job.panels[name], job.frame, text, self._jobs) for name, text in panels.items()}
        self._jobs, self._last_job = self._jobs + 1, time.monotonic()
        return changed
