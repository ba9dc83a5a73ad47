"""A drawn machine with its locks, and its spelling in a link, a command and a saved run."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from engines import limits
from engines.errors import InputError
from engines.fsm.model import codec
from engines.fsm.model.kinds import MachineKind
from engines.fsm.model.machine import Machine

MOST_STATES = 64
LONGEST_NAME = 200
_LONGEST_TEXT = 500_000


@dataclass(frozen=True)
class Sketch:
    """`locked` holds the (state, input) of each transition that training may not change."""

    machine: Machine
    locked: frozenset[tuple[str, str]] = frozenset()
    private: bool = False  # it comes from an upload, so no link may hold it

    def __post_init__(self) -> None:
        machine = self.machine
        machine.kind.require_drawing()
        if len(machine.states) > MOST_STATES:
            raise InputError(f"The machine has {len(machine.states):,} states. A drawing can have {MOST_STATES}.")
        if len(machine.inputs) > limits.ALPHABET:
            raise InputError(f"The machine has {len(machine.inputs):,} inputs. The limit is {limits.ALPHABET}.")
        if "" in machine.states or len(set(machine.states)) < len(machine.states):
            raise InputError("Each state needs a name of its own.")
        if len(machine.table) < len(machine.transitions):
            raise InputError("A state has two transitions for the same input. Keep one.")
        ends = {state for edge in machine.transitions for state in (edge.source, edge.target)}
        if unknown := ends - set(machine.states):
            raise InputError(f"A transition uses the state {min(unknown)[:40]!r}, which the machine does not list.")
        if not self.locked <= machine.table.keys():
            raise InputError("A lock names a transition that the machine does not have.")

    def content(self) -> dict[str, Any]:
        """As JSON, without the parts that are empty."""
        parts = codec.encode_briefly(self.machine) | {"locked": sorted(self.locked), "private": self.private}
        return {name: part for name, part in parts.items() if part}

    @property
    def text(self) -> str:
        """What `parse_sketch` reads."""
        return json.dumps(self.content(), ensure_ascii=False, separators=(",", ":"))

    def redrawn_as(self, machine: Machine) -> "Sketch":
        """Another machine, in which the locked transitions that it shares with this one stay locked."""
        return replace(self, machine=machine, locked=self.locked - set(self.locks_broken_by(machine)))

    def locks_broken_by(self, machine: Machine) -> list[tuple[str, str]]:
        """Those whose transition the machine lacks, or has with another target or output."""

        def is_kept(cell: tuple[str, str]) -> bool:
            drawn, found = self.machine.table[cell], machine.table.get(cell)
            return found is not None and found.target == drawn.target and drawn.output in (found.output, None)

        return sorted(cell for cell in self.locked if not is_kept(cell))

    def renamed(self, names: Mapping[str, str]) -> "Sketch":
        """As `Machine.renamed`. The locks follow their states."""
        machine = self.machine.renamed(names)
        new = dict(zip(self.machine.states, machine.states, strict=True))
        return replace(self, machine=machine, locked=frozenset((new[state], symbol) for state, symbol in self.locked))


def blank(kind: MachineKind) -> Sketch:
    """One state, and no transitions. If states have outputs, it has the one that stands for none."""
    return Sketch(Machine(("A",), (), kind=kind, state_outputs=kind.answer((), (), None)))


def parse_sketch(text: str) -> Sketch:
    """Any text at all may be given: it comes from links."""
    if len(text) > _LONGEST_TEXT:
        raise InputError(f"The drawing is over the limit of {_LONGEST_TEXT:,} characters.")
    try:
        content = json.loads(text)
        locked = frozenset((name_in(state), name_in(symbol)) for state, symbol in content.get("locked", ()))
        machine = codec.decode(content)
        if max(map(len, (*machine.states, *machine.inputs, *machine.outputs))) > LONGEST_NAME:
            raise ValueError("a name is too long")
    except codec.UNREADABLE as error:
        raise InputError("The drawing cannot be read. It may have been cut short when it was copied.") from error
    return Sketch(machine, locked, bool(content.get("private")))


def name_in(value: object, longest: int = LONGEST_NAME) -> str:
    """A piece of JSON as a short text. Anything else raises ValueError, as does half of a surrogate pair."""
    if not isinstance(value, str) or len(value) > longest:
        raise ValueError("not a name")
    return value.encode().decode()
