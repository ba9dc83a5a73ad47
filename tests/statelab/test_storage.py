"""No command loses a file: not to a mistyped name, a crash, Ctrl-C or SIGTERM."""

import errno
import io
import os
import signal
import stat
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

import statelab
from engines.errors import InputError
from engines.fsm.formats.dot import to_dot
from engines.stream import Progress
from statelab import saved, storage
from statelab.learners import CLASSIFIER, FSM
from statelab.paths import SITE
from tests.support import assert_same, disk_full_after, drop_every

TRAIN = "tm train topics.csv --epochs 2 --clauses 4"
LEARN = "fsm learn task:0 --recipe post --restarts 1 --steps 60"
# Every command that writes a file, and a name for that file.
WRITERS = {
    TRAIN: "out.statelab",
    "tm embed topics.csv --word cow --rounds 20": "out",
    "tm vectors topics.csv --most-frequent 3 --rounds 20": "out.txt",
    "fsm sample third.dot": "out.jsonl",
    LEARN: "out.csv",
}


@pytest.fixture(autouse=True)
def folder(corpus_file, monkeypatch):
    monkeypatch.chdir(corpus_file.parent)
    Path("third.dot").write_text(to_dot(drop_every(3)))


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def test_a_failed_write_leaves_the_old_file():
    before = contents()
    with pytest.raises(KeyboardInterrupt), storage.atomically(Path("topics.csv")) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert contents() == before


def test_a_full_disk_leaves_the_old_file():
    before = contents()
    with (
        pytest.raises(InputError, match="Cannot write"),
        disk_full_after(2),
        storage.atomically(Path("topics.csv")) as file,
    ):
        file.write(b"whole")
    assert contents() == before


SAVING = """
import pathlib, sys
from statelab import storage
with storage.atomically(pathlib.Path(sys.argv[1])):
    print(flush=True)
    sys.stdin.read()
"""


def test_the_next_save_in_a_folder_removes_the_draft_of_a_killed_process_but_not_of_a_living_one():
    def drafts_after_a_save():
        with storage.atomically(Path("other")):
            pass
        return len(list(Path().glob(".*.part")))

    command = [sys.executable, "-c", SAVING, Path("killed").absolute()]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=SITE) as writer:
        writer.stdout.readline()
        assert drafts_after_a_save() == 1
        writer.kill()
        writer.wait()
    assert drafts_after_a_save() == 0


OTHER_WRITERS = {
    "fsm query third.dot": "out.dot",
    "fsm convert third.dot": "out.pdf",
    "tm rules model.statelab": "out.csv",
    "sweep sweep.toml": "out",
    "tune topics.csv --learner classifier": "out",
}


@pytest.mark.slow
@pytest.mark.parametrize(("command", "name"), (WRITERS | OTHER_WRITERS).items())
@pytest.mark.parametrize("pattern", ["{long}{name}", "{long}/{name}"])
def test_a_name_of_300_characters_is_refused_plainly(cli, command, name, pattern):
    cli(*TRAIN.split(), "--out", "model.statelab")
    Path("sweep.toml").write_text('learner = "classifier"\ndata = "topics.csv"\n[vary]\nclauses = [4]')
    assert "too long" in cli(*command.split(), "--out", pattern.format(long="x" * 300, name=name), fails=True)


@pytest.mark.slow
@pytest.mark.parametrize(("command", "name"), WRITERS.items())
def test_a_command_replaces_its_own_output_through_a_link_and_keeps_its_mode(cli, command, name):
    cli(*command.split(), "--out", name)
    target = Path(name).rename("private")
    target.chmod(0o600)
    Path(name).symlink_to(target)
    Path("before").hardlink_to(target)
    cli(*command.split(), "--out", name)
    assert Path(name).is_symlink()
    assert not target.samefile("before")
    assert stat.S_IMODE(target.stat().st_mode) == 0o600


@pytest.mark.slow
@pytest.mark.parametrize(("command", "name"), WRITERS.items())
def test_a_command_refuses_someones_data_and_a_read_only_file(cli, command, name):
    Path(name).write_text("text,label\nmine,yes\n")
    before = contents()
    assert "would overwrite a file that is not" in cli(*command.split(), "--out", name, fails=True)
    assert contents() == before
    Path(name).unlink()
    cli(*command.split(), "--out", name)
    Path(name).chmod(0o444)
    assert "read-only" in cli(*command.split(), "--out", name, fails=True)


@pytest.mark.parametrize(
    ("name", "cause"),
    [(".", "a folder"), ("topics.csv/m", "Not a directory"), ("alias", "the input")],
    ids=["folder", "under a file", "hard link"],
)
def test_a_bad_name_is_refused_before_training(cli, monkeypatch, name, cause):
    Path("alias").hardlink_to("topics.csv")
    monkeypatch.setattr(CLASSIFIER, "train", lambda *_: pytest.fail("training began"))
    assert cause in cli(*TRAIN.split(), "--out", name, fails=True)


@pytest.mark.parametrize(
    ("command", "name", "choices"),
    [
        (TRAIN, "fig.pdf", "in .html or .statelab."),
        ("tm train builtin:iris", "rules.csv", "in .html or .statelab."),
        ("tm embed topics.csv --word cow", "cow.png", "in .html or .statelab."),
        ("tm vectors topics.csv", "vectors.csv", "in .txt, .vec, .bin or .vectors."),
        ("fsm sample third.dot", "walks.csv", "in .jsonl or .ndjson."),
        (LEARN, "machine.jpg", ".regex, .html or .statelab."),
        ("fsm query third.dot", "machine.statelab", ".tex or .regex."),
    ],
)
def test_a_suffix_that_cannot_be_written_is_refused_before_the_work(cli, monkeypatch, command, name, choices):
    for work in ("training.frames", "common.frames", "fsm.sample"):
        monkeypatch.setattr(f"statelab.cli.{work}", lambda *_: pytest.fail("the work began"))
    before = contents()
    assert choices in cli(*command.split(), "--out", name, fails=True)
    assert contents() == before


def test_python_refuses_such_a_suffix_too():
    run, before = statelab.train_classifier("builtin:iris", epochs=1), contents()
    with pytest.raises(InputError, match=r"fig\.pdf.* in \.html or \.statelab\."):
        run.save("fig.pdf")
    with pytest.raises(InputError, match=r" in \.csv or \.json\."):
        run.save_rules("fig.pdf")
    assert contents() == before
    run.save("MODEL.STATELAB")
    assert statelab.load("MODEL.STATELAB").classes == run.classes


def test_a_folder_that_refuses_as_on_windows_is_tried_once(monkeypatch):
    """There `os.access` calls every folder writable, so `tempfile` goes on to other names."""
    tries = []

    def refuse(path, *_, **__):
        tries.append(path)
        raise PermissionError(errno.EACCES, "Access is denied")

    windows = SimpleNamespace(**vars(os) | {"name": "nt", "open": refuse, "access": lambda *_: True})
    with monkeypatch.context() as patch, pytest.raises(InputError, match="Access is denied"):
        patch.setattr(tempfile, "_os", windows)
        patch.setattr(tempfile, "TMP_MAX", 1000)
        patch.setattr(io, "open", lambda *given, opener=None, **_: (opener or refuse)(given[0], 0))
        storage.Output(Path("model.statelab"), saved.SAVED_RUN)
    assert len(tries) == 1


def test_a_machine_written_by_hand_is_not_replaced(cli):
    Path("mine.dot").write_text('digraph g {\n__start0 -> idle\nidle -> idle [label="a/b"]\n}')
    assert "not a machine exported by Statelab" in cli(*LEARN.split(), "--out", "mine.dot", fails=True)


@pytest.fixture
def interrupted(cli, monkeypatch):
    """Runs a command that receives a signal after its learner's second snapshot."""

    def run(learner, command, number=signal.SIGINT):
        def train(*arguments, whole=learner.train_unwatched):
            seen = 0
            for item in whole(*arguments):
                yield item
                seen += not isinstance(item, Progress)
                if seen == 2:
                    signal.raise_signal(number)

        with monkeypatch.context() as patch:
            patch.setattr(learner, "train_unwatched", train)
            before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
            try:
                return cli(*command.split(), fails=True, code=128 + number)
            finally:
                signal.signal(signal.SIGINT, before)

    return run


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize(("learner", "command", "name"), [(CLASSIFIER, TRAIN, "m.statelab"), (FSM, LEARN, "m.dot")])
def test_an_interrupted_run_is_saved_beside_a_finished_file(cli, interrupted, learner, command, name, number):
    cli(*command.split(), "--out", name)
    before = contents()
    assert "saved in m.interrupted.statelab" in interrupted(learner, f"{command} --out {name}", number)
    assert "saved in m.interrupted-2.statelab" in interrupted(learner, f"{command} --out {name}", number)
    assert before.items() < contents().items()
    assert not saved.load_path(Path("m.interrupted.statelab")).snapshot.done


def test_an_interrupted_run_takes_a_free_name_and_resumes_in_it(cli, interrupted):
    path = Path("m.statelab")
    interrupted(CLASSIFIER, f"{TRAIN} --out {path}")
    first = saved.load_path(path).snapshot.step
    assert "unfinished run" in interrupted(CLASSIFIER, f"{TRAIN} --out {path} --resume {path}")
    assert saved.load_path(path).snapshot.step > first
    cli(*TRAIN.split(), "--out", path, "--resume", path)
    cli(*TRAIN.split(), "--out", "whole.statelab")
    assert_same(saved.load_path(path).snapshot, saved.load_path(Path("whole.statelab")).snapshot)
