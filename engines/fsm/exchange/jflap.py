"""Machines of all three kinds to and from JFLAP's `.jff` files."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, SubElement, indent, tostring

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from engines import limits
from engines.errors import InputError
from engines.fsm.exchange.acceptors import EPSILON
from engines.fsm.exchange.drawing import Drawing, to_machine
from engines.fsm.exchange.ring import on_a_ring
from engines.fsm.machine import Machine, Transition
from engines.fsm.traces import ACCEPT, ACCEPTOR, MEALY, MOORE, REJECT

SIGNATURE = "<!--Created with Statelab. Each read is one symbol.-->"

_TYPES = {ACCEPTOR: "fa", MEALY: "mealy", MOORE: "moore"}
_BRACKET = "[[-[]"  # the range from [ to [, since a lone [ crashes JFLAP
_GAP, _MARGIN = 160, 80  # pixels
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")


def check_jflap(machine: Machine) -> None:
    """Refuse a machine that a JFLAP file cannot hold, or that would crash JFLAP."""
    outputs = {*machine.state_outputs, *(edge.output for edge in machine.transitions)}
    for text in filter(None, (*machine.states, *machine.inputs, *outputs)):
        if control := _NOT_IN_XML.search(text):
            raise InputError(f"A symbol holds {control[0]!r}, which a JFLAP file cannot. Export DOT or JSON instead.")
    for symbol in machine.inputs:
        if "[" in symbol and symbol != "[":
            raise InputError(
                f"JFLAP would take the [ in the input {symbol[:40]!r} for the start of a range. "
                "Export DOT or JSON instead."
            )


def to_jflap(machine: Machine) -> str:
    """An output that is unknown is left out."""
    check_jflap(machine)
    structure = Element("structure")
    _add(structure, type=_TYPES[machine.kind])
    automaton = SubElement(structure, "automaton")
    number = {state: str(index) for index, state in enumerate(machine.states)}
    spots = on_a_ring(machine, _GAP)
    left, top = min(spot.x for spot in spots.values()), max(spot.y for spot in spots.values())
    for state, spot in spots.items():
        output = machine.output_of.get(state)
        _add(
            SubElement(automaton, "state", id=number[state], name=state),
            x=f"{spot.x - left + _MARGIN:.1f}",
            y=f"{top - spot.y + _MARGIN:.1f}",
            initial="" if state == machine.start else None,
            final="" if machine.kind == ACCEPTOR and output == ACCEPT else None,
            output=output if machine.kind == MOORE else None,
        )
    for source, symbol, output, target in machine.transitions:
        written = machine.output_of[target] if machine.kind == MOORE else output  # JFLAP looks for it here too
        ends = {"from": number[source], "to": number[target]}
        read = _BRACKET if symbol == "[" else symbol
        _add(SubElement(automaton, "transition"), **ends, read=read, transout=written)
    indent(structure)
    text = tostring(structure, encoding="unicode")
    return f'<?xml version="1.0" encoding="UTF-8" standalone="no"?>{SIGNATURE}\n{text}\n'


def _add(parent: Element, **children: str | None) -> None:
    for tag, text in children.items():
        if text is not None:
            SubElement(parent, tag).text = text


def read_jflap(name: str, text: str) -> Machine:
    """A finite automaton, a Mealy machine or a Moore machine."""
    structure = _parsed(name, text)
    written_type = (structure.findtext("type") or "").strip()
    kind = next((kind for kind, word in _TYPES.items() if word == written_type), None)
    if kind is None:
        raise InputError(f"{name} is a JFLAP file of type {written_type[:20]!r}. Give one of type fa, mealy or moore.")
    elements = {state.get("id", ""): state for state in structure.iter("state")}
    names = {id_: state.get("name") or f"q{id_}" for id_, state in elements.items()}
    if len(set(names.values())) < len(names):
        names = {id_: f"q{id_}" for id_ in elements}

    def end(transition: Element, tag: str) -> str:
        id_ = (transition.findtext(tag) or "").strip()
        if id_ not in names:
            raise InputError(f"{name} has a transition {tag} the id {id_[:20]!r}, which no state has. Remove it.")
        return names[id_]

    def output_in(state: Element) -> str | None:
        verdict = REJECT if state.find("final") is None else ACCEPT
        return verdict if kind == ACCEPTOR else state.findtext("output")

    edges = [
        Transition(
            end(each, "from"),
            each.findtext("read") or EPSILON,
            each.findtext("transout") if kind == MEALY else None,
            end(each, "to"),
        )
        for each in structure.iter("transition")
    ]
    drawing = Drawing(
        kind,
        states=list(names.values()),
        starts={names[id_] for id_, state in elements.items() if state.find("initial") is not None},
        edges=edges,
        outputs={names[id_]: output_in(state) for id_, state in elements.items()},
    )
    if SIGNATURE not in text:
        return to_machine(name, _as_people_mean_it(name, drawing))
    return to_machine(
        name, drawing._replace(edges=[e._replace(input="[") if e.input == _BRACKET else e for e in edges])
    )


def _parsed(name: str, text: str) -> Element:
    try:
        return fromstring(text.lstrip(), forbid_dtd=True)
    except DefusedXmlException as error:
        raise InputError(f"{name} declares entities, which a JFLAP file does not. Save it again in JFLAP.") from error
    except ParseError as error:
        raise InputError(f"{name} is not valid XML ({error}). Save it again in JFLAP.") from error


def _as_people_mean_it(name: str, drawing: Drawing) -> Drawing:
    """`0,1` and `[0-9]` are several transitions. In an acceptor over a and b, `ab` reads one and then the other."""
    edges = [edge._replace(input=symbol) for edge in drawing.edges for symbol in _listed(edge.input)]
    letters = {edge.input for edge in edges if len(edge.input) == 1}
    if drawing.kind != ACCEPTOR or not all(set(edge.input) <= letters for edge in edges):
        return drawing._replace(edges=edges)
    if sum(len(edge.input) - 1 for edge in edges if edge.input) > limits.MACHINE_STATES:
        raise InputError(f"{name} is over the limit of {limits.MACHINE_STATES} states, once its words are spelled out.")
    steps = [step for edge in edges for step in _letter_by_letter(edge)]
    return drawing._replace(states=list(dict.fromkeys([*drawing.states, *(s.target for s in steps)])), edges=steps)


def _listed(read: str) -> list[str]:
    if span := re.fullmatch(r"\[([ -~])-([ -~])\]", read):
        return [chr(code) for code in range(ord(span[1]), ord(span[2]) + 1)] or [read]
    if re.fullmatch(r"[^,\s](\s*,\s*[^,\s])+", read):
        return [part.strip() for part in read.split(",")]
    return [EPSILON if read in ("λ", "ε") else read]


def _letter_by_letter(edge: Transition) -> Iterator[Transition]:
    source = edge.source
    for length in range(1, len(edge.input)):
        between = f"{edge.source} after {edge.input[:length]}"
        yield Transition(source, edge.input[length - 1], None, between)
        source = between
    yield Transition(source, edge.input[-1:], None, edge.target)
