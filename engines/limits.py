"""How much Statelab accepts. Each limit is checked before the work it guards begins.

Most limits are constants. Those of a run depend on the server, and are one `RunLimits` value: see `put_in_force`.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from engines.errors import InputError, TooLarge

MB = 1 << 20

UPLOAD_BYTES = 200 * MB
UNPACKED_BYTES = 400 * MB
ARCHIVE_FILES = 200_000
DOCUMENTS = 3_000_000
COLUMNS = 2000
LIBRARY_BYTES = 520 * MB  # Python with Numba, Arrow, pandas and scikit-learn, and compiling the kernels
TRACE_FILE_BYTES = 100 * MB
DOT_BYTES = 5 * MB
TRACE_LENGTH = 100_000
TRACE_SYMBOLS = 1_000_000
ALPHABET = 256
MACHINE_STATES = 512
TRANSITIONS = MACHINE_STATES * ALPHABET
CLASSES = 1000


class RunLimits(NamedTuple):
    run_bytes: int
    is_shared: bool = False  # whether runs share the libraries and built-in data, which a server's budget then counts


PRIVATE = RunLimits(int(os.environ.get("STATELAB_MEMORY_MB", "3072")) * MB)
SHARED = RunLimits(int(os.environ.get("STATELAB_MEMORY_MB", "768")) * MB, True)  # on a server that others can reach
_in_force = PRIVATE


def in_force() -> RunLimits:
    return _in_force


def put_in_force(chosen: RunLimits) -> None:
    """For every thread of this process. A server calls this once, as it starts; any other process keeps `PRIVATE`."""
    global _in_force
    _in_force = chosen


claimant: ContextVar[Callable[[float], None] | None] = ContextVar("claimant", default=None)


@contextmanager
def claims_go_to(listener: Callable[[float], None]) -> Iterator[None]:
    """How a server's budget hears what the work inside is about to need. It may make the work wait, or unwind it."""
    token = claimant.set(listener)
    try:
        yield
    finally:
        claimant.reset(token)


def claim(needed: float) -> None:
    """Say that the work at hand may take this many bytes at its peak. Outside a server, nobody listens."""
    if listener := claimant.get():
        listener(needed)


class Estimate(NamedTuple):
    """An upper bound on the memory that some work takes at its peak."""

    needed: float
    remedy: str  # what to lower if that is too much
    common: float = 0  # the bytes of built-in data

    @property
    def charged(self) -> float:
        """What counts against a run's limit: unless runs share them, also the libraries and the built-in data."""
        return self.needed if _in_force.is_shared else self.needed + self.common + LIBRARY_BYTES

    @property
    def fits(self) -> bool:
        return self.charged <= _in_force.run_bytes


def require(estimate: Estimate) -> None:
    """Before a stage of work begins: refuse it if it does not fit, and otherwise claim its memory."""
    if not estimate.fits:
        raise InputError(
            f"These settings would need about {estimate.charged / MB:,.0f} MB of memory, and the limit for one run "
            f"is {_in_force.run_bytes // MB:,} MB. Lower {estimate.remedy}."
        )
    claim(estimate.needed)


def check_memory(needed: float, remedy: str, common: float = 0) -> None:
    """`require`, for work whose estimate is a single expression."""
    require(Estimate(needed, remedy, common))


def check_reading(name: str, size: int, cells: int = 0, rows: int = 0) -> None:
    """Refuse data of `size` bytes, in so many cells and rows, if one run could not hold it.

    At the peak of training on a corpus, a byte of text takes about 13 bytes, a cell 100 more, and a row 400.
    A cell of CSV or Parquet takes under half of that, but one of JSON may be a Python object, and takes it all.
    """
    if rows > DOCUMENTS:
        raise TooLarge(f"{name} is over the limit of {DOCUMENTS:,} rows or documents. Use a sample of it.")
    if size > UPLOAD_BYTES:
        raise TooLarge(f"{name} holds more than the limit of {UPLOAD_BYTES // MB} MB of data. Use a sample of it.")
    needed = 13 * size + 100 * cells + 400 * rows
    if needed > _in_force.run_bytes:
        raise TooLarge(
            f"{name} is too large for the limit of {_in_force.run_bytes // MB:,} MB of memory for one run. "
            "Use a sample of it."
        )
    claim(needed)
