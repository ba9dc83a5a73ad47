"""Training the classifier on any `Dataset`, as a stream of snapshots."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from scipy import sparse

from engines import limits
from engines.dataset import Dataset, LabelledRows
from engines.scores import Baseline, Comparison, confusion_matrix
from engines.stream import Progress, Stopwatch, Stream
from engines.tsetlin.classifier.auto_settings import epochs_for, voting_epochs
from engines.tsetlin.classifier.calibration_trial import CalibrationTrial, run_trial
from engines.tsetlin.classifier.clause_banks import MachineState
from engines.tsetlin.classifier.probabilities import Calibration, Votes, calibrate
from engines.tsetlin.config import ClassifierConfig
from engines.tsetlin.convolution.banks import banks_for
from engines.tsetlin.kernels.prediction import Predictor
from engines.tsetlin.memory import automata_bytes
from engines.tsetlin.snapshot import CURVES, ClassifierSnapshot, curve_row

S = TypeVar("S", bound=ClassifierSnapshot)

_SMALL_MACHINE = 8 * limits.MB
_LARGE_MACHINE = 64 * limits.MB


class _Voters:
    """The machines of finished epochs that still vote, and their `total` on the test rows and any validation rows."""

    def __init__(self, data: Dataset[Any], most: int, threads: int) -> None:
        self._matrices = [rows.matrix for rows in (data.test, data.validation) if rows]
        self._most, self._threads = most, threads
        self.predictors = deque[Predictor]()
        self.total = np.zeros((sum(matrix.shape[0] for matrix in self._matrices), len(data.classes)), np.int64)

    def count(self, predictor: Predictor) -> Votes:
        """One machine's votes on those rows."""
        return np.vstack([predictor.votes(matrix, self._threads) for matrix in self._matrices])

    def add(self, predictor: Predictor, votes: Votes) -> None:
        """Let one more machine vote, in place of the oldest if there are too many."""
        self.total += votes
        self.predictors.append(predictor)
        if len(self.predictors) > self._most:
            self.total -= self.count(self.predictors.popleft())


def _accuracy(votes: Votes, rows: LabelledRows | None) -> float:
    return float(np.mean(votes.argmax(axis=1) == rows.labels)) if rows else math.nan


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

    The config must have no setting left to the data: see `auto_settings.py`. `memory.py` says whether it fits.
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
        self._earlier = _Voters(data, config.average - 1, threads)
        self._trial: CalibrationTrial | None = None
        if resume:
            self._take_over(resume)
        else:
            self._banks = banks_for(data.train.matrix).untrained(
                config, len(data.featuriser.names), len(data.classes), self._class_weights
            )
        self._banks.compile_for(data.train.matrix)

    def _take_over(self, snapshot: ClassifierSnapshot) -> None:
        snapshot.check_same_features(self._data.featuriser.names)
        state = MachineState(snapshot.states, snapshot.weights, snapshot.events)
        self._banks = banks_for(self._data.train.matrix)(self._config, state, self._class_weights)
        if snapshot.rivals is not None and len(snapshot.rivals) == self._rows:
            self._banks.rivals = snapshot.rivals
        self._seen = snapshot.step
        self._curves = snapshot.curves
        self._epoch_seconds = list(snapshot.epoch_seconds)
        self._baselines = snapshot.baselines
        ended_an_epoch = self._seen > 0 and self._seen % self._rows == 0
        current_votes = ended_an_epoch and self._seen // self._rows - 1 in self._voting_epochs
        finished = snapshot.voters if current_votes else snapshot.voters[:-1]
        for predictor in finished:
            self._earlier.add(predictor, self._earlier.count(predictor))

    @property
    def _fraction(self) -> float:
        return self._seen / (self._epochs * self._rows)

    def run(
        self,
        baselines: Comparison | None = None,
        only_last: bool = False,
        trial_matrix: sparse.csr_array | None = None,
        result_first: bool = False,
    ) -> Stream[S]:
        """Train to the end.

        `baselines` gives other models' accuracies, for comparison. `only_last` saves the cost of the other
        snapshots, and of calibrating the probabilities. `trial_matrix` has the training rows with features that
        were chosen for a calibration trial, if the real ones were chosen by their labels. With `result_first`,
        the finished machine comes before the baselines are fitted, and then once more with them.
        """
        if not (self._resumed or only_last):
            yield self._snapshot()
        size = automata_bytes(self._config, self._banks.features, self._banks.classes)
        size = max(size, self._banks.scoring_bytes(self._data.test.matrix))
        every_stop = _stops(self._epochs, self._rows, size)
        stops = [stop for stop in every_stop if stop.epoch * self._rows + stop.position > self._seen]
        # The trial comes right after the last snapshot but one, when there is only one set of automata in memory.
        last_stretch = max((at + 1 for at, stop in enumerate(stops[:-1]) if stop.shown), default=0)
        for at, stop in enumerate(stops):
            is_last = at == len(stops) - 1
            if baselines and not result_first and (at > 0 or is_last):  # by now, training is on show
                yield Progress("Fitting the baselines", self._fraction)
                self._baselines, baselines = baselines.fit(), None
            if at == last_stretch and not (only_last or self._data.calibration):
                matrix, labels, _ = self._data.train
                for_trial = matrix if trial_matrix is None else trial_matrix
                self._trial = yield from run_trial(self._banks, for_trial, labels, self._threads, self._fraction)
            yield from self._train_until(stop)
            will_vote = stop.position == self._rows and stop.epoch in self._voting_epochs and not is_last
            if is_last:
                yield from self._snapshot(calibrated=not only_last).then_compared(baselines)
            elif stop.shown and not only_last:
                yield self._snapshot(will_vote)
            elif will_vote:
                predictor = self._banks.predictor()
                self._earlier.add(predictor, self._earlier.count(predictor))

    def _calibration(self, voters: Sequence[Predictor], on_test: Votes, on_validation: Votes) -> Calibration | None:
        if rows := self._data.calibration:
            return calibrate(on_validation if self._data.validation else on_test, rows.labels)
        return self._trial.calibration_of(voters, self._data.train.matrix, self._threads) if self._trial else None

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

    def _snapshot(self, will_vote: bool = False, calibrated: bool = False) -> S:
        """The machine as it stands. If it `will_vote`, it does so in later snapshots too."""
        data, current = self._data, self._banks.predictor()
        voters, own_votes = (*self._earlier.predictors, current), self._earlier.count(current)
        on_test, on_validation = np.split(self._earlier.total + own_votes, [len(data.test.labels)])
        if will_vote:
            self._earlier.add(current, own_votes)
        state = self._banks.state()
        epochs_done = self._seen / self._rows
        row = curve_row(
            epochs_done,
            *state,
            current.literal_counts(),
            validation_accuracy=_accuracy(on_validation, data.validation),
            accuracy=_accuracy(on_test, data.test),
            plain_accuracy=_accuracy(own_votes[: len(on_test)], data.test),
        )
        self._curves = np.vstack([self._curves, row])
        calibration = self._calibration(voters, on_test, on_validation) if calibrated else None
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
            voters=voters,
            confusion=confusion_matrix(data.test.labels, on_test.argmax(axis=1), len(data.classes)),
            epoch_seconds=tuple(self._epoch_seconds),
            majority_accuracy=data.majority_accuracy,
            baselines=self._baselines,
            temperature=calibration.temperature if calibration else None,
            spread_power=calibration.spread_power if calibration else 0,
            rivals=self._banks.rivals if self._seen % self._rows else None,
        )
