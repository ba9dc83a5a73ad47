"""Training the classifier on any `Dataset`, as a stream of snapshots."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from engines import limits
from engines.dataset import Dataset, Rows
from engines.stream import Progress, Stopwatch, Stream
from engines.tsetlin.clause_banks import ClauseBanks, MachineState, automata_bytes, epochs_for
from engines.tsetlin.config import ClassifierConfig
from engines.tsetlin.prediction import Predictor
from engines.tsetlin.snapshot import CURVES, ClassifierSnapshot, curve_row

S = TypeVar("S", bound=ClassifierSnapshot)

_SMALL_MACHINE = 8 * limits.MB
_LARGE_MACHINE = 64 * limits.MB


class _HeldOutVotes:
    """One machine's votes on the test and validation rows, counted when first needed."""

    def __init__(self, predictor: Predictor, threads: int) -> None:
        self.predictor = predictor
        self._threads = threads
        self._counted: dict[int, np.ndarray] = {}

    def on(self, rows: Rows) -> np.ndarray:
        if id(rows) not in self._counted:
            self._counted[id(rows)] = self.predictor.votes(rows.matrix, self._threads)
        return self._counted[id(rows)]


def _predicted(machines: Sequence[_HeldOutVotes], rows: Rows) -> np.ndarray:
    return np.sum([machine.on(rows) for machine in machines], axis=0).argmax(axis=1)


def _accuracy(machines: Sequence[_HeldOutVotes], rows: Rows | None) -> float:
    return float(np.mean(_predicted(machines, rows) == rows.labels)) if rows else math.nan


class _Stop(NamedTuple):
    epoch: int
    position: int  # within the epoch
    shown: bool


def _stops(epochs: int, rows: int, machine_bytes: int) -> Iterator[_Stop]:
    """Every epoch's end, and the places where a snapshot is taken: about 40, fewer for a large machine."""
    stops_per_epoch = max(40 // epochs, 1) if machine_bytes <= _SMALL_MACHINE else 1
    stops_per_epoch = min(stops_per_epoch, rows)
    most_epochs_shown = 100 if machine_bytes <= _LARGE_MACHINE else 12
    show_every = math.ceil(epochs / most_epochs_shown)
    for epoch in range(epochs):
        epochs_left = epochs - 1 - epoch
        for stop in range(1, stops_per_epoch + 1):
            yield _Stop(epoch, rows * stop // stops_per_epoch, shown=epochs_left % show_every == 0)


class ClassifierTraining(Generic[S]):
    """One run: `last(ClassifierTraining(data, config, ClassifierSnapshot).run())` is the trained machine.

    Of the data it reads only the matrices, the labels and the features' names. `snapshot_type` lets a kind of
    data add what it knows, such as how to classify raw text. A snapshot's `step` counts the examples seen.
    """

    def __init__(
        self,
        data: Dataset[Any],
        config: ClassifierConfig,
        snapshot_type: Callable[..., S],
        resume: ClassifierSnapshot | None = None,
        threads: int = 0,
    ) -> None:
        self._data = data
        self._config = config
        self._snapshot_type = snapshot_type
        self._threads = threads
        self._rows = len(data.train.labels)
        self._epochs = epochs_for(config, self._rows, len(data.classes))
        self._resumed = resume is not None
        self._seen = 0
        self._curves = np.zeros((0, len(CURVES)))
        self._epoch_seconds: list[float] = []
        self._regression_accuracy: float | None = None
        self._earlier_epochs = deque[_HeldOutVotes](maxlen=config.average - 1)  # those that still vote
        if resume:
            self._take_over(resume)
        else:
            self._banks = ClauseBanks.untrained(config, len(data.featuriser.names), len(data.classes))

    def _take_over(self, snapshot: ClassifierSnapshot) -> None:
        snapshot.check_same_features(self._data.featuriser.names)
        self._banks = ClauseBanks(self._config, MachineState(snapshot.states, snapshot.weights, snapshot.events))
        self._seen = snapshot.step
        self._curves = snapshot.curves
        self._epoch_seconds = list(snapshot.epoch_seconds)
        self._regression_accuracy = snapshot.regression_accuracy
        ended_an_epoch = self._seen > 0 and self._seen % self._rows == 0
        finished = snapshot.voters if ended_an_epoch else snapshot.voters[:-1]
        self._earlier_epochs.extend(_HeldOutVotes(predictor, self._threads) for predictor in finished)

    @property
    def _fraction(self) -> float:
        return self._seen / (self._epochs * self._rows)

    def run(self, baseline: Callable[[], float | None] | None = None, only_last: bool = False) -> Stream[S]:
        """Train to the end.

        `baseline` gives logistic regression's accuracy, for comparison. `only_last` saves the cost of the other
        snapshots.
        """
        if not (self._resumed or only_last):
            yield self._snapshot(_HeldOutVotes(self._banks.predictor(), self._threads))
        if baseline:
            yield Progress("Fitting the logistic-regression baseline")
            self._regression_accuracy = baseline()
        size = automata_bytes(self._config, self._banks.features, self._banks.classes)
        for stop in _stops(self._epochs, self._rows, size):
            if stop.epoch * self._rows + stop.position <= self._seen:
                continue  # the resumed run had passed it
            yield from self._train_until(stop)
            current = _HeldOutVotes(self._banks.predictor(), self._threads)
            if self._fraction == 1 or (stop.shown and not only_last):
                yield self._snapshot(current)
            if stop.position == self._rows:
                self._earlier_epochs.append(current)

    def _train_until(self, stop: _Stop) -> Iterator[Progress]:
        if stop.epoch == len(self._epoch_seconds):
            self._epoch_seconds.append(0.0)
        epoch_start = stop.epoch * self._rows
        matrix, labels = self._data.train
        positions = self._banks.learn(
            matrix, labels, stop.epoch, self._seen - epoch_start, stop.position, self._threads
        )
        while self._seen < epoch_start + stop.position:
            watch = Stopwatch()
            with watch:
                self._seen = epoch_start + next(positions)
            self._epoch_seconds[-1] += watch.seconds
            yield Progress(f"Epoch {stop.epoch + 1} of {self._epochs}", self._fraction)

    def _snapshot(self, current: _HeldOutVotes) -> S:
        data = self._data
        voting = [*self._earlier_epochs, current]
        state = self._banks.state()
        epochs_done = self._seen / self._rows
        row = curve_row(
            epochs_done,
            *state,
            current.predictor.literal_counts(),
            validation_accuracy=_accuracy(voting, data.validation),
            accuracy=_accuracy(voting, data.test),
            plain_accuracy=_accuracy([current], data.test),
        )
        self._curves = np.vstack([self._curves, row])
        confusion = np.zeros((len(data.classes), len(data.classes)), np.int64)
        np.add.at(confusion, (data.test.labels, _predicted(voting, data.test)), 1)
        return self._snapshot_type(
            config=self._config,
            step=self._seen,
            fraction=self._fraction,
            caption=f"epoch {epochs_done:.3g} of {self._epochs}",
            seconds=sum(self._epoch_seconds),
            terms=data.featuriser.names,
            states=state.states,
            weights=state.weights,
            events=state.events,
            curves=self._curves,
            classes=data.classes,
            voters=tuple(machine.predictor for machine in voting),
            confusion=confusion,
            epoch_seconds=tuple(self._epoch_seconds),
            majority_accuracy=data.majority_accuracy,
            regression_accuracy=self._regression_accuracy,
        )
