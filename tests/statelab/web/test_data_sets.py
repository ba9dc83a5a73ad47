import asyncio
import gc
import tempfile
import weakref
from dataclasses import replace

import pytest
from starlette.datastructures import Headers
from starlette.formparsers import MultiPartParser

from engines import limits
from engines.errors import InputError
from engines.files.report import Role
from engines.settings import Setting
from engines.text.reading.reader import CorpusOptions
from statelab.data.corpora import LABELLED_CORPUS
from statelab.data.registry import sort_files
from statelab.data.request import Request
from statelab.data.sets import MOST_DATA_SETS, Shelf
from statelab.data.spec import names_of
from statelab.figures import data_sets as figures
from statelab.figures.panel import encode
from statelab.runs.run import LiveRun
from statelab.web.server.routes import keep_uploads_in_memory
from statelab.web.state import links
from statelab.web.state.form import AWAITED, PUBLIC
from statelab.web.state.visitor import Slot, Visitor
from statelab.web.ui.page import Page
from statelab.web.views.data.set_reading import with_role
from tests.support import upload

REVIEWS = "text,label\ngood,a\nbad,b\n"
JFLAP = """<?xml version="1.0"?><structure><type>fa</type><automaton>
<state id="0" name="q0"><initial/><final/></state><transition><from>0</from><to>0</to><read>a</read></transition>
</automaton></structure>"""
WORD = Setting("horror", "Word", "")


def corpus(name="a.csv", content=REVIEWS):
    return sort_files([upload(name, content)])[0]


def test_files_dropped_together_are_sorted_by_kind_and_columns():
    machine = 'digraph { __start0 -> a; a -> a [label="0/1"] }'
    files = {
        "train.csv": REVIEWS,
        "test.csv": REVIEWS,
        "other.csv": "review,stars\nfine,5\npoor,1\n",
        "log.csv": "input,output\n01,10\n",
        "a.dot": machine,
        "b.dot": machine,
    }
    found = sort_files([upload(*file) for file in files.items()])
    assert [(each.name, each.kind.title, names_of(each.test)) for each in found] == [
        ("train.csv", "Corpus", "test.csv"),
        ("other.csv", "Corpus", ""),
        ("log.csv", "Traces", ""),
        ("a.dot", "Machine", ""),
        ("b.dot", "Machine", ""),
    ]
    assert names_of(corpus("test.csv").files) == "test.csv"


@pytest.mark.parametrize(
    ("name", "content", "summary"),
    [
        ("a.txt", "+\n+ ab\n- a\n- bba\n", "4 strings with 2 inputs and 2 labels"),
        ("a.csv", "word,ok\nab,1\nba,0\naab,1\nbbb,0\n", "4 strings with 2 inputs and 2 labels"),
        ("a.txt", "0101\n0011\n", "1 trace with 2 inputs and 2 outputs"),
        ("a.csv", REVIEWS, "2 documents in 2 classes"),
        ("a.jff", JFLAP, "1 state and 1 transition"),
    ],
)
def test_each_kind_of_file_is_recognised_and_can_be_drawn(name, content, summary):
    (data_set,) = sort_files([upload(name, content)])
    contents = data_set.kind.contents(Shelf().spec(data_set))
    assert contents.summary == summary
    assert all(encode(draw()) for draw in (*contents.figures, *contents.views.values()))


@pytest.mark.slow
def test_a_shelf_is_bounded_and_deleting_makes_room(limit_runs):
    shelf = Shelf()
    kept = [shelf.add(corpus()) for _ in range(MOST_DATA_SETS)]
    assert [each.name for each in kept[:3]] == ["a.csv", "a.csv (2)", "a.csv (3)"]
    with pytest.raises(InputError, match="Delete one"):
        shelf.add(corpus())
    limit_runs(4 * MOST_DATA_SETS * len(REVIEWS))
    with_test = replace(kept[0], test=kept[1].files)
    with pytest.raises(InputError, match=r"no room for a\.csv"):
        shelf.update(with_test)
    shelf.remove(kept[1].key)
    assert shelf.update(with_test).test


def test_deleting_frees_the_file_and_what_was_read_from_it():
    visitor = Visitor()
    kept = visitor.shelf.add(corpus())
    spec = visitor.shelf.spec(kept)
    visitor.slots["classifier"] = Slot(spec, LiveRun(None, 1), about=kept.key)
    held = [weakref.ref(kept.files[0].upload), weakref.ref(spec.load())]
    visitor.delete(kept.key)
    del kept, spec
    gc.collect()
    assert [reference() for reference in held] == [None, None]


def shown(visitor, about):
    """The page's word, and its link."""
    page = Page(visitor, "words")
    page.about = about
    page.value("seed", Setting(0, "Seed", "", 0, 9))
    return page.value("word", WORD), links.query(visitor, page.linked)


def test_text_about_an_upload_stays_with_it_and_out_of_links():
    visitor = Visitor()
    links.adopt(visitor, "words", {"word": "cow"})
    assert shown(visitor, AWAITED) == ("cow", "seed=0")
    assert shown(visitor, "first") == ("cow", "seed=0")
    assert shown(visitor, "second") == ("horror", "seed=0")
    assert shown(visitor, "first") == ("cow", "seed=0")
    assert shown(visitor, PUBLIC) == ("horror", "seed=0&word=horror")
    visitor.delete("first")
    assert shown(visitor, "first") == ("horror", "seed=0")


def test_a_reload_keeps_what_the_link_leaves_out_and_another_link_does_not():
    visitor = Visitor()
    form = visitor.form("words")
    form.set(word="cow")
    _, form.address = shown(visitor, "first")
    links.adopt(visitor, "words", {"seed": "0"})
    assert shown(visitor, "first") == ("cow", "seed=0")
    links.adopt(visitor, "words", {"seed": "1"})
    assert shown(visitor, "first") == ("horror", "seed=1")


def test_a_link_names_files_but_no_column():
    options = CorpusOptions(text_column="secret", missing_label="secret", header="yes")
    request = Request.of(replace(corpus(), options=options), with_test=True)
    assert request.link == {"corpus_file": "a.csv", "header": "yes"}


def test_a_run_gets_its_own_files_read_in_its_own_way():
    shelf = Shelf()
    first = shelf.add(corpus())
    first.fingerprints.add("pinned")
    second = shelf.add(corpus(content=REVIEWS + "fine,a\n"))
    request = Request.of(first, with_test=True)
    assert request.answer(shelf) == second
    assert request.answer(shelf, "pinned") == first
    assert replace(request, test="held.csv").answer(shelf) is None

    changed = shelf.update(replace(first, options=CorpusOptions(header="no"), test=second.files))
    shelf.remove(second.key)
    again = request.answer(shelf)
    assert (again.files, again.options, again.test) == (first.files, CorpusOptions(), ())
    assert shelf.get(first.key) == changed


def test_a_column_has_one_role_and_is_named_so_that_it_is_found_again():
    columns = ("body", "a, b", "same", "same")
    data_set = replace(corpus(), options=CorpusOptions(text_column="body, 2"))
    assert with_role(data_set, columns, Role.LABEL, [1]) == {"text_column": "body", "label_column": "2"}
    assert with_role(data_set, columns, Role.LABEL, [3]) == {"label_column": "4"}
    assert with_role(data_set, columns, Role.LABEL, []) == {"label_column": "(none)"}


def test_a_test_set_with_other_classes_is_pointed_out():
    data_set = replace(corpus(), test=corpus("b.csv", "text,label\ngood,A\nodd,c\n").files)
    assert LABELLED_CORPUS.test_contents(Shelf().spec(data_set)).warnings == [
        "The test set has classes that the training set lacks: 'c'."
    ]


def test_adding_a_test_set_does_not_read_the_corpus_again():
    shelf, data_set = Shelf(), corpus()
    reading = shelf.spec(data_set).reading()
    with_test = replace(data_set, test=corpus("b.csv").files)
    assert shelf.spec(with_test).base.reading() is reading
    assert shelf.spec(with_test).load() is shelf.spec(with_test).load()


def test_lengths_count_every_item_however_long():
    drawn = figures.lengths(["ab"] * 300 + ["abc"] * 99 + ["x" * 9000], "characters", "documents")
    assert drawn["data"][0]["y"].tolist() == [300, 100]
    assert drawn["note"] == "2 to 9,000; median 2"


def test_cells_and_column_names_stay_text():
    report = LABELLED_CORPUS.contents(Shelf().spec(corpus(content='text,<i>\n"<b>""x",a\nbad,b\n'))).report
    html = figures.rows(report)["html"]
    assert "&lt;b&gt;" in html
    assert "&lt;i&gt;" in html


def test_a_large_upload_is_never_written_to_a_temporary_file(monkeypatch):
    async def body():
        yield b'--x\r\nContent-Disposition: form-data; name="f"; filename="a"\r\n\r\n' + bytes(2 * limits.MB)
        yield b"\r\n--x--\r\n"

    monkeypatch.setattr(MultiPartParser, "spool_max_size", MultiPartParser.spool_max_size)  # to be put back
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: pytest.fail("It went to the disk."))
    keep_uploads_in_memory()
    parser = MultiPartParser(Headers({"Content-Type": "multipart/form-data; boundary=x"}), body())
    received = asyncio.run(parser.parse())["f"]
    with received.file:
        assert received.size == 2 * limits.MB
