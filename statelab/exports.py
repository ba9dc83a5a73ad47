"""A machine in the formats that people take away."""

import re

from engines import limits
from engines.errors import InputError
from engines.fsm.formats.dot import to_dot
from engines.fsm.formats.jflap import SIGNATURE, check_jflap, to_jflap
from engines.fsm.formats.machine_json import to_json_text
from engines.fsm.formats.tikz import to_tikz
from engines.fsm.formats.to_regex import to_regex
from engines.fsm.model.compare import step
from engines.fsm.model.machine import Machine
from engines.fsm.model.traces import ACCEPTOR, MEALY, MOORE
from statelab.figures.fsm.diagram import check_drawable, hard_diagram, render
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
    "jff": FileKind("a machine exported by Statelab", rb"<\?xml[^>]*>" + re.escape(SIGNATURE).encode()),
    "tex": FileKind("a machine exported by Statelab", rb"% Drawn by Statelab"),
    "regex": FileKind("a regex on one line", rb"[^\n\0]*\n?\Z"),
}
FORMAT_TITLES = {suffix: suffix.upper() for suffix in MACHINE_FORMATS} | {
    "py": "Python",
    "jff": "JFLAP",
    "tex": "TikZ",
    "regex": "Regex",
}

_PER_TRANSITION = 1400  # bytes while it is written, in the dearest formats, JSON and JFLAP
_PER_CHARACTER = 64  # bytes, if it is written as an entity or a TeX command, and copied a few times
_CANVAS = 180 * limits.MB  # of the largest PNG

_MEALY_PYTHON = '''"""A Mealy machine learned by Statelab."""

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


_MOORE_PYTHON = '''"""A Moore machine learned by Statelab."""

START = {start!r}
OUTPUTS = {outputs!r}

# (state, input): next state
TRANSITIONS = {{
{rows}}}


def run(inputs):
    """Return the last state's output, or None if unknown. Raise ValueError where the machine is undefined."""
    state = START
    for symbol in inputs:
        if (state, symbol) not in TRANSITIONS:
            raise ValueError(f"undefined transition: state {{state!r}}, input {{symbol!r}}")
        state = TRANSITIONS[state, symbol]
    return OUTPUTS[state]
'''

_ACCEPTOR_PYTHON = '''"""An acceptor learned by Statelab."""

START = {start!r}
ACCEPTING = {accepting!r}

# (state, input): next state
TRANSITIONS = {{
{rows}}}


def accepts(inputs):
    """Return whether the string is accepted. One that meets an undefined transition is not."""
    state = START
    for symbol in inputs:
        state = TRANSITIONS.get((state, symbol))
    return state in ACCEPTING
'''
_PYTHON = {MEALY: _MEALY_PYTHON, MOORE: _MOORE_PYTHON, ACCEPTOR: _ACCEPTOR_PYTHON}


def formats_for(kind: str) -> list[str]:
    """The suffixes that suit a kind of machine."""
    return [suffix for suffix in MACHINE_FORMATS if suffix != "regex" or kind == ACCEPTOR]


def check_format(kind: str, format_: str) -> None:
    """Refuse a format that cannot hold this kind of machine."""
    if format_ not in formats_for(kind):
        others = ", ".join(f".{suffix}" for suffix in formats_for(kind))
        raise InputError(f"A {kind.capitalize()} machine cannot be written as .{format_}. Choose one of {others}.")


def check_export(machine: Machine, format_: str) -> None:
    """Refuse an export that would fail or take too much, without making it. A regex may still prove too long."""
    check_format(machine.kind, format_)
    if format_ in ("svg", "png", "pdf"):
        check_drawable(machine)
    if format_ == "jff":
        check_jflap(machine)


def _export_bytes(machine: Machine, format_: str) -> int:
    """An upper bound on the memory that writing takes. A state's name is written again for each transition."""
    characters = sum(len(part) for edge in machine.transitions for part in edge if part)
    canvas = _CANVAS if format_ == "png" else 0
    return _PER_TRANSITION * len(machine.transitions) + _PER_CHARACTER * characters + canvas


def export_machine(machine: Machine, format_: str) -> bytes:
    """The content of a file with one of the suffixes in `MACHINE_FORMATS`."""
    check_export(machine, format_)
    limits.check_memory(_export_bytes(machine, format_), "the number of states, or shorten their names")
    writers = {"dot": to_dot, "json": to_json_text, "py": _to_python, "jff": to_jflap, "tex": to_tikz}
    if format_ in writers:
        return writers[format_](machine).encode()
    if format_ == "regex":
        return f"{to_regex(machine)}\n".encode()
    if format_ == "csv":
        return to_csv(transition_rows(machine))
    return render(hard_diagram(machine, whole=True), format_)


def _to_python(machine: Machine) -> str:
    rows = "".join(
        f"    {edge[:2]!r}: {edge[2:] if machine.kind == MEALY else edge.target!r},\n" for edge in machine.transitions
    )
    template = _PYTHON[machine.kind]
    return template.format(start=machine.start, outputs=machine.output_of, accepting=machine.accepting, rows=rows)


def transition_rows(machine: Machine) -> list[list[object]]:
    """A header, and a row for each transition.

    Where states have the outputs, a row's is that of the state it leads to, and the first row is the start.
    """
    rows: list[list[object]] = [["from", "input", "output", "to", *["count"] * bool(machine.counts)]]
    if machine.kind != MEALY:
        rows.append(["", "", machine.answer(())[0], machine.start, *[""] * bool(machine.counts)])
    for edge in machine.transitions:
        _, output = step(machine, edge.source, edge.input)
        count = [machine.times_taken[edge]] if machine.counts else []
        rows.append([edge.source, edge.input, output, edge.target, *count])
    return rows
