"""A kind of data written in this one file, and listed once, serves commands, saved runs, data sets and links."""

from dataclasses import dataclass, field

import pytest
from streamlit.testing.v1 import AppTest

from engines.errors import InputError
from engines.settings import Config, setting
from engines.stream import Snapshot
from statelab import saved
from statelab.data.kind import Contents, DataKind
from statelab.data.registry import KINDS, sort_files
from statelab.data.spec import FilesSpec, Loaded
from statelab.learners import LEARNERS
from statelab.learners.learner import Learner
from statelab.web.state import links, tab_copy
from statelab.web.state.visitor import Visitor
from tests.support import upload


@dataclass(frozen=True)
class Tune:
    notes: tuple[str, ...]

    @property
    def fingerprint(self):
        return " ".join(self.notes)


@dataclass(frozen=True, kw_only=True)
class TuneOptions(Config):
    rests: bool = setting(True, "Rests", "Count a dash as a note.")


@dataclass(frozen=True)
class TuneFiles(FilesSpec):
    TAG = "tune files"
    LINK_FIELD = "tune_file"

    options: TuneOptions = field(default_factory=TuneOptions)

    def _read(self, report):
        notes = [note for file in self.files for note in file.read().data.decode().split()]
        return Loaded(Tune(tuple(note for note in notes if self.options.rests or note != "-")))


class TuneKind(DataKind):
    title, noun = "Tune", "a tune"
    help = formats = "Notes with spaces between, in a .tune file."
    specs = (TuneFiles,)
    options = TuneOptions

    def recognises(self, upload, look):
        return upload.suffix == ".tune"

    def contents(self, spec):
        return Contents(f"{len(spec.load().notes)} notes")


TUNES = TuneKind()
TUNE = upload("air.tune", "C - E G")


@dataclass(frozen=True, eq=False, kw_only=True)
class LengthSnapshot(Snapshot):
    config: Config

    def summary(self):
        return {"notes": self.step}

    def check(self):
        assert self.step


class NoteCounter(Learner):
    name = title = command = help = "notes"
    config, data, snapshot_type = Config, TUNES, LengthSnapshot
    measures = {"notes": "Notes"}  # noqa: RUF012

    def train(self, data, config, resume=None, threads=0):
        yield LengthSnapshot(step=len(data.notes), fraction=1.0, caption="", config=config, seconds=0)

    def figures(self, snapshot, data):
        return {}


@pytest.fixture(autouse=True)
def registered():
    KINDS.append(TUNES)
    yield
    KINDS.remove(TUNES)


def test_a_commands_words_name_it_and_a_saved_run_repeats_them(cli, monkeypatch, tmp_path):
    monkeypatch.setitem(LEARNERS, "notes", NoteCounter())
    monkeypatch.chdir(tmp_path)
    (tmp_path / TUNE.name).write_bytes(TUNE.data)
    assert cli("notes", "air.tune", "--json")["notes"] == 4
    assert cli("notes", "air.tune", "--no-rests", "--out", "run.statelab", "--json")["notes"] == 3
    assert saved.load_path(tmp_path / "run.statelab").command == "statelab notes air.tune --no-rests"
    with pytest.raises(InputError, match=r"No data is named\. Give a file\.$"):
        TUNES.parse([], {})


def test_its_files_become_a_data_set_that_a_tab_can_hand_back():
    visitor, again = Visitor(), Visitor()
    tune, corpus = map(visitor.shelf.add, sort_files([TUNE, upload("a.txt", "Some words here.")]))
    assert (tune.kind.title, corpus.kind.title) == ("Tune", "Corpus")
    assert TUNES.contents(visitor.shelf.spec(tune)).summary == "4 notes"
    handed = {name: tab_copy.content(part) for name, part in tab_copy.parts(visitor).items()}
    tab_copy.restore(again, handed | {tab_copy.INDEX: tab_copy.index(visitor).encode()})
    assert list(again.shelf) == [tune, corpus]


def picking(visitor, kind):
    import streamlit as st

    from statelab.web.ui.page import Page
    from statelab.web.views.data.data_picker import pick_data

    st.text(pick_data(Page(visitor, "tunes"), kind).load().fingerprint)


def test_it_has_a_picker_that_follows_its_links():
    visitor = Visitor()
    (tune,) = map(visitor.shelf.add, sort_files([TUNE]))
    links.adopt(visitor, "tunes", TuneFiles(tune.files, TuneOptions(rests=False)).link)
    page = AppTest.from_function(picking, args=(visitor, TUNES), default_timeout=60).run()
    assert [text.value for text in page.text] == ["C E G"]
