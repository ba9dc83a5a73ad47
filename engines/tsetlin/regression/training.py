"""Training the regressor on a table, as a stream of snapshots."""

import math
from collections.abc import Iterator

import numpy as np

from engines import limits
from engines.scores import ErrorBaseline, ErrorComparison, misses_of
from engines.stream import Progress, Stopwatch, Stream
from engines.tables.amounts import AmountData, amount_data, held_out_share
from engines.tables.measurements import Measurements
from engines.tables.regression_baselines import regression_baselines
from engines.tables.thresholds import Thresholds
from engines.tsetlin.classifier.clause_banks import MachineState
from engines.tsetlin.kernels.prediction import Predictor
from engines.tsetlin.regression.auto_settings import estimate_regression, for_rows, with_size
from engines.tsetlin.regression.config import RegressorConfig
from engines.tsetlin.regression.machine import (
    RegressionMachine,
    Stage,
    TargetScale,
    compile_regression,
    packed_rows,
    stages_of,
    untrained_state,
)
from engines.tsetlin.regression.reading import RuleSum
from engines.tsetlin.regression.snapshot import ERRORS, RegressorSnapshot
from engines.tsetlin.snapshot import CURVES, curve_row


def prepare(
    table: Measurements, config: RegressorConfig, thresholds: Thresholds | None = None
) -> tuple[AmountData, RegressorConfig]:
    """The rows that a run uses, and its config with nothing left to the data. A run that would not fit is refused."""
    share = held_out_share(table, config.validation)
    config = with_size(config, table, share)
    limits.require(estimate_regression(config, table, share))
    data = amount_data(table, config.thresholds, config.validation, thresholds)
    return data, for_rows(config, len(data.train), len(data.thresholds.names))


class RegressorTraining:
    """One run, with a config that `prepare` has filled in. A snapshot's `step` counts the rows seen."""

    def __init__(
        self, data: AmountData, config: RegressorConfig, resume: RegressorSnapshot | None = None, threads: int = 0
    ) -> None:
        self._data, self._config, self._threads = data, config, threads
        self._scale = TargetScale.of(data.train.amounts, config.T)
        self._held_out = [rows for rows in (data.test, data.validation) if rows]
        self._votes: dict[Predictor, list[np.ndarray]] = {}  # of those that are averaged, on each set of held-out rows
        self._seen, self._watch = 0, Stopwatch()
        self._curves, self._errors = np.zeros((0, len(CURVES))), np.zeros((0, len(ERRORS)))
        self._baselines: tuple[ErrorBaseline, ...] = ()
        state = untrained_state(config, len(data.thresholds.names))
        if resume:
            resume.check_same_features(data.thresholds.names)
            state = MachineState(resume.states, resume.weights, resume.events)
            self._seen, self._watch = resume.step, Stopwatch(resume.seconds)
            self._curves, self._errors, self._baselines = resume.curves, resume.errors, resume.baselines
            for voter in resume.voters:
                self._add_voter(voter, len(resume.voters))
        rows = packed_rows(data.thresholds, data.train.table)
        self._machine = RegressionMachine(config, state, rows, self._scale.in_votes(data.train.amounts))

    @property
    def _epochs_done(self) -> float:
        return self._seen / len(self._data.train)

    @property
    def _fraction(self) -> float:
        return self._epochs_done / self._config.epochs

    def run(self, baselines: ErrorComparison | None = None, result_first: bool = False) -> Stream[RegressorSnapshot]:
        """Train to the end. The `baselines` are fitted late, so that training is on show without waiting for them.

        With `result_first`, the finished machine comes before they are fitted, and then once more with them.
        """
        if not self._votes:
            yield self._snapshot(Stage(step=0, averaged=1))
        stages = [stage for stage in stages_of(self._config, len(self._data.train)) if stage.step > self._seen]
        for stage in stages:
            is_last = stage is stages[-1]
            if baselines and is_last and not result_first:
                yield Progress("Fitting the baselines", self._fraction)
                self._baselines, baselines = baselines.fit(), None
            yield from self._train_until(stage.step)
            yield from self._snapshot(stage).then_compared(baselines if is_last else None)

    def _train_until(self, step: int) -> Iterator[Progress]:
        steps = self._machine.learn(self._seen, step)
        while self._seen < step:
            with self._watch:
                self._seen = next(steps)
            yield Progress(f"Epoch {math.ceil(self._epochs_done)} of {self._config.epochs}", self._fraction)

    def _add_voter(self, voter: Predictor, most: int) -> None:
        self._votes[voter] = [voter.votes(rows.matrix, self._threads)[:, 0] for rows in self._held_out]
        self._votes = dict(list(self._votes.items())[-most:])

    def _snapshot(self, stage: Stage) -> RegressorSnapshot:
        data, state, current = self._data, self._machine.state(), self._machine.predictor()
        self._add_voter(current, stage.averaged)
        voters = tuple(self._votes)
        rule_sum = RuleSum(data.thresholds, self._scale, voters)
        totals = (np.sum(votes, axis=0) for votes in zip(*self._votes.values(), strict=True))
        test, *validation = (
            misses_of(rows.amounts, rule_sum.of_votes(votes))
            for rows, votes in zip(self._held_out, totals, strict=True)
        )
        validation_rmse, validation_r2 = (validation[0].rmse, validation[0].r2) if validation else (math.nan, math.nan)
        explained = {"accuracy": test.r2, "validation_accuracy": validation_r2}
        row = curve_row(
            self._epochs_done, state.states, state.weights, state.events, current.literal_counts(), **explained
        )
        self._curves = np.vstack([self._curves, row])
        self._errors = np.vstack([self._errors, [test.rmse, test.mae, validation_rmse]])
        return RegressorSnapshot(
            config=self._config,
            step=self._seen,
            fraction=self._fraction,
            caption=f"epoch {round(self._epochs_done, 1):g} of {self._config.epochs}",
            seconds=self._watch.seconds,
            terms=data.thresholds.names,
            states=state.states,
            weights=state.weights,
            events=state.events,
            curves=self._curves,
            layout=data.train.table.layout,
            thresholds=data.thresholds,
            scale=self._scale,
            voters=voters,
            errors=self._errors,
            test_rows=len(data.test),
            guessing_rmse=misses_of(data.test.amounts, self._scale.mean).rmse,
            baselines=self._baselines,
        )


def train(
    table: Measurements,
    config: RegressorConfig,
    resume: RegressorSnapshot | None = None,
    threads: int = 0,
    baseline: bool = False,
    result_first: bool = False,
) -> Stream[RegressorSnapshot]:
    """`last(train(houses(), RegressorConfig())).predict(table)` trains a regressor and uses it.

    `baseline` also fits a forest and a linear model, for comparison, if they fit in memory beside it.
    """
    yield Progress("Choosing thresholds")
    data, config = prepare(table, config, resume.thresholds if resume else None)
    baselines = regression_baselines(data) if baseline else None
    if baselines:
        alone = estimate_regression(config, table, held_out_share(table, config.validation))
        together = alone._replace(needed=alone.needed + baselines.peak_bytes)
        limits.require(together if together.fits else alone)
        baselines = baselines if together.fits else None
    yield Progress("Compiling the learner")
    compile_regression(config.N)
    training = RegressorTraining(data, config, resume, threads)
    del resume  # its automata have been copied, and can be freed
    yield from training.run(baselines, result_first)
