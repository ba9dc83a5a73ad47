"""Training the classifier on any `Dataset`, as a stream of snapshots."""

import math
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from engines import limits
from engines.dataset import Dataset, Rows
from engines.scores import Baseline, confusion_matrix
from engines.stream import Progress, Stopwatch, Stream
from engines.tsetlin.budget import epochs_for, voting_epochs
from engines.tsetlin.clause_banks import ClauseBanks, MachineState, automata_bytes
from engines.tsetlin.config import ClassifierConfig
from engines.tsetlin.prediction import Predictor
from engines.tsetlin.probabilities import fit_temperature, temperature_by_trial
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


def _votes(machines: Sequence[_HeldOutVotes], rows: Rows) -> np.ndarray:
    return np.sum([machine.on(rows) for machine in machines], axis=0)


def _predicted(machines: Sequence[_HeldOutVotes], rows: Rows) -> np.ndarray:
    return _votes(machines, rows).argmax(axis=1)


def _accuracy(machines: Sequence[_HeldOutVotes], rows: Rows | None) -> float:
    return float(np.mean(_predicted(machines, rows) == rows.labels)) if rows else math.nan


class _Stop(NamedTuple):
    epoch: int
    position: int  # within the epoch
    shown: bool


def _stops(epochs: int, rows: int, machine_bytes: int) -> Iterator[_Stop]:
    """Every epoch's end, and the places where a snapshot is taken: about 40, fewer for a large machine.

    Most is learned early, so a small machine's first epochs are all shown, epoch e in at least 8 / e parts.
    """
    is_small = machine_bytes <= _SMALL_MACHINE
    most_epochs_shown = 40 if is_small else 25 if machine_bytes <= _LARGE_MACHINE else 12
    show_every = math.ceil(epochs / most_epochs_shown)
    for epoch in range(epochs):
        early_parts = 8 // (epoch + 1) if is_small else 0
        parts = min(max(40 // epochs if is_small else 0, early_parts, 1), rows)
        shown = early_parts > 0 or (epochs - 1 - epoch) % show_every == 0
        for part in range(1, parts + 1):
            yield _Stop(epoch, rows * part // parts, shown)


class ClassifierTraining(Generic[S]):
    """One run: `last(ClassifierTraining(data, config, ClassifierSnapshot).run())` is the trained machine.

    The config must have no setting left to the data: see `budget.py`.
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
        self._voting_epochs = voting_epochs(config, self._epochs)
        self._resumed = resume is not None
        self._seen = 0
        self._curves = np.zeros((0, len(CURVES)))
        self._epoch_seconds: list[float] = []
        self._baselines: tuple[Baseline, ...] = ()
        self._class_weights = 1 / np.bincount(data.train.labels) if config.balance else None
        self._earlier_epochs = deque[_HeldOutVotes](maxlen=config.average - 1)  # those that still vote
        if resume:
            self._take_over(resume)
        else:
            self._banks = ClauseBanks.untrained(
                config, len(data.featuriser.names), len(data.classes), self._class_weights
            )

    def _take_over(self, snapshot: ClassifierSnapshot) -> None:
        snapshot.check_same_features(self._data.featuriser.names)
        state = MachineState(snapshot.states, snapshot.weights, snapshot.events)
        self._banks = ClauseBanks(self._config, state, self._class_weights)
        if snapshot.rivals is not None and len(snapshot.rivals) == self._rows:
            self._banks.rivals = snapshot.rivals
        self._seen = snapshot.step
        self._curves = snapshot.curves
        self._epoch_seconds = list(snapshot.epoch_seconds)
        self._baselines = snapshot.baselines
        ended_an_epoch = self._seen > 0 and self._seen % self._rows == 0
        current_votes = ended_an_epoch and self._seen // self._rows - 1 in self._voting_epochs
        finished = snapshot.voters if current_votes else snapshot.voters[:-1]
        self._earlier_epochs.extend(_HeldOutVotes(predictor, self._threads) for predictor in finished)

    @property
    def _fraction(self) -> float:
        return self._seen / (self._epochs * self._rows)

    def run(self, baselines: Callable[[], tuple[Baseline, ...]] | None = None, only_last: bool = False) -> Stream[S]:
        """Train to the end.

        `baselines` gives other models' accuracies, for comparison. `only_last` saves the cost of the other
        snapshots, and of calibrating the probabilities.
        """
        if not (self._resumed or only_last):
            yield self._snapshot(_HeldOutVotes(self._banks.predictor(), self._threads))
        if baselines:
            yield Progress("Fitting the baselines")
            self._baselines = baselines()
        size = automata_bytes(self._config, self._banks.features, self._banks.classes)
        for stop in _stops(self._epochs, self._rows, size):
            if stop.epoch * self._rows + stop.position <= self._seen:
                continue  # the resumed run had passed it
            yield from self._train_until(stop)
            is_shown = self._fraction == 1 or (stop.shown and not only_last)
            votes_at_the_end = stop.position == self._rows and stop.epoch in self._voting_epochs
            if not (is_shown or votes_at_the_end):
                continue
            current = _HeldOutVotes(self._banks.predictor(), self._threads)
            if self._fraction == 1 and not only_last:
                temperature = yield from self._temperature([*self._earlier_epochs, current])
                yield self._snapshot(current, temperature)
            elif is_shown:
                yield self._snapshot(current)
            if votes_at_the_end:
                self._earlier_epochs.append(current)

    def _temperature(self, voting: Sequence[_HeldOutVotes]) -> Generator[Progress, None, float | None]:
        if rows := self._data.calibration:
            return fit_temperature(_votes(voting, rows), rows.labels)
        voters, train = [machine.predictor for machine in voting], self._data.train
        return (yield from temperature_by_trial(self._banks, voters, train.matrix, train.labels, self._threads))

    def _train_until(self, stop: _Stop) -> Iterator[Progress]:
        if stop.epoch == len(self._epoch_seconds):
            self._epoch_seconds.append(0.0)
        epoch_start = stop.epoch * self._rows
        matrix, labels, _ = self._data.train
        positions = self._banks.learn(
            matrix, labels, stop.epoch, self._seen - epoch_start, stop.position, self._threads
        )
        while self._seen < epoch_start + stop.position:
            watch = Stopwatch()
            with watch:
                self._seen = epoch_start + next(positions)
            self._epoch_seconds[-1] += watch.seconds
            yield Progress(f"Epoch {stop.epoch + 1} of {self._epochs}", self._fraction)

    def _snapshot(self, current: _HeldOutVotes, temperature: float | None = None) -> S:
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
            confusion=confusion_matrix(data.test.labels, _predicted(voting, data.test), len(data.classes)),
            epoch_seconds=tuple(self._epoch_seconds),
            majority_accuracy=data.majority_accuracy,
            baselines=self._baselines,
            temperature=temperature,
            rivals=self._banks.rivals if self._seen % self._rows else None,
        )
