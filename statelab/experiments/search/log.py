"""A search's trials on disk, from which it resumes. docs/reference/formats.md describes the file."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TypeAlias

from engines.errors import InputError
from engines.runtime.cache import short_digest
from statelab import storage
from statelab.experiments.batch.records import cached_cells, is_intact, write_record
from statelab.experiments.search.space import Range
from statelab.experiments.search.trial import FAILED, FINISHED, STOPPED, Trial

FORMAT, VERSION = "statelab search", 1
_LOG = storage.FileKind("the log of a search", rb'\{\s*"format": "statelab search"')
_TABLE = storage.FileKind("the trials of a search", rb"[^\n]*trial,[^\n]*,state,error\r\n")

Identity: TypeAlias = Mapping[str, str]  # each thing that decides the trials → its digest


def digest(value: object) -> str:
    """It quotes nothing, so no word of an upload reaches the disk."""
    return short_digest(json.dumps(value, sort_keys=True))


class Log:
    """The trials so far, and the test accuracy of any that was named best. With no path, it is only in memory."""

    def __init__(self, identity: Identity, space: Mapping[str, Range], path: Path | None = None) -> None:
        self._identity, self._space, self._path = identity, space, path
        self.trials: dict[int, Trial] = {}
        self.tested: dict[int, float | None] = {}

    @classmethod
    def resumed(cls, identity: Identity, space: Mapping[str, Range], path: Path) -> "Log":
        """With the trials that `path` holds already, if any."""
        log = cls(identity, space, path)
        try:
            if path.exists() and path.stat().st_size:
                log._read(path)
        except InputError:
            raise
        except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise InputError(f"{path} is damaged. Delete it to start again, or choose another folder.") from error
        return log

    def _read(self, path: Path) -> None:
        content = json.loads(path.read_bytes())
        if content["version"] > VERSION:
            raise InputError(f"{path} was written by a newer Statelab. Upgrade Statelab, or choose another folder.")
        if not is_intact(content):
            raise ValueError("it does not match its checksum")
        other = [part for part, own in self._identity.items() if content["identity"][part] != own]
        if other[:1] == ["version of the learner"]:
            raise InputError(f"{path} holds a search by another version of the learner. Choose another folder.")
        if other:
            raise InputError(
                f"{path} holds a search that differs in its {other[0]}. "
                "Repeat that search's command to resume it, or choose another folder."
            )
        for record in content["trials"]:
            trial = Trial(**record | {"scores": tuple(map(float, record["scores"]))})
            allowed = {name: each.nearest(trial.settings[name]) for name, each in self._space.items()}
            if trial.settings != allowed or trial.state not in (FINISHED, STOPPED) or not 0 <= trial.merit < 2:
                raise ValueError("a trial does not fit the search")
            self.trials[int(trial.number)] = trial
        self.tested = {int(number): accuracy for number, accuracy in content["tested"].items()}

    def add(self, number: int, trial: Trial) -> None:
        self.trials[number] = trial
        if trial.state != FAILED:
            self._write()

    def add_test(self, number: int, accuracy: float | None) -> None:
        self.tested[number] = accuracy
        self._write()

    def _write(self) -> None:
        """Trials that failed are left out, so that the next run tries them again."""
        if self._path is None:
            return
        trials = [asdict(trial) for _, trial in sorted(self.trials.items()) if trial.state != FAILED]
        head = {"format": FORMAT, "version": VERSION, "identity": self._identity}
        write_record(self._path, head | {"trials": trials, "tested": self.tested})


OpenLog: TypeAlias = Callable[[Identity, Mapping[str, Range]], Log]


def cached_log(identity: Identity, space: Mapping[str, Range]) -> Log:
    """The dashboard's log of this search, begun anew if it cannot be read."""
    path = cached_cells() / f"search-{digest(identity)}.json"
    try:
        return Log.resumed(identity, space, path)
    except InputError:
        return Log(identity, space, path)


class Folder:
    """A folder that a user named for a search. `search_folder` makes one."""

    def __init__(self, path: Path, inputs: tuple[Path, ...]) -> None:
        self._log = storage.Output(path / "search.json", _LOG, inputs)
        self.table = storage.Output(path / "trials.csv", _TABLE, inputs)

    def open_log(self, identity: Identity, space: Mapping[str, Range]) -> Log:
        return Log.resumed(identity, space, self._log.path)


@contextmanager
def search_folder(path: Path, inputs: tuple[Path, ...]) -> Iterator[Folder]:
    """The folder, checked, and kept from other searches until the block ends."""
    with storage.reserved(path, "search"):
        yield Folder(path, inputs)
