"""The one error a user is meant to see."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


class InputError(ValueError):
    """Bad data or a bad setting. The message is plain text that names the cause and the remedy.

    >>> statelab.learn_machine("task:0", states=0)
    Traceback (most recent call last):
    engines.errors.InputError: States is '0', but it must be a whole number from ...
    """


class TooLarge(InputError):
    """Data that is over a limit on what is read into memory."""


@contextmanager
def reading(path: Path) -> Iterator[BinaryIO]:
    """Open a file that a user named: in `with reading(path) as file`, a failure becomes an `InputError`."""
    try:
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
