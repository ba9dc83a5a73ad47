"""Training the classifier on a corpus, as a stream of snapshots."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engines import limits
from engines.stream import Progress, Stopwatch, Stream
from engines.text.corpus import Corpus
from engines.text.dataset import Dataset, classes_of, dataset, regression_accuracy
from engines.tsetlin.classifier import ClauseBanks, check_size, epochs_for
from engines.tsetlin.config import ClassifierConfig
from engines.tsetlin.snapshot import CURVES, ClassifierSnapshot, curve_row
from engines.tsetlin.voters import Voters

_SMALL_MACHINE = 8 * limits.MB


class _Ballot:
    """One machine's votes on the held-out rows, counted when first needed."""

    def __init__(self, voters: Voters, data: Dataset, threads: int) -> None:
        self.voters, self._data, self._threads = voters, data, threads
        self._votes: dict[str, np.ndarray] = {}

    def on(self, part: str) -> np.ndarray:
        if part not in self._votes:
            self._votes[part] = self.voters.votes(getattr(self._data, part).matrix, self._threads)
        return self._votes[part]


class _Stop(NamedTuple):
    epoch: int
    position: int
    shown: bool


def _stops(epochs: int, rows: int, size: int) -> Iterator[_Stop]:
    """Every epoch's end, and the places where a snapshot is taken: about 40, fewer for a large machine."""
    parts = min(max(40 // epochs, 1), rows) if size <= _SMALL_MACHINE else 1
    every = -(-epochs // (100 if size <= 8 * _SMALL_MACHINE else 12))
    for epoch in range(epochs):
        for part in range(1, parts + 1):
            yield _Stop(epoch, rows * part // parts, (epochs - 1 - epoch) % every == 0)


def train(
    corpus: Corpus,
    config: ClassifierConfig,
    resume: ClassifierSnapshot | None = None,
    threads: int = 0,
    baseline: bool = False,
    only_last: bool = False,
) -> Stream[ClassifierSnapshot]:
    """`step` counts the examples seen.

    `baseline` also fits a logistic regression, for comparison. `only_last` saves the cost of the other snapshots.
    """
    classes = classes_of(corpus)
    # No corpus has more n-grams than characters, so a small one may ask for any number of features.
    size = check_size(config, min(config.features, sum(map(len, corpus.texts))), len(classes))
    yield Progress("Turning the text into features")
    data = dataset(corpus, config.ngrams, config.features, config.validation)
    yield Progress("Compiling the learner")
    if resume:
        resume.check_vocabulary(data.terms)
        banks = ClauseBanks(config, resume.states, resume.weights, resume.events)
    else:
        banks = ClauseBanks.fresh(config, len(data.terms), len(classes))
    rows = len(data.train.labels)
    epochs, seen = epochs_for(config, rows, len(classes)), resume.step if resume else 0
    curves = resume.curves if resume else np.zeros((0, len(CURVES)))
    seconds = list(resume.epoch_seconds) if resume else []
    finished = (resume.voters[:-1] if seen % rows else resume.voters) if resume and seen else ()
    earlier = deque((_Ballot(voters, data, threads) for voters in finished), maxlen=config.average - 1)
    regression = resume.regression_accuracy if resume else None

    def look(current: _Ballot) -> ClassifierSnapshot:
        nonlocal curves
        ballots, state = [*earlier, current], banks.state()
        predicted = np.sum([ballot.on("test") for ballot in ballots], axis=0).argmax(axis=1)
        validation = np.nan
        if data.validation:
            votes = np.sum([ballot.on("validation") for ballot in ballots], axis=0)
            validation = np.mean(votes.argmax(axis=1) == data.validation.labels)
        accuracies = (np.mean(guess == data.test.labels) for guess in (predicted, current.on("test").argmax(axis=1)))
        curves = np.vstack([curves, curve_row(seen / rows, *state, current.voters.sizes(), validation, *accuracies)])
        confusion = np.bincount(data.test.labels * len(classes) + predicted, minlength=len(classes) ** 2)
        return ClassifierSnapshot(
            config=config,
            step=seen,
            fraction=seen / (epochs * rows),
            caption=f"epoch {seen / rows:.3g} of {epochs}",
            seconds=sum(seconds),
            terms=data.terms,
            states=state[0],
            weights=state[1],
            events=state[2],
            curves=curves,
            classes=classes,
            voters=tuple(ballot.voters for ballot in ballots),
            confusion=confusion.reshape(len(classes), -1),
            epoch_seconds=tuple(seconds),
            majority_accuracy=data.majority_accuracy,
            regression_accuracy=regression,
        )

    if not (resume or only_last):
        yield look(_Ballot(banks.voters(), data, threads))
    if baseline:
        yield Progress("Fitting the logistic-regression baseline")
        regression = regression_accuracy(corpus, config.ngrams, config.features, config.validation)
    for epoch, position, shown in _stops(epochs, rows, size):
        if epoch * rows + position <= seen:
            continue
        seconds += [0.0] * (epoch + 1 - len(seconds))
        spans = banks.learn(*data.train, epoch, seen - epoch * rows, position, threads)
        while seen < epoch * rows + position:
            with (watch := Stopwatch()):
                seen = epoch * rows + next(spans)
            seconds[-1] += watch.seconds
            yield Progress(f"Epoch {epoch + 1} of {epochs}", seen / (epochs * rows))
        current = _Ballot(banks.voters(), data, threads)
        if seen == epochs * rows or (shown and not only_last):
            yield look(current)
        if position == rows:
            earlier.append(current)
