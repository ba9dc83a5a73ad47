"""Choosing a machine: one that a run found, an uploaded or offered file, a built-in target or a regex."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from engines.errors import InputError
from engines.fsm.asking.rounds import QueryConfig
from engines.fsm.examples.targets import TARGETS
from engines.fsm.formats.from_regex import from_regex, regex_notes
from engines.fsm.formats.machine_files import MachineReading
from engines.fsm.model.machine import Machine
from statelab.data.drawn import RegexOptions
from statelab.data.machines import MACHINE, machine_in
from statelab.data.sets import DataSet, held
from statelab.data.spec import BUILT_IN
from statelab.web.state.visitor import Visitor
from statelab.web.ui import uploads
from statelab.web.ui.component import say
from statelab.web.ui.page import Page

_REGEX = "regex"


class Offer(NamedTuple):
    """A machine on a list. It is read only if it is chosen."""

    title: str
    read: Callable[[], MachineReading]


class Teaching(NamedTuple):
    """What defines the run on the teacher's page."""

    target: Machine
    config: QueryConfig


def _ready(title: str, machine: Machine) -> Offer:
    return Offer(title, lambda: MachineReading(machine, []))


def _in_file(data_set: DataSet) -> Offer:
    return Offer(data_set.title, partial(machine_in, data_set.files[0]))


def _servers_machines(visitor: Visitor, wanted: str) -> dict[str, Offer]:
    """By their names in a link, which may ask for one that is not ready yet."""
    visitor.shelf.offerings.expect(wanted)
    return {key: _in_file(each) for key, each in visitor.shelf.offered().items() if each.kind is MACHINE}


def own_machines(visitor: Visitor) -> dict[str, Offer]:
    """By their names in a link: the visitor's pinned runs, runs on show, earlier runs, and files, the newest last."""
    files = {f"file:{each.name}": _in_file(each) for each in visitor.shelf if each.kind is MACHINE}
    results = {f"Pin {at}": result for at, result in enumerate(visitor.pins, start=1)}
    results |= {f"{name.capitalize()} now": now for name, slot in visitor.slots.items() if (now := slot.result())}
    results |= {f"Earlier {at}": result for at, result in enumerate(visitor.earlier, start=1)}
    offers = {}
    for title, result in results.items():
        if machine := result.learner.machine(result.snapshot):
            offers[title] = _ready(f"{title}: {visitor.run_names.get(result) or result.spec.label}", machine)
    return offers | files


def teachers_machines(visitor: Visitor) -> dict[str, Offer]:
    """The guess on show on the teacher's page, and its target. Offered on that page, they would restart its run."""
    for slot in visitor.slots.values():
        if isinstance(slot.identity, Teaching) and (now := slot.run.shown):
            return {
                "Teacher guess": _ready(f"Ask a teacher: guess {now.step}", now.machine),
                "Teacher target": _ready("Ask a teacher: the target", slot.identity.target),
            }
    return {}


def add_machine_files(page: Page) -> list[str]:
    """An upload box. Returns the link names of the machines that were dropped on it just now."""
    added = []
    for file in uploads.receive(page, "machines", "Add machines", many=True, help=MACHINE.formats):
        try:
            new = DataSet(file.name, MACHINE, held([file]), MACHINE.options())
            machine_in(new.files[0])
            added.append(f"file:{page.visitor.shelf.add(new).name}")
        except InputError as problem:
            page.complain(problem)
    return added


def pick_machine(
    page: Page, name: str, label: str, own: Mapping[str, Offer], preferred: str, to_ask: bool = False
) -> Machine | None:
    """The machine that the field `name` names; None, with the reason on the page, if it cannot be made.

    One that is `to_ask` must be of a kind that can be learned by asking.
    """
    targets = {key: target for key, target in TARGETS.items() if not (to_ask and target.machine.kind.why_not_asked)}
    offered = _servers_machines(page.visitor, str(page.form.values.get(name, "")))
    offers = {**own, **offered, **{BUILT_IN + key: _ready(*target) for key, target in targets.items()}}
    titles = {_REGEX: "A regex"} | {key: offer.title for key, offer in offers.items()}
    chosen = page.pick(name, label, list(titles), preferred, format_func=titles.__getitem__)
    try:
        machine, notes = _typed_regex(page, f"{name}_regex") if chosen == _REGEX else offers[chosen].read()
        if to_ask:
            machine.kind.require_asking()
    except InputError as problem:
        page.complain(problem)
        return None
    for note in notes:
        with page.notices.container():
            say(note, "warning")
    return machine


def _typed_regex(page: Page, name: str) -> MachineReading:
    pattern = page.field(name, RegexOptions.settings()["regex"].about("(0|1)*011"))
    return MachineReading(from_regex(pattern), regex_notes(pattern))
