"""A sweep: one or two settings, their values and some seeds; and its results."""

import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from engines.errors import InputError
from engines.settings import Config, Value
from engines.stream import Report, Stream
from statelab.data.spec import Data, DataSpec
from statelab.experiments.batch.cells import Batch, Cell, Outcome, run_cells
from statelab.learners.learner import SomeLearner
from statelab.learners.tuning import tuning_of
from statelab.storage import FileKind, to_csv

MOST_RUNS = 2000
CRITERION = "validation_accuracy"
RESULTS = FileKind("the results of a sweep", rb"[^\n]*,seed,[^\n]*,error\r\n")


class Point(NamedTuple):
    """One combination of the varied settings, over all seeds."""

    values: tuple[Value, ...]
    config: Config  # with the first seed
    outcomes: Sequence[Outcome | None]

    def measured(self, measure: str) -> list[float]:
        values = (outcome.summary.get(measure) for outcome in self.outcomes if outcome)
        return [value for value in values if value is not None]

    @property
    def error(self) -> str | None:
        return next((outcome.error for outcome in self.outcomes if outcome and outcome.error), None)


@dataclass(frozen=True)
class Sweep:
    learner: SomeLearner
    spec: DataSpec[Data]
    settings: tuple[tuple[str, Value], ...]
    axes: tuple[tuple[str, tuple[Value, ...]], ...]
    seeds: int

    @classmethod
    def checked(
        cls,
        learner: SomeLearner,
        spec: DataSpec[Data],
        settings: Mapping[str, Any],
        vary: Mapping[str, Any],
        seeds: Any,
    ) -> "Sweep":
        """Checks everything, and holds out validation data unless the settings say how much."""
        declared = learner.config.settings()
        if not 1 <= len(vary) <= 2 or "seed" in vary or not all(isinstance(v, list) and v for v in vary.values()):
            raise InputError("Vary one or two settings other than the seed, and give each a list of values.")
        for name in vary.keys() - declared.keys():
            raise InputError(f"There is no setting {name!r} to vary. Choose from: {', '.join(declared)}.")
        axes = tuple((name, tuple(dict.fromkeys(map(declared[name].check, values)))) for name, values in vary.items())
        if type(seeds) is not int or not 1 <= seeds * math.prod(len(values) for _, values in axes) <= MOST_RUNS:
            raise InputError(f"A sweep takes from 1 to {MOST_RUNS:,} runs. Change the seeds or the values.")
        fixed = {"validation": tuning_of(learner).validation_share(spec)} if "validation" in declared else {}
        fixed |= settings
        sweep = cls(learner, spec, tuple(item for item in fixed.items() if item[0] not in vary), axes, seeds)
        len(sweep.cells)  # building them checks every combination
        return sweep

    @property
    def names(self) -> list[str]:
        return [name for name, _ in self.axes]

    @cached_property
    def cells(self) -> list[Cell]:
        cells = []
        for values in product(*(values for _, values in self.axes)):
            config = self.learner.config.from_settings(dict(self.settings) | dict(zip(self.names, values, strict=True)))
            first = int(config.values()["seed"])
            cells += [Cell(self.learner.name, config.with_settings(seed=first + seed)) for seed in range(self.seeds)]
        return cells

    def run(self, report: Report, folder: Path | None, scheduler: str | None = None) -> Stream[Batch]:
        return run_cells(self.cells, {"": self.spec.load(report)}, folder, scheduler)

    def points(self, batch: Batch) -> list[Point]:
        configs = [cell.config for cell in self.cells[:: self.seeds]]
        return [
            Point(
                tuple(getattr(config, name) for name in self.names),
                config,
                batch.outcomes[at * self.seeds :][: self.seeds],
            )
            for at, config in enumerate(configs)
        ]

    def best(self, batch: Batch) -> Point | None:
        """By mean validation accuracy, among the points whose seeds have all finished."""
        scored = [point for point in self.points(batch) if len(point.measured(CRITERION)) == self.seeds]
        return max(scored, key=lambda point: statistics.fmean(point.measured(CRITERION)), default=None)

    def records(self, batch: Batch) -> list[dict[str, Any]]:
        """One per finished run."""
        return [
            {name: getattr(cell.config, name) for name in (*self.names, "seed")}
            | {f"{m}_found" if m in self.names else m: outcome.summary.get(m) for m in self.learner.measures}
            | {"error": outcome.error}
            for cell, outcome in zip(self.cells, batch.outcomes, strict=True)
            if outcome
        ]

    def csv(self, batch: Batch) -> bytes:
        records = self.records(batch)
        return to_csv([*records[:1], *(record.values() for record in records)])
