"""The shape of every learner: data and a config go in, an iterator of immutable snapshots comes out.

Between snapshots a learner may yield `Progress`, so that whoever pulls gets control back within a
fraction of a second even when a snapshot is expensive to make.
"""

import dataclasses
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, Self, TypeAlias, TypeVar

import numpy as np

from engines.settings import Config

S = TypeVar("S")
R = TypeVar("R")


@dataclass(frozen=True)
class Progress:
    """Work is going on, with nothing new to draw. `fraction` is of the whole run, where known."""

    note: str
    fraction: float | None = None


Stream: TypeAlias = Iterator[S | Progress]
Report: TypeAlias = Callable[[Progress], None]  # for work that cannot yield, such as a download


@dataclass(frozen=True, eq=False, kw_only=True)
class Frame:
    """Something to show, from a learner or from a batch of them."""

    step: int  # grows with every frame
    fraction: float  # of the work; exactly 1 in the result
    caption: str  # where the work is, in words

    @property
    def done(self) -> bool:
        """Whether this is the result."""
        return self.fraction == 1

    @property
    def is_last(self) -> bool:
        """Whether its stream has ended. If a result is not, it comes again, with the same step and more to tell."""
        return self.done

    def screen_time(self, previous: Self) -> float:
        """How long to show this frame while playing, where 1 is the usual: the more has happened, the longer."""
        return 1.0


@dataclass(frozen=True, eq=False, kw_only=True)
class Snapshot(Frame, ABC):
    config: Config
    seconds: float  # spent training so far

    def __post_init__(self) -> None:
        for array in arrays(self):
            array.flags.writeable = False

    @abstractmethod
    def summary(self) -> dict[str, float | None]:
        """The few numbers by which runs are compared."""

    @abstractmethod
    def check(self) -> None:
        """Raise ValueError unless the parts fit together; kernels trust them to."""


def arrays(value: object) -> Iterator[np.ndarray]:
    """The arrays in a dataclass and in the dataclasses it holds."""
    if isinstance(value, np.ndarray):
        yield value
    elif dataclasses.is_dataclass(value) and not isinstance(value, Config):
        for field in dataclasses.fields(value):
            yield from arrays(getattr(value, field.name))
    elif isinstance(value, tuple) and value and dataclasses.is_dataclass(value[0]):
        for item in value:
            yield from arrays(item)


def require(array: np.ndarray, kind: str | np.dtype, *shape: int) -> None:
    """Raise ValueError unless `array` fits: `require(weights, "f", 3, 4)` asks for 3 × 4 floats.

    `kind` is an exact dtype, or NumPy's letter for a family of them.
    """
    right_kind = array.dtype.kind == kind if isinstance(kind, str) else array.dtype == kind
    if array.shape != shape or not right_kind:
        raise ValueError(f"an array is {array.dtype}{list(array.shape)} where {kind}{list(shape)} belongs")


def snapshots(stream: Iterable[S | Progress]) -> Iterator[S]:
    """The stream without its `Progress` notes: `for snapshot in snapshots(train(data, config))`."""
    return (item for item in stream if not isinstance(item, Progress))


def last(stream: Iterable[S | Progress]) -> S:
    """Run to the end and return the final snapshot: `last(train(data, config))`."""
    return deque(snapshots(stream), maxlen=1)[0]


class Returning(Generic[S, R]):
    """A generator to loop over, whose return value is then in `value`."""

    value: R

    def __init__(self, generator: Generator[S, None, R]) -> None:
        self._generator = generator

    def __iter__(self) -> Iterator[S]:
        self.value = yield from self._generator


class Stopwatch:
    """Adds up the time spent inside `with` blocks."""

    def __init__(self, seconds: float = 0.0) -> None:
        self.seconds = seconds

    def __enter__(self) -> None:
        self._started = time.perf_counter()

    def __exit__(self, *error: object) -> None:
        self.seconds += time.perf_counter() - self._started
