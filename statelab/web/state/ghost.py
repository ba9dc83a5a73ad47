"""What stays of a run that other settings have replaced."""

from collections.abc import Mapping
from dataclasses import dataclass

from engines.settings import Config
from engines.stream import Snapshot
from statelab.experiments.repeats import Repeats
from statelab.runs.history import StepSummary


@dataclass(frozen=True, eq=False)
class Ghost:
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
