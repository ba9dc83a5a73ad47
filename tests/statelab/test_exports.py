import codecs
import csv
import html
import io
import json
import re
import xml.etree.ElementTree as ET
from itertools import product

import pytest
from aalpy.utils import load_automaton_from_file
from hypothesis import given
from hypothesis import strategies as st

from engines.errors import InputError
from engines.fsm.examples.targets import TARGETS
from engines.fsm.formats.from_regex import from_regex
from engines.fsm.model import codec, kinds
from engines.fsm.model.acceptors import completed
from engines.fsm.model.compare import shortest_difference
from engines.fsm.model.machine import Machine, Transition
from statelab.exports import MACHINE_FORMATS, export_machine
from tests.support import random_machine, read_machine, strings_up_to, upload

INPUTS = ("a b", "<tag>", "it's", 'say "hi"', "x/y", "=1+1", "\\N", "01", "1")
OUTPUTS = ('"', "a -> b", " padded ", "&amp;", "<b>", "é]", "'''", "}", "0")
MACHINE = Machine(
    ("A", 'the "<B>"'),
    tuple(
        Transition(source, x, OUTPUTS[(at + shift) % 9], target if at % 2 else source)
        for shift, (source, target) in enumerate((("A", 'the "<B>"'), ('the "<B>"', "A")))
        for at, x in enumerate(INPUTS)
    ),
)
EDGES = tuple(edge._replace(output=None) for edge in MACHINE.transitions)
ACCEPTOR = Machine(MACHINE.states, EDGES[:-2], kind=kinds.ACCEPTOR, state_outputs=("reject", "accept"))
MOORE = Machine(MACHINE.states, EDGES, kind=kinds.MOORE, state_outputs=("a|b -> {c}", "?"))
WORD = INPUTS * 2 + INPUTS[1:] * 2


def test_aalpy_loads_the_dot_and_behaves_alike(tmp_path):
    (path := tmp_path / "m.dot").write_bytes(export_machine(MACHINE, "dot"))
    loaded = load_automaton_from_file(path, "mealy")
    spelling = {html.unescape(str(symbol)): symbol for symbol in loaded.get_input_alphabet()}
    assert [spelling[symbol] for symbol in INPUTS[:3]] == list(INPUTS[:3]), "spaces, < and ' need no entity"
    produced = loaded.execute_sequence(loaded.initial_state, [spelling[symbol] for symbol in WORD])
    assert tuple(html.unescape(str(symbol)) for symbol in produced) == MACHINE.answer(WORD)


def test_the_python_runs_alone_and_never_guesses():
    namespace = {}
    exec(export_machine(MACHINE, "py"), namespace)
    assert tuple(namespace["run"](WORD)) == MACHINE.answer(WORD)
    with pytest.raises(ValueError, match="undefined transition"):
        namespace["run"](["?"])


def test_csv_cells_are_never_formulas():
    rows = list(csv.reader(io.StringIO(export_machine(MACHINE, "csv").decode("utf-8-sig"))))
    assert [row[1] for row in rows[1:10]] == [*INPUTS[:5], "'=1+1", *INPUTS[6:]]


def test_csv_tells_excel_that_it_is_utf_8():
    assert export_machine(MACHINE, "csv").startswith(codecs.BOM_UTF8 + b"from,")


@pytest.mark.parametrize("suffix", MACHINE_FORMATS)
def test_an_export_is_known_as_its_own_kind_and_as_no_other(tmp_path, suffix):
    (path := tmp_path / "m").write_bytes(export_machine(ACCEPTOR if suffix == "regex" else MACHINE, suffix))
    assert [name for name, kind in MACHINE_FORMATS.items() if kind.holds(path)] == [suffix]


def test_json_and_pictures():
    assert json.loads(export_machine(MACHINE, "json"))["transitions"] == codec.encode(MACHINE)["transitions"]
    assert export_machine(MACHINE, "png").startswith(b"\x89PNG")
    assert export_machine(MACHINE, "pdf").startswith(b"%PDF")
    drawn = "".join(ET.fromstring(export_machine(MACHINE, "svg")).itertext()).replace("\xa0", " ")
    assert [symbol for symbol in (*INPUTS, *OUTPUTS, *MACHINE.states) if symbol.strip() not in drawn] == []


@pytest.mark.parametrize(("machine", "kind"), [(ACCEPTOR, "dfa"), (MOORE, "moore")])
def test_labelled_strings_get_the_same_answers_from_aalpy_and_from_the_python(tmp_path, machine, kind):
    (path := tmp_path / "m.dot").write_bytes(export_machine(machine, "dot"))
    loaded, namespace = load_automaton_from_file(path, kind), {}
    exec(export_machine(machine, "py"), namespace)
    spelling = {html.unescape(str(symbol)): symbol for symbol in loaded.get_input_alphabet()}
    for word in product(INPUTS, repeat=3):
        last = loaded.execute_sequence(loaded.initial_state, [spelling[symbol] for symbol in word])[-1]
        if kind == "dfa":
            assert last == namespace["accepts"](word) == machine.accepts(word)
        else:
            assert (html.unescape(last),) == (namespace["run"](word),) == machine.answer(word)


@pytest.mark.parametrize("suffix", ["dot", "jff", "json"])
@pytest.mark.parametrize(
    "machine",
    [
        MACHINE,
        ACCEPTOR,
        MOORE,
        Machine(("A",), (Transition("A", "?", None, "A"), Transition("A", "x", "?", "A"))),
        Machine(
            ("A",), tuple(Transition("A", x, None, "A") for x in ("ε", "0", "00", "0,0")), (), kinds.MOORE, (None,)
        ),
        Machine(("A",), (Transition("A", "x", None, "A"),), (), kinds.ACCEPTOR, ("reject",)),
    ],
)
def test_an_export_reads_back_as_the_same_machine(machine, suffix):
    again = read_machine(upload(f"m.{suffix}", export_machine(machine, suffix)))
    assert (again.kind, again.inputs) == (machine.kind, machine.inputs)
    assert shortest_difference(again, machine) is None
    assert suffix == "dot" or set(again.transitions) == set(machine.transitions)


NAME = st.text("aN01²?|/{}<>=&#;\\\"' _-\n\x85é字", min_size=1, max_size=6)


@given(st.lists(NAME, min_size=2, max_size=2, unique=True), st.sampled_from([MACHINE, MOORE, completed(ACCEPTOR)]))
def test_state_names_survive_our_own_dot(names, machine):
    named = machine.renamed(dict(zip(machine.states, names, strict=False)))
    again = read_machine(upload("m.dot", export_machine(named, "dot")))
    assert (again.states, set(again.transitions)) == (named.states, set(named.transitions))


@pytest.mark.parametrize(("kind", "outputs"), [(kinds.MEALY, ()), (kinds.MOORE, ("①",)), (kinds.ACCEPTOR, ("accept",))])
def test_aalpy_loads_digits_that_are_no_plain_numbers(tmp_path, kind, outputs):
    symbols = ["²", "1²", "٣", "3", "03"]
    machine = Machine(
        ("A",), tuple(Transition("A", x, None if outputs else x, "A") for x in symbols), (), kind, outputs
    )
    (path := tmp_path / "m.dot").write_bytes(export_machine(machine, "dot"))
    loaded = load_automaton_from_file(path, kind.replace("acceptor", "dfa"))
    assert [html.unescape(str(symbol)) for symbol in loaded.get_input_alphabet()] == symbols


def test_jflap_gets_a_bracket_as_a_range_of_one_and_no_word_with_a_bracket():
    machine = from_regex(r"(\[\])*")
    exported = export_machine(machine, "jff").decode()
    assert {read.text for read in ET.fromstring(exported).iter("read")} == {"[[-[]", "]"}
    for text in (exported, re.sub("<!--.*-->", "", exported)):  # JFLAP drops comments when it saves
        assert shortest_difference(read_machine(upload("m.jff", text)), machine) is None
    with pytest.raises(InputError, match="start of a range"):
        export_machine(Machine(("A",), (Transition("A", "ack[1]", "x", "A"),)), "jff")


def test_json_has_a_new_version_only_for_the_new_kinds():
    assert [json.loads(export_machine(each, "json"))["version"] for each in (MACHINE, MOORE, ACCEPTOR)] == [1, 2, 2]


@pytest.mark.parametrize(
    "machine",
    [target.machine for target in TARGETS.values() if target.machine.kind == "acceptor"]
    + [from_regex(pattern) for pattern in (r"(\.|\]-)+", "()", r"[\^\\]*\^?")],
)
def test_the_regex_matches_what_the_machine_accepts(machine):
    pattern = re.compile(export_machine(machine, "regex").decode().removesuffix("\n"))
    strings = strings_up_to(10 if len(machine.inputs) == 2 else 6, machine.inputs)
    assert [string for string in strings if bool(pattern.fullmatch(string)) != machine.accepts(string)] == []


def test_in_a_regex_of_words_a_space_follows_each():
    pattern = re.compile(export_machine(ACCEPTOR, "regex").decode().removesuffix("\n"))
    for word in product(INPUTS, repeat=3):
        assert bool(pattern.fullmatch("".join(f"{symbol} " for symbol in word))) == ACCEPTOR.accepts(word)


def test_a_regex_is_refused_for_other_kinds_and_when_it_explodes():
    with pytest.raises(InputError, match="A Moore machine cannot be written"):
        export_machine(MOORE, "regex")
    large = random_machine(200, 3, 2, seed=0)
    with pytest.raises(InputError, match="over 100,000 characters"):
        export_machine(
            Machine(large.states, large.transitions, (), kinds.ACCEPTOR, ("accept", "reject") * 100), "regex"
        )


def test_no_symbol_becomes_a_command_in_tikz():
    machine = Machine(("%",), (Transition("%", r"\input{x}", "$é字", "%"),))
    picture = export_machine(machine, "tex").decode()
    assert r"{\symbol{92}input\symbol{123}x\symbol{125}~/~\symbol{36}é(U+5B57)}" in picture
    assert r"{\symbol{37}};" in picture
