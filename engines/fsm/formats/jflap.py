"""Machines to and from JFLAP's `.jff` files."""

import re
from xml.etree.ElementTree import Element, ParseError, SubElement, indent, tostring

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from engines.errors import InputError
from engines.fsm.formats.drawing import Drawing, Note, UnknownFormat
from engines.fsm.formats.jflap_labels import BRACKET, as_exported, as_in_jflap
from engines.fsm.formats.jflap_regex import from_jflap_regex
from engines.fsm.formats.ring import on_a_ring
from engines.fsm.model.acceptors import EPSILON
from engines.fsm.model.kinds import ACCEPT, KINDS, REJECT
from engines.fsm.model.machine import Machine, Transition

SIGNATURE = "<!--Created with Statelab. Each read is one symbol.-->"

_GAP, _MARGIN = 160, 80  # pixels
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")


def check_jflap(machine: Machine) -> None:
    """Refuse a machine that a JFLAP file cannot hold, or that would crash JFLAP."""
    for text in (*machine.states, *machine.inputs, *machine.outputs):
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
    _add(structure, type=machine.kind.jflap_type)
    automaton = SubElement(structure, "automaton")
    number = {state: str(index) for index, state in enumerate(machine.states)}
    spots = on_a_ring(len(machine.states), _GAP)
    left, top = min(spot.x for spot in spots), max(spot.y for spot in spots)
    for state, spot in zip(machine.states, spots, strict=True):
        output = machine.output_of.get(state)
        _add(
            SubElement(automaton, "state", id=number[state], name=state),
            x=f"{spot.x - left + _MARGIN:.1f}",
            y=f"{top - spot.y + _MARGIN:.1f}",
            initial="" if state == machine.start else None,
            final="" if machine.kind.accepts and output == ACCEPT else None,
            output=output if machine.kind.labels_states else None,
        )
    for source, symbol, output, target in machine.transitions:
        written = machine.output_of.get(target, output)  # JFLAP looks for a state's output here too
        ends = {"from": number[source], "to": number[target]}
        read = BRACKET if symbol == "[" else symbol
        _add(SubElement(automaton, "transition"), **ends, read=read, transout=None if machine.kind.accepts else written)
    indent(structure)
    text = tostring(structure, encoding="unicode")
    return f'<?xml version="1.0" encoding="UTF-8" standalone="no"?>{SIGNATURE}\n{text}\n'


def _add(parent: Element, **children: str | None) -> None:
    for tag, text in children.items():
        if text is not None:
            SubElement(parent, tag).text = text


def read_jflap(name: str, text: str, note: Note) -> Drawing | Machine:
    """The drawing of a finite automaton, a Mealy machine or a Moore machine, or a regular expression's acceptor."""
    structure = _parsed(name, text)
    written_type = (structure.findtext("type") or "").strip()
    if written_type == "re":
        return from_jflap_regex(name, structure.findtext("expression") or "", note)
    kind = next((kind for kind in KINDS.values() if written_type and kind.jflap_type == written_type), None)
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
        return verdict if kind.accepts else state.findtext("output")

    edges = [
        Transition(
            end(each, "from"),
            each.findtext("read") or EPSILON,
            None if kind.outputs_on_states else each.findtext("transout"),
            end(each, "to"),
        )
        for each in structure.iter("transition")
    ]
    outputs = {names[id_]: output_in(state) for id_, state in elements.items()}
    for each in structure.iter("transition") if kind.labels_states else ():
        if output := each.findtext("transout"):  # JFLAP takes a state's output from the transitions that enter it
            outputs[end(each, "to")] = output
    drawing = Drawing(
        kind,
        states=list(names.values()),
        starts={names[id_] for id_, state in elements.items() if state.find("initial") is not None},
        edges=edges,
        outputs=outputs,
    )
    return as_exported(drawing, note) if SIGNATURE in text else as_in_jflap(name, drawing, note)


def _parsed(name: str, text: str) -> Element:
    if not re.search(r"<structure[\s>/]", text):
        raise UnknownFormat(name, "XML but not JFLAP's, so in a format")
    try:
        return fromstring(text.lstrip(), forbid_dtd=True)
    except DefusedXmlException as error:
        raise InputError(f"{name} declares entities, which a JFLAP file does not. Save it again in JFLAP.") from error
    except ParseError as error:
        raise InputError(f"{name} is not valid XML ({error}). Save it again in JFLAP.") from error
