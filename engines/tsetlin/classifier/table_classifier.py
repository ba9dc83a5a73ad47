"""The classifier on a table of measurements, with thresholds as its features."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from engines.answers import LazyAnswers
from engines.classes import class_numbers, classes_of
from engines.dataset import Dataset, Indices, split_rows
from engines.settings import AUTO
from engines.stream import Progress, Stream
from engines.tables.dataset import most_features_and_ones, table_bytes, table_dataset, tree_baselines
from engines.tables.measurements import Layout, Measurements
from engines.tables.thresholds import Thresholds
from engines.tsetlin.classifier import auto_tables
from engines.tsetlin.config import ClassifierConfig
from engines.tsetlin.reading import Rule, rule_of_conditions
from engines.tsetlin.snapshot import ClassifierSnapshot

if TYPE_CHECKING:
    from engines.tsetlin.classifier.auto_memory import RunPlan
    from engines.tsetlin.memory import DataSize


@dataclass(frozen=True, eq=False, kw_only=True)
class TableClassifierSnapshot(ClassifierSnapshot):
    layout: Layout
    thresholds: Thresholds

    def rule(self, required: np.ndarray, forbidden: np.ndarray, shown: int | None = None) -> Rule:
        """In the table's own words, simplified."""
        return rule_of_conditions(self.thresholds.conditions(required, forbidden, self.config.fuzzy), shown)

    @property
    def notes(self) -> list[str]:
        """Which columns have categories without a feature."""
        return self.thresholds.notes

    def answers_for(self, table: Measurements) -> LazyAnswers:
        """The features of any number of rows."""
        return self.thresholds.lazy_answers(table)

    def predict(self, table: Measurements) -> list[str]:
        """A class for each row."""
        return self.classify(self.answers_for(table))

    def check(self) -> None:
        """The thresholds must also be the features, and be of the layout's columns."""
        super().check()
        self.thresholds.check(self.layout, self.terms)


def dataset_for(
    table: Measurements, config: ClassifierConfig, thresholds: Thresholds | None = None
) -> Dataset[Measurements]:
    """The matrices that a snapshot with this config, and these thresholds, was trained and tested on."""
    data = table_dataset(table, config.thresholds, config.validation)
    if thresholds in (None, data.featuriser):
        return data
    return table_dataset(table, config.thresholds, config.validation, thresholds)


def _expected_size(table: Measurements, config: ClassifierConfig) -> "DataSize":
    from engines.tsetlin.memory import DataSize

    features, ones = most_features_and_ones(table, config.thresholds)
    return DataSize.expected(table, config.validation, features, ones)._replace(source=table_bytes(table))


def _audition_winner(table: Measurements, validation: float, threads: int) -> ClassifierConfig:
    """It depends on the table's training rows alone, and is found once."""
    from engines.tsetlin.classifier.audition import Audition

    usual = auto_tables.with_thresholds(ClassifierConfig(), len(table.columns)).thresholds

    def features_with(thresholds: int) -> int:
        return most_features_and_ones(table, thresholds)[0]

    def build() -> ClassifierConfig:
        labels = class_numbers(table.labels, classes_of(table.balance))
        training = split_rows(labels, bool(table.test), validation).training

        def featurise(rows: Indices, learned: int, thresholds: int) -> sparse.csr_array:
            rows = training[rows]
            cuts = Thresholds.of(table.part(rows[:learned]).columns, labels[rows[:learned]], thresholds)
            return sparse.csr_array(cuts.answers(table.part(rows).columns))

        counts = auto_tables.thresholds_to_try(usual, len(training), features_with)
        return Audition(labels[training], features_with(counts[-1]), featurise, threads).winner(*counts)

    return table.derived(("audition", validation), build)


def choose_thresholds(table: Measurements, config: ClassifierConfig, threads: int = 0) -> ClassifierConfig:
    """If their number was left to `auto`, as many as the data needs and as fit in memory. Likewise fuzziness."""
    from engines.tsetlin.classifier.audition import with_winner
    from engines.tsetlin.classifier.auto_memory import features_that_fit

    best = config.thresholds
    if AUTO in (config.values()["thresholds"], config.values()["fuzzy"]):
        winner = _audition_winner(table, config.validation, threads)
        config, best = with_winner(config, winner), winner.thresholds
    choices = auto_tables.threshold_choices(config, best)
    return features_that_fit(choices, auto_tables.for_table, partial(_expected_size, table))


def prepare(
    table: Measurements,
    config: ClassifierConfig,
    baseline: bool = False,
    thresholds: Thresholds | None = None,
    threads: int = 0,
) -> "RunPlan":
    """Choose the thresholds and apply them, and then choose the machine."""
    from engines.tsetlin.classifier.auto_memory import plan_run
    from engines.tsetlin.memory import DataSize

    classes_of(table.balance)  # refuses labels that cannot be learned, before they are counted on
    config = choose_thresholds(table, config, threads)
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
    result_first: bool = False,
) -> Stream[TableClassifierSnapshot]:
    """`last(train(iris(), ClassifierConfig())).predict(table)` trains a classifier and uses it.

    `baseline` also fits a forest and a tree, for comparison. The other options are `ClassifierTraining.run`'s.
    """
    from engines.tsetlin.classifier.training import ClassifierTraining

    yield Progress("Suiting the machine to the table")
    layout, learned_on = table.layout, None
    if resume and (resume.layout.numbers, resume.layout.categories) == (layout.numbers, layout.categories):
        layout, learned_on = resume.layout, resume.thresholds
    data, config, baselines = prepare(table, config, baseline, learned_on, threads)
    assert isinstance(data.featuriser, Thresholds)
    snapshot_type = partial(TableClassifierSnapshot, layout=layout, thresholds=data.featuriser)
    yield Progress("Compiling the learner")
    training = ClassifierTraining(data, config, snapshot_type, resume, threads)
    del resume  # its automata have been copied, and can be freed
    yield from training.run(baselines, only_last, result_first=result_first)
