"""A cell is one run, reduced to its summary. Finished cells are kept on disk, one file each."""

import json
import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from engines.errors import InputError
from engines.runtime.cache import short_digest
from engines.settings import Config, Value
from engines.stream import Frame, Progress, Stream
from statelab.data.spec import Data
from statelab.experiments.batch.backends import run_all
from statelab.experiments.batch.records import is_intact, write_record
from statelab.learners import LEARNERS
from statelab.learners.tuning import tuning_of

VERSION = 1


class Cell(NamedTuple):
    learner: str
    config: Config
    data: str = ""  # which of the batch's data sets


@dataclass(frozen=True)
class Outcome:
    summary: dict[str, float | None] = field(default_factory=dict)
    # Tsetlin: {"states": bin centres, "shares": [original, negated], "N"}. FSM: {"runs": histogram}.
    distribution: dict[str, Any] = field(default_factory=dict)
    error: str | None = None


def failure(error: Exception) -> str:
    """What to say of one run of a batch that failed. Unless bad input was the cause, the error is logged."""
    if isinstance(error, InputError):
        return str(error)
    logging.getLogger(__name__).error("A run of a batch failed", exc_info=error)
    return f"The run failed with {type(error).__name__}. The log has the details."


def run_cell(data: Mapping[str, Data], cell: Cell) -> Stream[Outcome]:
    learner = LEARNERS[cell.learner]
    try:
        for item in learner.train_cell(data[cell.data], cell.config):
            yield Progress("Training")
            if not isinstance(item, Progress):
                snapshot = item
        yield Outcome(snapshot.summary(), tuning_of(learner).distribution(snapshot))
    except Exception as error:
        yield Outcome(error=failure(error))


def _path(folder: Path, cell: Cell, fingerprint: str) -> Path:
    """Named by everything that decides the result, so a changed spec, file or learner never meets a stale cell."""
    version = LEARNERS[cell.learner].version
    identity = json.dumps([cell.learner, version, cell.config.values(), fingerprint], sort_keys=True)
    return folder / f"{short_digest(identity)}.json"


def _without_text(config: Config) -> dict[str, Value]:
    """Text, such as a target word, may come from an upload, and so stays off the disk."""
    return {name: value for name, value in config.values().items() if not config.settings()[name].is_free_text}


def _stored(path: Path) -> Outcome | None:
    try:
        content = json.loads(path.read_bytes())
        return Outcome(**content["outcome"]) if content["version"] == VERSION and is_intact(content) else None
    except (OSError, ValueError, LookupError, TypeError):
        return None


@dataclass(frozen=True, eq=False, kw_only=True)
class Batch(Frame):
    outcomes: tuple[Outcome | None, ...]
    reused: int  # cells that an earlier run had finished


def _duration(seconds: float) -> str:
    return f"{seconds / 60:.0f} min" if seconds >= 90 else f"{max(seconds, 1):.0f} s"


def run_cells(
    cells: Sequence[Cell], data: Mapping[str, Data], folder: Path | None = None, scheduler: str | None = None
) -> Stream[Batch]:
    """A frame now, and one after each cell. Cells found in `folder` are not run again; failed ones are."""
    paths = [_path(folder, cell, data[cell.data].fingerprint) for cell in cells] if folder else []
    outcomes = [_stored(path) for path in paths] or [None] * len(cells)
    missing = {index: cell for index, cell in enumerate(cells) if outcomes[index] is None}
    reused = done = len(cells) - len(missing)
    busy = 0.0

    def frame() -> Batch:
        left = len(cells) - done
        estimate = f", about {_duration(busy / (done - reused) * left)} left" if left and done > reused else ""
        caption = f"{done} of {len(cells)} runs{estimate}"
        return Batch(step=done, fraction=done / len(cells), caption=caption, outcomes=tuple(outcomes), reused=reused)

    yield frame()
    resumed = time.monotonic()
    for item in run_all(run_cell, data, missing, scheduler, lambda _, error: Outcome(error=error)):
        busy += time.monotonic() - resumed
        if isinstance(item, Progress):
            yield Progress(frame().caption, done / len(cells))
        else:
            index, outcome = item
            outcomes[index], done = outcome, done + 1
            if paths and not outcome.error:
                record = {
                    "version": VERSION,
                    "settings": _without_text(cells[index].config),
                    "outcome": asdict(outcome),
                }
                write_record(paths[index], record)
            yield frame()
        resumed = time.monotonic()
