"""A machine as JSON, and back. It has two spellings, and `decode` reads either.

In files and in a command's results, each transition is a record:

    {"start": "A", "transitions": [{"from": "A", "input": "0", "output": "1", "to": "A"}]}

In links, where space is short, it is a list:

    {"kind": "mealy", "states": ["A"], "edges": [["A", "0", "1", "A"]]}

A transducer's file also lists its `inputs` and `endings`, and leaves out the transitions that do as a default does.
"""

from itertools import product
from typing import Any

from engines import limits
from engines.fsm.model.kinds import ACCEPT, KINDS, MEALY, REJECT, MachineKind
from engines.fsm.model.machine import Machine, Transition
from engines.fsm.model.templates import NOTHING, OTHER

# What `json.loads` and `decode` raise if a text is not a machine.
UNREADABLE = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


def records(machine: Machine) -> list[dict[str, Any]]:
    """The transitions: `from`, `input`, the `output` if they have one, `to` and, where it is known, `count`."""
    machine = machine.folded
    return [
        {"from": edge.source, "input": edge.input}
        | ({} if machine.kind.outputs_on_states else {"output": edge.output})
        | {"to": edge.target}
        | ({"count": machine.times_taken[edge]} if machine.counts else {})
        for edge in machine.transitions
    ]


def encode(machine: Machine) -> dict[str, Any]:
    """The spelling for files. One that names no kind holds a Mealy machine."""
    content: dict[str, Any] = {} if machine.kind == MEALY else {"kind": machine.kind}
    if machine.kind.accepts:
        content["accepting"] = list(machine.accepting)
    elif machine.kind.outputs_on_states:
        content["outputs"] = machine.output_of
    elif machine.kind.rewrites:
        content |= {"inputs": list(machine.inputs), "endings": machine.output_of}
    return content | {"start": machine.start, "transitions": records(machine)}


def encode_briefly(machine: Machine) -> dict[str, Any]:
    """The spelling for links."""
    edges = [list(edge) for edge in machine.transitions]
    return {"kind": machine.kind, "states": machine.states, "outputs": machine.state_outputs, "edges": edges}


def decode(content: dict[str, Any]) -> Machine:
    """The machine as it is written, which may have two transitions for one input. See `UNREADABLE`."""
    kind = KINDS[content.get("kind", MEALY)]
    if "transitions" in content:
        content = _in_brief(content, kind)
    edges = tuple(
        Transition(_name(source), _name(symbol), None if kind.outputs_on_states else _output(output), _name(target))
        for source, symbol, output, target in content.get("edges", ())
    )
    states, outputs = tuple(map(_name, content["states"])), tuple(map(_output, content.get("outputs", ())))
    machine = Machine(states, edges, kind=kind, state_outputs=outputs)
    machine.check_outputs()
    return machine


def _in_brief(content: dict[str, Any], kind: MachineKind) -> dict[str, Any]:
    """From the spelling for files to that for links."""
    edges = [
        (row["from"], row["input"], None if kind.outputs_on_states else row["output"], row["to"])
        for row in content["transitions"]
    ]
    ends = (state for source, _, _, target in edges for state in (source, target))
    states = list(dict.fromkeys(map(_name, [content["start"], *ends])))
    output_of = content.get("outputs", {})
    if kind.accepts:
        output_of = dict.fromkeys(states, REJECT) | dict.fromkeys(map(_name, content["accepting"]), ACCEPT)
    outputs = [output_of.get(state) for state in states] if kind.outputs_on_states else []
    if kind.rewrites:
        outputs = [content.get("endings", {}).get(state, NOTHING) for state in states]
        named = {edge[:2] for edge in edges}
        defaults = [edge for edge in edges if edge[1] == OTHER][: limits.MACHINE_STATES + 1]  # more are refused
        cells = product(defaults, content.get("inputs", ())[: limits.ALPHABET + 1])
        edges += [(edge[0], symbol, *edge[2:]) for edge, symbol in cells if (edge[0], symbol) not in named]
    return {"states": states, "edges": edges, "outputs": outputs}


def _name(value: object) -> str:
    if not isinstance(value, str | int):
        raise TypeError("not a name")
    return str(value).encode().decode()  # half of a surrogate pair raises a ValueError


def _output(value: object) -> str | None:
    return None if value is None else _name(value)
