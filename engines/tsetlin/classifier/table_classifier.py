"""The classifier on a table of measurements, with thresholds as its features."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from engines.answers import LazyAnswers
from engines.classes import classes_of
from engines.dataset import Dataset
from engines.stream import Progress, Stream
from engines.tables.dataset import most_features_and_ones, table_bytes, table_dataset, tree_baselines
from engines.tables.measurements import Layout, Measurements
from engines.tables.thresholds import Thresholds
from engines.tsetlin.classifier import auto_tables
from engines.tsetlin.classifier.auto_memory import RunPlan, features_that_fit, plan_run
from engines.tsetlin.classifier.training import ClassifierTraining
from engines.tsetlin.config import ClassifierConfig
from engines.tsetlin.memory import DataSize
from engines.tsetlin.reading import Rule, rule_of_conditions
from engines.tsetlin.snapshot import ClassifierSnapshot


@dataclass(frozen=True, eq=False, kw_only=True)
class TableClassifierSnapshot(ClassifierSnapshot):
    layout: Layout
    thresholds: Thresholds

    def rule(self, required: np.ndarray, forbidden: np.ndarray, shown: int | None = None) -> Rule:
        """In the table's own words, simplified."""
        return rule_of_conditions(self.thresholds.conditions(required, forbidden), shown)

    @property
    def notes(self) -> list[str]:
        """Which columns have categories without a feature."""
        return self.thresholds.notes

    def answers_for(self, table: Measurements) -> LazyAnswers:
        """The features of any number of rows."""
        most_ones = sum(len(column.cuts) + 1 for column in self.thresholds.columns)
        sizes = np.full(len(table), most_ones)
        return LazyAnswers(lambda rows: self.thresholds.transform(table.part(rows)), sizes)

    def predict(self, table: Measurements) -> list[str]:
        """A class for each row."""
        return self.classify(self.answers_for(table))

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


def dataset_for(
    table: Measurements, config: ClassifierConfig, thresholds: Thresholds | None = None
) -> Dataset[Measurements]:
    """The matrices that a snapshot with this config, and these thresholds, was trained and tested on."""
    data = table_dataset(table, config.thresholds, config.validation)
    if thresholds in (None, data.featuriser):
        return data
    return table_dataset(table, config.thresholds, config.validation, thresholds)


def _expected_size(table: Measurements, config: ClassifierConfig) -> DataSize:
    features, ones = most_features_and_ones(table, config.thresholds)
    return DataSize.expected(table, config.validation, features, ones)._replace(source=table_bytes(table))


def choose_thresholds(table: Measurements, config: ClassifierConfig) -> ClassifierConfig:
    """If their number was left to `auto`, as many as it likes and as fit in memory."""
    choices = auto_tables.threshold_choices(config, len(table.columns))
    return features_that_fit(choices, auto_tables.for_table, partial(_expected_size, table))


def prepare(
    table: Measurements, config: ClassifierConfig, baseline: bool = False, thresholds: Thresholds | None = None
) -> RunPlan:
    """Choose the thresholds and apply them, and then choose the machine."""
    classes_of(table.balance)  # refuses labels that cannot be learned, before they are counted on
    config = choose_thresholds(table, config)
    data = dataset_for(table, config, thresholds)
    baselines = tree_baselines(table, data, config.validation) if baseline else None
    return plan_run(data, DataSize.of(data, table_bytes(table)), config, auto_tables.for_table, baselines)


def train(
    table: Measurements,
    config: ClassifierConfig,
    resume: TableClassifierSnapshot | None = None,
    threads: int = 0,
    baseline: bool = False,
    only_last: bool = False,
) -> Stream[TableClassifierSnapshot]:
    """`last(train(iris(), ClassifierConfig())).predict(table)` trains a classifier and uses it.

    `baseline` also fits a forest and a tree, for comparison. `only_last` is for when only the scores are wanted.
    """
    yield Progress("Choosing thresholds")
    layout, learned_on = table.layout, None
    if resume and (resume.layout.numbers, resume.layout.categories) == (layout.numbers, layout.categories):
        layout, learned_on = resume.layout, resume.thresholds
    data, config, baselines = prepare(table, config, baseline, learned_on)
    assert isinstance(data.featuriser, Thresholds)
    snapshot_type = partial(TableClassifierSnapshot, layout=layout, thresholds=data.featuriser)
    yield Progress("Compiling the learner")
    training = ClassifierTraining(data, config, snapshot_type, resume, threads)
    del resume  # its automata have been copied, and can be freed
    yield from training.run(baselines, only_last)
