"""A trained model on new data: every row comes back as it was written, with the model's answer beside it."""

import csv
import gzip
import io
import json
import random
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import statelab
from engines.errors import InputError
from engines.files.questions import Question
from engines.fsm.formats.from_regex import from_regex
from engines.tables.reader import read_table
from statelab.applying import job
from statelab.applying.answering import MachineModel
from statelab.applying.models import model_of
from statelab.applying.offers import lacks_its_answers
from statelab.applying.predictions import predict
from statelab.applying.snippets import for_machine, for_saved_run
from statelab.exports import export_machine
from statelab.storage import csv_lines
from tests.support import as_csv, drop_every, fruit_csv, login, strings_up_to, topical_corpus, upload

SECOND_ONE, ENDS_IN_01 = drop_every(2), from_regex("(0|1)*01")


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def rows_in(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def applied(machine, name, content, columns=None, **options):
    return predict(MachineModel(columns or {}, {}, machine).read(upload(name, content), options))


def outputs(found):
    return found.added[0].cells.to_pylist()


def zipped(**files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(f"{name}.txt", text)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "accuracy"),
    [
        ("lines.txt", "00101\n11110\n", None),
        ("lines.csv", "00101\r\n11110", None),
        ("spaced.txt", "0 0 1 0 1\n1 1 1 1 0\n", None),
        ("commas.csv", "0,0,1,0,1\n1,1,1,1,0\n", None),
        ("headed.txt", "Input\n00101\n11110\n", None),
        ("marked.txt", "In: 00101\nIn: 11110\n", None),
        ("pasted.txt", "id\tstring\n7\t00101\n8\t11110\n", None),
        ("odd name.csv", "who;bits\nann;00101\nbob;11110\n", None),
        ("lists.jsonl", '{"input": [0, 0, 1, 0, 1]}\n{"input": "11110"}\n', None),
        ("lines.txt.gz", gzip.compress(b"00101\n11110\n", mtime=0), None),
        ("two.zip", zipped(a="00101\n", b="11110\n"), None),
        ("pairs.txt", "00101\n0010?\n11110\n10100\n", 1),
        ("blocks.txt", "00101\n11011\n\n11110\n01011\n", 0),
        ("marked pairs.txt", "In: 00101\nOut: 00101\nIn: 11110\nOut: 10100\n", 0.9),
        ("gaps.csv", "output,input\n0????,00101\n0???0,11110\n", 2 / 3),
        ("bare.csv", "00101,00100\n11110,10100\n", 1),
    ],
    ids=lambda value: value if isinstance(value, str) and "." in value else "",
)
def test_each_way_to_write_inputs_gives_the_same_answers(name, content, accuracy):
    found = applied(SECOND_ONE, name, content)
    assert outputs(found) == ["00100", "10100"]
    assert (found.score and found.score.fields["accuracy"]) == pytest.approx(accuracy)


@pytest.mark.parametrize("machine", [SECOND_ONE, drop_every(3)], ids=["agrees", "disagrees"])
def test_what_the_machine_answers_never_decides_how_lines_are_read(machine):
    def inputs(lines, **options):
        return applied(machine, "new.txt", lines.replace(" ", "\n"), **options).own[0].cells.to_pylist()

    assert inputs("11 10 1111 1010 111 101") == ["11", "1111", "111"]
    assert inputs("011 010 110 100") == ["011", "010", "110", "100"]
    assert len(inputs("011 0x0 110 100 111 101")) == 6  # a slip makes no line an output
    with pytest.raises(Question) as asked:
        inputs("11 10 111 101")
    readings = [inputs("11 10 111 101", **{each.option: each.value}) for each in asked.value.candidates]
    assert readings == [["11", "10", "111", "101"], ["11", "111"]]


@pytest.mark.parametrize("content", ["1\n1\n1\n", "event\n1\n1\n1\n"])
def test_a_column_of_single_symbols_says_how_to_read_it_as_one_session(content):
    apart = applied(SECOND_ONE, "new.txt", content)
    assert outputs(apart) == ["1", "1", "1"]
    assert "choose (none) as the session column" in "".join(apart.job.notes)
    assert outputs(applied(SECOND_ONE, "new.txt", content, session_column="(none)")) == ["1", "0", "1"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("signs.txt", "+ 01\n+ 10\n- 11\n- ε\n"),
        ("arrows.txt", "01 -> yes\n10 -> yes\n11 -> no\nε -> no\n"),
        ("table.csv", "string,accepted\n01,TRUE\n10,TRUE\n11,FALSE\n,FALSE\n"),
        ("class.csv", "Student;Answer;Accepted\nAnn;01;yes\nBo;10;yes\nCy;11;no\nDi;;no\n"),
        ("digits.csv", "01,1\n10,1\n11,0\nε,0\n"),
        ("abbadingo.txt", "4 2\n1 2 0 1\n1 2 1 0\n0 2 1 1\n0 0\n"),
        ("lists.csv", "accept,reject\n01,11\n10,ε\n"),
    ],
)
def test_labelled_strings_are_scored(name, content):
    found = applied(ENDS_IN_01, name, content)
    assert outputs(found) == ["accept", "reject", "reject", "reject"]
    assert found.score.fields == {"accuracy": 0.75, "wrong": 1, "symbols": 4}


def test_the_command_agrees_with_the_machine_on_every_string_in_any_pieces(cli, monkeypatch):
    strings = strings_up_to(6, "01")
    monkeypatch.setattr(job, "_AT_ONCE", 10)
    found = cli("fsm", "predict", "regex:(0|1)*01", written("all.txt", "\n".join(strings)), "--json", "--out", "o.csv")
    assert found["outputs"] == ["accept" if string.endswith("01") else "reject" for string in strings]
    assert found["rows"] == list(range(1, len(strings) + 1))
    assert [row[:2] for row in rows_in(Path("o.csv").read_bytes())[1:]] == list(
        map(list, zip(strings, found["outputs"], strict=True))
    )


def test_an_input_that_the_machine_cannot_read_has_no_answer_and_says_why(cli):
    written("m.json", export_machine(SECOND_ONE, "json"))
    found = cli("fsm", "predict", "m.json", written("new.txt", "11\n1x1\n\n0\n"), "--json")
    assert found["outputs"] == [["1", "0"], None, [], ["0"]]
    assert found["problems"] == [None, "symbol 2, 'x', is unknown to the machine", None, None]
    assert cli("fsm", "predict", "m.json", "new.txt") == "1\t10\n2\t1∅∅\n3\t\n4\t0\n"


def test_own_columns_come_back_untouched_and_formulas_stay_text():
    content = 'code,input,Problem,x,x\n007,00101,=1+1,-1.5,NA\n,,,,\n@a,11,"a, ""b""",-2+3, 1.0\n'
    assert rows_in(applied(SECOND_ONE, "new.csv", content).to_csv()) == [
        ["code", "input", "Problem", "x", "x", "predicted_output", "problem_2"],
        ["007", "00101", "'=1+1", "-1.5", "NA", "00100", ""],
        [""] * 7,
        ["'@a", "11", 'a, "b"', "'-2+3", " 1.0", "10", ""],
    ]


def test_every_cell_is_written_as_the_plain_writer_writes_it():
    cells = strings_up_to(3, '1é-=., "\n\t\xa0')
    records = [{"input": "01", "note": cell} for cell in cells]
    found = applied(SECOND_ONE, "new.json", json.dumps(records))
    rows = [found.header, *(["01", cell, "01", ""] for cell in cells)]
    assert found.to_csv() == csv_lines(rows, keep_numbers=True).encode("utf-8-sig")


@pytest.mark.parametrize("name", ["group", "label"])
def test_a_column_can_be_kept_from_being_the_answers(name):
    content = f"string,{name}\n01,0\n11,1\n"
    assert applied(ENDS_IN_01, "new.csv", content).score.line.endswith(f"from the column '{name}'.")
    assert applied(ENDS_IN_01, "new.csv", content, output_column="(none)").score is None


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "content", "answer"),
    [("v1-trace-files", "close open\n", "no ok"), ("v1-classifier", "id,text\n1,a cow at sea\n", "farm")],
)
def test_a_run_that_was_saved_without_its_columns_answers_new_data(name, content, answer):
    run = statelab.load(Path(__file__).parents[1] / "fixtures" / f"{name}.statelab")
    assert not run.result.columns
    assert outputs(predict(model_of(run.result).read(upload("new.txt", content), {}))) == [answer]


def test_rows_sort_by_value_with_empty_cells_last():
    found = applied(SECOND_ONE, "new.csv", "n,name,input\n10,b,1\n,,0\n9,A,0\n-1,C,1\n")
    number, name, _ = found.own
    assert [found.order(number).tolist(), found.order(name, descending=True).tolist()] == [[3, 2, 0, 1], [3, 0, 2, 1]]


def log_of(machine, sessions, seed):
    """Events under names that Statelab does not know, in no order."""
    chance, rows = random.Random(seed), []
    for session in range(sessions):
        inputs = chance.choices(machine.inputs, k=12)
        steps = enumerate(zip(inputs, machine.answer(inputs), strict=True))
        rows += [(f"s{session}", step, given, said) for step, (given, said) in steps]
    chance.shuffle(rows)
    return pd.DataFrame(rows, columns=["who", "n", "did", "got"])


@pytest.mark.slow
def test_a_saved_run_reads_tomorrows_log_as_it_read_its_own(cli):
    log_of(login(), 30, 0).to_csv("today.csv", index=False)
    (tomorrow := log_of(login(), 5, 1)).to_csv("test.csv", index=False)
    flags = ["--session-column", "who", "--order-column", "n", "--input-column", "did", "--output-column", "got"]
    trained = cli("fsm", "learn", "today.csv", *flags, "--test", "test.csv", "--out", "m.statelab", "--json")
    assert trained["held_out"] == {"wrong": 0, "symbols": 60}

    lines = tomorrow[["did", "n", "who"]].to_csv(index=False).splitlines()
    written("new.csv", "\n".join([*lines[:4], "", *lines[4:]]))
    found = cli("fsm", "predict", "m.statelab", "new.csv", "--out", "out.csv", "--json")
    assert list(map(len, found["outputs"])) == [12] * 5
    said = list(tomorrow["got"])
    assert [row[3] for row in rows_in(Path("out.csv").read_bytes())[1:]] == [*said[:3], "", *said[3:]]
    for column in ("did", "who"):
        tomorrow.drop(columns=[column, "got"]).to_csv("less.csv", index=False)
        assert f"lacks the column '{column}'" in cli("fsm", "predict", "m.statelab", "less.csv", fails=True)


@pytest.mark.slow
def test_a_test_file_is_scored_and_is_never_learned_from(cli):
    test = written("test.txt", "1111\n1011\n")
    found = cli("fsm", "learn", "task:0", "--test", test, "--json")
    assert (found["held_out"], found["errors"], found["states"]) == ({"wrong": 1, "symbols": 4}, 0, 2)
    assert statelab.learn_machine("task:0", test={"1111": "1011"}).findings()["held_out"] == found["held_out"]
    assert "has no outputs" in cli("fsm", "learn", "task:0", "--test", written("bare.txt", "1111\n"), fails=True)


@pytest.mark.slow
def test_a_corpus_is_read_by_the_names_of_training(cli):
    corpus = topical_corpus(60)
    written("train.csv", as_csv(corpus).replace("text,label", "note,place", 1))
    cli("tm", "train", "train.csv", "--epochs", 10, "--out", "m.statelab")
    sea, farm = "wave ship sail salt tide", "cow barn hay plough field"
    written("new.csv", f"text,probability,Note\n{farm},01,{sea}\n\n{sea},02,{farm}\n")
    found = cli("tm", "predict", "m.statelab", "new.csv", "--out", "out.csv", "--json")
    header, *rows = rows_in(Path("out.csv").read_bytes())
    assert header == ["text", "probability", "Note", "predicted_label", "probability_2"]
    assert [row[:4] for row in rows] == [[farm, "01", sea, "sea"], [""] * 4, [sea, "02", farm, "farm"]]
    assert float(rows[0][4]) == pytest.approx(found["probabilities"][0]["sea"], abs=1e-4)
    written("less.csv", "author,year\nann,2020\nbob,2021\ncy,2022\n")
    assert "lacks the column 'note'" in cli("tm", "predict", "m.statelab", "less.csv", fails=True)
    assert "overwrite the input" in cli("tm", "predict", "m.statelab", "new.csv", "--out", "new.csv", fails=True)
    assert "statelab tm predict" in cli("fsm", "predict", "m.statelab", "new.csv", fails=True)

    run = statelab.load("m.statelab")
    assert list(statelab.predict(run, written("new.txt", "the,ship")).to_frame()["text"]) == ["the,ship"]
    assert statelab.predict(run, "new.csv").findings() | {"out": "out.csv"} == found
    assert statelab.predict(run, {sea: "sea", farm: "sea"}).accuracy == 0.5
    why = run.explain(sea)
    assert (why["class"], list(why["votes"].values())) == ("sea", run.votes([sea])[0].tolist())
    assert json.loads(json.dumps(why)) == why


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*a gap in")
def test_a_table_keeps_its_own_spelling_and_every_missing_column_is_named():
    run = statelab.train_classifier(written("fruit.csv", fruit_csv()), epochs=10)
    new = written("new.csv", "Skin;Weight;Length;Fruit\nyellow;120;18,50;banana\n;;;\npurple;010;3;apple\n")
    frame = statelab.predict(run, new).to_frame()
    assert frame.drop(columns="probability").to_numpy().tolist() == [
        ["yellow", "120", "18,50", "banana", "banana", "yes"],
        [""] * 6,
        ["purple", "010", "3", "apple", "plum", "no"],
    ]
    assert list(frame)[:4] == ["Skin", "Weight", "Length", "Fruit"]
    assert run.explain({"length": 3, "weight": 10, "skin": "purple"})["class"] == "plum"
    with pytest.raises(InputError, match="lacks the columns 'length', 'weight'"):
        statelab.predict(run, [{"skin": "red"}])
    with pytest.raises(InputError, match="no header, and 2 columns"):
        statelab.predict(run, written("short.csv", "3,10\n"))


def follow(snippets, cli):
    for _, language, code in snippets:
        if language == "bash":
            cli(*code.split()[1:])
        else:
            exec(code, {})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("train", "new", "answer"),
    [
        (lambda: statelab.learn_machine("task:0"), "input\n1111\n", "1010"),
        (
            lambda: statelab.train_classifier([("a fine film", "pos"), ("a dull film", "neg")] * 10, epochs=20),
            "text\nDull.\n",
            "neg",
        ),
    ],
    ids=["machine", "classifier"],
)
def test_each_snippet_for_a_saved_run_works(cli, train, new, answer):
    (run := train()).save("run.statelab")
    written("new.csv", new)
    for snippet in for_saved_run(run.result.learner, "run.statelab"):
        Path("answers.csv").unlink(missing_ok=True)
        follow([snippet], cli)
        assert rows_in(Path("answers.csv").read_bytes())[1][1] == answer


@pytest.mark.parametrize(
    ("machine", "printed", "answer"), [(SECOND_ONE, "['0']\n", "010"), (ENDS_IN_01, "False\n", "reject")]
)
def test_the_snippets_for_a_machine_work(cli, capsys, monkeypatch, tmp_path, machine, printed, answer):
    stem = f"machine_{machine.kind.name}"
    for suffix in ("json", "py"):
        written(f"{stem}.{suffix}", export_machine(machine, suffix))
    written("inputs.txt", "011\n")
    monkeypatch.syspath_prepend(tmp_path)
    follow(for_machine(machine, stem), cli)
    assert (capsys.readouterr().out, rows_in(Path("answers.csv").read_bytes())[1][1]) == (printed, answer)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*a gap in")
@pytest.mark.parametrize(
    ("last", "is_offered"), [("shop", True), ("label", False), ("fruit", False)], ids=["other", "named", "its own"]
)
def test_a_table_is_new_data_unless_it_brings_a_label(last, is_offered):
    result = statelab.train_classifier(written("fruit.csv", fruit_csv()), epochs=1).result
    content = fruit_csv().replace("fruit", last)
    assert lacks_its_answers(result, read_table([upload("new.csv", content)]).report) == is_offered


@pytest.mark.slow
def test_a_words_company_is_found_in_new_sentences():
    run = statelab.embed_word(topical_corpus().texts, "ship", window=1)
    found = statelab.predict(run, ["The TIDE and a wave.", "A ship.", "One wave."]).findings()
    assert list(map(set, found["company_words"])) == [{"tide", "wave"}, set(), {"wave"}]
    evidence = dict(run.context())
    assert found["evidence"] == pytest.approx([evidence["tide"] + evidence["wave"], 0, evidence["wave"]])
