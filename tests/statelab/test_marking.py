import csv
import os
import subprocess
import sys

import pytest

import statelab
from engines.files.upload import Upload
from engines.fsm.exercises.exercise import Exercise
from engines.fsm.formats.from_regex import from_regex
from statelab.data.sets import Shelf
from tests.class_work import (
    STRINGS,
    TARGET,
    Automaton,
    as_dot,
    as_jflap,
    as_link,
    in_target,
    sixty,
    write_to,
    zipped,
)

PARITY = Automaton(2, [(0, "0", 0), (0, "1", 1), (1, "0", 1), (1, "1", 0)], {0})
ODD = PARITY._replace(accepting={1})


@pytest.fixture
def marked(tmp_path):
    """The marks of some files, by name."""

    def mark(target, files, **settings):
        sheet = statelab.mark_answers(target, write_to(tmp_path / "class", files), **settings)
        return {each.name: each for each in sheet.marks}

    return mark


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1])
def test_sixty_marks_agree_with_trying_every_string_of_up_to_ten_symbols(cli, tmp_path, seed):
    works = sixty(seed)
    write_to(tmp_path, {name: work.content for name, work in works.items()})
    marks = cli("fsm", "mark", TARGET, tmp_path, "--json")["marks"]
    assert [mark["name"] for mark in marks] == list(works)
    for mark, work in zip(marks, works.values(), strict=True):
        assert (mark["problem"] is None) == (work.accepts is not None), mark
        if mark["problem"]:
            continue
        first_wrong = next((each for each in STRINGS if bool(work.accepts(each)) != in_target(each)), None)
        assert mark["equivalent"] == (first_wrong is None), mark
        assert work.states in (None, mark["states"])
        if first_wrong is not None:
            given = "".join(mark["input"])
            assert len(given) == len(first_wrong)
            assert mark["expected"] == ["accept" if in_target(given) else "reject"] != mark["given"]
            assert mark["given"] == ["accept" if work.accepts(given) else "reject"]
    forms = {(mark["form"], mark["equivalent"]) for mark in marks}
    assert len(forms) == 7  # each of three forms both right and wrong, and the broken ones


@pytest.mark.slow
def test_marking_loads_no_learner(tmp_path):
    write_to(tmp_path, {name: work.content for name, work in sixty().items()})
    words = [sys.executable, "-X", "importtime", "-m", "statelab", "fsm", "mark", TARGET, tmp_path]
    lines = subprocess.run(words, capture_output=True, text=True, check=True).stderr.splitlines()
    assert not {"jax", "numba", "sklearn", "pandas"} & {line.rpartition("|")[2].strip() for line in lines}


def test_a_course_systems_zip_gives_a_row_for_each_file_whatever_the_others_hold(tmp_path):
    right = as_jflap(PARITY)
    files = {
        "Zoë/answer.jff": right,
        "Bo/work.zip": zipped({"q1/answer.dot": as_dot(ODD), "__MACOSX/q1/._answer.dot": "x"}),
        "Cy/essay.docx": zipped({"[Content_Types].xml": "<x/>"}),
        "Di/work.zip": b"PK\x03\x04 cut short",
        "Ed/huge.dot": bytes(3 << 20),
        "Flo/answer.txt": "# Zoë's and Renée's idée\r\n(0|10*1)*\r\n".encode("cp1252"),
        "Flo/.DS_Store": "x",
        "Flo/Thumbs.db": "x",
    }
    write_to(tmp_path, {"all.zip": zipped(files)})
    found = statelab.mark_answers("exercise:parity", tmp_path / "all.zip").marks
    assert [(each.name, each.result) for each in found] == [
        ("Bo/work.zip/q1/answer.dot", "wrong"),
        ("Cy/essay.docx", "not marked"),
        ("Di/work.zip", "not marked"),
        ("Ed/huge.dot", "not marked"),
        ("Flo/answer.txt", "right"),
        ("Zoë/answer.jff", "right"),
    ]
    assert found[0].input == ()
    assert not any("fault of its own" in each.remarks for each in found)


def test_files_of_one_name_are_told_apart_and_a_pipe_is_not_waited_for(tmp_path, monkeypatch):
    monkeypatch.chdir(write_to(tmp_path, {"a/x.dot": as_dot(PARITY), "b/x.dot": as_dot(ODD)}))
    os.mkfifo("b/pipe.txt")

    def names(*answers):
        return [each.name for each in statelab.mark_answers("exercise:parity", answers).marks]

    assert names("a/x.dot") == ["x.dot"]
    assert names("a/x.dot", "b/x.dot", "a/x.dot") == ["a/x.dot", "b/x.dot", "a/x.dot (2)"]
    assert names("a", "b") == ["a/x.dot", "b/pipe.txt", "b/x.dot"]


def test_states_are_those_drawn_and_are_held_against_a_machine_as_complete(marked):
    partial = Automaton(2, [(0, "1", 1), (1, "0", 0)], {0})
    complete = Automaton(3, [*partial.edges, (0, "0", 2), (1, "1", 2), (2, "0", 2), (2, "1", 2)], {0})
    with_choice = Automaton(5, [*partial.edges, (0, "1", 4)], {0})
    with_word = Automaton(1, [(0, "10", 0)], {0})
    marks = marked(
        "regex:(10)*",
        {f"{at}.jff": as_jflap(each) for at, each in enumerate([partial, complete, with_choice, with_word])},
    )
    assert [(each.equivalent, each.states, each.fewest) for each in marks.values()] == [
        (True, 2, 2),
        (True, 3, 3),
        (True, 5, 2),
        (True, 1, 2),
    ]
    assert marks["0.jff"].remarks == "It lacks 2 transitions. A missing one rejects."
    assert marks["2.jff"].remarks.startswith("Nondeterministic: state q0 has two different edges for '1'")


@pytest.mark.parametrize(
    ("regex", "plus", "result", "remark"),
    [
        ("(0 + 1)* 01", "either", "right", "read as union. Read as one or more, it is wrong on"),
        ("(0*+1*)*01", "either", "right", "read as union."),
        ("(1*0)+1", "either", "right", "read as one or more. Read as union, it is wrong on"),
        ("(0+1)*001", "either", "wrong", "Read as union, it is wrong on 01."),
        ("(0+1)*01", "repeat", "wrong", "read as one or more."),
        ("(0+1)*01+", "union", "not marked", "nothing on one side"),
        ("(0 ∪ 1)^*·01", "either", "right", ""),
        ('R = "(0 U 1)*01"', "either", "right", ""),
        pytest.param("[" * 300_000, "either", "not marked", "over the limit", id="huge"),
        ("Σ*01", "union", "right", ""),
        ("(0|1)*.0.1", "either", "wrong", "Its . is read as any one symbol"),
        ("(a|b)*ab", "either", "wrong", "It reads 'a', 'b', but the target's inputs are '0', '1'."),
        ("(0|1|2)*01", "either", "wrong", "On those alone it is right."),
        ("My answer is (0|1)*01", "either", "not marked", "It holds words"),
    ],
)
def test_a_regex_is_read_as_its_writer_meant_and_the_row_says_how(marked, regex, plus, result, remark):
    mark = marked("regex:(0|1)*01", {"a.txt": regex}, plus=plus)["a.txt"]
    assert mark.result == result
    assert remark in mark.remarks


def test_a_target_in_a_textbooks_notation_is_read_so_or_gets_a_warning(marked):
    assert marked("regex:(0+1)*01", {"a.txt": "(0+1)*01"}, plus="union")["a.txt"].machine == from_regex("(0|1)*01")
    with pytest.warns(UserWarning, match="means one or more"):
        marked("regex:(0+1)*01", {})


def test_another_kind_of_machine_is_compared_only_if_it_can_be(marked, tmp_path):
    mealy = 'digraph { __start0 -> a; a -> a [label="0/0"]; a -> a [label="1/1"] }'
    moore = 'digraph { __start0 -> a; a [label="a|0"]; b [label="b|1"]; {a b} -> a [label=0]; {a b} -> b [label=1] }'
    files = {"gap.dot": mealy.replace('a -> a [label="1/1"]', ""), "moore.dot": moore, "fa.dot": as_dot(PARITY)}
    marks = marked(write_to(tmp_path, {"t.dot": mealy}) / "t.dot", files | {"regex.txt": "(0|1)*"})
    assert (marks["gap.dot"].input, marks["gap.dot"].given) == (("1",), (None,))
    assert marks["moore.dot"].equivalent
    assert "It is a Moore machine, but the target is a Mealy machine." in marks["moore.dot"].remarks
    assert "cannot be compared" in marks["fa.dot"].problem
    assert "A regex cannot be a Mealy machine" in marks["regex.txt"].problem


def test_links_are_marked_alone_in_lists_and_in_web_pages(marked):
    code = Exercise("Even", "", from_regex("(0|10*1)*"), ("0", "1"), (("1",),)).code
    right, for_the_class = as_link(PARITY), f"https://lab.example.edu/exercises?code={code}"
    in_html = right.replace("&", "&amp;")
    lines = ["name,link", f'"Group 1, A","{right}"', f"Bo,{as_link(ODD)}", for_the_class, f"Cy: {right[:-40]}", right]
    files = {
        "list.csv": "\r\n".join(lines),
        "onlinetext.html": f'<p><a href="{in_html}">{in_html}</a></p>',
        "other.url": f"[InternetShortcut]\nURL={as_link(PARITY, 'ending')}",
    }
    marks = marked(for_the_class, files)
    assert {name: each.result for name, each in marks.items()} == {
        "list.csv: Group 1 A": "right",
        "list.csv: Bo": "wrong",
        "list.csv: link 3": "not marked",
        "list.csv: Cy": "not marked",
        "list.csv: link 5": "right",
        "onlinetext.html": "right",
        "other.url": "right",
    }
    assert marks["onlinetext.html"].notes == ()
    assert "another exercise" in marks["other.url"].remarks


def test_the_csv_keeps_formulas_and_strings_of_digits_as_text_and_is_not_marked_itself(cli, tmp_path):
    with_formula = PARITY._replace(edges=[*PARITY.edges, (0, "=1+1", 0)])
    write_to(tmp_path, {"=HYPERLINK(A1).dot": as_dot(with_formula), "@b.txt": "(0|11)*"})
    for _ in range(2):
        printed = cli("fsm", "mark", "exercise:parity", tmp_path, "--out", tmp_path / "marks.csv")
    assert "0 of 2 answers right, 2 wrong." in printed
    rows = list(csv.reader((tmp_path / "marks.csv").read_text("utf-8-sig").splitlines()))
    assert [row[:5] for row in rows[1:]] == [
        ["'=HYPERLINK(A1).dot", "wrong", "'=1+1", "reject", "accept"],
        ["'@b.txt", "wrong", "1 0 1", "accept", "reject"],
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["exercise:nine", "."], "Choose from: parity"),
        ([TARGET, "nowhere"], "no file or folder nowhere"),
        ([TARGET, "."], "no answers there"),
        (["https://lab.example.edu/exercises", "."], "holds no exercise"),
    ],
)
def test_a_bad_command_says_what_to_do(cli, tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    assert message in cli("fsm", "mark", *words, fails=True)


def test_equal_answers_in_one_drop_all_count_and_a_second_drop_adds_only_what_is_new():
    same, late, shelf = Upload("answer.txt", b"1*"), Upload("answer.txt", b"0*"), Shelf()
    shelf.add_class_work([same, same])
    shelf.add_class_work([same, late])
    assert shelf.class_work.files == (same, same, late)
