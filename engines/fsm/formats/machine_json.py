"""Statelab's own JSON files: a machine as `model/codec.py` spells it, with a version."""

import json

from engines.errors import InputError
from engines.fsm.formats.drawing import Drawing, drawing_of
from engines.fsm.model import codec
from engines.fsm.model.kinds import MEALY
from engines.fsm.model.machine import Machine

VERSION = 3  # which brought transducers, as 2 brought acceptors and Moore machines


def to_json_text(machine: Machine) -> str:
    """A machine is written in the first version that has its kind, so that the most readers know it."""
    version = 1 if machine.kind == MEALY else 3 if machine.kind.rewrites else 2
    return json.dumps({"version": version} | codec.encode(machine), indent=1, ensure_ascii=False)


def read_json(name: str, text: str) -> Drawing:
    """An exported machine, or the `machine` in what a command prints with --json."""
    try:
        content = json.loads(text)
        content = content.get("machine", content)
        written = codec.decode(content) if content.get("version", 1) <= VERSION else None
    except codec.UNREADABLE as error:
        raise InputError(f"{name} is not a machine in Statelab's JSON, with a start and transitions.") from error
    if written is None:
        raise InputError(f"{name} was written by a newer Statelab. Upgrade Statelab to open it.")
    return drawing_of(written)
