"""A machine from a file in any format that holds one."""

from typing import NamedTuple

from engines.files.upload import Upload
from engines.fsm.formats.dot import machine_text, read_dot
from engines.fsm.formats.drawing import Note, ignore
from engines.fsm.formats.jflap import read_jflap
from engines.fsm.formats.machine_json import read_json
from engines.fsm.model.machine import Machine


def read_machine(upload: Upload, note: Note = ignore) -> Machine:
    """DOT, JFLAP or Statelab's JSON, told apart by how the file begins."""
    text = machine_text(upload)
    if text.lstrip().startswith("<"):
        return read_jflap(upload.name, text, note)
    if text.lstrip().startswith("{"):
        return read_json(upload.name, text)
    return read_dot(upload, note=note)


class MachineReading(NamedTuple):
    """A machine, and what its user should know of how the file was read."""

    machine: Machine
    notes: list[str]


def read_machine_file(upload: Upload) -> MachineReading:
    """`read_machine`, with the notes. Each starts with the file's name."""
    notes: list[str] = []
    machine = read_machine(upload, notes.append)
    return MachineReading(machine, [f"{upload.name}: {note}" for note in notes])
