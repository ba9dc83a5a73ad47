"""A machine from a file in any format that holds one."""

from typing import NamedTuple

from engines import limits
from engines.errors import InputError
from engines.files.kinds import Kind, WrongKind, looks_like
from engines.files.upload import Upload
from engines.fsm.formats.dot import read_dot
from engines.fsm.formats.drawing import Drawing, Note, UnknownFormat, to_machine
from engines.fsm.formats.jflap import read_jflap
from engines.fsm.formats.machine_json import read_json
from engines.fsm.model.machine import Machine

MACHINE_SUFFIXES = (".dot", ".gv", ".jff", ".json")

_OF_DATA = (".txt", ".csv", ".tsv", ".jsonl", ".parquet", ".xlsx", ".zip", ".statelab")
_PER_BYTE = 50  # of a file, while it is read


class MachineReading(NamedTuple):
    """A machine, and what its user should know of how the file was read."""

    machine: Machine
    notes: list[str]


def read_machine_file(upload: Upload) -> MachineReading:
    """DOT, JFLAP or Statelab's JSON. Each note starts with the file's name."""
    name, notes = upload.name, list[str]()
    written = read_as_written(name, _machine_text(upload), notes.append)
    machine = to_machine(name, written) if isinstance(written, Drawing) else written
    return MachineReading(machine, [f"{name}: {note}" for note in notes])


def read_as_written(name: str, text: str, note: Note) -> Drawing | Machine:
    """The formats are told apart by how the text begins. JFLAP's regex draws nothing, and gives its acceptor."""
    if text.lstrip().startswith("<"):
        return read_jflap(name, text, note)
    if text.lstrip().startswith("{"):
        return read_json(name, text)
    return read_dot(name, text, note)


def _machine_text(upload: Upload) -> str:
    """The text of a file that should hold a machine. One that is too large, or of another kind, is refused."""
    if len(upload.data) > limits.DOT_BYTES:
        raise InputError(f"{upload.name} is over the limit of {limits.DOT_BYTES // limits.MB} MB for a machine.")
    if upload.suffix not in MACHINE_SUFFIXES and (kind := looks_like(upload)) != Kind.MACHINE:
        # Any text can pass for data, so it is called that only if its name agrees.
        raise WrongKind(upload.name, kind, Kind.MACHINE) if upload.suffix in _OF_DATA else UnknownFormat(upload.name)
    limits.claim(_PER_BYTE * len(upload.data))
    return upload.text()[0]
