import asyncio
import json
from dataclasses import replace

import pytest
from starlette.requests import Request

from engines.stream import last
from statelab.data.corpora import LABELLED_CORPUS
from statelab.data.sets import DataSet, held
from statelab.data.traces import PostTask
from statelab.learners import FSM
from statelab.learners.learner import Result
from statelab.web.server import copies
from statelab.web.state import tab_copy
from statelab.web.state import visitor as visitors
from statelab.web.state.form import Form
from statelab.web.state.new_data import NewData
from statelab.web.state.visitor import Visitor
from tests.support import assert_same, upload


@pytest.fixture(scope="module")
def result():
    spec = PostTask(0)
    snapshot = last(FSM.train(spec.load(), FSM.config(recipe="post", steps=3, restarts=1), None))
    return Result(FSM, spec, spec.load().fingerprint, snapshot)


@pytest.fixture
def owner(result):
    visitor = Visitor()
    for name in ("a.csv", "b.csv"):
        files = held([upload(name, f"text,label\n{name},x\n")])
        visitor.shelf.add(DataSet(name, LABELLED_CORPUS, files, LABELLED_CORPUS.options(separator=","), test=files))
    first, _ = visitor.shelf
    visitor.shelf.use(first.key)
    first.fingerprints.add("learned")
    form = visitor.form("words")
    form.set(word="\ud800 cow", seed=3, noise=0.5, racing=True)
    form.tie("word", first.key)
    form.show_draft("typed", "0\n1")
    form.show_draft("typed", "1\n0")
    visitor.shell.set(present="1")
    visitor.pins, visitor.reopened = [result], {"playground": replace(result, file="run.statelab")}
    visitor.retire(result)
    visitor.run_names[result] = "Mine"
    return visitor


def copy_of(visitor):
    parts = {name: tab_copy.content(part) for name, part in tab_copy.parts(visitor).items()}
    return parts | {tab_copy.INDEX: tab_copy.index(visitor).encode()}


def restored(handed):
    tab_copy.restore(visitor := Visitor(), handed)
    return visitor


def test_all_comes_back_and_no_part_needs_fetching_again(owner):
    again = restored(copy_of(owner))
    assert again.notice == ""
    assert again.forms["words"].tied == owner.forms["words"].tied
    assert again.forms["words"].values == {"word": "\ud800 cow", "seed": 3, "noise": 0.5, "racing": True}
    assert again.forms["words"].show_draft("typed", None) == ["1\n0", "0\n1"]
    assert again.shell == owner.shell
    assert list(again.shelf) == list(owner.shelf)
    assert again.shelf.last_used_first() == owner.shelf.last_used_first()
    assert again.shelf.last_used_first()[0].fingerprints == {"learned"}
    assert_same(again.pins[0].snapshot, owner.pins[0].snapshot)
    assert_same(again.reopened["playground"].snapshot, owner.pins[0].snapshot)
    assert (again.pins[0].file, again.reopened["playground"].file) == ("", "run.statelab")
    assert again.run_names[again.pins[0]] == "Mine"
    assert tab_copy.parts(again).keys() == tab_copy.parts(owner).keys()


def test_a_missing_or_damaged_part_is_named_and_the_rest_comes_back(owner):
    handed = copy_of(owner)
    _, second_file, pinned, _ = tab_copy.parts(owner)
    del handed[second_file]
    handed[pinned] = handed[pinned][:-40]
    again = restored(handed)
    assert again.notice == "Your work is back, except for the data set b.csv; Mine."
    assert ([data_set.name for data_set in again.shelf], list(again.reopened)) == (["a.csv"], ["playground"])


def test_new_data_is_not_copied_and_its_loss_is_named():
    visitor = Visitor()
    visitor.new_data["classifier"] = NewData(upload("new.csv", "text\nsecret\n"))
    assert b"secret" not in b"".join(copy_of(visitor).values())
    notice = restored(copy_of(visitor)).notice
    assert notice == "Your work is back, except for the new data that you gave a model (new.csv)."
    assert tab_copy.in_numbers(visitor) == "the new data that you gave a model"


@pytest.mark.parametrize("change", [{"version": 2}, {"forms": {"words": {"drafts": 3}}}, {"pins": [None]}])
def test_an_index_that_cannot_be_read_starts_the_tab_afresh(owner, change):
    index = json.loads(tab_copy.index(owner)) | change
    again = restored({tab_copy.INDEX: json.dumps(index).encode()})
    assert "started afresh" in again.notice
    assert (again.forms, len(again.shelf)) == ({}, 0)


def test_a_part_goes_only_to_its_own_tab_and_comes_only_when_asked_for(owner, monkeypatch, limit_runs):
    monkeypatch.setattr(visitors, "_visitors", {owner.token: owner})
    limit_runs(10)
    stranger, returning = visitors.admit(), visitors.admit("k" * 32)
    part = next(iter(tab_copy.parts(owner)))

    def request(visitor, name, size=0):
        async def receive():
            return {"type": "http.request", "body": bytes(size)}

        scope = {"type": "http", "path_params": {"token": visitor.token, "part": name}}
        return Request(scope | {"headers": [(b"content-length", b"%d" % size)]}, receive)

    def put(visitor, name, size):
        return asyncio.run(copies.take(request(visitor, name, size))).status_code

    assert copies.send(request(owner, part)).headers["cache-control"] == "no-store"
    assert copies.send(request(stranger, part)).status_code == 404
    assert [put(owner, "a", 6), put(returning, "a", 6), put(returning, "b", 6)] == [404, 204, 413]
    assert returning.handed_back == {"a": bytes(6)}
    assert visitors.admit("short").token != "short"


def test_typed_text_is_never_pushed_out_by_what_replaces_it():
    form = Form()
    for text in ("01\n10", "001\n100", "1\n1", "01\n10"):
        earlier = form.show_draft("typed", text)
    assert earlier == ["1\n1", "001\n100"]


def test_a_classs_answers_are_counted_come_back_or_are_named_and_go_with_the_other_data():
    visitor, files = Visitor(), (upload("a.txt", "1*"), upload("b.txt", "0*1"))
    visitor.shelf.add_class_work(files[:1])
    visitor.shelf.add_class_work(files)
    assert (visitor.shelf.size, visitor.has_data, tab_copy.in_numbers(visitor)) == (5, True, "2 answer files")

    index = {tab_copy.INDEX: tab_copy.index(visitor).encode()}
    parts = {name: tab_copy.content(part) for name, part in tab_copy.parts(visitor).items()}
    tab_copy.restore(back := Visitor(), parts | index)
    assert (back.shelf.class_work.files, back.notice) == (files, "")
    tab_copy.restore(without := Visitor(), index)
    assert without.notice == "Your work is back, except for the class's answers."

    visitor.forget_data()
    assert not visitor.has_data
