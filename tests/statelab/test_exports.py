import codecs
import csv
import html
import io
import json
import xml.etree.ElementTree as ET

import pytest
from aalpy.utils import load_automaton_from_file

from engines.fsm.machine import Machine, Transition
from statelab.exports import MACHINE_FORMATS, export_machine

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
    (path := tmp_path / "m").write_bytes(export_machine(MACHINE, suffix))
    assert [name for name, kind in MACHINE_FORMATS.items() if kind.holds(path)] == [suffix]


def test_json_and_pictures():
    assert json.loads(export_machine(MACHINE, "json"))["transitions"] == MACHINE.to_json()["transitions"]
    assert export_machine(MACHINE, "png").startswith(b"\x89PNG")
    assert export_machine(MACHINE, "pdf").startswith(b"%PDF")
    drawn = "".join(ET.fromstring(export_machine(MACHINE, "svg")).itertext()).replace("\xa0", " ")
    assert [symbol for symbol in (*INPUTS, *OUTPUTS, *MACHINE.states) if symbol.strip() not in drawn] == []
