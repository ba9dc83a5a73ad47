import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engines.errors import InputError
from engines.fsm.model.symbols import parse_symbols
from engines.fsm.model.traces import Place, Trace, Traces
from engines.fsm.trace_files import TraceOptions, as_json_lines, as_text, parse_traces, read_trace_files
from tests.file_makers import workbook
from tests.support import flags_offered, upload

CLEAN = parse_traces("00101\n01100\n011\n110")


def read(name, content, encoding="utf-8"):
    return read_trace_files([upload(name, content, encoding)]).traces


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.txt", "Task 0: a title\n In: 00101\nOut: 01100\n\n\nIN: 011 \r\nout:110"),
        ("t.txt", "Training input  : 00101\nExpected outout : 01100\n# more\n011\n110\n"),
        ("t.csv", "input,output\n00101,01100\n011,110\n"),
        ("t.csv", "My traces;\n\n Output ;INPUT\n01100;00101\n;\n110; 011\n"),
        ("t.csv", "00101,01100\n011,110\n"),
        ("t.txt", "id\tinput\toutput\n1\t00101\t01100\n2\t011\t110\n"),
        ("t.jsonl", '{"input": "00101", "output": [0, 1, 1, 0, 0]}\n\n{"Input": ["0","1","1"], "Output": "110"}\n'),
        ("t.json", '[{"input": "00101", "output": "01100"}, {"input": "011", "output": "110"}]'),
        ("t.txt.gz", gzip.compress(b"0 0 1 0 1\n0 1 1 0 0\n0 1 1\n1 1 0")),
        ("t.xlsx", workbook(["input", "output"], ["00101", "01100"], ["011", "110"])),
    ],
)
def test_every_form_gives_the_clean_traces(name, content):
    assert read(name, content) == CLEAN


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding):
    traces = read("t.csv", "input,output\r\npièce café NA,reçu prêt NA\r\n", encoding)
    assert traces.pairs == (Trace(("pièce", "café", "NA"), ("reçu", "prêt", "NA")),)


@pytest.mark.parametrize(
    ("text", "given_", "expected"),
    [
        ("coin button\nbeep coffee", ("coin", "button"), ("beep", "coffee")),
        ("go left\nok stop", ("go", "left"), ("ok", "stop")),
        ("cafe\u0301 go\nok no", ("café", "go"), ("ok", "no")),
        ("i1 i2\no1 o2", ("i1", "i2"), ("o1", "o2")),
        ("a bc\nA BC", tuple("a bc"), tuple("A BC")),
        ("up, left\nno way, ok", ("up", "left"), ("no way", "ok")),
        ("up down up\n010", ("up", "down", "up"), tuple("010")),
        ('["a b", "c"]\n["x", "y z"]', ("a b", "c"), ("x", "y z")),
    ],
)
def test_symbols_are_cut_so_that_the_sides_match(text, given_, expected):
    assert parse_traces(text).pairs == (Trace(given_, expected),)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.txt", "01\n10\n0101\n010", "lines 3 and 4: the input has 4 symbols but the output has 3"),
        ("t.txt", "01\n10\n0101", "line 3: this input has no output"),
        ("t.txt", "In: 01\nIn: 10", "line 2: an output should come here"),
        ("t.txt", "", "no examples"),
        ("t.jsonl", '{"input": "0", "output": "1"}\n{"input": 0101}', "line 2: this is not valid JSON"),
        ("t.jsonl", '{"input": "0", "output": "1"}\n{"input": "0"}', "row 2"),
        ("t.xlsx", workbook(["input", "output"], [101, 110]), "loses leading zeros"),
        ("t.txt", "0" * 100_001 + "\n" + "0" * 100_001, "over the limit of 100,000"),
        ("t.txt", " ".join(f"s{n}" for n in range(300)) + "\n" + "x " * 300, "300 different input symbols"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_files_get_the_place_and_the_cause(name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(name, content)


def test_a_typed_sequence_is_cut_to_fit_the_alphabet():
    assert parse_symbols("01 1", ("0", "1", " ")) == tuple("01 1")
    assert parse_symbols("0 1 1", ("0", "1")) == tuple("011")
    assert parse_symbols("coin  button", ("button", "coin")) == ("coin", "button")


SYMBOL = st.text(st.characters(codec="utf-8", exclude_characters="\ufeff"), min_size=1, max_size=3)
TRACE = st.lists(st.tuples(SYMBOL, SYMBOL), min_size=1, max_size=5).map(lambda pairs: Trace(*zip(*pairs, strict=True)))


@pytest.mark.slow
@given(st.lists(TRACE, min_size=1, max_size=4))
def test_any_traces_survive_being_written_and_read(pairs):
    traces = Traces(tuple(pairs))
    assert read("t.jsonl", as_json_lines(traces)) == traces
    assert parse_traces(as_text(traces)) == traces


@pytest.mark.slow
@given(st.text('01ab ,;\t\n"[]{}:', max_size=40), st.sampled_from(["t.txt", "t.csv", "t.jsonl"]))
def test_any_text_is_read_or_refused_plainly(text, name):
    try:
        assert read(name, text).symbols <= len(text)
    except InputError as error:
        assert str(error).endswith(".")


@pytest.mark.parametrize(
    ("known", "typed", "expected"),
    [
        ("open close\nok error", "close\nerror", (("close",), ("error",))),
        ("open close\nok error", "reset\nerror", (("reset",), ("error",))),
        ("open close\n0 1", "close close\n11", (("close", "close"), ("1", "1"))),
        ("01\n10", "0 1 1\n100", (("0", "1", "1"), ("1", "0", "0"))),
    ],
)
def test_added_examples_are_cut_like_the_known_ones(known, typed, expected):
    assert parse_traces(typed, beside=parse_traces(known)).pairs == (expected,)


@pytest.mark.parametrize(
    ("name", "content", "places"),
    [
        ("t.csv", "id,input,output\n7,01,10\n\nx9,1,0\n", [(2, "7"), (4, "x9")]),
        ("t.jsonl", '{"input": "0", "output": "1"}\n{"input": "1", "output": "1"}', [(1, None), (2, None)]),
        ("t.txt", "01\n10\n\n1\n0", [(1, None), (4, None)]),
    ],
)
def test_each_trace_knows_where_it_stands(name, content, places):
    assert read(name, content).places == tuple(Place(name, *place) for place in places)


def test_lines_that_may_not_be_pairs_are_asked_about():
    lines = ["5 3 5 8", "3 8 3 5", "8 8 3 3", "5 5 3 8"]
    assert flags_offered(lambda: read("t.txt", "\n".join(lines))) == ["--outputs symbols"]
    chosen = read_trace_files([upload("t.txt", "\n".join(lines))], TraceOptions(outputs="symbols")).traces
    assert chosen == read("t.txt", "{}\n{}\n\n{}\n{}\n".format(*lines))


def test_outputs_that_may_be_rewritten_strings_are_asked_about():
    content = "input,output\n" + "aa,a\naab,ab\nabb,ab\nbba,ba\nbaa,ba\naaa,a\nbbaa,ba\n"
    assert flags_offered(lambda: read("t.csv", content)) == ["--kind transducer", "--outputs labels"]
    traces = read_trace_files([upload("t.csv", content)], TraceOptions(outputs="labels")).traces
    assert (traces.kind, traces.outputs) == ("moore", ("a", "ab", "ba"))
