"""What the commands share: flags made from settings, progress, and the two kinds of output."""

import functools
import inspect
import json
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.progress import BarColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bar
from rich.table import Table

from engines.errors import InputError, reading
from engines.settings import Config
from engines.stream import Progress, Report, Stream
from statelab import saved, storage
from statelab.learners import LEARNERS, Result, flag
from statelab.sources import Source

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Threads = Annotated[
    int, typer.Option(min=0, max=1024, help="Threads to use; 0 is one per core. Results do not depend on it.")
]
Resume = Annotated[Path | None, typer.Option(help="Continue a saved run, on the same data and with its settings.")]
Scheduler = Annotated[str | None, typer.Option(help="Run on the Dask cluster at this address.")]


def with_flags(
    skip: Collection[str] = (), **groups: type[Config]
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command one flag per setting. Each group's parameter receives those that were given, as a dict."""

    def option(name: str, config: type[Config]) -> inspect.Parameter:
        spec = config.settings()[name]
        names = f"{flag(name)}/{flag('no_' + name)}" if spec.kind is bool else flag(name)
        presets = "".join(f"; {key}: {values[name]}" for key, values in config.PRESETS.items() if name in values)
        detail = f" [{spec.allowed}; default {spec.default}{presets}]" if spec.default != "" else ""
        metavar = {int: "N", float: "X", str: "TEXT"}.get(spec.kind)
        declared = typer.Option(names, help=spec.help + detail, metavar=metavar, show_default=False)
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
    print(message, file=sys.stderr)


def printable(text: object) -> str:
    """Users' text with its control characters spelled out, so that it cannot steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in str(text))


def say(*lines: str) -> None:
    print(printable("\n".join(lines)))


def print_json(content: Mapping[str, Any]) -> None:
    print(json.dumps(content, allow_nan=False))


def print_table(header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    table = Table(*header, box=None, pad_edge=False)
    for row in rows:
        table.add_row(
            *(f"{cell:.5g}" if isinstance(cell, float) else printable("" if cell is None else cell) for cell in row)
        )
    Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 200).print(table)


@contextmanager
def _progress_bar() -> Iterator[Report]:
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    with Bar(*columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda progress: bar.update(task, description=printable(progress.note), completed=progress.fraction)


def load(source: Source) -> Any:
    with _progress_bar() as report:
        return source.load(report)


def follow(start: Callable[[Report], Stream[Any]], interrupted: Callable[[Any], object] | None = None) -> Any:
    """Pull a stream to its end under a progress bar, and return its last frame."""
    frame = None
    with _progress_bar() as report:
        try:
            for item in start(report):
                if not isinstance(item, Progress):
                    frame, item = item, Progress(item.caption, item.fraction)
                report(item)
        except KeyboardInterrupt:
            if frame and interrupted:
                interrupted(frame)
            raise
    return frame


def open_saved(path: Path, learner: str) -> Result:
    with reading(path) as file:
        result = saved.load(file, path.name)
    if result.learner.name != learner:
        raise InputError(
            f"{path.name} holds a {result.learner.title.lower()}. Give a saved {LEARNERS[learner].title.lower()}."
        )
    return result


def train(
    name: str,
    source: Callable[[], Source],
    settings: Mapping[str, Any],
    resume: Path | None,
    out: Path | None,
    threads: int,
) -> tuple[Result, Any]:
    """Run a learner, and save it to `out` at the end or on Ctrl-C. Returns the result and the data."""
    learner, earlier = LEARNERS[name], open_saved(resume, name) if resume else None
    config = earlier.snapshot.config if earlier else learner.config.from_settings(settings)
    if earlier and config.with_settings(**settings) != config:
        raise InputError("A resumed run keeps its saved settings. Leave the other settings out, or start afresh.")
    found = source()
    data = load(found)
    if earlier and earlier.fingerprint != data.fingerprint:
        raise InputError(
            f"This is not the data that the saved run learned from. Give it {earlier.origin.label}, unchanged."
        )

    def keep(snapshot: Any) -> Result:
        result = Result(learner, found.origin, data.fingerprint, snapshot)
        if out:
            with storage.atomically(out) as file:
                saved.save(result, file)
        return result

    before = earlier.snapshot if earlier else None
    return keep(follow(lambda _: learner.train(data, config, before, threads=threads), keep) or before), data
