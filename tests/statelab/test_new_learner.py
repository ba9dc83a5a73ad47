"""A learner written in this one file gets a command, saving, sweeping and figures."""

import shlex
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pytest

import statelab
from engines.settings import Config, seed_setting, setting
from engines.stream import Snapshot, require
from statelab import saved
from statelab.data.corpora import CORPUS
from statelab.figures.palette import ACCENT
from statelab.figures.panel import axis, line, plot
from statelab.learners import LEARNERS
from statelab.learners.learner import Learner
from tests.replays import last_panels
from tests.support import assert_same


@dataclass(frozen=True, kw_only=True)
class CountConfig(Config):
    documents: int = setting(3, "Documents", "How many to read.", 1, 100)
    seed: int = seed_setting()


@dataclass(frozen=True, eq=False, kw_only=True)
class CountSnapshot(Snapshot):
    config: CountConfig
    known: np.ndarray  # different words after each document

    def summary(self):
        return {"words": int(self.known[-1])}

    def check(self):
        require(self.known, "i", self.step)


class WordCounter(Learner):
    name = "counter"
    title = "Word counter"
    command = "count"
    help = "Count the different words."
    config = CountConfig
    data = CORPUS
    measures = {"words": "Different words"}  # noqa: RUF012
    snapshot_type = CountSnapshot

    def train(self, data, config, resume=None, threads=0):
        seen, known = Counter(), []
        for step, text in enumerate(data.texts[: config.documents], start=1):
            seen.update(text.split())
            known.append(len(seen))
            fraction = step / config.documents
            yield CountSnapshot(
                step=step, fraction=fraction, caption="", config=config, seconds=0, known=np.array(known)
            )

    def figures(self, snapshot, data):
        growth = line("words", np.arange(snapshot.step), snapshot.known, ACCENT)
        return {"growth": plot("Growth", [growth], axis("document"), axis("words"))}


@pytest.fixture(autouse=True)
def registered(monkeypatch, tmp_path):
    monkeypatch.setitem(LEARNERS, WordCounter.name, WordCounter())
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lines.txt").write_text("a b\nb c\nc d e\n")


def test_it_has_a_command(cli):
    read = {"account": "Learning from the documents.", "left_out": {}}
    assert cli("count", "lines.txt", "--documents", 2, "--json") == {"words": 3, "train_seconds": 0, **read}
    assert cli("count", "lines.txt").split()[-3:] == ["Different", "words", "5"]
    assert "How many to read." in cli("count", "--help")


def test_it_is_saved_with_the_command_that_repeats_it(cli, tmp_path):
    cli("count", "lines.txt", "--documents", 2, "--out", "first.statelab")
    first = saved.load_path(tmp_path / "first.statelab")
    assert first.command == "statelab count lines.txt --documents 2"
    assert first.snapshot.known.tolist() == [2, 3]
    cli(*shlex.split(first.command)[1:], "--out", "second.statelab")
    assert_same(saved.load_path(tmp_path / "second.statelab").snapshot, first.snapshot)


def test_it_has_a_replay(cli, tmp_path):
    cli("count", "lines.txt", "--out", "run.html")
    assert "Different words</td><td>5" in last_panels(tmp_path / "run.html")["measures"]["html"]


def test_it_is_swept(cli, tmp_path):
    (tmp_path / "s.toml").write_text('learner = "counter"\ndata = "lines.txt"\n[vary]\ndocuments = [1, 3]')
    cells = cli("sweep", "s.toml", "--out", "results", "--json")["cells"]
    assert [(cell["documents"], cell["words"]) for cell in cells] == [(1, 2), (3, 5)]


def test_it_is_drawn(cli):
    cli("count", "lines.txt", "--out", "run.statelab")
    run = statelab.load("run.statelab")
    assert run.figures()["growth"].data[0].y == (2, 3, 5)
    assert [panel["title"] for panel in run.result.learner.portraits(run.snapshot)] == ["Growth"]
