"""One memory budget for the whole server. Work states what it needs, and goes on only while

    what the process holds  +  the claims of all the work that is going on  ≤  the limit.

The first term is measured, so whatever visitors keep counts, whoever keeps it. A run works in short turns. Between
them it cannot grow, so its claim then rests, and a paused or finished run claims nothing.
"""

import itertools
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from weakref import WeakSet

from engines import limits
from engines.errors import InputError
from statelab.runs import process_memory

GRAIN = 8 * limits.MB  # claims are rounded up to this, which also covers work that states nothing
LAPSE = 5.0  # seconds after which work that has stopped asking neither waits nor has memory set aside
LONGEST_WAIT = 600.0  # seconds at the head of the queue
ASK_AGAIN = 0.1  # seconds
_OVERTAKING = 1 / 4  # of the first waiting claim: new work up to this size need not queue behind it
_tickets = itertools.count()


class NoRoom(BaseException):
    """Unwinds work whose claim cannot grow just now. It is no failure, so `except Exception` lets it pass."""


@dataclass(eq=False)
class MemoryClaim:
    size: float = GRAIN  # the most that the work has said it needs
    ticket: int = field(default_factory=_tickets.__next__)  # the lowest goes first
    is_working: bool = False
    is_settled: bool = False  # it has made a frame at this size, so what it keeps between turns can be measured
    asked: float = -math.inf
    first_since: float | None = None  # when it came to the head of the queue


class Budget:
    def __init__(self, limit: float = math.inf, measure: Callable[[], float] = process_memory.resident) -> None:
        self.limit, self.measure = limit, measure
        self._lock = threading.RLock()
        self._held = math.inf  # no less than the process holds outside the granted claims; measuring takes time
        self._granted: set[MemoryClaim] = set()
        self._waiting: set[MemoryClaim] = set()
        self._settled = WeakSet[MemoryClaim]()

    def take(self, claim: MemoryClaim, needed: float = 0) -> bool:
        """Begin a turn of work, or raise the claim in the middle of one. If it does not fit, it joins the queue."""
        with self._lock:
            claim.asked = time.monotonic()
            self._drop_lapsed()
            if needed > claim.size:
                self._withdraw(claim)
                self._settled.discard(claim)
                claim.size, claim.is_settled = math.ceil(needed / GRAIN) * GRAIN, False
            claim.is_working = claim in self._granted or self._fits(claim) or self._fits_when_measured(claim)
            if claim.is_working:
                self._granted.add(claim)
                self._waiting.discard(claim)
                claim.first_since = None
            else:
                self._queue(claim)
            return claim.is_working

    def rest(self, claim: MemoryClaim, has_frame: bool) -> None:
        """End a turn. Until its first frame a run is still filling out, so its memory stays set aside."""
        with self._lock:
            claim.is_working, claim.asked = False, time.monotonic()
            if has_frame:
                claim.is_settled = True
                self._settled.add(claim)
            if claim.is_settled:
                self._withdraw(claim)

    def release(self, claim: MemoryClaim) -> None:
        """The work has ended. It may start again, and then keeps its size and its ticket."""
        with self._lock:
            self._withdraw(claim)
            self._waiting.discard(claim)
            self._settled.discard(claim)
            claim.is_working = claim.is_settled = False
            claim.first_since = None

    def first(self) -> MemoryClaim | None:
        """The head of the queue."""
        with self._lock:
            self._drop_lapsed()
            return min(self._waiting, key=lambda claim: claim.ticket, default=None)

    def is_waiting(self, claim: MemoryClaim) -> bool:
        return claim in self._waiting

    def note(self, claim: MemoryClaim) -> str:
        """What to tell the visitor whose work waits."""
        with self._lock:
            ahead = sum(other.ticket < claim.ticket for other in self._waiting)
        return f"Waiting for memory: {f'number {ahead + 1}' if ahead else 'next'} in the queue"

    def shortfall(self) -> float:
        """The bytes to free before the head of the queue fits, even if all other work pauses for it."""
        with self._lock:
            self._held = self.measure()
            return self._lacking(self.first())

    @contextmanager
    def serving(self, wait: Callable[[str], None]) -> Iterator[None]:
        """For work in one go. While a claim made inside does not fit, `wait` is called with the note on it."""
        claim = MemoryClaim()

        def grow(needed: float) -> None:
            while not self.take(claim, needed):
                wait(self.note(claim))

        try:
            with limits.claims_go_to(grow):
                yield
        finally:
            self.release(claim)

    def _withdraw(self, claim: MemoryClaim) -> None:
        if claim in self._granted:
            self._granted.remove(claim)
            self._held += claim.size

    def _is_lapsed(self, claim: MemoryClaim) -> bool:
        return not claim.is_working and time.monotonic() - claim.asked > LAPSE

    def _drop_lapsed(self) -> None:
        for claim in [claim for claim in self._granted | self._waiting if self._is_lapsed(claim)]:
            self._withdraw(claim)
            self._waiting.discard(claim)
            claim.first_since = None

    def _spare_for(self, claim: MemoryClaim) -> float:
        """New work must leave room for a turn of any run that is under way, or all might fill out and none go on."""
        under_way = () if claim.is_settled else self._settled
        return max((other.size for other in under_way if not self._is_lapsed(other)), default=0)

    def _lacking(self, claim: MemoryClaim | None) -> float:
        return self._held + (claim.size + self._spare_for(claim) if claim else 0) - self.limit

    def _fits(self, claim: MemoryClaim) -> bool:
        """Beside the head of the queue, unless that has to wait anyway and this is under way or much smaller."""
        wanted = claim.size + max(sum(other.size for other in self._granted), self._spare_for(claim))
        if (first := self.first()) and first.ticket < claim.ticket:
            may_overtake = claim.is_settled or claim.size <= first.size * _OVERTAKING
            wanted += 0 if may_overtake and self._lacking(first) > 0 else first.size
        return self._held + wanted <= self.limit

    def _fits_when_measured(self, claim: MemoryClaim) -> bool:
        self._held = self.measure()
        return self._fits(claim)

    def _queue(self, claim: MemoryClaim) -> None:
        self._waiting.add(claim)
        if claim is not self.first():
            return
        if claim.first_since is None:
            claim.first_since = time.monotonic()
        elif time.monotonic() - claim.first_since > LONGEST_WAIT:
            self.release(claim)
            raise InputError(
                f"This needs about {claim.size / limits.MB:,.0f} MB of memory, and the server has not had that much "
                f"free for {LONGEST_WAIT / 60:.0f} minutes. Choose smaller settings or data, or try again later."
            )


BUDGET = Budget()  # without a limit until a server sets one
