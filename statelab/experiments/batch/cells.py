"""A cell is one run, reduced to its summary. Finished cells are kept on disk, one file each."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from engines.runtime.cache import short_digest
from engines.settings import Config, Value
from engines.stream import Frame, Progress, Stream
from statelab.data.spec import Data
from statelab.experiments.batch.backends import backend_at
from statelab.experiments.batch.records import is_intact, write_record
from statelab.experiments.batch.runner import Standing, run_batch
from statelab.learners import LEARNERS
from statelab.learners.tuning import tuning_of

VERSION = 1


class Cell(NamedTuple):
    learner: str
    config: Config
    data: str = ""  # which of the batch's data sets
    also_keeps: Callable[[Any], dict[str, Any]] | None = None  # of the last snapshot, beside its `distribution`


@dataclass(frozen=True)
class Outcome:
    summary: dict[str, float | None] = field(default_factory=dict)
    # Tsetlin: {"states": bin centres, "shares": [original, negated], "N"}. FSM: {"runs": histogram}.
    distribution: dict[str, Any] = field(default_factory=dict)
    error: str | None = None


def _run_cell(data: Mapping[str, Data], cell: Cell) -> Stream[Outcome]:
    learner = LEARNERS[cell.learner]
    for item in learner.train_cell(data[cell.data], cell.config):
        yield Progress("Training")
        if not isinstance(item, Progress):
            snapshot = item
    more = cell.also_keeps(snapshot) if cell.also_keeps else {}
    yield Outcome(snapshot.summary(), tuning_of(learner).distribution(snapshot) | more)


def _failed_cell(_: Cell, error: str) -> Outcome:
    return Outcome(error=error)


def _path(folder: Path, cell: Cell, data: Data) -> Path:
    """Named by everything that decides the result, so a changed spec, file or learner never meets a stale cell."""
    tuning = tuning_of(LEARNERS[cell.learner])
    version, settings = tuning.version_on(data, cell.config), tuning.deciding_settings(cell.config)
    identity = json.dumps([cell.learner, version, settings, data.fingerprint], sort_keys=True)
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


def run_cells(
    cells: Sequence[Cell], data: Mapping[str, Data], folder: Path | None = None, scheduler: str | None = None
) -> Stream[Batch]:
    """A frame now, and one after each cell. Cells found in `folder` are not run again; failed ones are."""
    paths = [_path(folder, cell, data[cell.data]) for cell in cells] if folder else []
    outcomes = [_stored(path) for path in paths] or [None] * len(cells)

    def keep(at: int, outcome: Outcome) -> None:
        outcomes[at] = outcome
        if paths and not outcome.error:
            settings = _without_text(cells[at].config)
            write_record(paths[at], {"version": VERSION, "settings": settings, "outcome": asdict(outcome)})

    def frame(now: Standing) -> Batch:
        caption = now.in_words("runs") + now.time_left()
        return Batch(step=now.done, fraction=now.fraction, caption=caption, outcomes=tuple(outcomes), reused=now.reused)

    yield from run_batch(
        backend_at(scheduler),
        _run_cell,
        data,
        keys=range(len(cells)),
        item=cells.__getitem__,
        keep=keep,
        frame=frame,
        finished={at for at, outcome in enumerate(outcomes) if outcome},
        failed=_failed_cell,
    )
