"""A machine in the formats that people take away."""

import json

from engines.fsm.dot import to_dot
from engines.fsm.machine import Machine
from statelab.figures.diagram import hard_diagram, render
from statelab.storage import FileKind, to_csv

# By suffix. Text files are known by Statelab's own first words, since any other may be someone's data.
MACHINE_FORMATS = {
    "svg": FileKind("an SVG picture", rb"\s*(<\?xml.*)?<svg"),
    "png": FileKind("a PNG picture", rb"\x89PNG"),
    "pdf": FileKind("a PDF", rb"%PDF"),
    "dot": FileKind("a machine exported by Statelab", rb"digraph machine \{\ns0 \["),
    "json": FileKind("a machine exported by Statelab", rb'\{\n "version": \d+,.*"start"'),
    "csv": FileKind("a machine exported by Statelab", rb"(\xef\xbb\xbf)?from,input,output,to"),
    "py": FileKind("a machine exported by Statelab", rb'"""[^\n]* learned by Statelab'),
}

_PYTHON = '''"""A Mealy machine learned by Statelab."""

START = {start!r}

# (state, input): (output, next state)
TRANSITIONS = {{
{rows}}}


def run(inputs):
    """Return one output per input. Raise ValueError where the machine is undefined."""
    state, outputs = START, []
    for symbol in inputs:
        if (state, symbol) not in TRANSITIONS:
            raise ValueError(f"undefined transition: state {{state!r}}, input {{symbol!r}}")
        output, state = TRANSITIONS[state, symbol]
        outputs.append(output)
    return outputs
'''


def export_machine(machine: Machine, format_: str) -> bytes:
    match format_:
        case "dot":
            return to_dot(machine).encode()
        case "json":
            return json.dumps({"version": 1} | machine.to_json(), indent=1, ensure_ascii=False).encode()
        case "csv":
            records = machine.records()
            return to_csv([*records[:1], *(record.values() for record in records)])
        case "py":
            rows = "".join(f"    {edge[:2]!r}: {edge[2:]!r},\n" for edge in machine.transitions)
            return _PYTHON.format(start=machine.start, rows=rows).encode()
        case _:
            return render(hard_diagram(machine, whole=True), format_)
