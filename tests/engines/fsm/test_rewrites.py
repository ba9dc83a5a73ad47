"""Reading pairs whose lengths differ, as people type and save them."""

from itertools import groupby

import pytest

from engines.errors import InputError
from engines.files.questions import Question
from engines.files.upload import Upload
from engines.fsm.examples.answers import with_answer
from engines.fsm.examples.corrections import Correction, with_correction
from engines.fsm.model.kinds import MOORE, TRANSDUCER
from engines.fsm.model.traces import Trace, Traces
from engines.fsm.trace_files import TraceOptions, as_json_lines, as_text, parse_traces, read_trace_files

REWRITE = TraceOptions(kind="transducer")
PLURALS = [("fly", "flies"), ("cat", "cats"), ("box", "boxes"), ("day", "days"), ("bus", "buses"), ("sea", "seas")]


def of_letters(pairs):
    return Traces(tuple(Trace(tuple(given), tuple(expected)) for given, expected in pairs), kind=TRANSDUCER)


def read(name, text, options=None):
    if name == "typed":
        return parse_traces(text, options=options)
    return read_trace_files([Upload(name, text.encode())], options).traces


@pytest.mark.parametrize("count", [1, 2, 6])
@pytest.mark.parametrize("name", ["typed", "pairs.txt", "pairs.csv"])
@pytest.mark.parametrize("form", ["{} → {}", "{}->{}", "{}  =>  {}", "{} --> {}", "{}\t{}", "{},{}", "{}, {}", "{};{}"])
def test_pairs_are_offered_rewriting_and_then_read_as_they_are_meant(form, name, count):
    text = "\r\n".join(form.format(*pair) for pair in PLURALS[:count])
    with pytest.raises(Question, match=r"(line|row) 1\b") as asked:
        read(name, text)
    assert asked.value.candidates[0].flag == "--kind transducer"
    assert read(name, text, REWRITE) == of_letters(PLURALS[:count])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("typed", "fly flies\ncat cats"),
        ("typed", "fly\nflies\n\ncat\ncats"),
        ("pairs.txt", "# nouns\nIn: fly\nOut: flies\nIn: cat\nOut: cats"),
        ("pairs.csv", "output,input\nflies,fly\ncats,cat"),
        ("pairs.tsv", "id\tinput\toutput\n1\tfly\tflies\n2\tcat\tcats"),
        ("pairs.jsonl", '{"input": "fly", "output": "flies"}\n{"input": "cat", "output": ["c", "a", "t", "s"]}'),
    ],
)
def test_other_layouts(name, text):
    with pytest.raises(Question, match="--kind transducer"):
        read(name, text)
    assert read(name, text, REWRITE) == of_letters(PLURALS[:2])


@pytest.mark.parametrize("name", ["typed", "pairs.csv"])
@pytest.mark.parametrize("header", ["singular,plural", "input,output", "before,after", "word,plural"])
def test_a_header_is_no_pair(name, header):
    assert read(name, "\n".join([header, *map(",".join, PLURALS)]), REWRITE) == of_letters(PLURALS)


def test_a_header_is_found_under_a_title_and_above_an_irregular_pair():
    pairs = [*PLURALS, ("go", "went")]
    text = "\n".join(["My nouns,", "singular,plural", *map(",".join, pairs)])
    assert read("pairs.csv", text, REWRITE) == of_letters(pairs)


@pytest.mark.parametrize(
    ("name", "text", "pairs"),
    [
        ("typed", "000 ->\n010 -> 10\n00 → ε\nε -> 0", [("000", ""), ("010", "10"), ("00", ""), ("", "0")]),
        ("pairs.csv", "000,\n010,10\n0,", [("000", ""), ("010", "10"), ("0", "")]),
        ("pairs.txt", "000\t\n010\t10\n0\t", [("000", ""), ("010", "10"), ("0", "")]),
        ("typed", "ice cream -> ice creams\na  b -> a b", [("ice cream", "ice creams"), ("a  b", "a b")]),
        ("typed", '"ab  " -> "ab"\n"a->b" -> a', [("ab  ", "ab"), ("a->b", "a")]),
        ("pairs.csv", "input,output\nab  ,ab\n b a , b a", [("ab  ", "ab"), (" b a ", " b a")]),
        ("typed", "1234 -> 1,234\n56789 -> 56,789", [("1234", "1,234"), ("56789", "56,789")]),
        ("typed", "why -> why?\na- -> a--", [("why", "why?"), ("a-", "a--")]),
    ],
)
def test_empty_strings_spaces_and_marks(name, text, pairs):
    assert read(name, text, REWRITE) == of_letters(pairs)


def test_words_that_come_again_are_the_symbols():
    traces = parse_traces("open open read -> open read\nread read -> read\nopen -> open", options=REWRITE)
    assert traces.pairs[0] == (("open", "open", "read"), ("open", "read"))
    assert parse_traces("read close -> read", beside=traces).pairs[0].input == ("read", "close")


def test_one_output_that_is_a_symbol_short_may_be_a_slip():
    with pytest.raises(Question, match=r"lines 3 and 4: .* 4 symbols but the output has 3\..* may be a slip"):
        parse_traces("0110\n1001\n0101\n101\n1100\n0011")
    with pytest.raises(Question, match=r"line 2: .* may be a slip"):
        parse_traces("0110 -> 1001\n0101 -> 101\n1100 -> 0011")
    with pytest.raises(Question, match=r"row 3: .* may be a slip"):
        read("pairs.csv", "input,output\n0110,1001\n0101,101\n1100,0011")
    with pytest.raises(Question) as asked:
        parse_traces("aaabb\nab\nbbba\nba")
    assert "slip" not in str(asked.value)


@pytest.mark.parametrize("text", ["01 -> odd\n11 -> even", "0110 -> 2\n01 -> 1", "cat -> noun\nrun -> verb"])
def test_labels_are_still_labels(text):
    assert parse_traces(text).kind == MOORE


@pytest.mark.parametrize(("name", "form"), [("typed", "{} -> {}"), ("a.txt", "{} {}"), ("a.csv", "{},{}")])
def test_a_few_outputs_that_come_again_are_labels_even_in_the_symbols_of_the_inputs(name, form):
    strings = [f"{number:b}" for number in range(4, 44)]

    def text(output):
        return "\n".join(form.format(string, output(string)) for string in strings)

    assert read(name, text(lambda bits: f"{bits.count('1') % 4:02b}")).kind == MOORE
    assert read(name, text(lambda bits: f"{bits.count('1') % 3:b}")).kind == MOORE
    with pytest.raises(Question, match="--kind transducer"):
        read(name, text(lambda bits: "".join(bit for bit, _ in groupby(bits))))


def test_strings_can_be_said_to_be_labels():
    assert parse_traces("0110 -> 10\n001 -> 01", options=TraceOptions(outputs="labels")).outputs == ("01", "10")


def test_any_pairs_can_be_written_and_read_back():
    odd = Traces((Trace((" ", "->", "ε"), ()), Trace((), ('"', "copy", "=>")), Trace(("a",), ("?",))), kind=TRANSDUCER)
    for traces in (odd, of_letters(PLURALS), of_letters([("a ", "ε"), ("", "")])):
        assert parse_traces(as_text(traces), options=REWRITE) == traces
        assert read("pairs.jsonl", as_json_lines(traces), REWRITE) == traces


def test_an_answer_or_a_correction_joins_pairs_however_they_are_typed():
    for text in ("fly,flies\ncat,cat", "fly\nflies\ncat\ncat", "fly → flies\ncat → cat"):
        text = with_correction(text, Correction(1, 0, "cats"), REWRITE)
        text = with_answer(text, Trace(tuple("box"), tuple("boxes")), TRANSDUCER, None, REWRITE)
        assert parse_traces(text, options=REWRITE) == of_letters(PLURALS[:3])


@pytest.mark.parametrize(
    ("text", "problem"),
    [("a -> b\nc -> d\noops", "line 3 is not one input and one output"), ("a" * 1001 + " -> a", "limit of 1,000")],
)
def test_what_cannot_be_read_is_named(text, problem):
    with pytest.raises(InputError, match=problem):
        parse_traces(text, options=REWRITE)
