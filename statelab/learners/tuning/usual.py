"""How a learner is swept and searched, unless a subclass says otherwise."""

from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, NamedTuple

from engines.errors import InputError
from engines.settings import Value
from engines.stream import Progress, Stream
from statelab.data.spec import DataSpec
from statelab.learners.learner import C, D, Learner

VALIDATION_SHARE = 0.2
CHECKPOINTS = (0.1, 0.3)  # the shares of its training after which a poor trial may be stopped


class TrialScore(NamedTuple):
    """How a trial stands on its held-out data, at a checkpoint or at its end."""

    accuracy: float
    is_final: bool
    tie_break: float = 0.0  # from 0 to 1; of equally accurate trials, the higher is the better


class Times(NamedTuple):
    """A range in multiples of a setting's starting value: its own, or that `of` another."""

    lowest: float
    highest: float
    of: str = ""


def scores_at_checkpoints(run: Stream[Any]) -> Stream[TrialScore]:
    ahead = [*CHECKPOINTS, 1]
    for item in run:
        if isinstance(item, Progress) or item.fraction < ahead[0]:
            yield Progress("Training")
        else:
            ahead = [share for share in ahead if share > item.fraction]
            yield TrialScore(item.summary()["validation_accuracy"] or 0.0, item.done)


@dataclass(frozen=True)
class Tuning(Generic[D, C]):
    learner: Learner[D, C, Any]

    # What the Sweeps page opens with: two settings with their values as typed, and any that it fixes.
    sweep_data: ClassVar[str] = ""  # in place of the first of its kind of data
    sweep_axes: ClassVar[Mapping[str, str]] = {}
    sweep_settings: ClassVar[Mapping[str, Value]] = {}
    has_automata: ClassVar[bool] = False  # so `distribution` is of their states, and a sweep draws it

    # What a search varies unless it is told, the ranges that suit them and others, and what it must leave alone.
    searched: ClassVar[Sequence[str]] = ()
    search_ranges: ClassVar[Mapping[str, Times | tuple[float, float]]] = {}
    never_searched: ClassVar[Sequence[str]] = ()
    pace: ClassVar[float] = 0.5  # the quantile of the finished trials that one must reach at a checkpoint, to go on

    # A version of the learner that changed only some results → whether it did for this data and config.
    changed_only: ClassVar[Mapping[int, Callable[[Any, Any], bool]]] = {}

    # Settings that came after searches were first stored → the value that changes nothing.
    neutral: ClassVar[Mapping[str, Value]] = {}

    def deciding_settings(self, config: C) -> dict[str, Value]:
        """What a stored search or cell is known by, so that it still counts in a release that has more settings."""
        return {name: value for name, value in config.values().items() if self.neutral.get(name) != value}

    def version_on(self, data: D, config: C) -> int:
        """The last version that changed the results of such a run. A stored search or cell counts until then."""
        version = self.learner.version
        while version in self.changed_only and not self.changed_only[version](data, config):
            version -= 1
        return version

    def validation_share(self, spec: DataSpec[D]) -> float:
        """How much a sweep or a search holds out, unless it is told."""
        return VALIDATION_SHARE

    def search_start(self, data: D, config: C) -> C:
        """The same run with no setting left to the data, so that a trial differs from it only in what is searched."""
        if not config.values()["validation"]:
            raise InputError("A search chooses on validation data. Set the validation share above 0.")
        return config

    def trial(self, data: D, config: C, threads: int) -> Stream[TrialScore]:
        """The same run for a search: its validation accuracy at each checkpoint, and at the end."""
        return scores_at_checkpoints(self.learner.train(data, config, threads=threads))

    def test(self, data: D, config: C) -> Generator[Progress, None, float | None]:
        """Returns a trial's accuracy on the test set, or None if this kind of data has none."""
        yield from ()
        return None

    def distribution(self, snapshot: Any) -> dict[str, object]:
        """What a sweep keeps of a run besides its summary, as JSON."""
        return {}
