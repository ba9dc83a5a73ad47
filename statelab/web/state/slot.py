"""A page's run, with what it takes to start it again with other settings, and to compare the two."""

from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic

from engines.settings import Config
from engines.stream import Report, Snapshot, Stream
from statelab.experiments.repeats import Repeats, repeat
from statelab.figures.panel import Draw
from statelab.learners.learner import Result
from statelab.runs.history import F, StepSummary
from statelab.runs.run import LiveRun
from statelab.web.state.form import PUBLIC


@dataclass(frozen=True, eq=False)
class Ghost:
    """What stays of a run that other settings have replaced."""

    config: Config  # as it was asked for; the snapshot's has `auto` filled in
    snapshot: Snapshot  # the one that was on show
    scores: Mapping[int, StepSummary]  # by step
    repeats: Repeats | None

    @property
    def last(self) -> StepSummary:
        return self.scores[max(self.scores)]

    def comparable(self, now: Snapshot, scores: Mapping[int, StepSummary]) -> tuple[StepSummary, StepSummary] | None:
        """Its score and a later run's, like with like: both at their ends, or else at the last step that both have."""
        if now.done and self.last.is_final:
            return self.last, StepSummary.of(now)
        step = max((step for step in self.scores if 0 < step <= now.step and step in scores), default=None)
        return None if step is None else (self.scores[step], scores[step])


@dataclass(eq=False)
class Slot(Generic[F]):
    identity: Hashable  # all that defines the run, besides `config` and `reopened`
    run: LiveRun[F]
    as_result: Callable[[F], Result[Snapshot]] | None = None
    about: str = PUBLIC
    config: Config | None = None
    reopened: Result[Snapshot] | None = None
    start: Callable[[Any, Report], Stream[F]] | None = None  # the same run with any config, if sliders may steer it
    ghost: Ghost | None = None
    repeats: LiveRun[Repeats] | None = None
    shared_as: Hashable = None  # with a config, the key of a run that other visitors may follow
    drag: Hashable = None  # the drag of a slider that started the run
    ending: F | None = None  # what the page shows in place of the last frame, such as another machine

    @property
    def runs(self) -> list[LiveRun[Any]]:
        return [run for run in (self.run, self.repeats) if run]

    @property
    def repeated(self) -> Repeats | None:
        """The seeds that have ended so far."""
        repeats = self.repeats
        return repeats.shown if repeats else None

    def result(self) -> Result[Snapshot] | None:
        shown = self.run.shown
        if self.ending and shown and shown.done:
            shown = self.ending
        if self.reopened and shown is self.reopened.snapshot:  # it knows its file, and the versions that computed it
            return self.reopened
        return self.as_result(shown) if self.as_result and shown else None

    def as_ghost(self) -> Ghost | None:
        """A run that has not got going leaves its own ghost standing."""
        shown, repeated = self.run.shown, self.repeated
        if not (self.config and isinstance(shown, Snapshot) and shown.step):
            return self.ghost
        return Ghost(
            self.config, shown, dict(self.run.history.scores), repeated if repeated and repeated.done else None
        )

    def tune(self, config: Config, drag: Hashable) -> None:
        """Start again with `config`, and hurry to the moment on show. The runs within one drag leave no ghosts."""
        assert self.start
        if drag != self.drag:
            self.ghost = self.as_ghost()
        old = self.run
        new = LiveRun(partial(self.start, config), old.rate, key=self.shared_as and (self.shared_as, config))
        new.catch_up_with(old)
        self.run, self.config, self.drag = new, config, drag
        self.reopened = self.repeats = self.ending = None
        old.close()

    def toggle_repeats(self, curves: Collection[Draw]) -> None:
        """Repeat the run over five seeds, keeping those `curves` of each; or drop the repeats."""
        if self.start and self.config and not self.repeats:
            self.repeats = LiveRun(partial(repeat, self.start, self.config, tuple(curves)), rate=None)
        else:
            self.repeats = None
