"""From the labels of a corpus or a table to its classes."""

from collections.abc import Mapping, Sequence

import numpy as np

from engines import limits
from engines.errors import InputError
from engines.text.corpus import label_key


def classes_of(balance: Mapping[str, int]) -> tuple[str, ...]:
    """The class names in order, such as ("neg", "pos"), if these counts of labels can train a classifier."""
    if len(balance) < 2:
        found = f"Every example has the label {next(iter(balance))!r}" if balance else "The data has no labels"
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


def find_classes(labels: Sequence[str], classes: Sequence[str]) -> np.ndarray:
    """Each label's class, or -1. Another file may spell a class with other capitals or spacing."""
    by_key = {label_key(name): number for number, name in enumerate(classes)}
    numbers = {label: by_key.get(label_key(label), -1) for label in set(labels)}
    numbers |= {name: number for number, name in enumerate(classes)}  # an exact spelling wins
    return np.array([numbers[label] for label in labels], int)


def class_numbers(labels: Sequence[str] | None, classes: Sequence[str]) -> np.ndarray:
    """`find_classes`, for labels that must all be known. Only a test file's can fail to be."""
    numbers = find_classes(labels or (), classes)
    if not labels or numbers.min() < 0:
        found = f"the label {labels[int(numbers.argmin())]!r}, which no training example has" if labels else "no labels"
        raise InputError(f"The test file has {found}. Label it as the training file is labelled.")
    return numbers
