"""A run as one HTML file: which frames it keeps, what it gives away, and the ways to write one."""

import random
from dataclasses import dataclass
from pathlib import Path

import pytest

import statelab
from engines.errors import InputError
from engines.stream import Frame
from statelab.figures.panel import text_panel
from statelab.replay import recording
from statelab.replay.recording import Part, across, record
from tests.replays import all_letters_in, last_panels, letters, recording_in
from tests.support import as_csv, topical_corpus


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@dataclass(frozen=True, eq=False, kw_only=True)
class Settling(Frame):
    def screen_time(self, previous):
        return 1.0 if self.step <= 100 else 0.01


def shots_of(count, words):
    frames = [Settling(step=step, fraction=step / (count - 1), caption="") for step in range(count)]
    return record(frames, [across(Part("words", lambda now: text_panel(words(now.step))))])


def test_frames_lie_thickest_where_the_run_changes():
    steps = [shot.frame.step for shot in shots_of(2000, str)]
    assert (len(steps), steps[0], steps[-1], steps) == (recording.MOST_FRAMES, 0, 1999, sorted(steps))
    assert sum(step <= 100 for step in steps) > 0.75 * len(steps)


def test_frames_that_look_alike_are_kept_once():
    assert [shot.frame.step for shot in shots_of(50, lambda step: min(step, 3))] == [0, 1, 2, 49]


def test_large_pictures_make_for_fewer_frames():
    shots = shots_of(100, lambda step: random.Random(step).randbytes(100_000).hex())
    sizes = [len(shot.pictures[0]) for shot in shots]
    assert recording.MOST_BYTES <= sum(sizes) < recording.MOST_BYTES + max(sizes)
    assert [shots[0].frame.step, shots[-1].frame.step] == [0, 99]


def documents():
    corpus = topical_corpus(90)
    return as_csv(corpus), corpus.texts


def table(columns):
    chance, names = random.Random(0), ["width", "depth", "mass"][:columns]
    rows = [[f"{chance.uniform(10, 99):.3f}7" for _ in names] for _ in range(80)]
    lines = [",".join([*row, "wide" if float(row[0]) > 50 else "slim"]) for row in rows]
    secrets = ["".join(name + cell for name, cell in zip(names, row, strict=True)) for row in rows]
    return "\n".join([",".join([*names, "label"]), *lines]), [*secrets, *lines]


def strings():
    """One of them has the wrong label, so that the verdict has a suspect to quote."""
    chance = random.Random(0)
    inputs = ["".join(chance.choices("xz", k=14)) for _ in range(80)]
    labels = ["accept" if text.endswith("x") != (at == 5) else "reject" for at, text in enumerate(inputs)]
    return "input,label\n" + "".join(f"{text},{label}\n" for text, label in zip(inputs, labels, strict=True)), inputs


# The file, with the examples that must stay out; the command; and a word that the command must use of what is in.
UPLOADS = {
    "text": (documents(), "tm train --epochs 3", "class names"),
    "word": (documents(), "tm embed --word ship", "words"),
    "table": (table(3), "tm train --epochs 3", "thresholds"),
    "plane": (table(2), "tm train --epochs 3", "range of each column"),
    "auto": (strings(), "fsm learn", "symbols"),
    "descent": (strings(), "fsm learn --recipe post --restarts 1 --steps 30", "symbols"),
    "merging": (strings(), "fsm learn --recipe merging", "symbols"),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", UPLOADS)
def test_no_example_from_a_file_is_in_it_unless_asked_for(kind, cli, monkeypatch):
    (content, examples), command, named = UPLOADS[kind]
    Path("confidential.csv").write_text(content)
    notes = []
    monkeypatch.setattr("statelab.cli.training.note", notes.append)
    cli(*command.split(), "confidential.csv", "--out", "without.html")
    cli(*command.split(), "confidential.csv", "--out", "with.html", "--with-examples")

    without, with_them = all_letters_in(Path("without.html")), all_letters_in(Path("with.html"))
    assert [example for example in ["confidential", *examples] if letters(example) in without] == []
    quoted = {example for example in examples if letters(example) in with_them}
    assert len(quoted) > 1 if kind == "merging" else len(quoted) == 1
    pictures = {name: str(recording_in(Path(f"{name}.html"))["pictures"]) for name in ("without", "with")}
    for marks, where in (("lab-point", "plane"), ("lab-ring", "plane"), ("lab-tree-state", "merging")):
        assert marks not in pictures["without"]
        assert marks in pictures["with"] or kind != where
    assert len(recording_in(Path("without.html"))["frames"]) > 2
    assert named in notes[0]
    assert ["no whole document, row or trace" in note for note in notes] == [True, False]
    assert "It also holds one" in notes[1]


@pytest.mark.slow
def test_a_loaded_run_is_a_still_picture_and_says_what_it_lacks():
    Path("rows.csv").write_text(table(3)[0])
    run = statelab.train_classifier("rows.csv", epochs=3)
    with pytest.warns(UserWarning, match="column names") as said:
        run.save("whole.html")
    assert said[0].filename == __file__
    run.save("run.statelab")
    with pytest.warns(UserWarning, match="Of your data|still picture|data is not here") as said:
        statelab.load("run.statelab").save("still.html", with_examples=True)
    assert len(said) == 3
    assert "no whole document" in str(said[0].message)
    assert len(recording_in(Path("still.html"))["frames"]) == 1
    assert last_panels(Path("still.html"))["verdict"] == last_panels(Path("whole.html"))["verdict"]


@pytest.mark.slow
def test_a_loaded_run_of_built_in_data_ends_as_the_whole_run_does():
    run = statelab.learn_machine("task:0")
    run.save("whole.html")
    run.save("run.statelab")
    with pytest.warns(UserWarning, match="still picture"):
        statelab.load("run.statelab").save("still.html")
    assert last_panels(Path("still.html")) == last_panels(Path("whole.html"))


@pytest.mark.slow
def test_it_replaces_only_another_replay(cli):
    run = statelab.learn_machine("task:0", recipe="merging")
    run.save("run.html")
    run.save("run.html")
    Path("index.html").write_text("<!doctype html>\n<p>My course")
    with pytest.raises(InputError, match="not a replay"):
        run.save("index.html")
    assert "not a replay" in cli("tm", "train", "builtin:iris", "--out", "index.html", fails=True)
    assert Path("index.html").read_text().endswith("My course")
    assert ".html or .statelab" in cli("tm", "train", "builtin:iris", "--out", "run.htm", fails=True)
    assert "ends in .html" in cli("fsm", "learn", "task:0", "--with-examples", fails=True)
