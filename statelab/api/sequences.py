"""A run of the learner of sequences, as Python's users hold it."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import TYPE_CHECKING

from engines.sequences.reading.cutting import cut_start
from statelab.api.inputs import Given
from statelab.api.runs import Run
from statelab.applying.surprises import as_record
from statelab.applying.testing import HeldOutSequences
from statelab.learners.findings import Findings

if TYPE_CHECKING:
    from engines.sequences.model import SequenceModel
    from engines.sequences.snapshot import SequenceSnapshot


def as_records(data: Given) -> Given:
    """Sequences as the rows of a table. Paths, data frames and the rows of a log stay as they are."""
    if isinstance(data, str | PathLike) or hasattr(data, "to_parquet") or not isinstance(data, Iterable):
        return data
    if isinstance(data, Mapping):
        return [{"id": str(name), **as_record(events)} for name, events in data.items()]
    return [each if isinstance(each, Mapping | PathLike) else as_record(each) for each in data]


class SequenceRun(Run["SequenceSnapshot"]):
    """What `model_sequences` found. `statelab.predict` scores new sequences with it, and flags the odd ones.

    >>> run = statelab.model_sequences([["open", "read", "close"], ["open", "close"]] * 20)
    >>> list(run.next_after(["open", "read"]))[0], run.sample(1, start="open read")
    ('close', [('open', 'read', 'close')])
    >>> statelab.predict(run, [["open", "close"], ["read", "open"]]).findings()["unusual"]
    [False, True]
    >>> likeliest_edge = run.machine.edges()[0]
    >>> run.save("usual.dot")
    """

    snapshot: "SequenceSnapshot"
    held_out: HeldOutSequences | None = None  # the file that `test` named

    @property
    def machine(self) -> "SequenceModel":
        """Its `edges()` have the probabilities, and `follow(events)` gives each step's states and surprise."""
        return self.snapshot.model

    def _findings(self) -> Findings:
        found = super()._findings()
        return self.held_out.added_to(found, self.snapshot) if self.held_out else found

    def _events(self, start: Iterable[str]) -> Iterable[str]:
        return cut_start(start, self.machine.symbols) if isinstance(start, str) else map(str, start)

    def next_after(self, start: Iterable[str] = ()) -> dict[str | None, float]:
        """The chance of each event after a `start`, which is a list of events or a text. None is the end."""
        return dict(self.machine.next_after(self._events(start)))

    def sample(self, count: int = 10, seed: int = 0, start: Iterable[str] = ()) -> list[tuple[str, ...]]:
        """`count` new sequences that begin with `start`. Another `seed` draws others."""
        return self.machine.sample(count, seed, self._events(start))
