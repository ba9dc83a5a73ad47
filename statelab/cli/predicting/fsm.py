"""`statelab fsm predict`"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from engines.errors import InputError
from engines.fsm.reading.trace_columns import TraceOptions
from statelab.applying.models import open_model
from statelab.applying.predictions import csv_output
from statelab.applying.surprises import NewSequenceOptions
from statelab.cli.common import JsonFlag, note, with_flags
from statelab.cli.help import Commands
from statelab.cli.predicting.results import OutFlag, apply
from statelab.machines import HELP, files_among
from statelab.shell_words import flag

app = Commands()


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Inputs are millions of tuples with no cycles. Python's search for cycles among them would double the time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@dataclass(frozen=True, kw_only=True)
class NewInputFlags(NewSequenceOptions, TraceOptions):
    """What `fsm predict` takes, before it knows which kind of machine it was given."""


@app.command("predict")
@with_flags(options=NewInputFlags)
def answer_inputs(
    options: dict[str, Any],
    model: Annotated[str, typer.Argument(help=f"{HELP} Or a run or JSON file from fsm model.")],
    file: Annotated[
        Path, typer.Argument(help="One input on each line, or any file of traces. If it has outputs, they are scored.")
    ],
    out: OutFlag = None,
    details: Annotated[
        bool, typer.Option("--details", help="Add why an input has no answer, or what was expected.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Give a machine's answer to each input in a file, beside the number of its line.

    A machine from fsm model says whether each sequence is unusual, and which of its steps is the least likely.
    """
    output = csv_output(out, (*files_among(model), file)) if out else None
    machine = open_model(model, note, "fsm predict")
    for name in options.keys() - machine.OPTIONS.settings().keys():
        raise InputError(f"{flag(name)} is not for this kind of machine. Leave it out.")
    with _collector_paused():
        apply(machine, file, options, output, details, as_json)
