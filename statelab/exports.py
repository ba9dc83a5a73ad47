"""A machine in the formats that people take away."""

import re
from dataclasses import replace

from engines import limits
from engines.errors import InputError
from engines.fsm.formats.jflap import SIGNATURE, check_jflap, to_jflap
from engines.fsm.model.kinds import MachineKind
from engines.fsm.model.machine import Machine
from engines.fsm.model.templates import OTHER
from engines.wording import sentence_start
from statelab.paper.files import PICTURE_FORMATS, as_format
from statelab.storage import FileKind, to_csv

# By suffix. Text files are known by Statelab's own first words, since any other may be someone's data.
MACHINE_FORMATS = PICTURE_FORMATS | {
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

_WHY_NOT = {"regex": "A regex only accepts or rejects.", "jff": "JFLAP has no such machine."}
_PER_TRANSITION = 1400  # bytes while it is written, in the dearest formats, JSON and JFLAP
_PER_CHARACTER = 64  # bytes, if it is written as an entity or a TeX command, and copied a few times


def formats_for(kind: MachineKind) -> list[str]:
    """The suffixes that suit a kind of machine."""
    suits = {"regex": kind.accepts, "jff": kind.jflap_type}
    return [suffix for suffix in MACHINE_FORMATS if suits.get(suffix, True)]


def check_format(kind: MachineKind, format_: str) -> None:
    """Refuse a format that cannot hold this kind of machine."""
    if format_ not in formats_for(kind):
        others = ", ".join(f".{suffix}" for suffix in formats_for(kind))
        refusal = f"{sentence_start(kind.called)} cannot be written as .{format_}."
        raise InputError(f"{refusal} {_WHY_NOT[format_]} Choose one of {others}.")


def check_export(machine: Machine, format_: str) -> None:
    """Refuse an export that would fail or take too much, without making it. A regex may still prove too long."""
    from statelab.figures.fsm.diagrams.of_machines import check_drawable

    check_format(machine.kind, format_)
    if format_ in PICTURE_FORMATS:
        check_drawable(machine)
    if format_ == "jff":
        check_jflap(machine)


def _export_bytes(machine: Machine) -> int:
    """An upper bound on the memory that writing takes. A state's name is written again for each transition."""
    characters = sum(len(part) for edge in machine.transitions for part in edge if part)
    return _PER_TRANSITION * len(machine.transitions) + _PER_CHARACTER * characters


def export_machine(machine: Machine, format_: str) -> bytes:
    """The content of a file with one of the suffixes in `MACHINE_FORMATS`."""
    from engines.fsm.formats.dot import to_dot
    from engines.fsm.formats.machine_json import to_json_text
    from engines.fsm.formats.to_regex import to_regex
    from statelab.figures.fsm.diagrams.dot import render, to_graphviz
    from statelab.figures.fsm.diagrams.of_machines import whole
    from statelab.figures.fsm.diagrams.rows import transition_rows
    from statelab.figures.fsm.diagrams.tikz import to_tikz

    check_export(machine, format_)
    limits.check_memory(_export_bytes(machine), "the number of states, or shorten their names")
    writers = {"dot": to_dot, "json": to_json_text, "py": _to_python, "jff": to_jflap}
    if format_ in writers:
        return writers[format_](machine).encode()
    if format_ == "tex":
        return to_tikz(whole(replace(machine, counts=()))).encode()
    if format_ == "regex":
        return f"{to_regex(machine)}\n".encode()
    if format_ == "csv":
        return to_csv(transition_rows(machine))
    return as_format(render(to_graphviz(whole(machine), background="white")).decode(), format_)


def _to_python(machine: Machine) -> str:
    """A script that needs no library: the machine's tables, and its kind's function."""
    kind = machine.kind
    lines = [f'"""{sentence_start(kind.called)} learned by Statelab."""', "", f"START = {machine.start!r}"]
    if kind.rewrites:
        return "\n".join([*lines, *_rewriting_tables(machine), "", "", kind.in_python])
    if kind.outputs_on_states:
        lines.append(f"ACCEPTING = {machine.accepting!r}" if kind.accepts else f"OUTPUTS = {machine.output_of!r}")
    entry = "next state" if kind.outputs_on_states else "(output, next state)"
    lines += ["", f"# (state, input): {entry}", "TRANSITIONS = {"]
    lines += [
        f"    {edge[:2]!r}: {edge.target if kind.outputs_on_states else edge[2:]!r}," for edge in machine.transitions
    ]
    return "\n".join([*lines, "}", "", "", kind.in_python])


def _rewriting_tables(machine: Machine) -> list[str]:
    """A transducer's, with a name for the copy and for the input of a default."""

    def written(output: str | None) -> str:
        return f"[{', '.join('COPY' if each is None else repr(each) for each in machine.kind.symbols_in(output))}]"

    return [
        "COPY = object()  # writes the symbol that was read",
        "OTHER = object()  # any symbol that has no transition of its own",
        "",
        "# state: what is written if the input ends there",
        "ENDINGS = {",
        *(f"    {state!r}: {written(output)}," for state, output in machine.output_of.items()),
        "}",
        "",
        "# (state, input): (what is written, next state)",
        "TRANSITIONS = {",
        *(
            f"    ({source!r}, {'OTHER' if symbol == OTHER else repr(symbol)}): ({written(output)}, {target!r}),"
            for source, symbol, output, target in machine.folded.transitions
        ),
        "}",
    ]
