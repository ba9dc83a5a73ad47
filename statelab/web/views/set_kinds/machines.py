"""Machine files as data sets."""

from collections.abc import Mapping
from functools import partial
from typing import ClassVar

from engines.files.kinds import Kind
from engines.fsm.exchange.machine_files import read_machine
from engines.fsm.machine import Machine
from engines.wording import counted
from statelab.figures import data_sets as figures
from statelab.figures import machines
from statelab.web.state.data_sets import Contents, DataSet, SetKind, Shelf


class MachineSets(SetKind):
    title = "Machine"
    formats = "DOT, JFLAP or Statelab's JSON."
    looks = (Kind.MACHINE,)
    pages: ClassVar[Mapping[str, str]] = {"playground": "Learn it back from walks"}
    link_data, link_field = "machine", "machine_file"
    joins_files = False

    def machine(self, data_set: DataSet) -> Machine:
        """The machine in its one file."""
        return read_machine(data_set.files[0].read())

    def contents(self, data_set: DataSet, shelf: Shelf) -> Contents:
        machine = self.machine(data_set)
        summary = f"{counted(len(machine.states), 'state')} and {counted(len(machine.transitions), 'transition')}"
        views = {
            "Diagram": partial(machines.hard, machine, title="Machine"),
            "Transitions": partial(figures.transitions, machine),
        }
        return Contents(summary, views=views)


MACHINE_SETS = MachineSets()
