import json

import pytest

from engines.errors import InputError
from engines.files.questions import Question
from engines.fsm.model.traces import Place
from engines.fsm.trace_files import TraceOptions, parse_traces, read_trace_files
from tests.file_makers import table, workbook
from tests.support import flags_offered, upload

CLEAN = parse_traces("coin push push\nbeep tea none\n\npush coin\nnone beep")
# Session, day, input, output: interleaved, and out of order.
EVENTS = [
    ("ann", 13, "push", "none"),
    ("bob", 2, "push", "none"),
    ("ann", 9, "coin", "beep"),
    ("bob", 20, "coin", "beep"),
    ("ann", 10, "push", "tea"),
]


def read(name, content, **options):
    return read_trace_files([upload(name, content)], TraceOptions(**options))


def log(header, stamp="{}"):
    return [header.split(","), *((who, stamp.format(day), *event) for who, day, *event in EVENTS)]


@pytest.mark.parametrize(
    "stamp",
    [
        *("{}", "{},5", "2026-03-{:02}T09:00:00Z", "{}.03.2026 9:00", "3/{}/2026", "{} Mar 2026", "{}:30:00"),
        "{:02}/Mar/2026:09:00:00 +0000",
    ],
)
def test_sessions_are_gathered_and_put_in_order(stamp):
    reading = read("a.csv", table(log("session,time,input,output", stamp)))
    assert reading.traces == CLEAN
    assert reading.traces.places == (Place("a.csv", 4, "ann"), Place("a.csv", 3, "bob"))
    assert reading.roles == ("session", "order", "input", "output")


def test_other_formats_and_names():
    header, *rows = log("sessionId,step,request,response")
    assert read("a.xlsx", workbook(header, *rows)).traces == CLEAN
    assert read("a.jsonl", "\n".join(json.dumps(dict(zip(header, row, strict=True))) for row in rows)).traces == CLEAN
    chosen = {"session_column": "who", "order_column": "2", "input_column": "did", "output_column": "got"}
    assert read("a.csv", table(log("who,day,did,got")), **chosen).traces == CLEAN


def test_steps_that_start_again_start_a_trace():
    content = "step,input,output\n1,coin,beep\n2,push,tea\n3,push,none\n1,push,none\n2,coin,beep\n"
    assert read("a.csv", content).traces == CLEAN


@pytest.mark.parametrize("rows", ["1,1,0\n0,0,1\n0,0,0\n1,0,1\n", "1001,1000,0101\n"])
def test_several_inputs_form_one_symbol(rows):
    assert read("a.csv", "a,b,output\n" + rows).traces == parse_traces("1+1 0+0 0+0 1+0\n0 1 0 1")


def test_whole_traces_stay_whole_when_their_user_repeats():
    rows = [(number % 2, f"{number:04b}", f"{15 - number:04b}") for number in range(8)]
    reading = read("a.csv", table([("user", "input", "output"), *rows]))
    assert (len(reading.traces), reading.traces.inputs, reading.roles[0]) == (8, ("0", "1"), "id")


def test_symbols_that_look_alike_are_pointed_out():
    reading = read("a.csv", "session,input,output\n1,go,error\n1,go,Error\n1,go,error\n")
    assert reading.notes == {"'Error' and 'error' look alike, but count as two symbols": 1}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("session,event\n1,coin\n1,push\n", "no column of outputs"),
        ("session,input,output\n1,a,x\n1,,y\n", "row 3 has nothing in 'input'"),
        ("session,date,input,output\n1,01/02/2026,a,x\n1,02/01/2026,b,y\n", "either the day or the month"),
        ("session,time,input,output\n1,5,a,x\n1,soon,b,y\n", "row 3: cannot tell when 'soon' was"),
    ],
)
def test_an_unclear_log_gets_the_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read("a.csv", content)


def test_a_column_of_times_orders_the_events_whatever_its_name():
    reading = read("a.csv", table(log("Case ID,Finished,Activity,Result", "2026-03-{:02} 09:00")))
    assert reading.traces == CLEAN
    assert reading.account.endswith("'Activity', an event per row, in sessions by 'Case ID', in order of 'Finished'.")


def test_the_likeliest_answers_read_a_log_whose_names_say_nothing():
    rows = [(f"host{row % 10}", "ab"[row % 3 % 2], "xyz"[row % 3], row * 7 % 50) for row in range(60)]
    content, answers = table([("who", "sent", "got", "ms"), *rows]), {"order_column": "(none)"}
    for _ in range(3):
        with pytest.raises(Question) as asked:
            read("a.csv", content, **answers)
        answers.update([asked.value.candidates[0][:2]])
    assert list(answers.values())[1:] == ["sent", "got", "who"]


def test_a_no_break_space_is_a_space():
    assert len(read("a.csv", "case,input,output\ncase 1,a,x\ncase\xa01,a,y\n").traces) == 1


@pytest.mark.parametrize(
    ("content", "flags"),
    [
        (
            "guest,time,input,output\nann,1,a,x\nbob,2,a,x\nann,3,a,y\n",
            ["session-column guest", "session-column '(none)'"],
        ),
        ("case,event,clerk,state\n1,a,ann,x\n1,b,bob,y\n", ["output-column clerk", "output-column state"]),
        ("case,due,done,input,output\n1,9:00,9:30,a,x\n1,9:10,9:20,b,y\n", ["order-column due", "order-column done"]),
        ("case,ms,input,output\n1,9,a,x\n1,4,b,y\n", ["order-column ms", "order-column '(none)'"]),
        ("a,b,c\n0,0,1\n1,1,0\n", ["input-column a", "input-column b", "input-column c"]),
    ],
)
def test_a_role_in_doubt_is_asked_for(content, flags):
    assert flags_offered(lambda: read("a.csv", content)) == [f"--{flag}" for flag in flags]
