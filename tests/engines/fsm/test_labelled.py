import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engines.errors import InputError
from engines.fsm.model.kinds import ACCEPT, ACCEPTOR, MOORE, REJECT
from engines.fsm.model.symbols import parse_symbols
from engines.fsm.model.traces import Trace, Traces
from engines.fsm.trace_files import as_json_lines, as_text, parse_traces, read_trace_files
from tests.support import upload

EVEN = {"": True, "0": True, "1": False, "01": False, "011": True, "0010": False}


def read(name, content):
    return read_trace_files([upload(name, content)]).traces


def rows(form, yes, no):
    return "".join(form.format(string, yes if is_even else no) + "\n" for string, is_even in EVEN.items())


def labelled(kind, labels):
    return Traces(tuple(Trace(tuple(string), (label,)) for string, label in labels.items()), kind=kind)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.txt", rows("{1} {0}", "+", "-")),
        ("t.txt", "# even\n+ ε\n+0\n\n- 1\n- 0 1\naccept: 011\n− 0010"),
        ("t.txt", rows("{} -> {}", "Yes", "no")),
        ("t.txt", rows("{} {}", 1, 0)),
        ("t.txt", rows("{},{}", "true", "false")),
        ("t.txt", "7 2\n1 0\n1 1 0\n0 1 1\n0 2 0 1\n-1 1 0\n1 3 0 1 1\n0 4 0 0 1 0\n"),
        ("t.csv", "string,accepted\n" + rows("{},{}", "yes", "no")),
        ("t.csv", "input,output\n" + rows("{},{}", 1, 0)),
        ("t.csv", "text,label\n" + rows("{},{}", 1, -1)),
        ("t.csv", "label;trace\n" + rows("{1};{0}", "T", "F") + ";111\n"),
        ("t.csv", "bits,parity\n" + rows("{},{}", "+", "-")),
        ("t.csv", rows("{1},{0}", "yes", "no")),
        ("t.jsonl", rows('{{"input": "{}", "label": {}}}', "true", "false")),
        ("t.json", json.dumps([{"word": list(string), "accept": int(even)} for string, even in EVEN.items()])),
    ],
)
def test_every_form_gives_the_acceptors_strings(name, content):
    assert read(name, content) == labelled(ACCEPTOR, {s: ACCEPT if even else REJECT for s, even in EVEN.items()})


@pytest.mark.parametrize(
    ("name", "heading", "form"),
    [
        ("t.txt", "", "{} → {}"),
        ("t.txt", "", "{}\t{}"),
        ("t.csv", "input,output\n", "{},{}"),
        ("t.tsv", "sequence\tclass\n", "{}\t{}"),
    ],
)
def test_other_labels_are_a_moore_machines(name, heading, form):
    expected = labelled(MOORE, {string: "even" if even else "odd" for string, even in EVEN.items()})
    assert read(name, heading + rows(form, "even", "odd")) == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [("t.txt", "Accepted:\nε\n11\n0\n\nRejected\n1\n10"), ("t.csv", "positive,negative\nε,1\n11,10\n0,\n")],
)
def test_two_lists(name, content):
    assert read(name, content) == parse_traces("+\n+ 11\n+ 0\n- 1\n- 10")


@pytest.mark.parametrize("gap", " ;|")
def test_an_unfamiliar_header_above_words_is_no_example(gap):
    calls = {("open", "close"): "ok", ("open",): "leak", ("open", "open"): "leak", ("close", "open", "close"): "ok"}
    content = "calls,outcome\n" + "".join(f"{gap.join(string)},{label}\n" for string, label in calls.items())
    assert read("t.csv", content) == labelled(MOORE, calls)


def test_repeated_strings_with_a_wrong_label_are_no_event_log():
    traces = read("t.csv", "input,output\n" + rows("{},{}", 1, 0) * 5 + "011,0\n")
    assert (traces.kind, len(traces)) == (ACCEPTOR, 31)


def test_a_log_with_one_label_per_session_gives_labelled_strings():
    log = "session,event,label\n" + "a,open,ok\nb,close,bad\na,close,ok\nc,open,bad\nc,open,bad\n"
    expected = {("open", "close"): "ok", ("close",): "bad", ("open", "open"): "bad"}
    assert read("t.csv", log) == labelled(MOORE, expected)


@pytest.mark.parametrize(
    ("text", "known", "expected"),
    [
        ("+ open close\n- close", None, [("open", "close"), ("close",)]),
        ("+ log in, pay\n- pay", None, [("log in", "pay"), ("pay",)]),
        ("+ 1,0\n- ,1", None, [tuple("1,0"), tuple(",1")]),
        ("+ (())", None, [tuple("(())")]),
        ("- close\n+", "+ open close", [("close",), ()]),
        ("- 10", "+ 0 1", [("1", "0")]),
    ],
)
def test_all_strings_are_cut_in_one_way(text, known, expected):
    traces = parse_traces(text, beside=known and parse_traces(known))
    assert [trace.input for trace in traces.pairs] == expected


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("t.txt", "011\n0?1", ("0", None, "1")),
        ("t.txt", "a?b\n0?1", ("0", "?", "1")),
        ("t.txt", '011\n[null, "?", "1"]', (None, "?", "1")),
        ("t.txt", "+ - +\n- - +", ("-", "-", "+")),
        ("t.jsonl", '{"input": "011", "output": [0, null, ""]}', ("0", None, "")),
        ("t.csv", "session,input,output\n1,coin,beep\n1,coin,\n1,push,tea\n", ("beep", None, "tea")),
    ],
)
def test_unknown_outputs(name, content, expected):
    assert read(name, content).pairs[0].output == expected


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.txt", "+ 01\n- 1\n0110\n+ 0", "line 3 is not a labelled string"),
        ("t.txt", "4 2\n1 0\n0 1 1\n1 3 0 1\n1 1 0", "line 4 .* exactly that many symbols"),
        ("t.csv", "input,output\n01,010\n011,0110\n", "row 2: the input has 2 symbols"),
        ("t.txt", "+ The room was very clean\n- We could not sleep at all\n+ A lovely view of the sea", "a corpus"),
    ],
)
def test_slips_are_not_read_as_something_else(name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(name, content)


SYMBOL = st.text('01ab+->?ε ,["', min_size=1, max_size=2)
STRINGS = st.lists(SYMBOL, max_size=3).map(tuple)
ACCEPTED = st.dictionaries(STRINGS, st.sampled_from([ACCEPT, REJECT]), min_size=1, max_size=4)
CLASSES = st.dictionaries(STRINGS, SYMBOL, min_size=1, max_size=4)


@given(ACCEPTED.map(lambda labels: labelled(ACCEPTOR, labels)) | CLASSES.map(lambda labels: labelled(MOORE, labels)))
def test_any_labelled_strings_survive_being_written_and_read(traces):
    assert read("t.jsonl", as_json_lines(traces)) == traces
    assert parse_traces(as_text(traces)) == traces


def test_two_brackets_are_a_string_unless_the_others_are_lists():
    def strings(text):
        return [trace.input for trace in parse_traces(text).pairs]

    assert strings("+ []\n+ ε\n- ][") == [("[", "]"), (), ("]", "[")]
    assert strings('+ []\n- ["log in"]') == [(), ("log in",)]
    assert parse_symbols("[]", ("[", "]")) == ("[", "]")
