"""Machines to and from Statelab's own JSON."""

import json
from typing import Any

from engines.errors import InputError
from engines.fsm.formats.drawing import Drawing, to_machine
from engines.fsm.model.machine import Machine, Transition
from engines.fsm.model.traces import ACCEPT, ACCEPTOR, KINDS, MEALY, REJECT

VERSION = 2  # which brought acceptors and Moore machines


def to_json_text(machine: Machine) -> str:
    """A Mealy machine is still written as version 1, which every reader knows."""
    version = 1 if machine.kind == MEALY else VERSION
    return json.dumps({"version": version} | machine.to_json(), indent=1, ensure_ascii=False)


def read_json(name: str, text: str) -> Machine:
    """An exported machine, or the `machine` in what a command prints with --json."""
    try:
        content = json.loads(text)
        content = content.get("machine", content)
        drawing = _drawing(content) if content.get("version", 1) <= VERSION else None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{name} is not a machine in Statelab's JSON, with a start and transitions.") from error
    if drawing is None:
        raise InputError(f"{name} was written by a newer Statelab. Upgrade Statelab to open it.")
    return to_machine(name, drawing)


def _text(value: object) -> str:
    if not isinstance(value, str | int):
        raise TypeError("not a name")
    return str(value).encode().decode()  # half of a surrogate pair raises a ValueError


def _output(value: object) -> str | None:
    return None if value is None else _text(value)


def _drawing(content: dict[str, Any]) -> Drawing:
    kind, start = content.get("kind", MEALY), _text(content["start"])
    if kind not in KINDS:
        raise ValueError("unknown kind")
    edges = [
        Transition(
            _text(row["from"]), _text(row["input"]), _output(row["output"]) if kind == MEALY else None, _text(row["to"])
        )
        for row in content["transitions"]
    ]
    states = list(dict.fromkeys([start, *(state for edge in edges for state in (edge.source, edge.target))]))
    outputs = {state: _output(output) for state, output in content.get("outputs", {}).items()}
    if kind == ACCEPTOR:
        accepting = set(map(_text, content["accepting"]))
        outputs = {state: ACCEPT if state in accepting else REJECT for state in states}
    return Drawing(kind, states, {start}, edges, outputs)
