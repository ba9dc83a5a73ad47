"""A labelled corpus as binary matrices for training, validation and test."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from engines import limits
from engines.errors import InputError
from engines.text.corpus import Corpus, label_key
from engines.text.ngrams import select, transform

TEST_SHARE = 0.2
_LARGEST_REGRESSION = 3_000_000  # classes × features


class Rows(NamedTuple):
    matrix: sparse.csr_array
    labels: np.ndarray


@dataclass(frozen=True, eq=False)
class Dataset:
    terms: tuple[str, ...]
    classes: tuple[str, ...]
    train: Rows
    validation: Rows | None
    test: Rows

    @property
    def majority_accuracy(self) -> float:
        return float(np.mean(self.test.labels == np.bincount(self.train.labels).argmax()))


def classes_of(corpus: Corpus) -> tuple[str, ...]:
    """The class names, if the corpus can train a classifier."""
    balance = corpus.balance
    if len(balance) < 2:
        found = f"Every document has the label {next(iter(balance))!r}" if balance else "The corpus has no labels"
        raise InputError(f"{found}. A classifier needs at least two classes: check the label column.")
    if len(balance) > limits.CLASSES:
        raise InputError(
            f"The labels take {len(balance):,} different values, over the limit of {limits.CLASSES:,} classes. "
            "Check the label column."
        )
    if lonely := [label for label, count in balance.items() if count == 1]:
        raise InputError(
            f"The class {lonely[0]!r} has only one example. Add another, remove the row, or check the label "
            "for a typing error."
        )
    return tuple(balance)


def _numbered(corpus: Corpus, classes: tuple[str, ...]) -> np.ndarray:
    numbers = {label_key(label): number for number, label in enumerate(classes)}
    if not corpus.labels or (unknown := [label for label in corpus.balance if label_key(label) not in numbers]):
        found = f"the label {unknown[0]!r}, which no training document has" if corpus.labels else "no labels"
        raise InputError(f"The test file has {found}. Label it as the training file is labelled.")
    spelled = {label: numbers[label_key(label)] for label in corpus.balance}
    spelled |= {label: number for number, label in enumerate(classes)}
    return np.array([spelled[label] for label in corpus.labels])


def _hold_out(rows: np.ndarray, labels: np.ndarray, share: float) -> tuple[np.ndarray, np.ndarray]:
    """Shuffled and stratified, the same for every seed. A class keeps at least one row for training."""
    random, held = np.random.default_rng(0), []
    for label in np.unique(labels[rows]):
        members = random.permutation(rows[labels[rows] == label])
        held.append(members[: min(max(round(share * len(members)), 1), len(members) - 1)])
    taken = np.sort(np.concatenate(held))
    if not len(taken):
        raise InputError("There are too few documents to hold any out for validation. Set its share to 0.")
    return np.setdiff1d(rows, taken), taken


def dataset(corpus: Corpus, ngrams: int, features: int, validation: float) -> Dataset:
    """Features are chosen on the training rows alone. Without a test corpus, a fifth is held out as one."""

    def build() -> Dataset:
        classes = classes_of(corpus)
        labels, train, checking = _numbered(corpus, classes), np.arange(len(corpus)), None
        if corpus.test:
            test_labels = _numbered(corpus.test, classes)
        else:
            train, testing = _hold_out(train, labels, TEST_SHARE)
        if validation:
            train, checking = _hold_out(train, labels, validation)
        terms, matrix = select(corpus.tokens, train, labels[train], ngrams, features)

        def rows(which: np.ndarray) -> Rows:
            return Rows(matrix[which], labels[which])

        test = Rows(transform(corpus.test.tokens, terms), test_labels) if corpus.test else rows(testing)
        return Dataset(terms, classes, rows(train), None if checking is None else rows(checking), test)

    return corpus.derived(("dataset", ngrams, features, validation), build)


def regression_accuracy(corpus: Corpus, ngrams: int, features: int, validation: float) -> float | None:
    """Logistic regression (C = 0.1) on the same `dataset`; None where that would not fit in memory."""

    def fit() -> float | None:
        data = dataset(corpus, ngrams, features, validation)
        if len(data.classes) * len(data.terms) > _LARGEST_REGRESSION:
            return None
        from sklearn.linear_model import LogisticRegression

        model = LogisticRegression(C=0.1, max_iter=500).fit(data.train.matrix.astype(np.float32), data.train.labels)
        return float(model.score(data.test.matrix.astype(np.float32), data.test.labels))

    return corpus.derived(("regression", ngrams, features, validation), fit)
