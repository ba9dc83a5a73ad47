"""The same run over several seeds, to show how much of its result is luck."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

from engines.settings import Config
from engines.stream import Frame, Progress, Report, Snapshot, Stream
from statelab.figures.panel import Panel
from statelab.runs.history import Summary

SEEDS = 5

Draw = Callable[[Any], Panel]  # each takes the frames of its own kind of run


class Repeat(NamedTuple):
    """What is kept of one seed's last snapshot, which may itself be large."""

    summary: Summary
    curves: dict[Draw, Panel]


@dataclass(frozen=True, eq=False, kw_only=True)
class Repeats(Frame):
    ended: tuple[Repeat, ...]


def repeat(
    start: Callable[[Config, Report], Stream[Any]], config: Config, curves: Collection[Draw], report: Report
) -> Stream[Repeats]:
    """Train with the config's seed and the four after it. A frame follows each."""
    first, highest = int(config.values()["seed"]), int(config.settings()["seed"].high)
    ended: tuple[Repeat, ...] = ()
    for at in range(SEEDS):
        for item in start(config.with_settings(seed=(first + at) % (highest + 1)), report):
            if isinstance(item, Snapshot) and item.done:
                ended += (Repeat(item.summary(), {draw: draw(item) for draw in curves}),)
            else:
                yield Progress(f"Seed {at + 1} of {SEEDS}")
        yield Repeats(step=at + 1, fraction=(at + 1) / SEEDS, caption=f"{at + 1} of {SEEDS} seeds", ended=ended)
