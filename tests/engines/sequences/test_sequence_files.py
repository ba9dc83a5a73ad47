"""However sequences are written down, the same ones are read; and where a file has two readings, we ask."""

import gzip
import io
import json
import random

import pandas as pd
import pytest

from engines.errors import InputError
from engines.files.kinds import Kind, looks_like
from engines.files.questions import Question
from engines.files.report import Report
from engines.files.upload import Upload
from engines.sequences.examples import ORDERS, drawn
from engines.sequences.reading.cutting import cut_start
from engines.sequences.reading.files import read_files, read_typed
from engines.sequences.reading.options import Familiar, SequenceOptions

WALKS = [list(walk) for walk in drawn(ORDERS, 30)]
WORDS = [[event.replace(" ", "_") for event in walk] for walk in WALKS]


def read(name, content, familiar=None, **options):
    upload = Upload(name, content.encode() if isinstance(content, str) else content)
    return read_files([upload], SequenceOptions(**options), Report(), familiar)


def lines(walks, mark):
    return "".join(mark.join(walk) + "\n" for walk in walks)


def log(session="case", event="activity", time="timestamp", shuffled=False):
    """The sessions overlap in time."""
    rows = [(f"s{at}", name, at + 7 * step) for at, walk in enumerate(WALKS) for step, name in enumerate(walk)]
    rows.sort(key=lambda row: row[2])
    if shuffled:
        random.Random(0).shuffle(rows)
    frame = pd.DataFrame(rows, columns=[session, event, time])
    frame[time] = pd.Timestamp("2026-01-12 22:00") + pd.to_timedelta(frame[time], unit="h")
    return frame


def csv(frame, **how):
    return frame.to_csv(index=False, **how)


def excel(frame):
    frame.to_excel(file := io.BytesIO(), index=False)
    return file.getvalue()


def xes(cases, doctype=""):
    """Each case is its name, and its events, each with a stage."""

    def event(name, stage):
        nested = '<string key="note" value="x"><string key="concept:name" value="inner"/></string>'
        own = f'<string key="concept:name" value="{name}"/><string key="lifecycle:transition" value="{stage}"/>'
        return f"<event>{nested}{own}</event>\n"

    traces = (
        f'<trace>{"".join(event(*each) for each in events)}<string key="concept:name" value="{name}"/></trace>'
        for name, events in cases
    )
    head = '<log xes.version="1.0"><global scope="event"><string key="concept:name" value="?"/></global>'
    return f'<?xml version="1.0"?>{doctype}\n{head}{"".join(traces)}</log>'


COMPLETED = [(f"s{at}", [(name, "complete") for name in walk]) for at, walk in enumerate(WALKS)]
PADDED = pd.DataFrame(dict(enumerate(walk)) for walk in WALKS)
SHAPES = {
    "commas.txt": lambda: lines(WALKS, ","),
    "commas.csv": lambda: lines(WALKS, ", "),
    "quoted.csv": lambda: lines([[f'"{event}"' for event in walk] for walk in WALKS], ";"),
    "arrows.txt": lambda: "# orders of one day\n\n" + lines(WALKS, " → ").replace("\n", "\r\n"),
    "clicks.txt": lambda: lines(WALKS, " > "),
    "wide commas.txt": lambda: lines(WALKS, "，"),
    "named.csv": lambda: lines([[f"s{at}", *walk] for at, walk in enumerate(WALKS)], ","),
    "named cells.txt": lambda: lines([[f"s{at}", " -> ".join(walk)] for at, walk in enumerate(WALKS)], ","),
    "brackets.csv": lambda: csv(pd.DataFrame({"id": range(30), "events": [f"[{','.join(walk)}]" for walk in WALKS]})),
    "analytics.csv": lambda: csv(log("ga_session_id").assign(user_id=lambda rows: rows.index % 7)),
    "requests.csv": lambda: csv(log("case_id").assign(trace_id=lambda rows: rows.index)),
    "padded.csv": lambda: csv(PADDED, header=False),
    "steps.csv": lambda: PADDED.add_prefix("step ").to_csv(index_label="id"),
    "steps.xlsx": lambda: excel(PADDED.add_prefix("e")),
    "lists.json": lambda: json.dumps(WALKS, indent=1),
    "lists.jsonl": lambda: "\n".join(map(json.dumps, WALKS)),
    "records.json": lambda: json.dumps([{"id": at, "events": walk} for at, walk in enumerate(WALKS)]),
    "nested.jsonl": lambda: "\n".join(
        json.dumps({"session": at, "events": [{"activity": name} for name in walk]}) for at, walk in enumerate(WALKS)
    ),
    "by name.json": lambda: json.dumps({f"s{at}": walk for at, walk in enumerate(WALKS)}),
    "cells.csv": lambda: csv(pd.DataFrame({"session": range(30), "events": map(",".join, WALKS)})),
    "log.csv": lambda: csv(log()),
    "log.txt": lambda: "Exported today\n\n" + csv(log().assign(resource="Ann"), sep="\t"),
    "shuffled.csv": lambda: csv(log(shuffled=True), sep=";", date_format="%d.%m.%Y %H:%M"),
    "clicks.log": lambda: csv(log("user_id", "page", "ts")),
    "spaced names.tsv": lambda: csv(log("Case ID", "Activity", "Start Time").assign(Resource="Ann"), sep="\t"),
    "fenced.csv": lambda: f"```csv\n{csv(log('ga_session_id', 'event_name'))}```\n",
    "fenced.txt": lambda: f"```\n{lines(WALKS, ',')}```\n",
    "blocks.csv": lambda: csv(log("BlockId", "EventName", "Time")),
    "untimed.csv": lambda: csv(log().drop(columns="timestamp")),
    "log.xlsx": lambda: excel(log(shuffled=True)),
    "log.json": lambda: log(shuffled=True).to_json(orient="records", date_format="iso"),
    "log.csv.gz": lambda: gzip.compress(csv(log()).encode("utf-16")),
    "log.xes": lambda: xes(COMPLETED),
    "log.xml.gz": lambda: gzip.compress(xes(COMPLETED).encode()),
    "one name.xes": lambda: xes([("same", events) for _, events in COMPLETED]),
}


@pytest.mark.parametrize("name", SHAPES)
def test_every_shape_gives_the_same_sequences_for_training_and_for_a_model(name):
    content, familiar = SHAPES[name](), Familiar(frozenset(event for walk in WALKS for event in walk), {})
    assert sorted(read(name, content).sequences) == sorted(WALKS)
    assert sorted(read(name, content, familiar).sequences) == sorted(WALKS)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (lines(WORDS, " "), WORDS),
        ("5 22 5 \n22\n5 5 11 9\n", [["5", "22", "5"], ["22"], ["5", "5", "11", "9"]]),
        ("1 2 3\n1 3 2\n1 2 2\n", [list("123"), list("132"), list("122")]),
        ("anna\nmary ann\n\nzoë\nε\n", [list("anna"), list("mary ann"), list("zoë"), []]),
        ("name\nanna\nbob\n", [list("anna"), list("bob")]),
        ("0011\n010\n", [list("0011"), list("010")]),
        ("request response\nrequest response close\n", [["request", "response"], ["request", "response", "close"]]),
        ("3 12\n2 11 0\n0\n1 3\n", [["11", "0"], [], ["3"]]),
        ("2 11 0\n0\n1 3\n", [["11", "0"], [], ["3"]]),
        ("# two symbols\n300 2\n" + "2 1 0\n" * 300, [["1", "0"]] * 300),
        ("2 5\n2 5 7\n1 4\n", [list("25"), list("257"), list("14")]),
        (">one gene\nACG\nT\n>another\nGG\n", [list("ACGT"), list("GG")]),
        ("session event\na open\nb open\na close\n", [["open", "close"], ["open"]]),
    ],
)
def test_lines_are_cut_as_they_were_meant(content, expected):
    assert read("lines.txt", content).sequences == expected


@pytest.mark.parametrize(
    ("name", "content", "answers", "first"),
    [
        ("names.txt", "ada lovelace\nalan turing\nemmy noether\n", {"symbols": "word"}, ["ada", "lovelace"]),
        ("even.csv", "open,read,close\nopen,write,close\n" * 3, {"rows": "sequences"}, ["open", "read", "close"]),
        ("bare.csv", csv(log(), header=False), {"event_column": "2", "session_column": "1"}, WALKS[0]),
        ("odd.csv", csv(log("who", "what")), {"event_column": "what", "session_column": "who"}, WALKS[0]),
        ("ids.csv", csv(log("user").assign(trace=lambda rows: rows.index)), {"session_column": "user"}, WALKS[0]),
    ],
    ids=["names", "even", "bare", "odd", "ids"],
)
def test_a_file_with_two_readings_is_asked_about(name, content, answers, first):
    given = {}
    for option, value in answers.items():
        with pytest.raises(Question) as asked:
            read(name, content, **given)
        assert (option, value) in [candidate[:2] for candidate in asked.value.candidates]
        given[option] = value
    assert read(name, content, **given).sequences[0] == first


def test_a_log_knows_each_events_line_and_leaves_out_rows_without_one():
    report, content = Report(), b"case,event,time\nb,close,9\na,open,1\nb,open,2\n,open,3\na,,4\n"
    found = read_files([Upload("log.csv", content)], SequenceOptions(), report)
    assert (found.sequences, found.names) == ([["open", "close"], ["open"]], ["b", "a"])
    assert [found.line(0, step) for step in range(3)] == [4, 2, 2]
    assert sorted((each.line, each.reason) for each in report.skipped()) == [(5, "no session"), (6, "no event")]


def test_the_stages_of_an_activity_are_events_of_their_own_unless_only_complete_is_wanted():
    staged = xes([(name, [("check", "start"), ("check", "complete")]) for name in "ab"])
    assert read("a.xes", staged).sequences[0] == ["check+start", "check+complete"]
    assert read("a.xes", staged, lifecycle="complete").sequences[0] == ["check"]
    familiar = Familiar(frozenset({"check+start", "check+complete"}), {})
    assert read("b.xes", xes([("a", [("check", "complete")])]), familiar).sequences == [["check+complete"]]


@pytest.mark.parametrize(
    ("known", "content", "expected"),
    [
        ({"5", "22", "2"}, "22\n5\n", [["22"], ["5"]]),
        (set("123"), "1 12 3\n2\n", [["1", "12", "3"], ["2"]]),
        (set("1235"), "5 2\n1 5\n2 5 5\n3 5 5 5\n", [list("52"), list("15"), list("255"), list("3555")]),
        (set("0123"), "3 3\n1 0\n2 0 0\n3 0 0 0\n", [list("0"), list("00"), list("000")]),
        (set("abc"), "abc\ncab\na c\n", [list("abc"), list("cab"), list("a c")]),
        ({"card declined", "pay"}, "card declined\npay\n", [["card declined"], ["pay"]]),
        ({"open", "close"}, "explode\n", [["explode"]]),
    ],
)
def test_new_data_is_cut_as_the_training_data_was(known, content, expected):
    assert read("new.txt", content, Familiar(frozenset(known), {})).sequences == expected


def test_new_data_is_read_from_the_columns_of_training():
    familiar = Familiar(frozenset({"x"}), {"event": ("what",), "session": ("who",)})
    assert read("new.csv", "event,What,who\na,p,1\na,q,2\nb,r,1\n", familiar).sequences == [["p", "r"], ["q"]]


def test_a_list_keeps_its_first_event_even_if_that_looks_like_a_name():
    lists = [[f"s{at}", *walk] for at, walk in enumerate(WALKS)]
    assert read("a.json", json.dumps(lists)).sequences == lists
    assert read("a.json", json.dumps([{"sequence": events} for events in lists])).sequences == lists


def test_rows_of_new_data_are_what_they_were_in_training():
    of_log = Familiar(frozenset({"open"}), {"event": ("what",), "session": ("who",)})
    assert read("new.csv", "who,what\na,open\nb,log out\n", of_log).sequences == [["open"], ["log out"]]
    of_cells = Familiar(frozenset({"open", "close"}), {"event": ("path",), "id": ("user",)})
    found = read("new.csv", "user,path\na,open close\na,open\n", of_cells)
    assert found.sequences == [["open", "close"], ["open"]]


def test_options_that_stood_in_for_a_header_apply_only_to_files_without_one():
    calls = Familiar(frozenset({"open", "close"}), {}, {"rows": "events"})
    assert read("new.txt", "open\nclose\nopen\n", calls).sequences == [["open", "close", "open"]]
    assert read("new.txt", "open close\n", calls).sequences == [["open", "close"]]
    bare = Familiar(frozenset({"open", "close"}), {}, {"event_column": "2", "session_column": "1"})
    for content in ("a,open\nb,open\na,close\n", "event,case\nopen,a\nopen,b\nclose,a\n", "open close\nopen\n"):
        assert read("new.csv", content, bare).sequences == [["open", "close"], ["open"]]


def test_typed_text_is_never_asked_about():
    assert read_typed("cat, car cart").sequences == [list("cat"), list("car"), list("cart")]
    assert read_typed("the cat sat\nthe dog ran").sequences[1] == ["the", "dog", "ran"]
    assert cut_start("order card declined oops", {"order", "card declined"}) == ["order", "card declined", "oops"]
    assert [cut_start(text, set("ab")) for text in ("ab", "a b", "")] == [["a", "b"], ["a", "b"], []]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.xes", xes(COMPLETED, '<!DOCTYPE log [<!ENTITY a "b">]>'), "has a DOCTYPE"),
        ("a.xes", xes(COMPLETED)[:-30], "is not valid XES"),
        ("a.xes", xes([]), "holds no sequences"),
        ("a.txt", "\n\n", "holds no sequences"),
        ("a.json", "[]", "holds no sequences"),
        ("a.csv", "session,event\n", "holds no sequences"),
        ("a.txt", "4 2\n1 0\n2 0 1\n3 1\n0\n", "line 4: the other lines start with how many events follow"),
        ("a.csv", "case,event,time\na,close,9\na,read,\na,open,1\n", "row 3 has nothing in 'time'"),
        ("a.dot", "digraph { a -> b }", "looks like a machine"),
    ],
    ids=range(9),
)
def test_bad_files_are_refused_with_the_cause(name, content, words):
    with pytest.raises(InputError, match=words):
        read(name, content)


def test_files_that_can_be_nothing_else_are_known_as_sequences():
    files = {"a.xes": xes(COMPLETED), "a.csv": csv(log()), "a.txt": "3 12\n2 11 0\n0\n1 3\n"}
    assert {looks_like(Upload(name, content.encode())) for name, content in files.items()} == {Kind.SEQUENCES}
