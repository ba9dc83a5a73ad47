"""The shape of every learner: data and a config go in, an iterator of immutable snapshots comes out.

Between snapshots a learner may yield `Progress`, so that whoever pulls gets control back within a
fraction of a second even when a snapshot is expensive to make.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

import numpy as np

S = TypeVar("S")


@dataclass(frozen=True)
class Progress:
    """Work is going on, with nothing new to draw. `fraction` is of the whole run, where known."""

    note: str
    fraction: float | None = None


Stream: TypeAlias = Iterator[S | Progress]


def snapshots(stream: Iterable[S | Progress]) -> Iterator[S]:
    return (item for item in stream if not isinstance(item, Progress))


def last(stream: Iterable[S | Progress]) -> S:
    """Run to the end and return the final snapshot."""
    for snapshot in snapshots(stream):  # noqa: B007
        pass
    return snapshot


def frozen(array: np.ndarray) -> np.ndarray:
    """A read-only copy, for a snapshot to hold."""
    copy = np.array(array)
    copy.flags.writeable = False
    return copy
