"""`fsm predict` and `tm predict`. What they print is gathered in temporary files, so it takes little memory."""

import gc
import json
import shutil
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Annotated, Any

import typer

from engines import limits
from engines.errors import InputError
from engines.files.upload import Upload
from engines.fsm.reading.trace_columns import TraceOptions
from engines.text.reading.reader import CorpusOptions
from engines.wording import counted
from statelab.applying.job import Model, Piece
from statelab.applying.models import model_of, open_model
from statelab.applying.predictions import answer_all, csv_output, predict
from statelab.applying.surprises import NewSequenceOptions
from statelab.cli.common import JsonFlag, counting, note, open_saved, printable, progress_bar, with_flags
from statelab.data.spec import describe
from statelab.learners import CLASSIFIER, CONVOLUTION, PATTERNS, REGRESSOR
from statelab.machines import HELP, files_among
from statelab.shell_words import flag
from statelab.storage import Output

OutFlag = Annotated[Path | None, typer.Option(help="Write each row, with its own columns and its answer, to a .csv.")]

_KEPT_IN_MEMORY = 16 * limits.MB


class _Held:
    """Text that waits to be printed."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(_KEPT_IN_MEMORY, "w+", encoding="utf-8")  # noqa: SIM115

    def add(self, text: str, separator: str = "") -> None:
        try:
            self._file.write(separator + text if self._file.tell() else text)
        except OSError as error:
            raise InputError(f"Cannot keep the labels in the temporary folder: {error.strerror}. Make room.") from error

    def show(self) -> None:
        self._file.seek(0)
        shutil.copyfileobj(self._file, sys.stdout)

    def close(self) -> None:
        self._file.close()


class _Printout:
    """The answers: as a line each, or as the lists of one JSON object."""

    def __init__(self, details: bool) -> None:
        self._details, self._lines, self._lists = details, _Held(), defaultdict[str, _Held](_Held)

    def add_lines(self, piece: Piece) -> None:
        rows = (map(printable, cells) for cells in piece.lines(self._details))
        self._lines.add("".join("\t".join(cells) + "\n" for cells in rows))

    def add_lists(self, piece: Piece) -> None:
        for key, items in piece.fields().items():
            without_brackets = json.dumps(items, allow_nan=False)[1:-1]
            self._lists[key].add(without_brackets, separator=", ")

    def show_lines(self) -> None:
        self._lines.show()

    def show_object(self, others: Mapping[str, object]) -> None:
        """The `others` follow the lists."""
        for at, (key, items) in enumerate(self._lists.items()):
            print(", " if at else "{", f'"{key}": [', sep="", end="")
            items.show()
            print("]", end="")
        for key, value in others.items():
            print(f', "{key}": {json.dumps(value, allow_nan=False)}', end="")
        print("}")

    def close(self) -> None:
        for held in (self._lines, *self._lists.values()):
            held.close()


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Inputs are millions of tuples with no cycles. Python's search for cycles among them would double the time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _apply(
    model: Model, file: Path, options: Mapping[str, object], output: Output | None, details: bool, as_json: bool
) -> None:
    """With an `output`, the answers are printed only as JSON."""
    with progress_bar(f"Reading {printable(file.name)}"):
        job = model.read(Upload.from_path(file), options)
    for line in describe(job.notes):
        note(line)
    if model.caveat and (details or as_json or output):
        note(model.caveat)
    with closing(_Printout(details)) as printout:
        hear = printout.add_lists if as_json else None if output else printout.add_lines
        pieces = counting(job.pieces(), job.DONE, job.NOUN)
        if output:
            found = predict(job, hear, pieces)
            found.write(output)
        score = found.score if output else answer_all(job, hear, pieces)
        if as_json:
            written = {"out": str(output.path)} if output else {}
            printout.show_object((score.fields if score else {}) | written)
            return
        printout.show_lines()
    if output:
        print(printable(f"Wrote {counted(len(job.table), 'row')} to {output.path}."))
    if score:
        note(score.line)


@with_flags(options=CorpusOptions)
def label_rows(
    options: dict[str, Any],
    model: Annotated[Path, typer.Argument(help="A model saved by `tm train --out` or by the dashboard.")],
    file: Annotated[Path, typer.Argument(help="The documents or rows to label. If they have labels, they are scored.")],
    out: OutFlag = None,
    details: Annotated[
        bool, typer.Option("--details", help="Add the label's probability, and the leading votes.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Give each row of a file its label or its value, beside its number. An empty row gets none."""
    output = csv_output(out, (model, file)) if out else None
    _apply(
        model_of(open_saved(model, CLASSIFIER, PATTERNS, REGRESSOR, CONVOLUTION)),
        file,
        options,
        output,
        details,
        as_json,
    )


@dataclass(frozen=True, kw_only=True)
class NewInputFlags(NewSequenceOptions, TraceOptions):
    """What `fsm predict` takes, before it knows which kind of machine it was given."""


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
        _apply(machine, file, options, output, details, as_json)
