"""The `statelab` command. `catalogue.py` lists the commands, and `training.py` makes each learner's."""

import atexit
import gc
import signal
import sys
from typing import NoReturn

import typer

from engines.errors import InputError
from engines.runtime.collecting import collecting_seldom
from statelab.cli.catalogue import TopCommands
from statelab.cli.dashboard import dashboard
from statelab.cli.waiting import WATCH


def _application() -> typer.Typer:
    app = typer.Typer(cls=TopCommands, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(invoke_without_command=True)(dashboard)
    return app


def _terminate(number: int, _: object) -> NoReturn:
    """Unwind as Ctrl-C does, so that the run so far is saved and no half-written file is left."""
    sys.exit(128 + number)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):  # Windows gives a redirected one a code page, which lacks most letters
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    before = signal.signal(signal.SIGTERM, _terminate)
    WATCH.start()
    try:
        with collecting_seldom():
            _application()(prog_name="statelab")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    finally:
        atexit.register(gc.freeze)  # or Python would search every object for cycles as it exits
        WATCH.stop()
        signal.signal(signal.SIGTERM, before)
