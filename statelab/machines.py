"""The machine that a command's word names: a file, a saved run, a built-in target or a regex."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engines.errors import InputError
from engines.files.upload import Upload
from engines.fsm.model.kinds import MachineKind
from engines.fsm.model.machine import Machine
from statelab import saved
from statelab.data.spec import BUILT_IN
from statelab.storage import Output, format_named

if TYPE_CHECKING:
    from engines.fsm.formats.drawing import Note
    from engines.fsm.formats.machine_files import MachineReading

HELP = "A DOT, JFLAP or JSON file, a saved run, a target such as builtin:tomita-4, or regex:PATTERN."


def open_machine(name: str, note: "Note" = warnings.warn) -> Machine:
    """`note` hears what the user should know of how it was read.

    Pages never call this, so a visitor cannot name a path.
    """
    machine, notes = _read(name)
    for line in notes:
        note(line)
    return machine


def _read(name: str) -> "MachineReading":
    from engines.fsm.formats.from_regex import from_regex, regex_notes
    from engines.fsm.formats.machine_files import MachineReading, read_machine_file
    from statelab.data.drawn import REGEX, BuiltInExamples
    from statelab.data.traces import PLURALS

    if name == PLURALS:
        raise InputError(f"{name} is examples, and no machine. Learn one first: statelab fsm learn {name} --out FILE.")
    if name.startswith(BUILT_IN):
        return MachineReading(BuiltInExamples(name.removeprefix(BUILT_IN)).target, [])
    if name.startswith(REGEX):
        pattern = name.removeprefix(REGEX)
        return MachineReading(from_regex(pattern), regex_notes(pattern))
    path = Path(name)
    if path.suffix.lower() != saved.SUFFIX:
        return read_machine_file(Upload.from_path(path))
    result = saved.load_path(path)
    if machine := result.learner.machine(result.snapshot):
        return MachineReading(machine, [])
    raise InputError(f"{path.name} holds a {result.learner.title.lower()}. Give a saved state machine.")


def files_among(*names: str) -> tuple[Path, ...]:
    """The paths among these words, which no command may overwrite."""
    from statelab.data.drawn import REGEX

    return tuple(Path(name) for name in names if not name.startswith((BUILT_IN, REGEX)))


def with_start_read(
    settings: Mapping[str, Any], note: "Note" = warnings.warn
) -> tuple[Mapping[str, Any], tuple[Path, ...]]:
    """A run holds its start machine as a drawing, so a `start` that names one is read in. Returns the files too."""
    from engines.fsm.model.sketch import Sketch

    start = settings.get("start")
    if isinstance(start, Machine):
        return {**settings, "start": Sketch(start).text}, ()
    if not start or str(start).lstrip().startswith("{"):
        return settings, ()
    files = files_among(str(start))
    return {**settings, "start": Sketch(open_machine(str(start), note), private=bool(files)).text}, files


def format_of(path: Path) -> str:
    """A key of `MACHINE_FORMATS`, by the suffix."""
    from statelab.exports import MACHINE_FORMATS

    return format_named(path, MACHINE_FORMATS)


def machine_output(path: Path, kind: MachineKind, inputs: tuple[Path, ...] = ()) -> Output:
    """A checked place for a machine of this kind."""
    from statelab.exports import MACHINE_FORMATS, check_format

    check_format(kind, format_of(path))
    return Output(path, MACHINE_FORMATS[format_of(path)], inputs)
