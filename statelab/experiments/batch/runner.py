"""The one loop behind every experiment. An experiment says what its items are, and what to make of their outcomes."""

import logging
import time
from collections import deque
from collections.abc import Callable, Container, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from engines.errors import InputError
from engines.stream import Frame, Progress, Stream
from statelab.experiments.batch.backends import Backend, Failed, Item, Outcome, Shared, Work

F = TypeVar("F", bound=Frame)


class Standing(NamedTuple):
    """How far a batch has got."""

    done: int
    total: int
    reused: int  # items that an earlier run had finished
    seconds: float  # spent on the others that are done, pauses aside

    @property
    def fraction(self) -> float:
        return self.done / self.total

    def in_words(self, things: str) -> str:
        return f"{self.done} of {self.total} {things}"

    def time_left(self) -> str:
        """Such as ", about 3 min left", to follow `in_words`. Empty until there is a pace to go by."""
        if not self.reused < self.done < self.total:
            return ""
        seconds = self.seconds / (self.done - self.reused) * (self.total - self.done)
        return f", about {seconds / 60:.0f} min left" if seconds >= 90 else f", about {max(seconds, 1):.0f} s left"


def _or_failure(
    work: Work[Shared, Item, Outcome], failed: Failed[Item, Outcome], shared: Shared, item: Item
) -> Stream[Outcome]:
    """Unless bad input caused a failure, it is logged."""
    try:
        yield from work(shared, item)
    except InputError as error:
        yield failed(item, str(error))
    except Exception as error:
        logging.getLogger(__name__).exception("A run of a batch failed")
        yield failed(item, f"The run failed with {type(error).__name__}. The log has the details.")


def run_batch(
    backend: Backend,
    work: Work[Shared, Item, Outcome],
    shared: Shared,
    *,
    keys: Sequence[int],
    item: Callable[[int], Item | None],
    keep: Callable[[int, Outcome], None],
    frame: Callable[[Standing], F | Progress],
    finished: Container[int] = (),
    failed: Failed[Item, Outcome] | None = None,
) -> Stream[F]:
    """Run `work(shared, item(key))` for each key. Stop pulling, and the work stops.

    Args:
        item: Gives None while an item waits for the outcomes of earlier ones.
        keep: Takes each outcome, in the order in which they come.
        frame: What to yield at the start and after each outcome.
        finished: The keys whose outcomes an earlier run has kept. They are not run again.
        failed: Makes an outcome of a failure's message. Without it, one failure ends the batch.
    """
    unstarted, waiting = deque(key for key in keys if key not in finished), deque[tuple[int, Item]]()
    reused = done = len(keys) - len(unstarted)

    def release() -> None:
        while unstarted and (ready := item(unstarted[0])) is not None:
            waiting.append((unstarted.popleft(), ready))

    yield (now := frame(Standing(done, len(keys), reused, 0.0)))
    release()
    if not waiting:
        return
    seconds, resumed = 0.0, time.monotonic()
    for news in backend(partial(_or_failure, work, failed) if failed else work, shared, waiting, failed):
        seconds += time.monotonic() - resumed
        if isinstance(news, Progress):
            yield now if isinstance(now, Progress) else Progress(now.caption, now.fraction)
        else:
            keep(*news)
            release()
            done += 1
            yield (now := frame(Standing(done, len(keys), reused, seconds)))
        resumed = time.monotonic()
