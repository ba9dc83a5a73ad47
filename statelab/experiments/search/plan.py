"""A search: which settings, in which ranges, for how many trials; and what it finds."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from engines.errors import InputError
from engines.settings import Config, Value, setting
from engines.stream import Frame, Progress, Report, Returning, Stream
from statelab.data.spec import Data, DataSpec
from statelab.experiments.batch.backends import backend_at
from statelab.experiments.batch.runner import Standing, run_batch
from statelab.experiments.search.log import Identity, Log, OpenLog, digest
from statelab.experiments.search.running import TrialJob, failed_trial, run_trial
from statelab.experiments.search.space import Range, read_range, searchable, usual_range
from statelab.experiments.search.trial import Trial, best_of
from statelab.learners.learner import SomeLearner, command_line
from statelab.learners.tuning import tuning_of
from statelab.storage import to_csv


@dataclass(frozen=True, kw_only=True)
class Effort(Config):
    trials: int = setting(40, "Trials", "How many combinations of settings to try.", 1, 1000)
    parallel: int = setting(
        4,
        "Trials at once",
        "How many trials may run side by side. Raise it for many cores or a cluster; it changes what is tried.",
        1,
        1000,
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class Searched(Frame):
    """A moment of a search."""

    start: Config  # the first trial's settings, with none left to the data
    space: Mapping[str, Range]
    planned: int
    trials: tuple[Trial, ...]  # those that have ended, by number
    reused: int  # trials that an earlier run had finished
    measure: str = "Validation accuracy"  # what the learner calls a trial's score
    test_accuracy: float | None = None  # of the best trial, at the end, if there is a test set

    @property
    def best(self) -> Trial | None:
        return best_of(self.trials)

    @cached_property
    def importance(self) -> dict[str, float]:
        from statelab.experiments.search.study import importance  # Optuna is slow to load

        return importance(self.space, self.trials)

    def config(self, trial: Trial) -> Config:
        return self.start.with_settings(**trial.settings)

    def settings(self, trial: Trial) -> dict[str, Value]:
        """Those that were searched, and the others that it takes to repeat the trial."""
        return trial.settings | self.config(trial).changed()

    def records(self) -> list[dict[str, Any]]:
        return [
            {"trial": trial.number, **trial.settings}
            | {"validation_accuracy": trial.accuracy, "state": trial.state, "error": trial.error}
            for trial in self.trials
        ]

    def csv(self) -> bytes:
        records = self.records()
        return to_csv([*records[:1], *(record.values() for record in records)])


@dataclass(frozen=True)
class Search:
    learner: SomeLearner
    spec: DataSpec[Data]
    config: Config
    ranges: tuple[tuple[str, Range | None], ...]  # None stands for the usual range, which may depend on the data
    effort: Effort

    @classmethod
    def checked(
        cls,
        learner: SomeLearner,
        spec: DataSpec[Data],
        settings: Mapping[str, Any],
        vary: Mapping[str, object] | None,
        effort: Effort,
    ) -> "Search":
        """`vary` gives each setting to search a range, or None. By default: the usual ones that `settings` lacks."""
        if "validation_accuracy" not in learner.measures:
            raise InputError(f"A {learner.title.lower()} has no validation score to search by. Sweep it instead.")
        declared = searchable(learner)
        if vary is None:
            vary = {name: None for name in tuning_of(learner).searched if name not in settings}
        if not vary:
            raise InputError(f"No setting is left to search. Name some of: {', '.join(declared)}.")
        for name in vary.keys() - declared.keys():
            raise InputError(f"{str(name)[:60]!r} cannot be searched. Choose from: {', '.join(declared)}.")
        ranges = tuple(
            (name, None if vary[name] in (None, "") else read_range(declared[name], vary[name]))
            for name in declared
            if name in vary
        )
        defaults = {name: value for name, value in learner.defaults_for(spec).items() if name in learner.required}
        if "validation" in learner.config.settings():
            defaults["validation"] = tuning_of(learner).validation_share(spec)
        config = learner.config.from_settings({**defaults, **settings})
        return cls(learner, spec, config, ranges, effort)

    def run(self, report: Report, open_log: OpenLog = Log, scheduler: str | None = None) -> Stream[Searched]:
        """A frame now, one after each trial that the log lacks, and a last one with the test score."""
        data, total = self.spec.load(report), self.effort.trials
        yield Progress("Preparing the data")
        start = tuning_of(self.learner).search_start(data, self.config)
        space = {name: given or usual_range(self.learner, name, start) for name, given in self.ranges}
        log = open_log(self._identity(data, start, space), space)
        threads = 1 if scheduler else 0  # here, a trial may use the cores that others leave idle

        def job(number: int) -> TrialJob | None:
            """Trial n learns from trials 1 to n − parallel, waits for them, and ignores any later one that has ended.

            So the result is the same whichever trial ends first, on any number of cores or workers.
            """
            needed = range(1, number - self.effort.parallel + 1)
            if any(each not in log.trials for each in needed):
                return None
            earlier = tuple(log.trials[each] for each in needed)
            return TrialJob(self.learner.name, start, space, number, earlier, threads)

        def frame(standing: Standing) -> Searched:
            return Searched(
                step=standing.done,
                fraction=standing.done / (total + 1),  # the test is the last step
                caption=standing.in_words("trials"),
                start=start,
                space=space,
                planned=total,
                trials=tuple(trial for number, trial in sorted(log.trials.items()) if number <= total),
                reused=standing.reused,
                measure=self.learner.measures["validation_accuracy"],
            )

        for item in run_batch(
            backend_at(scheduler),
            run_trial,
            data,
            keys=range(1, total + 1),
            item=job,
            keep=log.add,
            frame=frame,
            finished=log.trials,
            failed=failed_trial,
        ):
            yield item
            if isinstance(item, Searched):
                now = item
        if (best := now.best) is None:
            raise InputError(f"Every trial failed. {now.trials[0].error}")
        if best.number not in log.tested:
            testing = Returning(tuning_of(self.learner).test(data, now.config(best)))
            for _ in testing:
                yield Progress("Scoring the best trial on the test set", now.fraction)
            log.add_test(best.number, testing.value)
        yield replace(now, step=total + 1, fraction=1, test_accuracy=log.tested[best.number])

    def _identity(self, data: Data, start: Config, space: Mapping[str, Range]) -> Identity:
        """The number of trials is no part of it, so a search can be lengthened."""
        return {
            "learner": digest(self.learner.name),
            "version of the learner": digest(tuning_of(self.learner).version_on(data, start)),
            "data": digest(data.fingerprint),
            "settings or seed": digest(tuning_of(self.learner).deciding_settings(start)),
            "ranges": digest({name: str(allowed) for name, allowed in space.items()}),
            "number of trials at once": digest(self.effort.parallel),
        }

    def command(self, found: Searched) -> str:
        """The learner's own command, with the best trial's settings."""
        assert found.best
        return command_line(self.learner, self.spec, found.config(found.best))
