"""The folder that a server offers: what is found in it, what a link can reach, and what stays private."""

import io
import math
import os
import pickle
import shutil
import tarfile
import zipfile
from urllib.parse import parse_qsl

import pytest
from PIL import Image

from engines.errors import InputError
from engines.settings import Setting
from engines.stream import last
from engines.text.index.config import IndexConfig
from engines.text.index.layout import WORDS
from statelab import saved
from statelab.data.corpora import CORPUS, LABELLED_CORPUS
from statelab.data.folder import offering
from statelab.data.folder.offering import DataFolder
from statelab.data.folder.root import checked_folder
from statelab.data.registry import sort_files
from statelab.data.request import Request
from statelab.data.sets import OFFERED, Shelf
from statelab.data.spec import names_of
from statelab.data.traces import TRACES
from statelab.experiments.indexing import build_index
from statelab.learners import AUTOENCODER, FSM
from statelab.learners.learner import Result
from statelab.web.state import links, tab_copy
from statelab.web.state import visitor as visitors
from statelab.web.state.form import AWAITED
from statelab.web.state.visitor import Visitor
from statelab.web.ui import live
from statelab.web.ui.page import Page
from statelab.web.views.data import set_picker
from statelab.web.views.data.set_picker import pick_data_set
from tests.support import as_csv, fruit_csv, topical_corpus, upload

TOPICS = as_csv(topical_corpus(30))
MOODS = "note,mood,desk\n" + "what a fine sunny day it is,glad,east\nthe train was late again,cross,west\n" * 6
PAIRS = "input,output\n0110,0011\n101,010\n"
MACHINE = 'digraph { __start0 -> a; a -> a [label="0/1"] }'
WORD = Setting("horror", "Word", "")


def picture(shade):
    Image.new("L", (6, 6), shade).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def documents(folder, count=3):
    return {f"{folder}/{number}.txt": f"This is text {number} of the folder {folder}." for number in range(count)}


class Served:
    """A folder, and the lines that its server's owner is told."""

    def __init__(self, root):
        self.root, self.folder, self.told = root, DataFolder(), []
        root.mkdir()
        self.folder.open(checked_folder(str(root)), self.told.append)

    def write(self, files):
        for name, content in files.items():
            (path := self.root / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def offered(self):
        self.folder.refresh()
        return {each.name: each for each in self.folder.ready().values()}


@pytest.fixture
def served(tmp_path, monkeypatch):
    served = Served(tmp_path / "secret-place")
    monkeypatch.setattr(visitors, "FOLDER", served.folder)
    return served


def follow(link, kind, visitor=None):
    """A page that has followed the link as far as its data, and that data."""
    visitor = visitor or Visitor()
    links.adopt(visitor, "page", link)
    page = Page(visitor, "page")
    return page, pick_data_set(page, kind)


def link_of(page):
    return dict(parse_qsl(links.query(page.visitor, page.linked)))


@pytest.mark.slow
def test_each_kind_is_found_and_a_bad_file_spoils_nothing(served):
    served.write(
        {
            "README.md": "About the data",
            "week 1/train.csv": TOPICS,
            "week 1/test.csv": TOPICS,
            "week 1/fruit.csv": fruit_csv(),
            "week 1/~$fruit.csv": "a lock",
            "week 2/pairs_train.csv": PAIRS,
            "week 2/pairs_test.csv": PAIRS,
            "week 2/loop.dot": MACHINE,
            "week 2/log.csv": "session,event\n1,open\n1,close\n2,open\n2,read\n",
            "moods.csv": MOODS,
            "broken.zip": b"PK\x03\x04 and no more",
            "empty.csv": "",
            **documents("reviews/good"),
            **documents("reviews/bad"),
            **{f"shades/{shade // 128}/{shade}.png": picture(shade) for shade in range(0, 256, 32)},
        }
    )
    assert {name: (each.kind.title, names_of(each.test)) for name, each in served.offered().items()} == {
        "moods.csv": ("Corpus", ""),
        "reviews": ("Corpus", ""),
        "shades": ("Pictures", ""),
        "week 1/fruit.csv": ("Table of measurements", ""),
        "week 1/train.csv": ("Corpus", "week 1/test.csv"),
        "week 2/log.csv": ("Sequences", ""),
        "week 2/loop.dot": ("Machine", ""),
        "week 2/pairs_test.csv": ("Traces", ""),
        "week 2/pairs_train.csv": ("Traces", ""),
    }
    told = "\n".join(served.told)
    assert "Not offered: broken.zip. broken.zip is a damaged" in told
    assert "Not offered: empty.csv." in told
    assert "Offered: reviews. Corpus: 6 documents in 2 classes." in told
    assert "Offered: moods.csv. Corpus: each visitor is asked" in told
    served.offered()
    assert len(served.told) == 11


@pytest.mark.parametrize(
    ("files", "names"),
    [
        (documents("good") | documents("bad"), ["the whole folder"]),
        (documents("essays", 21) | documents("notes/few", 2), ["essays", "notes/few/0.txt", "notes/few/1.txt"]),
        (documents("a/good") | documents("a/bad") | documents("b/good") | documents("b/bad"), ["a", "b"]),
        (documents("a/train/x") | documents("a/train/y") | documents("a/test/x") | documents("a/test/y"), ["a"]),
        (documents("essays", 21) | {"essays/fruit.csv": fruit_csv()}, ["essays", "essays/fruit.csv"]),
        (documents("a", 9) | documents("b") | {"a/fruit.csv": fruit_csv()}, ["the whole folder", "a/fruit.csv"]),
        (documents("one", 1) | documents("two", 1), ["one/0.txt", "two/0.txt"]),
        ({f"{at}/{name}": TOPICS for at in "12" for name in ("a", "b")}, ["1/a", "1/b", "2/a", "2/b"]),
    ],
)
def test_sub_folders_are_one_data_set_only_if_each_file_is_one_example(served, files, names):
    served.write(files)
    assert list(served.offered()) == names


def test_programs_and_notes_are_not_offered_though_any_text_reads_as_a_corpus(served):
    program = "import statelab\nprint('the answer to the second exercise')\n"
    notebook = '{"cells": [{"cell_type": "markdown", "source": "the answer to the second exercise"}]}'
    private = {f"{week}/{name}.py": program for week in ("week 1", "week 2") for name in "ab"}
    private |= {"answers.ipynb": notebook, "marks.md": "Ada did well in the second exercise."}
    served.write({**private, "poem.txt": "A rose is a rose.", "loop.gv": MACHINE, "fruit.data": fruit_csv()})
    assert list(served.offered()) == ["fruit.data", "loop.gv", "poem.txt"]
    left_out = [line.partition(". ")[0] for line in served.told if "add .txt" in line]
    assert left_out == [f"Not offered: {name}" for name in ("*.ipynb", "*.md", "week 1/*.py", "week 2/*.py")]


def test_a_program_among_documents_is_not_one_of_them(served):
    served.write(documents("reviews/good") | documents("reviews/bad") | {"reviews/bad/fetch.py": "import statelab"})
    assert len(Shelf().spec(served.offered()["reviews"]).load()) == 6


def test_an_archive_of_nothing_but_a_link_is_refused_in_words(served, tmp_path):
    (outside := tmp_path / "outside.csv").write_text(TOPICS)
    link = tarfile.TarInfo("a.csv")
    link.type, link.linkname = tarfile.SYMTYPE, str(outside)
    with tarfile.open(served.root / "links.tar", "w") as archive:
        archive.addfile(link)
    assert served.offered() == {}
    assert "holds no" in served.told[0]


@pytest.mark.parametrize("kind", [CORPUS, LABELLED_CORPUS])
def test_a_page_that_takes_indexes_says_how_to_give_it_a_missing_one(served, monkeypatch, kind):
    said = []
    monkeypatch.setattr(set_picker, "say", lambda text, _: said.append(text))
    follow({"corpus_file": "news"}, kind)
    [advice] = said
    assert ("statelab --data" in advice) == (kind is CORPUS)


def test_a_folder_gives_the_same_data_as_its_zip_and_as_the_command_that_is_shown(served):
    files = documents("good") | documents("bad")
    served.write({f"reviews/{name}": text for name, text in files.items()})
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    both = served.offered()["reviews"], *sort_files([upload("reviews.zip", packed.getvalue())])
    specs = [*map(Shelf().spec, both), LABELLED_CORPUS.parse([str(served.root / "reviews")], {})]
    assert len({spec.load().fingerprint for spec in specs}) == 1


def test_no_name_reaches_anything_outside_or_hidden(served, tmp_path):
    (outside := tmp_path / "outside.csv").write_text(TOPICS)
    served.write({"a.csv": TOPICS, ".hidden.csv": TOPICS, ".git/b.csv": TOPICS})
    targets = {"in.csv": "a.csv", "out.csv": outside, "up": tmp_path, "shy.csv": ".hidden.csv", "loop": "loop"}
    for name, target in targets.items():
        (served.root / name).symlink_to(target)
    os.mkfifo(served.root / "pipe.csv")
    assert list(served.offered()) == ["a.csv", "in.csv"]
    assert sum(line.startswith("Not offered") for line in served.told) == 5
    paths = ["../outside.csv", str(outside), str(served.root / "a.csv"), "./a.csv", "up/outside.csv", ".", "\0"]
    for name in [*paths, "out.csv", "shy.csv", ".hidden.csv", ".git/b.csv", "pipe.csv"]:
        assert follow({"corpus_file": name}, CORPUS)[1] is None
        assert follow({"corpus_file": "a.csv", "test_file": name}, LABELLED_CORPUS)[1] is None


@pytest.mark.parametrize("is_replaced", [True, False])
def test_a_file_that_is_swapped_for_a_link_or_removed_is_not_read(served, tmp_path, is_replaced):
    (outside := tmp_path / "outside.csv").write_text(TOPICS)
    served.write({"a.csv": TOPICS})
    [file] = served.offered()["a.csv"].files
    file.path.unlink()
    if is_replaced:
        file.path.symlink_to(outside)
    with pytest.raises(InputError, match=r"a\.csv") as refusal:
        file.read()
    assert served.root.name not in str(refusal.value)


def test_a_saved_run_and_its_command_hold_the_name_and_no_path(served):
    served.write({"week 1/pairs.csv": PAIRS})
    _, spec = follow({"traces_file": "week 1/pairs.csv"}, TRACES)
    snapshot = last(FSM.train(spec.load(), FSM.config(recipe="merging")))
    result = Result(FSM, spec, spec.load().fingerprint, snapshot)
    assert result.command.startswith("statelab fsm learn 'week 1/pairs.csv'")
    assert served.root.name.encode() not in zipfile.ZipFile(io.BytesIO(saved.to_bytes(result))).read("run.json")
    assert pickle.loads(pickle.dumps(spec)).load().fingerprint == result.fingerprint  # as a sweep's worker gets it

    for fingerprint, is_found in ((result.fingerprint, True), ("of a private file with that name", False)):
        visitor = Visitor()
        visitor.reopened["page"] = Result(FSM, spec, fingerprint, snapshot)
        assert (follow(result.spec.link, TRACES, visitor)[1] is spec) == is_found


def test_a_link_holds_the_answer_to_a_question_and_the_data_is_read_once(served):
    served.write({"moods.csv": MOODS})
    lecturers, spec = follow({"corpus_file": "moods.csv"}, LABELLED_CORPUS)
    assert spec is None
    lecturers.visitor.shelf.set_options(OFFERED + "moods.csv", label_column="mood")
    spec = pick_data_set(lecturers, LABELLED_CORPUS)
    lecturers.value("word", WORD)
    assert link_of(lecturers) == {"corpus_file": "moods.csv", "label_column": "mood", "word": "horror"}
    students, same = follow(link_of(lecturers), LABELLED_CORPUS)
    assert same is spec
    assert students.is_public
    assert follow({"corpus_file": "moods.csv"}, LABELLED_CORPUS)[1] is None

    assert (tab_copy.parts(students.visitor), students.visitor.shelf.size) == ({}, 0)
    tab_copy.restore(back := Visitor(), {tab_copy.INDEX: tab_copy.index(students.visitor).encode()})
    assert pick_data_set(Page(back, "page"), LABELLED_CORPUS) is spec


@pytest.mark.slow
@pytest.mark.parametrize("name", ["a.csv", "index"])
def test_identical_runs_are_computed_once(served, monkeypatch, name):
    monkeypatch.setattr(live, "mount", lambda *_, **__: None)
    served.write({"a.csv": TOPICS})
    last(build_index([served.root / "a.csv"], served.root / "index", IndexConfig(), CORPUS.options()))
    runs, config = [], AUTOENCODER.config(word="cow", rounds=50)
    for _ in range(2):
        page, spec = follow({"corpus_file": name}, CORPUS)
        runs.append(run := live.train(page, AUTOENCODER, spec, config, rate=1e6).run)
        while run.due < math.inf:
            run.work()
    assert runs[0].shown.done
    assert runs[0].shown is runs[1].shown


def test_an_upload_with_the_same_name_stays_private(served):
    served.write({"a.csv": TOPICS})
    served.offered()
    visitor = Visitor()
    own = visitor.shelf.add(*sort_files([upload("a.csv", MOODS)]))
    page, spec = follow({"corpus_file": "a.csv", "word": "secret"}, CORPUS, visitor)
    page.value("word", WORD)
    assert (spec.files, page.is_public, link_of(page)) == (own.files, False, {"corpus_file": "a.csv"})
    assert Request.of(own, with_test=False).answer(Visitor().shelf) is None


@pytest.mark.parametrize("before", [AWAITED, "the key of an upload"])
def test_a_word_about_private_data_does_not_follow_to_offered_data(before):
    form = Visitor().form("words")
    form.set(word="secret")
    form.tie("word", before)
    form.tie("word", OFFERED + "a.csv")
    assert "word" not in form.values


def test_files_may_come_change_and_go_while_a_page_is_open(served):
    assert (served.offered(), served.told) == ({}, ["Not offered: the whole folder. It holds no data yet."])
    served.write({"a.csv": TOPICS, "b.csv": TOPICS})
    served.offered()
    page, _ = follow({"corpus_file": "b.csv"}, CORPUS)
    page, spec = follow({"corpus_file": "a.csv"}, CORPUS, page.visitor)
    assert len(spec.load()) == 30
    served.write({"a.csv": as_csv(topical_corpus(12))})
    served.offered()
    assert len(pick_data_set(page, CORPUS).load()) == 12
    (served.root / "a.csv").unlink()
    served.offered()
    assert served.told[-1] == "No longer offered: a.csv."
    assert pick_data_set(page, CORPUS) is None
    assert link_of(page) == {"corpus_file": "a.csv"}


@pytest.mark.slow
def test_an_index_is_offered_for_words_alone_unless_it_is_damaged_or_holds_links(served, tmp_path):
    (text := tmp_path / "topics.csv").write_text(TOPICS)
    made = last(build_index([text], whole := served.root / "whole", IndexConfig(), CORPUS.options()))
    for name in ("cut", "linked"):
        (shutil.copytree(whole, served.root / name) / WORDS).unlink()
    (served.root / "linked" / WORDS).symlink_to(shutil.copy(whole / WORDS, tmp_path))
    assert list(served.offered()) == ["whole"]
    assert sorted(line.partition(".")[0] for line in served.told) == [
        "Not offered: cut",
        "Not offered: linked",
        "Offered: whole",
    ]
    page, spec = follow({"corpus_file": "whole", "separator": ","}, CORPUS)
    assert (spec.load().fingerprint, link_of(page)) == (made.corpus.fingerprint, {"corpus_file": "whole"})
    assert follow({"corpus_file": "whole"}, LABELLED_CORPUS)[1] is None
    assert follow({"corpus_file": f"whole/{WORDS}"}, CORPUS)[1] is None


def test_only_so_many_are_offered(served, monkeypatch):
    monkeypatch.setattr(offering, "MOST_OFFERED", 2)
    served.write(dict.fromkeys("abcd", MACHINE))
    assert list(served.offered()) == ["a", "b"]
    assert "Not offered: c and all after it. A server offers at most 2 data sets." in served.told


@pytest.mark.parametrize("given", ["missing", __file__, ""])
def test_a_wrong_folder_is_refused(given):
    with pytest.raises(InputError, match="the folder that holds the files"):
        checked_folder(given)
