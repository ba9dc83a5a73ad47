"""What `fsm predict` and `tm predict` share. They gather what they print in temporary files, to take little memory."""

import json
import shutil
import sys
from collections import defaultdict
from collections.abc import Mapping
from contextlib import closing
from itertools import chain
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Annotated

import typer

from engines import limits
from engines.errors import InputError
from engines.files.upload import Upload
from engines.wording import counted
from statelab.applying.job import Model, Piece
from statelab.applying.predictions import answer_all, predict
from statelab.cli.common import counting, note, printable, progress_bar
from statelab.data.spec import describe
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
        rows = [tuple(map(str, cells)) for cells in piece.lines(self._details)]
        if not "".join(chain.from_iterable(rows)).isprintable():
            rows = [tuple(map(printable, cells)) for cells in rows]
        self._lines.add("\n".join([*map("\t".join, rows), ""]))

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


def apply(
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
