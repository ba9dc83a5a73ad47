"""Scoring a classifier's settings on its validation rows, with the test rows out of reach."""

from collections.abc import Generator
from dataclasses import replace
from typing import Any

from engines.dataset import Dataset
from engines.stream import Progress, Stream
from engines.tsetlin.classifier.auto_settings import voting_epochs
from engines.tsetlin.classifier.training import ClassifierTraining
from engines.tsetlin.config import ClassifierConfig
from engines.tsetlin.snapshot import ClassifierSnapshot
from statelab.learners.searching import CHECKPOINTS, TrialScore


def trained(
    data: Dataset[Any], config: ClassifierConfig, resume: ClassifierSnapshot | None = None, threads: int = 0
) -> Generator[Progress, None, ClassifierSnapshot]:
    """Returns the last snapshot, and makes no other."""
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


def on_validation_rows(data: Dataset[Any], config: ClassifierConfig, threads: int) -> Stream[TrialScore]:
    """The final score is that of an ordinary run with this config, which must leave nothing to the data."""
    assert data.validation
    scored_on_validation, snapshot = replace(data, test=data.validation, validation=None), None
    for stage in _stages(config):
        snapshot = yield from trained(scored_on_validation, stage, snapshot, threads)
        yield TrialScore(float(snapshot.curve("accuracy")[-1]), is_final=stage is config)
