"""Tuning the Tsetlin learners. A classifier's trials are scored on validation rows, and never see the test rows."""

from abc import abstractmethod
from collections.abc import Generator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from engines.settings import AUTO, Value
from engines.stream import Progress, Stream
from engines.tables.measurements import Measurements, gaps_in
from engines.text.corpus import Corpus
from engines.tsetlin.classifier.auto_settings import epochs_for, voting_epochs
from engines.tsetlin.config import PICTURE_SETTINGS, TABLE_SETTINGS, TEXT_SETTINGS, AutoencoderConfig, ClassifierConfig
from engines.tsetlin.state_statistics import binned_states
from statelab.learners.learner import C, D
from statelab.learners.tuning.usual import CHECKPOINTS, Times, TrialScore, Tuning

if TYPE_CHECKING:
    from engines.dataset import Dataset
    from engines.tsetlin.classifier.auto_memory import RunPlan
    from engines.tsetlin.snapshot import ClassifierSnapshot, TsetlinSnapshot

# A search ranks this many features once, or all of them if it needs more, and each trial takes the first few.
_RANKED_FEATURES = 50_000
TSETLIN_RANGES: dict[str, Times | tuple[float, float]] = {
    "clause_drop": (0, 0.75),
    "literal_budget": (0, 64),
    "fuzzy": (1, 20),
}


class TsetlinTuning(Tuning[D, C]):
    has_automata = True

    def distribution(self, snapshot: "TsetlinSnapshot") -> dict[str, object]:
        centres, shares = binned_states(snapshot.positive_clauses(), snapshot.config.N)
        return {"states": centres.tolist(), "shares": shares.round(6).tolist(), "N": snapshot.config.N}


class WordTuning(TsetlinTuning[Corpus, AutoencoderConfig]):
    sweep_axes = {"s": "1, 5, 20, 100", "T": "20, 200, 3200"}
    searched = ("s", "T", "clauses")
    search_ranges = TSETLIN_RANGES | {"s": (1, 20), "T": Times(1 / 100, 2)}
    never_searched = ("window", "unit")  # they make the held-out examples easier or harder


class ClassifierTuning(TsetlinTuning[D, ClassifierConfig]):
    neutral = {"fuzzy": 1, "head_start": 0}

    def deciding_settings(self, config: ClassifierConfig) -> dict[str, Value]:
        """Text and tables are known without the settings for pictures."""
        ignored = set(PICTURE_SETTINGS) & set(self.learner.unused_settings)
        return {name: value for name, value in super().deciding_settings(config).items() if name not in ignored}

    @abstractmethod
    def _prepare(self, data: D, config: ClassifierConfig) -> "RunPlan":
        """The rows that a run would use, and its config with the `auto` settings filled in."""

    def _for_trial(self, data: D, config: ClassifierConfig) -> "tuple[Dataset[Any], ClassifierConfig]":
        dataset, config, _ = self._prepare(data, config)
        return dataset, config.with_settings(epochs=epochs_for(config, len(dataset.train.labels), len(dataset.classes)))

    def search_start(self, data: D, config: ClassifierConfig) -> ClassifierConfig:
        return self._for_trial(data, super().search_start(data, config))[1]

    def trial(self, data: D, config: ClassifierConfig, threads: int) -> Stream[TrialScore]:
        return on_validation_rows(*self._for_trial(data, config), threads)

    def test(self, data: D, config: ClassifierConfig) -> Generator[Progress, None, float]:
        snapshot = yield from trained(*self._for_trial(data, config))
        return float(snapshot.curve("accuracy")[-1])


def _leaves_any_to_auto(config: ClassifierConfig, unused: Sequence[str]) -> bool:
    """Version 4 changed only what `auto` chooses. A search is known by the settings that were chosen for its start."""
    return any(
        value == AUTO
        for name, value in config.values().items()
        if name not in (config.PRESET, *PICTURE_SETTINGS, *unused)
    )


class TextTuning(ClassifierTuning[Corpus]):
    sweep_axes = {"s": "1, 3, 10", "T": "16, 256"}
    searched = ("s", "T", "clauses", "features")
    search_ranges = TSETLIN_RANGES | {
        "s": (1, 5),
        "T": Times(2, 60, of="clauses"),
        "clauses": Times(1 / 2, 3),
        "features": Times(1 / 2, 3),
        "ngrams": (1, 3),
        "pieces": (0, 5),
    }
    pace = 0.9  # its trials are slow, and their first epochs already rank them well
    changed_only = {4: lambda corpus, config: _leaves_any_to_auto(config, TABLE_SETTINGS)}

    def _prepare(self, data: Corpus, config: ClassifierConfig) -> "RunPlan":
        from engines.text.dataset import with_first_features
        from engines.tsetlin.classifier.text_classifier import dataset_for, prepare

        def best_of_ranked(corpus: Corpus, config: ClassifierConfig) -> "Dataset[Corpus]":
            ranked = _RANKED_FEATURES if config.features <= _RANKED_FEATURES else config.settings()["features"].high
            return with_first_features(dataset_for(corpus, config.with_settings(features=ranked)), config.features)

        return prepare(data, config, vectorise=best_of_ranked)


def _has_gaps_or_many_categories(table: Measurements, config: ClassifierConfig) -> bool:
    """Version 3 changed only how gaps are compared, and learns the categories past the 50th."""

    def look() -> bool:
        has_gaps = any(gaps_in(values).any() for values in table.columns.values())
        return has_gaps or any(len(set(table.columns[name])) > 50 for name in table.layout.categories)

    return table.derived(("gaps or many categories",), look)  # a sweep asks for each cell


class TableTuning(ClassifierTuning[Measurements]):
    sweep_axes = {"s": "2, 4, 10", "T": "50, 200"}
    searched = ("s", "T", "clauses", "thresholds")
    search_ranges = TSETLIN_RANGES | {"s": (1.5, 20), "T": Times(1 / 8, 8), "clauses": Times(1 / 4, 2)}
    changed_only = {
        3: _has_gaps_or_many_categories,
        4: lambda table, config: _leaves_any_to_auto(config, TEXT_SETTINGS),
    }

    def deciding_settings(self, config: ClassifierConfig) -> dict[str, Value]:
        """A table has no use for these two, so it is known by their defaults."""
        return super().deciding_settings(config.filled(ngrams=2, head_start=0))

    def _prepare(self, data: Measurements, config: ClassifierConfig) -> "RunPlan":
        from engines.tsetlin.classifier.table_classifier import prepare

        return prepare(data, config)


def trained(
    data: "Dataset[Any]", config: ClassifierConfig, resume: "ClassifierSnapshot | None" = None, threads: int = 0
) -> Generator[Progress, None, "ClassifierSnapshot"]:
    """Returns the last snapshot, and makes no other."""
    from engines.tsetlin.classifier.training import ClassifierTraining
    from engines.tsetlin.snapshot import ClassifierSnapshot

    for item in ClassifierTraining(data, config, ClassifierSnapshot, resume, threads).run(only_last=True):
        if isinstance(item, Progress):
            yield item
        else:
            snapshot = item
    return snapshot


def _stages(config: ClassifierConfig) -> list[ClassifierConfig]:
    """Shorter runs, each of which the next carries on. None passes an epoch that votes, whose machine would be lost."""
    first_vote = voting_epochs(config, config.epochs)[-1] + 1
    ends = sorted({max(round(share * config.epochs), 1) for share in CHECKPOINTS})
    early = [end for end in ends if end <= first_vote and end < config.epochs]
    return [*(config.with_settings(epochs=end, average=1) for end in early), config]


def on_validation_rows(data: "Dataset[Any]", config: ClassifierConfig, threads: int) -> Stream[TrialScore]:
    """The final score is that of an ordinary run with this config, which must leave nothing to the data."""
    assert data.validation
    scored_on_validation, snapshot = replace(data, test=data.validation, validation=None), None
    for stage in _stages(config):
        snapshot = yield from trained(scored_on_validation, stage, snapshot, threads)
        yield TrialScore(float(snapshot.curve("accuracy")[-1]), is_final=stage is config)
