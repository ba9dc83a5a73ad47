"""Machines of all three kinds to and from JFLAP's `.jff` files."""

import re
from xml.etree.ElementTree import Element, ParseError, SubElement, indent, tostring

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from engines.errors import InputError
from engines.fsm.formats.drawing import Drawing, Note, UnknownFormat, ignore, to_machine
from engines.fsm.formats.jflap_labels import BRACKET, as_exported, as_in_jflap
from engines.fsm.formats.jflap_regex import from_jflap_regex
from engines.fsm.formats.ring import on_a_ring
from engines.fsm.model.acceptors import EPSILON
from engines.fsm.model.machine import Machine, Transition
from engines.fsm.model.traces import ACCEPT, ACCEPTOR, MEALY, MOORE, REJECT

SIGNATURE = "<!--Created with Statelab. Each read is one symbol.-->"

_TYPES = {ACCEPTOR: "fa", MEALY: "mealy", MOORE: "moore"}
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
        read = BRACKET if symbol == "[" else symbol
        _add(SubElement(automaton, "transition"), **ends, read=read, transout=written)
    indent(structure)
    text = tostring(structure, encoding="unicode")
    return f'<?xml version="1.0" encoding="UTF-8" standalone="no"?>{SIGNATURE}\n{text}\n'


def _add(parent: Element, **children: str | None) -> None:
    for tag, text in children.items():
        if text is not None:
            SubElement(parent, tag).text = text


def read_jflap(name: str, text: str, note: Note = ignore) -> Machine:
    """A finite automaton, a Mealy machine, a Moore machine or a regular expression."""
    structure = _parsed(name, text)
    written_type = (structure.findtext("type") or "").strip()
    if written_type == "re":
        return from_jflap_regex(name, structure.findtext("expression") or "", note)
    kind = next((kind for kind, word in _TYPES.items() if word == written_type), None)
    if kind is None:
        found = f"a JFLAP file of type {written_type[:20]!r}, a format"
        raise UnknownFormat(name, found, "Give a finite automaton, a Mealy or Moore machine, or a regular expression.")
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
    outputs = {names[id_]: output_in(state) for id_, state in elements.items()}
    for each in structure.iter("transition") if kind == MOORE else ():
        if output := each.findtext("transout"):  # JFLAP takes a state's output from the transitions that enter it
            outputs[end(each, "to")] = output
    drawing = Drawing(
        kind,
        states=list(names.values()),
        starts={names[id_] for id_, state in elements.items() if state.find("initial") is not None},
        edges=edges,
        outputs=outputs,
    )
    return to_machine(name, as_exported(drawing, note) if SIGNATURE in text else as_in_jflap(name, drawing, note))


def _parsed(name: str, text: str) -> Element:
    if not re.search(r"<structure[\s>/]", text):
        raise UnknownFormat(name, "XML but not JFLAP's, so in a format")
    try:
        return fromstring(text.lstrip(), forbid_dtd=True)
    except DefusedXmlException as error:
        raise InputError(f"{name} declares entities, which a JFLAP file does not. Save it again in JFLAP.") from error
    except ParseError as error:
        raise InputError(f"{name} is not valid XML ({error}). Save it again in JFLAP.") from error
