"""Labelled examples of any kind, as binary matrices for training, validation and test.

Kinds of data differ only in their `Featuriser`. Text's is in `text/ngrams.py`, and tables' in `tables/thresholds.py`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, NamedTuple, Protocol, TypeAlias, TypeVar

import numpy as np
from jaxtyping import Int
from scipy import sparse

from engines.classes import class_numbers, classes_of
from engines.errors import InputError
from engines.pictures.album import Album
from engines.tables.measurements import Measurements
from engines.text.corpus import Corpus

Examples = TypeVar("Examples", Corpus, Measurements, Album, contravariant=True)
Indices: TypeAlias = Int[np.ndarray, " row"]
Labels: TypeAlias = Int[np.ndarray, " row"]  # indices into the class names

TEST_SHARE = 0.2


class Featuriser(Protocol[Examples]):
    """Yes-or-no questions about an example, chosen on training rows."""

    @property
    def names(self) -> tuple[str, ...]:
        """Each feature in words, as a rule will show it: "not good", or "petal length > 2.5"."""

    def transform(self, examples: Examples) -> sparse.csr_array:
        """The answers, with one row per example and one column per name."""


# (all examples, the training rows, their labels) → a featuriser fitted on those rows, and its matrix of all examples.
FitFeaturiser: TypeAlias = Callable[[Examples, Indices, Labels], tuple[Featuriser[Examples], sparse.csr_array]]


class LabelledRows(NamedTuple):
    matrix: sparse.csr_array
    labels: Labels
    places: Indices  # among the examples, or in their test set


@dataclass(frozen=True, eq=False)
class Dataset(Generic[Examples]):
    """All that a classifier sees of its data."""

    featuriser: Featuriser[Examples]
    classes: tuple[str, ...]
    train: LabelledRows
    validation: LabelledRows | None
    test: LabelledRows
    has_test_set: bool  # if not, the test rows were held out of the examples

    @property
    def majority_accuracy(self) -> float:
        """The test accuracy of always guessing the class that is commonest in training."""
        commonest = np.bincount(self.train.labels).argmax()
        return float(np.mean(self.test.labels == commonest))

    @property
    def calibration(self) -> LabelledRows | None:
        """Rows that are not learned from and that may settle the probabilities. A test set only ever scores."""
        return self.validation or (None if self.has_test_set else self.test)


def hold_out(rows: Indices, labels: Labels, share: float) -> tuple[Indices, Indices]:
    """The rows kept and the rows held out: shuffled, stratified, and the same for every seed."""
    random = np.random.default_rng(0)
    held_by_class = []
    for label in np.unique(labels[rows]):
        members = random.permutation(rows[labels[rows] == label])
        wanted = max(round(share * len(members)), 1)
        spare = len(members) - 1  # a class keeps one row for training
        held_by_class.append(members[: min(wanted, spare)])
    held = np.sort(np.concatenate(held_by_class))
    return np.setdiff1d(rows, held), held


class Split(NamedTuple):
    training: Indices
    validating: Indices | None
    testing: Indices  # none, if the examples bring a test set


def split_rows(labels: Labels, has_test_set: bool, validation_share: float) -> Split:
    """The test rows are held out first, and then the validation rows."""
    training, validating, testing = np.arange(len(labels)), None, np.arange(0)
    if not has_test_set:
        training, testing = hold_out(training, labels, TEST_SHARE)
    if validation_share:
        training, validating = hold_out(training, labels, validation_share)
        if not len(validating):
            raise InputError("There are too few examples to hold any out for validation. Set its share to 0.")
    return Split(training, validating, testing)


def make_dataset(examples: Examples, fit: FitFeaturiser[Examples], validation_share: float) -> Dataset[Examples]:
    """Split the examples, then fit the featuriser on the training rows alone.

    If they bring no test set, a fifth is held out as one. With a validation share of 0.25, 100 examples then give
    60 for training, 20 for validation and 20 for test.
    """
    classes = classes_of(examples.balance)
    labels = class_numbers(examples.labels, classes)
    training, validating, testing = split_rows(labels, bool(examples.test), validation_share)
    if examples.test:
        test_labels = class_numbers(examples.test.labels, classes)
    featuriser, matrix = fit(examples, training, labels[training])

    def rows(which: Indices) -> LabelledRows:
        return LabelledRows(matrix[which], labels[which], which)

    if examples.test:
        test = LabelledRows(featuriser.transform(examples.test), test_labels, np.arange(len(test_labels)))
    else:
        test = rows(testing)
    validation = None if validating is None else rows(validating)
    learned = matrix[training]
    if sparse.issparse(learned):  # pictures have `Bitmaps` instead
        learned = learned.astype(bool, copy=False)  # only other rows can have unknown answers
    train = LabelledRows(learned, labels[training], training)
    return Dataset(featuriser, classes, train, validation, test, bool(examples.test))
