"""On a server, the items of a batch that run side by side claim memory as one run does."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from engines import limits


class Crowded(BaseException):
    """Unwinds an item that does not fit beside the others. It is no failure, so `except Exception` lets it pass."""


class Lanes:
    """One for each core. Together they keep to the limit for one run, so larger items use fewer of them."""

    def __init__(self, count: int) -> None:
        self.open = list(range(count))
        self._needs: dict[int, float] = {}
        self._lock = threading.Lock()

    @contextmanager
    def inside(self, lane: int) -> Iterator[None]:
        """May raise `Crowded`, and the lane is then closed."""
        claim_for_all = limits.claimant.get()

        def claim(needed: float) -> None:
            with self._lock:
                own, others = max(self._needs.pop(lane, 0), needed), sum(self._needs.values())
                if others and own + others > limits.in_force().run_bytes:
                    self.open = [other for other in self.open if other != lane]
                    raise Crowded
                self._needs[lane] = own
            assert claim_for_all
            claim_for_all(own + others)

        with limits.claims_go_to(claim) if claim_for_all else nullcontext():
            yield

    def vacate(self, lane: int) -> None:
        with self._lock:
            self._needs.pop(lane, None)
