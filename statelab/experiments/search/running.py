"""Running one trial, on any core or worker."""

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from engines.settings import Config, Value
from engines.stream import Progress, Stream
from statelab.data.spec import Data
from statelab.experiments.search.space import Range
from statelab.experiments.search.trial import FAILED, FINISHED, STOPPED, Trial
from statelab.learners import LEARNERS
from statelab.learners.tuning import tuning_of

if TYPE_CHECKING:
    from statelab.experiments.search.study import OptunaStudy


class TrialJob(NamedTuple):
    """With the data, this fixes a trial's result."""

    learner: str
    start: Config
    space: dict[str, Range]
    number: int
    earlier: tuple[Trial, ...]  # those that it may learn from
    threads: int


def _begin(job: TrialJob) -> tuple["OptunaStudy", dict[str, Value]]:
    """A trial's study and its settings. The first has the starting ones, as far as the ranges allow."""
    from statelab.experiments.search.study import OptunaStudy  # Optuna is slow to load

    start = job.start.values()
    study = OptunaStudy(job.space, job.earlier, int(start["seed"]), job.number, tuning_of(LEARNERS[job.learner]).pace)
    proposal = start if job.number == 1 else study.proposal
    return study, {name: allowed.nearest(proposal[name]) for name, allowed in job.space.items()}


def failed_trial(job: TrialJob, error: str) -> Trial:
    _, settings = _begin(job)
    return Trial(job.number, settings, FAILED, error=error)


def run_trial(data: Data, job: TrialJob) -> Stream[Trial]:
    """Settings that an earlier trial had are not trained again."""
    study, settings = _begin(job)
    if twin := next((trial for trial in job.earlier if trial.settings == settings), None):
        yield replace(twin, number=job.number)
        return
    scores: tuple[float, ...] = ()
    for item in tuning_of(LEARNERS[job.learner]).trial(data, job.start.with_settings(**settings), job.threads):
        yield Progress("Training")
        if isinstance(item, Progress):
            continue
        scores += (item.accuracy,)
        if item.is_final or study.gives_up(len(scores) - 1, item.accuracy):
            break
    assert not isinstance(item, Progress), "a learner's trial ends with a score"
    yield Trial(job.number, settings, FINISHED if item.is_final else STOPPED, scores, item.tie_break)
