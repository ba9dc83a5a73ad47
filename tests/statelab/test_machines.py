import json
import shlex
import sys

import pytest

import statelab
from engines.errors import InputError
from engines.fsm.asking.teacher import Teacher
from engines.fsm.model import codec
from statelab.cli import main
from statelab.data.traces import TRACES
from statelab.saved import load_path
from tests.support import jflap


def test_diff_gives_a_shortest_input_or_says_equivalent(cli, tmp_path):
    cli("fsm", "convert", "regex:(1|01|001)*0?0?", "--out", path := tmp_path / "no-000.jff")
    same = cli("fsm", "diff", path, "builtin:tomita-4", "--json")
    assert (same["equivalent"], same["input"]) == (True, None)
    found = cli("fsm", "diff", path, "regex:[01]*", "--json")
    assert found == {"equivalent": False, "input": ["0", "0", "0"], "answers": [["reject"], ["accept"]]}
    assert statelab.diff_machines("builtin:tomita-1", "regex:1+").line.startswith("They first differ on the empty")


def test_query_recovers_a_file_and_writes_its_regex(cli, tmp_path):
    statelab.load_machine("builtin:tomita-2").save(target := tmp_path / "target.dot")
    found = cli("fsm", "query", target, "--tests", 100, "--out", out := tmp_path / "m.regex", "--json")
    assert (found["states"], found["exact"], found["machine"]["accepting"]) == (3, True, ["A"])
    assert 0 < found["questions"] < found["symbols"]
    assert out.read_text() == "(10)*\n"


def test_query_says_which_teacher_it_had(cli):
    told = cli("fsm", "query", "regex:colou?r", "--teacher", "counterexamples", "--noise", 0.02, "--json")
    assert (told["exact"], told["teacher"], told["noise"]) == (True, "counterexamples", 0.02)
    assert cli("fsm", "query", "builtin:tomita-1", "--tests", 100, "--json")["teacher"] == "black-box"


def test_a_run_whose_export_is_refused_is_saved_and_can_be_written_otherwise(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("engines.fsm.formats.to_regex._LONGEST", 2)
    learn, kept = ("fsm", "learn", "builtin:tomita-2", "--recipe", "merging"), tmp_path / "m.unexported.statelab"
    assert f"--resume {kept}" in cli(*learn, "--out", tmp_path / "m.regex", fails=True)
    assert list(tmp_path.glob("m.*")) == [kept]
    cli(*learn, "--out", tmp_path / "m.dot", "--resume", kept)
    assert statelab.diff_machines(tmp_path / "m.dot", "builtin:tomita-2").equivalent


def test_a_guess_whose_export_is_refused_is_saved(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("engines.fsm.formats.to_regex._LONGEST", 2)
    refusal = cli("fsm", "query", "builtin:tomita-2", "--tests", 100, "--out", tmp_path / "m.regex", fails=True)
    assert f"saved in {(kept := tmp_path / 'm.unexported.json')}" in refusal
    assert statelab.diff_machines(kept, "builtin:tomita-2").equivalent


@pytest.mark.parametrize("is_taken", [False, True])
def test_an_interrupted_query_prints_and_writes_the_guess_under_test(monkeypatch, capsys, tmp_path, is_taken):
    def interrupt(teacher, question):
        if len(teacher.answers) > 300:
            raise KeyboardInterrupt
        return ask(teacher, question)

    ask, out = Teacher.ask, tmp_path / "found.jff"
    if is_taken:
        statelab.load_machine("builtin:tomita-1").save(out)
    monkeypatch.setattr(Teacher, "ask", interrupt)
    monkeypatch.setattr(sys, "argv", ["statelab", "fsm", "query", "builtin:tomita-2", "--out", str(out), "--json"])
    with pytest.raises(SystemExit, match="130"):
        main()
    printed, noted = capsys.readouterr()
    written = tmp_path / "found.interrupted.jff" if is_taken else out
    assert [json.loads(printed)[key] for key in ("states", "passed", "exact")] == [3, False, True]
    assert f"saved in {written}" in noted
    assert statelab.diff_machines(written, "builtin:tomita-2").equivalent
    assert statelab.diff_machines(out, "builtin:tomita-1").equivalent == is_taken


@pytest.mark.parametrize(
    ("command", "note"),
    [
        ("diff list.jff regex:0|1", "list.jff: A label with commas"),
        ("sample list.jff --out s.jsonl", "list.jff: A label with commas"),
        ("learn regex:0|1 --start list.jff --restarts 1 --steps 1", "list.jff: A label with commas"),
        ("convert regex:(a+b)* --out m.dot", "Union is | here"),
        ("learn --regex (a+b)* --recipe merging", "Union is | here"),
    ],
)
def test_notes_on_a_machine_reach_the_commands_stderr(monkeypatch, capsys, tmp_path, command, note):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "list.jff").write_bytes(jflap((0, "0,1", 1)).data)
    monkeypatch.setattr(sys, "argv", ["statelab", "fsm", *command.split()])
    with pytest.raises(SystemExit, match="0"):
        main()
    assert note in capsys.readouterr().err


def test_notes_on_a_machine_are_warnings_in_python():
    with pytest.warns(UserWarning, match="Union is"):
        statelab.load_machine("regex:a+b")


def test_any_function_is_a_teacher():
    run = statelab.query_machine(lambda bits: int(bits or "0", 2) % 3, "01", tests=100)
    assert (run.machine.kind, len(run.machine.states)) == ("moore", 3)
    assert run.machine.answer(f"{1001:b}") == ("2",)


def test_a_run_on_a_regex_is_saved_with_its_target(cli, tmp_path):
    cli("fsm", "learn", "regex:0*1", "--count", 60, "--out", path := tmp_path / "run.statelab")
    assert load_path(path).spec.target == statelab.load_machine("regex:0*1")
    assert statelab.diff_machines(path, "regex:0*1").equivalent


def test_sampled_strings_are_labelled(cli, tmp_path):
    cli("fsm", "sample", "builtin:tomita-1", "--traces", 2, "--out", path := tmp_path / "s.jsonl")
    assert list(map(json.loads, path.read_text().splitlines())) == [
        {"input": [], "label": "accept"},
        {"input": ["0"], "label": "reject"},
    ]


def test_a_format_that_does_not_suit_is_refused_before_training(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("engines.fsm.learn.train", None)
    message = cli("fsm", "learn", "task:0", "--out", tmp_path / "m.regex", fails=True)
    assert "A Mealy machine cannot be written as .regex" in message


def test_a_start_machine_is_read_from_a_file_and_kept_in_the_run_and_its_command(cli, tmp_path):
    (start := tmp_path / "mine.dot").write_text(
        'digraph { __start0 -> even; even -> odd [label="1/1"]; odd -> odd [label="1/1"] }'
    )
    found = cli("fsm", "learn", "task:0", "--start", start, "--out", out := tmp_path / "run.statelab", "--json")
    assert (found["errors"], {row["from"] for row in found["machine"]["transitions"]}) == (0, {"even", "odd"})
    assert codec.encode(statelab.learn_machine("task:0", start=start).machine) == found["machine"]
    start.unlink()
    assert cli(*shlex.split(load_path(out).command)[1:], "--json")["machine"] == found["machine"]


def test_a_correction_changes_one_output_of_other_data_and_is_part_of_the_command():
    plain = TRACES.parse(["builtin:adder"], {}).load()
    spec = TRACES.parse(["builtin:adder"], {"corrections": "2:3=x"})
    changed = [
        (number, position)
        for number, (before, after) in enumerate(zip(plain.pairs, spec.load().pairs, strict=True))
        for position, output in enumerate(after.output)
        if output != before.output[position]
    ]
    assert changed == [(1, 2)]
    assert TRACES.parse(spec.names, spec.flags) == spec
    with pytest.raises(InputError, match="no output 99"):
        TRACES.parse(["task:0"], {"corrections": "1:99=0"}).load()
