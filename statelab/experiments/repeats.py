"""The same run over several seeds, to show how much of its result is luck."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

from engines.settings import Config
from engines.stream import Frame, Progress, Report, Snapshot, Stream
from statelab.experiments.batch.backends import one_by_one
from statelab.experiments.batch.runner import Standing, run_batch
from statelab.figures.panel import Draw, Panel

SEEDS = 5


class Repeat(NamedTuple):
    """What is kept of one seed's last snapshot, which may itself be large."""

    summary: dict[str, float | None]
    curves: dict[Draw, Panel]


@dataclass(frozen=True, eq=False, kw_only=True)
class Repeats(Frame):
    ended: tuple[Repeat, ...]


def repeat(
    start: Callable[[Config, Report], Stream[Any]], config: Config, curves: Collection[Draw], report: Report
) -> Stream[Repeats]:
    """Train with the config's seed and the four after it. A frame comes first, and one follows each."""
    first, highest = int(config.values()["seed"]), int(config.settings()["seed"].high)
    ended: dict[int, Repeat] = {}

    def train(_: None, seeded: Config) -> Stream[Repeat]:
        for item in start(seeded, report):
            if isinstance(item, Snapshot) and item.done:
                yield Repeat(item.summary(), {draw: draw(item) for draw in curves})
            else:
                yield Progress("Training")

    def with_seed(at: int) -> Config:
        return config.with_settings(seed=(first + at) % (highest + 1))

    def frame(now: Standing) -> Repeats:
        return Repeats(step=now.done, fraction=now.fraction, caption=now.in_words("seeds"), ended=tuple(ended.values()))

    return run_batch(one_by_one, train, None, keys=range(SEEDS), item=with_seed, keep=ended.__setitem__, frame=frame)
