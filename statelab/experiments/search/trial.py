"""What is kept of one trial."""

from collections.abc import Iterable
from dataclasses import dataclass

from engines.settings import Value

FINISHED, STOPPED, FAILED = "finished", "stopped early", "failed"
_TIE = 1e-9  # less than one held-out example is ever worth


@dataclass(frozen=True)
class Trial:
    number: int  # from 1
    settings: dict[str, Value]  # those that are searched
    state: str
    scores: tuple[float, ...] = ()  # the validation accuracy at each checkpoint that it reached
    tie_break: float = 0.0
    error: str | None = None

    @property
    def accuracy(self) -> float | None:
        """On the validation data, where it ended or was stopped."""
        return self.scores[-1] if self.scores else None

    @property
    def merit(self) -> float:
        """What the search maximises."""
        return self.scores[-1] + _TIE * self.tie_break


def best_of(trials: Iterable[Trial]) -> Trial | None:
    """Among those that finished. Of equals the earliest wins, so the defaults stay unless they are beaten."""
    finished = (trial for trial in trials if trial.state == FINISHED)
    return max(finished, key=lambda trial: (trial.merit, -trial.number), default=None)
