"""A labelled corpus as a `Dataset` of words and phrases."""

from functools import partial

import numpy as np

from engines import limits
from engines.dataset import Dataset, Labels, make_dataset
from engines.errors import InputError
from engines.text.corpus import Corpus, label_key
from engines.text.ngrams import NgramFeaturiser


def classes_of(corpus: Corpus) -> tuple[str, ...]:
    """The class names in order, such as ("neg", "pos"), if the corpus can train a classifier."""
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


def _class_numbers(corpus: Corpus, classes: tuple[str, ...]) -> Labels:
    """Each document's class. A test file may spell one with other capitals or spacing."""
    by_key = {label_key(label): number for number, label in enumerate(classes)}
    unknown = [label for label in corpus.balance if label_key(label) not in by_key]
    if unknown or not corpus.labels:
        found = f"the label {unknown[0]!r}, which no training document has" if unknown else "no labels"
        raise InputError(f"The test file has {found}. Label it as the training file is labelled.")
    numbers = {label: by_key[label_key(label)] for label in corpus.balance}
    numbers |= {label: number for number, label in enumerate(classes)}  # an exact spelling wins
    return np.array([numbers[label] for label in corpus.labels])


def text_dataset(corpus: Corpus, ngrams: int, features: int, validation: float) -> Dataset[Corpus]:
    """`text_dataset(corpus, 2, 5000, 0)` has the 5,000 best words and pairs. It is built once per corpus."""

    def build() -> Dataset[Corpus]:
        classes = classes_of(corpus)
        labels = _class_numbers(corpus, classes)
        test_set = (corpus.test, _class_numbers(corpus.test, classes)) if corpus.test else None
        fit = partial(NgramFeaturiser.fit, longest=ngrams, size=features)
        return make_dataset(corpus, labels, classes, fit, validation, test_set)

    return corpus.derived(("dataset", ngrams, features, validation), build)


def regression_accuracy(corpus: Corpus, ngrams: int, features: int, validation: float) -> float | None:
    """`text_dataset(...).regression_accuracy()`, fitted once per corpus."""
    data = text_dataset(corpus, ngrams, features, validation)
    return corpus.derived(("regression", ngrams, features, validation), data.regression_accuracy)
