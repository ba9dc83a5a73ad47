"""All that Optuna does: proposing settings, stopping poor trials, and saying which settings mattered.

No study is kept. Each answer comes from a new one that is told the earlier trials, so it depends on nothing else:
not on the worker, the timing, or a kill in between.
"""

import logging
from collections.abc import Mapping, Sequence

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.trial import FrozenTrial, TrialState, create_trial

from engines.settings import Value
from statelab.experiments.search.space import Interval, Options, Range
from statelab.experiments.search.trial import FAILED, FINISHED, Trial

_NAME = "statelab"
_RANDOM_TRIALS = 10  # known, before the sampler starts to learn from them
_UNSTOPPED_TRIALS = 2  # known to have finished, before any is stopped
_FEWEST_FOR_IMPORTANCE = 8

logging.getLogger("optuna.storages._in_memory").addFilter(lambda record: _NAME not in record.getMessage())


def _distribution(allowed: Range) -> BaseDistribution:
    if isinstance(allowed, Options):
        return CategoricalDistribution(allowed.values)
    if isinstance(allowed.low, int):
        return IntDistribution(allowed.low, int(allowed.high), log=allowed.is_logarithmic)
    return FloatDistribution(allowed.low, allowed.high, log=allowed.is_logarithmic)


def _drawn_from(allowed: Range) -> BaseDistribution:
    """Fractions that start at their setting's own limit are drawn from twice the width, and then moved up to it.

    That limit switches something off, as s = 1 does chance, and can be far better than any value near it.
    No draw would hit it otherwise.
    """
    if not (isinstance(allowed, Interval) and isinstance(allowed.low, float) and allowed.starts_at_limit):
        return _distribution(allowed)
    low, high = allowed.low, allowed.high
    below = low * low / high if allowed.is_logarithmic else 2 * low - high
    return FloatDistribution(below, high, log=allowed.is_logarithmic)


def _told(trial: Trial, distributions: dict[str, BaseDistribution]) -> FrozenTrial:
    """A trial that failed counts as stopped before its first score, which steers the sampler away from it."""
    return create_trial(
        state=TrialState.COMPLETE if trial.state == FINISHED else TrialState.PRUNED,
        value=trial.merit if trial.state == FINISHED else None,
        params=trial.settings,
        distributions=distributions,
        intermediate_values=dict(enumerate(trial.scores)),
    )


class OptunaStudy:
    """Advises one trial, knowing the `earlier` ones: what to try, by TPE, and when to give up."""

    def __init__(
        self, space: Mapping[str, Range], earlier: Sequence[Trial], seed: int, number: int, pace: float
    ) -> None:
        own_seed = int(np.random.SeedSequence([seed, number]).generate_state(1)[0])
        study = optuna.create_study(
            study_name=_NAME,
            direction="maximize",
            sampler=optuna.samplers.TPESampler(n_startup_trials=_RANDOM_TRIALS, multivariate=True, seed=own_seed),
            pruner=optuna.pruners.PercentilePruner(100 * (1 - pace), n_startup_trials=_UNSTOPPED_TRIALS),
        )
        distributions = {name: _drawn_from(allowed) for name, allowed in space.items()}
        study.add_trials(_told(trial, distributions) for trial in earlier)
        self._trial = study.ask(distributions)
        self.proposal = {name: _rounded(self._trial.params[name], allowed) for name, allowed in space.items()}

    def gives_up(self, checkpoint: int, accuracy: float) -> bool:
        """Whether the trial's best score so far is below the `pace` quantile of the finished ones' scores here."""
        self._trial.report(accuracy, checkpoint)
        return self._trial.should_prune()


def _rounded(value: Value, allowed: Range) -> Value:
    """Fractions are cut to three digits, which people can read and type."""
    is_drawn_fraction = isinstance(value, float) and not isinstance(allowed, Options)
    return allowed.nearest(float(f"{value:.3g}") if is_drawn_fraction else value)


def importance(space: Mapping[str, Range], trials: Sequence[Trial]) -> dict[str, float]:
    """Each setting's share of the variance in validation accuracy over the ranges, by fANOVA. Largest first.

    A stopped trial counts with the score that it had. Empty while the trials are too few, or all alike.
    """
    scored = [trial for trial in trials if trial.state != FAILED]
    if len(scored) < _FEWEST_FOR_IMPORTANCE or len({trial.accuracy for trial in scored}) == 1:
        return {}
    distributions = {name: _distribution(allowed) for name, allowed in space.items()}
    study = optuna.create_study(study_name=_NAME)
    for trial in scored:
        study.add_trial(create_trial(value=trial.accuracy, params=trial.settings, distributions=distributions))
    evaluator = optuna.importance.FanovaImportanceEvaluator(n_trees=16, max_depth=6, seed=0)
    shares = optuna.importance.get_param_importances(study, evaluator=evaluator)
    return {name: float(share) for name, share in shares.items()}
