"""The copy of a visitor's work that their tab holds, so that it outlives the server's own.

It is an index, as JSON, and the parts that the index names: the bytes of each file, and each kept run as it is saved.
Runs that are under way are left out, since their settings make them again.
`assets/js/session/copy.js` is the tab's side.
"""

import io
import json
import secrets
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import parse_qsl

from engines.errors import InputError
from engines.files.upload import Upload
from engines.settings import Value
from engines.stream import Snapshot
from engines.wording import counted
from statelab import saved
from statelab.data.registry import KINDS
from statelab.data.sets import OFFERED, DataSet, OwnReading, Shelf, held
from statelab.learners.learner import Result
from statelab.web.state.form import Form
from statelab.web.state.links import PAUSED_AT
from statelab.web.state.visitor import Visitor

INDEX = "index"  # its name among the parts that a tab hands back. It comes last

Part = Upload | Result[Snapshot]


@dataclass
class _File:
    name: str
    part: str


@dataclass
class _DataSet:
    key: str
    name: str
    kind: str
    options: dict[str, Value]
    files: list[_File]
    test: list[_File]
    fingerprints: set[str]


@dataclass
class _OwnReading:
    kind: str
    options: dict[str, Value]
    has_test: bool


@dataclass
class _Run:
    part: str
    typed_name: str
    file: str  # that it was reopened from, if any


@dataclass
class _Index:
    version: Literal[1]  # an open tab can outlast an upgrade of the server
    forms: dict[str, Form]
    shell: Form
    data_sets: list[_DataSet]
    last_used_first: list[str]
    pins: list[_Run]
    reopened: dict[str, _Run]
    downloads: set[str]
    earlier_results: int  # only counted: they change too often to be worth sending
    class_work: list[_File] = field(default_factory=list)
    new_data: list[str] = field(default_factory=list)  # only named, as it is not kept
    readings: dict[str, _OwnReading] = field(default_factory=dict)  # of the offered data sets, by key


def parts(visitor: Visitor) -> dict[str, Part]:
    """By names that last, so that a tab fetches each only once."""
    files = (file.read() for data_set in visitor.shelf for file in data_set.files + data_set.test)
    everything: list[Part] = [*files, *visitor.shelf.class_work.files, *visitor.pins, *visitor.reopened.values()]
    return {_name(visitor, part): part for part in everything}


def _name(visitor: Visitor, part: Part) -> str:
    return visitor.part_names.setdefault(part, secrets.token_hex(8))


def content(part: Part) -> bytes:
    return part.data if isinstance(part, Upload) else saved.to_bytes(part)


def index(visitor: Visitor) -> str:
    def data_set_entry(data_set: DataSet) -> _DataSet:
        files, test = (
            [_File(file.name, _name(visitor, file.read())) for file in group]
            for group in (data_set.files, data_set.test)
        )
        kind, options = data_set.kind.files_spec.LINK_FIELD, data_set.options.values()
        return _DataSet(data_set.key, data_set.name, kind, options, files, test, data_set.fingerprints)

    def run_entry(result: Result[Snapshot]) -> _Run:
        return _Run(_name(visitor, result), visitor.run_names.get(result, ""), result.file)

    kept = {result.snapshot for result in (*visitor.pins, *visitor.reopened.values())}
    whole = _Index(
        version=1,
        forms=visitor.forms,
        shell=visitor.shell,
        data_sets=[data_set_entry(data_set) for data_set in visitor.shelf],
        last_used_first=[data_set.key for data_set in visitor.shelf.last_used_first()],
        pins=[run_entry(result) for result in visitor.pins],
        reopened={page: run_entry(result) for page, result in visitor.reopened.items()},
        downloads=visitor.downloads,
        earlier_results=len({result.snapshot for result in visitor.earlier} - kept),
        class_work=[_File(file.name, _name(visitor, file)) for file in visitor.shelf.class_work.files],
        new_data=new_data_names(visitor),
        readings={
            key: _OwnReading(own.kind.files_spec.LINK_FIELD, own.options.values(), own.has_test)
            for key, own in visitor.shelf.readings.items()
        },
    )
    return json.dumps(whole, default=lambda value: sorted(value) if isinstance(value, set) else vars(value))


def new_data_names(visitor: Visitor) -> list[str]:
    """What was given to a model to answer, apart from files that are data sets too."""
    return [new.upload.name for new in visitor.new_data.values() if not new.data_set]


def also_kept_in_numbers(visitor: Visitor) -> list[str]:
    """What the visitor keeps besides data sets."""
    counts = {
        "answer file": len(visitor.shelf.class_work.files),
        "pinned run": len(visitor.pins),
        "reopened run": len(visitor.reopened),
    }
    return [counted(count, noun) for noun, count in counts.items() if count]


def in_numbers(visitor: Visitor) -> str:
    """What the tab has beyond its address, such as "2 data sets, 1 pinned run". It names nothing."""
    data_sets = [counted(len(visitor.shelf), "data set")] if len(visitor.shelf) else []
    typed = ["typed examples"] if visitor.has_typed else []
    new_data = ["the new data that you gave a model"] if new_data_names(visitor) else []
    return ", ".join([*data_sets, *also_kept_in_numbers(visitor), *typed, *new_data])


def restore(visitor: Visitor, handed: Mapping[str, bytes]) -> None:
    """Give a new visitor all that their tab has handed back. The visitor's notice names what is missing.

    Nothing in it is trusted: settings are checked as a link's are, and runs as a saved file is.
    """
    from pydantic import TypeAdapter

    try:
        whole = TypeAdapter(_Index).validate_python(json.loads(handed[INDEX]))
    except (ValueError, RecursionError):
        visitor.notice = "The server could not read this tab's copy of its work, so the tab has started afresh."
        return
    restoring = _Restoring(visitor, handed)
    shelf = restoring.shelf(whole)
    pins = restoring.runs({f"pin {at}": entry for at, entry in enumerate(whole.pins, start=1)})
    reopened = restoring.runs(whole.reopened, "the reopened run")

    for form in whole.forms.values():
        form.set(**{PAUSED_AT: dict(parse_qsl(form.address or "")).get(PAUSED_AT)})
    visitor.forms, visitor.shell, visitor.downloads = whole.forms, whole.shell, whole.downloads
    visitor.shelf, visitor.pins, visitor.reopened = shelf, [], reopened
    for title, result in pins.items():
        with restoring.or_lost(title):
            visitor.pin(result)
    if whole.earlier_results:
        restoring.lost.append(f"{counted(whole.earlier_results, 'earlier result')} on Compare that you had not pinned")
    restoring.lost += [f"the new data that you gave a model ({name})" for name in whole.new_data]
    if restoring.lost:
        visitor.notice = f"Your work is back, except for {'; '.join(restoring.lost)}."


class _Restoring:
    """Reads the parts, and notes in `lost` what cannot be read."""

    def __init__(self, visitor: Visitor, handed: Mapping[str, bytes]) -> None:
        self._visitor, self._handed = visitor, handed
        self.lost: list[str] = []

    @contextmanager
    def or_lost(self, title: str) -> Iterator[None]:
        try:
            yield
        except (KeyError, InputError):
            self.lost.append(title)

    def shelf(self, whole: _Index) -> Shelf:
        shelf, kinds = Shelf(self._visitor.shelf.offerings), {kind.files_spec.LINK_FIELD: kind for kind in KINDS}
        for entry in whole.data_sets:
            with self.or_lost(f"the data set {entry.name}"):
                kind = kinds[entry.kind]
                options = kind.options.from_settings(entry.options)
                files, test = held(self._uploads(entry.files)), held(self._uploads(entry.test))
                shelf.update(DataSet(entry.name, kind, files, options, test, entry.key, entry.fingerprints))
        for key, reading in whole.readings.items():
            with self.or_lost(f"how you read {key.removeprefix(OFFERED)}"):
                kind = kinds[reading.kind]
                shelf.readings[key] = OwnReading(kind, kind.options.from_settings(reading.options), reading.has_test)
        for key in reversed(whole.last_used_first):
            if shelf.get(key):
                shelf.use(key)
        with self.or_lost("the class's answers"):
            shelf.add_class_work(self._uploads(whole.class_work))
        return shelf

    def _uploads(self, files: Iterable[_File]) -> list[Upload]:
        uploads = []
        for file in files:
            uploads.append(upload := Upload(file.name, self._handed[file.part]))
            self._visitor.part_names[upload] = file.part
        return uploads

    def runs(self, entries: Mapping[str, _Run], title: str = "") -> dict[str, Result[Snapshot]]:
        results = {}
        for key, entry in entries.items():
            with self.or_lost(entry.typed_name or entry.file or title or key):
                results[key] = result = saved.load(io.BytesIO(self._handed[entry.part]), entry.file)
                self._visitor.part_names[result], self._visitor.run_names[result] = entry.part, entry.typed_name
        return results
