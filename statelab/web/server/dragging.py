"""Pacing a slider's drag, whose values come faster than runs can answer them."""

import time

from statelab.runs.foreground import FOREGROUND
from statelab.web.state.form import Move
from statelab.web.state.visitor import POOL, Visitor

PATIENCE = 0.35  # seconds that a value gets to catch up, before the next has its turn
_FIRST_GLANCE = 0.005  # seconds after which a drag's first value is drawn, however far it has got


class Dragging:
    """Each value trains until it has caught up with the moment on show, and is then drawn.

    Of the values that came meanwhile, only the latest gets a turn. In a crowd a second picture is long in coming, so
    the first also waits until it can show some training.
    """

    def __init__(self, visitor: Visitor) -> None:
        self._visitor = visitor
        self._waiting: Move | None = None
        self._drag: tuple[str, int] | None = None
        self._draw_at = self._turn_ends = 0.0

    def hear(self, move: Move) -> bool:
        """Returns whether it begins a drag, and so has its turn at once."""
        self._waiting, is_first = move, move.drag != self._drag
        if is_first:
            self.take_turn(_FIRST_GLANCE)
        return is_first

    def take_turn(self, unseen: float = PATIENCE) -> None:
        """Start the latest value's run, if one waits."""
        move, self._waiting = self._waiting, None
        if move:
            self._visitor.slide(self._visitor.screen, move)
            now = time.monotonic()
            self._drag, self._draw_at, self._turn_ends = move.drag, now + unseen, now + PATIENCE
            POOL.wake()

    def _is_catching_up(self, until: float) -> bool:
        run = self._visitor.screen.run
        if run is None or not run.is_hurrying:
            return False
        return time.monotonic() < until or (FOREGROUND.is_crowded and run.is_awaited)

    @property
    def only_first_pictures(self) -> bool:
        """In a crowd, any later picture would keep the next value waiting for seconds."""
        return self._waiting is not None and FOREGROUND.is_crowded

    @property
    def may_draw(self) -> bool:
        """The early frames of every value would only flicker."""
        return not self._is_catching_up(self._draw_at)

    @property
    def turn_is_over(self) -> bool:
        return not self._is_catching_up(self._turn_ends)
