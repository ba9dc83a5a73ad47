"""A learner's run as a replay, and what its author should know before sharing it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from engines.errors import InputError
from engines.stream import Snapshot
from statelab.data.spec import DataSpec
from statelab.learners.learner import Result
from statelab.replay.document import to_html

if TYPE_CHECKING:
    from statelab.replay.scenes import Scene

_LEFT_OUT = "It holds no file's name, and no whole document, row or trace."
_STILL = "A saved run keeps one moment, so its replay is a still picture. To record the whole run, train it again."
_NO_DATA = "The run's data is not here, so the replay leaves out whatever needs it."


@dataclass(frozen=True, eq=False)
class RunReplay:
    """The `history` up to the `result`. Examples from a user's files are left out, unless it is `with_examples`."""

    result: Result[Snapshot]
    spec: DataSpec[Any]  # unlike the result's, it may still have its files
    history: Sequence[Snapshot] = ()
    with_examples: bool = False

    @cached_property
    def _frames(self) -> list[Snapshot]:
        last = self.result.snapshot
        return [*(frame for frame in self.history if frame.step < last.step), last]

    @cached_property
    def has_data(self) -> bool:
        with suppress(InputError):  # a saved run knows its files only by name
            return self.spec.load().fingerprint == self.result.fingerprint
        return False

    @cached_property
    def _scene(self) -> "Scene":
        from statelab.replay.scenes import scene_of

        spec = self.spec if self.has_data else None
        return scene_of(self.result.learner, self.result.snapshot, spec, self.with_examples or not self.spec.has_files)

    def holdings(self) -> list[str]:
        """What it holds of a user's own data, from files or typed. Nothing is said of built-in data."""
        if not (self.spec.has_files or "examples" in self.spec.flags):
            return []
        _, learned, examples, caveat = self._scene
        rest = f"It also holds {', and '.join(examples)}." if examples else f"{_LEFT_OUT} {caveat}".strip()
        return [f"Of your data, the replay holds {learned}. {rest}"]

    def shortfalls(self) -> list[str]:
        """What it lacks, as the replay of a saved run does."""
        lacks = {_STILL: len(self._frames) == 1, _NO_DATA: not self.has_data}
        return [words for words, is_so in lacks.items() if is_so]

    def to_bytes(self) -> bytes:
        from statelab.figures import film
        from statelab.replay.recording import record

        learner, rows = self.result.learner, self._scene.rows
        shots = record(self._frames, rows)
        data = "the author's own" if self.spec.has_files else self.spec.label
        remark = "One moment of a run" if len(self._frames) == 1 else "A recording of a run"
        return to_html(
            page=learner.page or learner.name,
            title=learner.title,
            subtitle=f"Data: {data}",
            remark=f"{remark} in Statelab. Point at a figure to look closer.",
            rows=rows,
            shots=shots,
            delay=film.delay(len(shots)),
        )
