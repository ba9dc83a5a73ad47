"""Machine files as data sets."""

from collections.abc import Mapping
from functools import partial
from typing import ClassVar
from weakref import WeakKeyDictionary

from engines.files.kinds import Kind
from engines.fsm.formats.machine_files import MachineReading, read_machine_file
from engines.runtime.memo import Memo
from engines.wording import counted
from statelab.data.files import File
from statelab.figures import data_sets as figures
from statelab.figures.fsm import machines
from statelab.web.state.data_sets import Contents, DataSet, SetKind, Shelf

_readings: WeakKeyDictionary[File, Memo] = WeakKeyDictionary()


class MachineSets(SetKind):
    title = "Machine"
    formats = "DOT, JFLAP or Statelab's JSON."
    looks = (Kind.MACHINE,)
    pages: ClassVar[Mapping[str, str]] = {"playground": "Learn it back from walks"}
    link_data, link_field = "machine", "machine_file"
    joins_files = False

    def reading(self, data_set: DataSet) -> MachineReading:
        """The machine in its one file. A large one takes seconds to read, so it is kept as long as the file."""
        file = data_set.files[0]
        return _readings.setdefault(file, Memo(1)).get(None, lambda: read_machine_file(file.read()))

    def contents(self, data_set: DataSet, shelf: Shelf) -> Contents:
        machine, notes = self.reading(data_set)
        summary = f"{counted(len(machine.states), 'state')} and {counted(len(machine.transitions), 'transition')}"
        views = {
            "Diagram": partial(machines.hard, machine, title="Machine"),
            "Transitions": partial(figures.transitions, machine),
        }
        return Contents(summary, views=views, warnings=notes)


MACHINE_SETS = MachineSets()
