"""The `statelab` command. `catalogue.py` lists the commands, and `training.py` makes each learner's."""

import atexit
import gc
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import typer

from engines.errors import InputError
from statelab.cli.catalogue import TopCommands
from statelab.cli.dashboard import dashboard
from statelab.cli.waiting import WATCH

_OBJECTS_BETWEEN_COLLECTIONS = 500_000


def _application() -> typer.Typer:
    app = typer.Typer(cls=TopCommands, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(invoke_without_command=True)(dashboard)
    return app


def _terminate(number: int, _: object) -> NoReturn:
    """Unwind as Ctrl-C does, so that the run so far is saved and no half-written file is left."""
    sys.exit(128 + number)


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Libraries load as many small objects that stay. Searching them for cycles would take a fifth of a short command.

    The search that Python makes as it exits is left out too.
    """
    before = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*before)
        atexit.register(gc.freeze)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):  # Windows gives a redirected one a code page, which lacks most letters
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    before = signal.signal(signal.SIGTERM, _terminate)
    WATCH.start()
    try:
        with _collecting_seldom():
            _application()(prog_name="statelab")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    finally:
        WATCH.stop()
        signal.signal(signal.SIGTERM, before)
