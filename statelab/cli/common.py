"""What the commands share: flags made from settings, progress, and the two kinds of output."""

import functools
import inspect
import json
import sys
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from engines.errors import InputError
from engines.settings import Config
from engines.stream import Progress, Report, Stream, last
from engines.wording import counted
from statelab import saved
from statelab.cli.flag_help import flag_help, heading_for
from statelab.cli.help import RUNNING
from statelab.cli.waiting import WATCH
from statelab.data.spec import DataSpec
from statelab.learners import LEARNERS
from statelab.learners.findings import PrintedTable
from statelab.learners.learner import D, Result, SomeLearner
from statelab.runs.history import F
from statelab.shell_words import flag

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Scheduler = Annotated[
    str | None, typer.Option(help="Run on the Dask cluster at this address.", rich_help_panel=RUNNING)
]


def with_flags(
    skip: Collection[str] = (), **groups: type[Config]
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command one flag per setting. Each group's parameter receives those that were given, as a dict."""

    def option(name: str, config: type[Config]) -> inspect.Parameter:
        spec = config.settings()[name]
        names = f"{flag(name)}/{flag('no_' + name)}" if spec.kind is bool else flag(name)
        metavar = {int: "N", float: "X", str: "TEXT"}.get(spec.kind)
        declared = typer.Option(
            names,
            help=flag_help(config, name),
            rich_help_panel=heading_for(config, name),
            metavar=metavar,
            show_default=False,
        )
        kind = Annotated[bool | None, declared] if spec.kind is bool else Annotated[str | None, declared]
        return inspect.Parameter(f"set_{name.lower()}", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        names = {group: [name for name in config.settings() if name not in skip] for group, config in groups.items()}

        @functools.wraps(command)
        def wrapper(**arguments: Any) -> None:
            for group, config in groups.items():
                given = {name: arguments.pop(f"set_{name.lower()}") for name in names[group]}
                arguments[group] = {n: config.settings()[n].check(v) for n, v in given.items() if v is not None}
            command(**arguments)

        own = [item for item in inspect.signature(command).parameters.values() if item.name not in groups]
        flags = [option(name, config) for group, config in groups.items() for name in names[group]]
        wrapper.__signature__ = inspect.Signature([*own, *flags])  # type: ignore[attr-defined]
        wrapper.__annotations__ = {item.name: item.annotation for item in (*own, *flags)}
        return wrapper

    return decorate


def note(message: str) -> None:
    print(printable(message), file=sys.stderr)


def printable(text: object) -> str:
    """Users' text with its control characters spelled out, so that it cannot steer the terminal."""
    if str(text).isprintable():
        return str(text)
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in str(text))


def show(as_json: bool, fields: Mapping[str, object], *text: str | PrintedTable) -> None:
    """A command's result: the fields as one JSON object, or else the lines and tables."""
    if as_json:
        print(json.dumps(fields, allow_nan=False))
        return
    for part in text:
        if isinstance(part, PrintedTable):
            _print_table(*part)
        else:
            print(printable(part))


def table_of(records: Sequence[Mapping[str, object]]) -> PrintedTable:
    return PrintedTable(list(records[0]), [record.values() for record in records])


def _print_table(header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table(*header, box=None, pad_edge=False)
    for row in rows:
        table.add_row(
            *(f"{cell:.5g}" if isinstance(cell, float) else printable("" if cell is None else cell) for cell in row)
        )
    Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 200).print(table)


@contextmanager
def progress_bar(first_note: str = "Starting") -> Iterator[Report]:
    """What the bar of `waiting.py` says while this lasts."""

    def report(progress: Progress) -> None:
        WATCH.note = printable(progress.note)
        if progress.fraction is not None:
            WATCH.fraction = progress.fraction

    before = WATCH.note, WATCH.fraction
    WATCH.note, WATCH.fraction = first_note, None
    try:
        yield report
    finally:
        WATCH.note, WATCH.fraction = before


def counting(pieces: Sequence[slice], done: str, noun: str) -> Iterator[slice]:
    """The pieces, with progress on standard error: a bar on a terminal, and else a line for each tenth of long work."""
    total, tenths_said = pieces[-1].stop if pieces else 0, 0
    with progress_bar() as report:
        for piece in pieces:
            yield piece
            progress = Progress(f"{done} {piece.stop:,} of {counted(total, noun)}", piece.stop / total)
            report(progress)
            tenths = 10 * piece.stop // total
            if len(pieces) > 1 and tenths > tenths_said and not sys.stderr.isatty():
                note(f"{progress.note}.")
                tenths_said = tenths


def load(spec: DataSpec[D]) -> D:
    """The data, with a note of each row that was skipped or mended."""
    with progress_bar() as report:
        loaded = spec.read(report)
    for line in loaded.notes:
        note(line)
    return loaded.data


def frames(start: Callable[[Report], Stream[F]]) -> Generator[F, None, None]:
    """A stream's frames, pulled under a progress bar."""
    with progress_bar() as report:
        for item in start(report):
            if isinstance(item, Progress):
                report(item)
            else:
                yield item
                report(Progress(item.caption, item.fraction))


def follow(start: Callable[[Report], Stream[F]]) -> F:
    """Pull a stream to its end under a progress bar, and return its last frame."""
    return last(frames(start))


def open_saved(path: Path, *learners: SomeLearner | str) -> Result[Any]:
    """A run of any of these learners. One that is given by its name is not imported unless it must be."""
    names = [each if isinstance(each, str) else each.name for each in learners]
    result = saved.load_path(path)
    if result.learner.name not in names:
        wanted = " or ".join(LEARNERS[name].title.lower() for name in names)
        raise InputError(f"{path.name} holds a {result.learner.title.lower()}. Give a saved {wanted}.")
    if not result.snapshot.done:
        note(f"{path.name} holds an unfinished run, stopped at {result.snapshot.caption}.")
    return result
