"""Letting the data choose between machines: small ones are trained and scored on parts of the training rows.

The plainer machine stays unless another is clearly better, since its rules are the easier to read. A sample shows
less of what a richer machine gains than the whole table would, so the smaller its share, the less of a lead is asked.
"""

import math
from collections.abc import Callable, Iterable, Iterator

import numpy as np
from jaxtyping import Bool
from scipy import sparse

from engines.dataset import Indices, Labels
from engines.settings import AUTO
from engines.stream import snapshots
from engines.tsetlin.classifier import auto_tables
from engines.tsetlin.classifier.auto_settings import Workload, voting_epochs, within
from engines.tsetlin.classifier.clause_banks import ClauseBanks
from engines.tsetlin.config import ClassifierConfig
from engines.tsetlin.kernels.prediction import total_votes
from engines.tsetlin.memory import DataSize, estimate_run

_FEWEST_ROWS = 400  # among fewer, hardly any difference is clear
_MOST_ROWS = 6000
_MOST_ANSWERS = 6_000_000  # rows × features
_MOST_CLASSES = 30  # of a table with more, the commonest are tried
_FOLDS = 4
_ENOUGH_SCORED = 1500  # rows
_CLAUSES, _EPOCHS = 100, 12
_CLEAR = 1.5  # standard deviations, where the sample is all the rows

Right = Bool[np.ndarray, " row"]  # whether a machine was right on each row that was scored
# (the rows to answer, the first so many of which are learned from, the number of thresholds) → their answers
Featurise = Callable[[Indices, int, int], sparse.csr_array]


def is_clearly_better(challenger: Right, holder: Right, deviations: float) -> bool:
    """The sign test: were the two equally good, wins - losses would have a standard deviation of √(wins + losses)."""
    wins, losses = np.sum(challenger & ~holder), np.sum(holder & ~challenger)
    return bool(wins - losses > deviations * math.sqrt(wins + losses))


class Audition:
    """Every machine learns and is scored on the same sample of the rows, whatever the run's seed."""

    def __init__(self, labels: Labels, features: int, featurise: Featurise, threads: int = 0) -> None:
        commonest = np.argsort(-np.bincount(labels), kind="stable")[:_MOST_CLASSES]
        shuffled = np.random.default_rng(0).permutation(np.flatnonzero(np.isin(labels, commonest)))
        self._rows = shuffled[: within(_MOST_ANSWERS / features, _FEWEST_ROWS, _MOST_ROWS)]
        classes, self._labels = np.unique(labels[self._rows], return_inverse=True)
        self._size = DataSize(features, len(classes), len(self._rows), ones=len(self._rows) * features)
        self._clear = _CLEAR * len(self._rows) / len(labels)
        self._fuzzy = within(math.sqrt(len(labels)) / 30, 3, 8)  # more rows can pin down looser clauses
        self._featurise, self._threads = featurise, threads
        self._matrices: dict[tuple[int, int], sparse.csr_array] = {}
        self._scores: dict[ClassifierConfig, Right] = {}

    @property
    def is_possible(self) -> bool:
        """Whether there are rows enough, and memory."""
        has_enough = len(self._rows) >= _FEWEST_ROWS and self._size.classes > 1
        return has_enough and estimate_run(self._small(ClassifierConfig()), self._size).fits

    def _small(self, config: ClassifierConfig) -> ClassifierConfig:
        workload = Workload(len(self._rows), self._size.classes, self._size.features, _CLAUSES)
        return auto_tables.for_table(config.with_settings(epochs=_EPOCHS, average=3, rivals="any"), workload)

    def _folds(self) -> Iterator[tuple[np.ndarray, int]]:
        """The sample's places with each quarter in turn at the end, to be scored, and where that quarter starts."""
        scored = len(self._rows) // _FOLDS
        for fold in range(min(math.ceil(_ENOUGH_SCORED / scored), _FOLDS)):
            yield np.roll(np.arange(len(self._rows)), fold * scored), len(self._rows) - scored

    def _right(self, config: ClassifierConfig) -> Right:
        if config not in self._scores:
            self._scores[config] = np.concatenate(list(self._try(self._small(config))))
        return self._scores[config]

    def _try(self, config: ClassifierConfig) -> Iterator[Right]:
        for fold, (places, learned) in enumerate(self._folds()):
            key = fold, config.thresholds
            if key not in self._matrices:
                self._matrices[key] = self._featurise(self._rows[places], learned, config.thresholds)
            matrix, labels = self._matrices[key], self._labels[places]
            banks = ClauseBanks.untrained(config, matrix.shape[1], self._size.classes)
            epochs, voting = range(_EPOCHS), voting_epochs(config, _EPOCHS)
            machines = banks.learn_epochs(matrix[:learned], labels[:learned], epochs, voting, self._threads)
            votes = total_votes(list(snapshots(machines)), matrix[learned:], self._threads)
            yield votes.argmax(axis=1) == labels[learned:]

    def best(self, holder: ClassifierConfig, name: str, values: Iterable[float]) -> ClassifierConfig:
        """`holder` with the best of these values for one setting, if that is clearly better than its own."""
        challengers = [holder.with_settings(**{name: value}) for value in values]
        if not challengers:
            return holder
        best = max(challengers, key=lambda each: self._right(each).sum())
        return best if is_clearly_better(self._right(best), self._right(holder), self._clear) else holder

    def winner(self, thresholds: int, *finer: int) -> ClassifierConfig:
        """`auto`, with what did clearly better of: `finer` thresholds, and then fuzzy clauses or a higher s."""
        config = ClassifierConfig(thresholds=thresholds)
        if not self.is_possible:
            return config
        config = self.best(config, "thresholds", finer)
        config = self.best(config, "fuzzy", [self._fuzzy])
        return self.best(config, "s", [12]) if config.values()["fuzzy"] == AUTO else config


def with_winner(asked: ClassifierConfig, winner: ClassifierConfig) -> ClassifierConfig:
    """Fill in what an audition found. A margin that was given, or clauses without weights, mean ordinary clauses."""
    if asked.values()["T"] != AUTO or not asked.weighted:
        asked = asked.filled(fuzzy=1)
    fuzzy = winner.filled(fuzzy=1).fuzzy
    asked = asked.filled(fuzzy=fuzzy)
    return asked.filled(s=winner.s) if asked.fuzzy == fuzzy else asked
