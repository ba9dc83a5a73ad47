"""The classifier on a table of measurements, with thresholds as its features."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from engines.dataset import Dataset
from engines.stream import Progress, Stream
from engines.tables.dataset import table_bytes, table_dataset, tree_baselines, trees_bytes
from engines.tables.measurements import Layout, Measurements
from engines.tables.thresholds import Thresholds
from engines.tsetlin import budget
from engines.tsetlin.classifier import ClassifierTraining
from engines.tsetlin.config import ClassifierConfig
from engines.tsetlin.memory import check_run
from engines.tsetlin.reading import Rule, rule_of_conditions
from engines.tsetlin.snapshot import ClassifierSnapshot


@dataclass(frozen=True, eq=False, kw_only=True)
class TableClassifierSnapshot(ClassifierSnapshot):
    layout: Layout
    thresholds: Thresholds

    def rule(self, required: np.ndarray, forbidden: np.ndarray, shown: int | None = None) -> Rule:
        """In the table's own words, simplified."""
        return rule_of_conditions(self.thresholds.conditions(required, forbidden), shown)

    def predict(self, table: Measurements) -> list[str]:
        """A class for each row."""
        return self.classify(self.thresholds.transform(table))

    def check(self) -> None:
        """The thresholds must also be the features, and be of the layout's columns."""
        super().check()
        columns = self.thresholds.columns
        fit_their_kinds = all(
            not (each.categories if each.name in self.layout.numbers else each.cuts) for each in columns
        )
        names = tuple(column.name for column in columns)
        if self.thresholds.names != self.terms or names != self.layout.features or not fit_their_kinds:
            raise ValueError("the thresholds do not fit the features")


def dataset_for(table: Measurements, config: ClassifierConfig) -> Dataset[Measurements]:
    """The matrices that a snapshot with this config was trained and tested on."""
    return table_dataset(table, config.thresholds, config.validation)


def prepare(table: Measurements, config: ClassifierConfig) -> tuple[Dataset[Measurements], ClassifierConfig]:
    """The rows of a run, and its config with the `auto` settings filled in. A run that would not fit is refused."""
    config = budget.with_thresholds(config, len(table.columns))
    data = dataset_for(table, config)
    config = budget.for_table(config, len(data.train.labels), len(data.classes), len(data.featuriser.names))
    check_run(config, data, table_bytes(table, data), 0)
    return data, config


def train(
    table: Measurements,
    config: ClassifierConfig,
    resume: ClassifierSnapshot | None = None,
    threads: int = 0,
    baseline: bool = False,
    only_last: bool = False,
) -> Stream[TableClassifierSnapshot]:
    """`last(train(iris(), ClassifierConfig())).predict(table)` trains a classifier and uses it.

    `baseline` also fits a forest and a tree, for comparison. `only_last` is for when only the scores are wanted.
    """
    yield Progress("Choosing thresholds")
    data, config = prepare(table, config)
    baseline &= check_run(config, data, table_bytes(table, data), baseline * trees_bytes(data))
    assert isinstance(data.featuriser, Thresholds)
    snapshot_type = partial(TableClassifierSnapshot, layout=table.layout, thresholds=data.featuriser)
    baselines = partial(tree_baselines, table, config.thresholds, config.validation)
    yield Progress("Compiling the learner")
    training = ClassifierTraining(data, config, snapshot_type, resume, threads)
    del resume  # its automata have been copied, and can be freed
    yield from training.run(baselines if baseline else None, only_last)
