import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from engines.errors import InputError
from engines.fsm.examples.sample import SampleConfig
from engines.fsm.examples.tasks import TASKS
from engines.fsm.trace_files import TraceOptions
from engines.stream import last, snapshots
from engines.tables.builtin import iris
from engines.text.artificial import ArtificialConfig
from engines.text.reading.reader import CorpusOptions
from statelab import saved
from statelab.data.corpora import REVIEWS, ArtificialCorpus, CorpusFiles, WithTestSet
from statelab.data.files import File
from statelab.data.machines import Walks
from statelab.data.tables import BuiltInTable
from statelab.data.traces import PostTask, TraceFiles, TypedExamples, WithExamples
from statelab.learners import LEARNERS
from statelab.learners.learner import Result
from statelab.saved.migrations import VERSION, migrate
from tests.support import assert_same

FIXTURES = Path(__file__).parent.parent / "fixtures"
RUNS = [
    ("fsm", {"recipe": "post", "restarts": 1, "steps": 60}),
    ("fsm", {"recipe": "post", "restarts": 300, "first_restart": 5}),
    ("fsm", {"steps": 100}),
    ("autoencoder", {"word": "ship", "window": 2, "rounds": 300, "validation": 0.2}),
    ("classifier", {"s": 3, "epochs": 4, "clauses": 10, "clause_drop": 0.3, "average": 3, "validation": 0.1}),
    ("classifier", {"s": 3, "epochs": 3, "clauses": 10, "coalesced": True, "N": 500}),
    ("classifier", {"epochs": 9, "clauses": 10, "average": 3, "spacing": 3, "balance": True}),
    ("patterns", {"epochs": 12, "clauses": 10, "weighted": False}),
]


def through_a_file(name, snapshot):
    spec = {"fsm": PostTask(9), "patterns": BuiltInTable("iris")}.get(name, REVIEWS)
    return saved.load(io.BytesIO(saved.to_bytes(Result(LEARNERS[name], spec, "", snapshot))), "x").snapshot


@pytest.mark.slow
@pytest.mark.parametrize(("name", "settings"), RUNS, ids=str)
def test_save_load_and_continue_equals_an_uninterrupted_run_at_any_thread_count(corpus, name, settings):
    learner, data = LEARNERS[name], {"fsm": TASKS[9].traces, "patterns": iris()}.get(name, corpus)
    config = learner.config.from_settings(settings)
    whole = list(snapshots(learner.train(data, config, threads=3)))
    assert [snapshot.done for snapshot in whole] == [False] * (len(whole) - 1) + [True]
    assert_same(last(learner.train(data, config, threads=1)), whole[-1])
    for at in {0, len(whole) // 3, len(whole) // 2, len(whole) - 2}:
        reopened = through_a_file(name, whole[at])
        assert_same(reopened, whole[at])
        assert_same(last(learner.train(data, config, reopened)), whole[-1])


def opened(name):
    return saved.load(io.BytesIO((FIXTURES / f"v1-{name}.statelab").read_bytes()), name)


def test_version_1_files_open_and_predict():
    assert opened("fsm").snapshot.machine.answer(tuple("1111")) == tuple("1010")
    assert opened("autoencoder").snapshot.context(1)[0][0] in (
        "wave",
        "sail",
        "salt",
        "tide",
        "harbour",
        "anchor",
        "gull",
    )
    assert opened("classifier").snapshot.predict(["cow barn hay", "ship sail tide"]) == ["farm", "sea"]


@pytest.mark.parametrize("name", ["fsm", "autoencoder", "classifier"])
def test_version_1_files_resume(corpus, name):
    result, data = opened(name), TASKS[0].traces if name == "fsm" else corpus
    assert result.fingerprint == data.fingerprint
    assert not result.snapshot.done
    assert last(result.learner.train(data, result.snapshot.config, result.snapshot)).done


OPTIONS = CorpusOptions(encoding="cp1252", text_column="text")
POST, SMALL = "--recipe post --states 3 --steps 20 --restarts 1", "--preset quick --clauses 4 --epochs 1 --features 20"
# Fixture → its data, and the command that the release which wrote it showed.
VERSION_1 = {
    "typed": (TypedExamples("0101\n0100"), f"statelab fsm learn --examples '0101\n0100' {POST}"),
    "task-and-examples": (
        WithExamples(PostTask(3), "01\n01"),
        f"statelab fsm learn task:3 --examples '01\n01' {POST}",
    ),
    "trace-files": (
        WithExamples(TraceFiles((File("door.txt"),), TraceOptions(symbols="word")), "open open\nok no"),
        f"statelab fsm learn door.txt --symbols word --examples 'open open\nok no' {POST}",
    ),
    "walks": (
        Walks((File("third.dot"),), SampleConfig(traces=6, length=8, noise=0.1, seed=3)),
        "statelab fsm sample third.dot --traces 6 --length 8 --noise 0.1 --seed 3 --out walks.jsonl"
        f" && statelab fsm learn walks.jsonl {POST}",
    ),
    "corpus-files": (
        WithTestSet(CorpusFiles((File("topics.csv"),), OPTIONS), CorpusFiles((File("held.csv"),), OPTIONS)),
        f"statelab tm train topics.csv --encoding cp1252 --text-column text --test held.csv {SMALL}",
    ),
    "artificial": (
        ArtificialCorpus(ArtificialConfig(examples=40, planted=3)),
        f"statelab tm train builtin:artificial:examples=40,planted=3 {SMALL}",
    ),
    "reviews": (REVIEWS, "statelab tm embed builtin:reviews --word film --clauses 2 --rounds 5 --vocabulary 20"),
}


@pytest.mark.parametrize("name", VERSION_1)
def test_version_1_files_name_the_same_data_and_still_do_when_saved_again(name):
    old = opened(name)
    new = saved.load(io.BytesIO(saved.to_bytes(old)), name)
    assert (old.spec, old.command) == (new.spec, new.command) == VERSION_1[name]
    assert_same(new.snapshot, old.snapshot)


@pytest.mark.parametrize("name", ["typed", "task-and-examples", "artificial"])
def test_a_version_1_file_that_needs_no_other_gives_the_data_it_learned_from(name):
    result = opened(name)
    assert result.spec.load().fingerprint == result.fingerprint


def test_a_saved_run_holds_a_files_name_and_neither_its_folder_nor_its_content(corpus_file):
    learner = LEARNERS["classifier"]
    result = Result(learner, learner.data.parse([str(corpus_file)], {}), "", opened("classifier").snapshot)
    manifest = json.loads(zipfile.ZipFile(io.BytesIO(saved.to_bytes(result))).read("run.json"))
    assert (manifest["version"], manifest["data"]["files"]) == (VERSION, [{"name": "topics.csv"}])
    with pytest.raises(InputError, match=r"needs the file topics\.csv"):
        result.spec.load()


def with_data(data):
    return altered(lambda manifest: manifest.update(migrate(manifest), version=2, data=data))


def altered(change=None, **members):
    with (
        zipfile.ZipFile(FIXTURES / "v1-classifier.statelab") as original,
        zipfile.ZipFile(file := io.BytesIO(), "w") as copy,
    ):
        manifest = json.loads(original.read("run.json"))
        if change:
            change(manifest)
        contents = {name: original.read(name) for name in original.namelist()} | {"run.json": json.dumps(manifest)}
        for name, content in (contents | {f"snapshot.{key}.npy": value for key, value in members.items()}).items():
            copy.writestr(name, content)
    return file.getvalue()


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b"hello", "damaged or is not a Statelab run"),
        (lambda: altered()[:-300], "damaged"),
        (lambda: altered(lambda manifest: manifest.update(version=VERSION + 1)), "newer Statelab"),
        (lambda: altered(lambda manifest: manifest["snapshot"]["terms"].pop()), "damaged"),
        (lambda: altered(lambda manifest: manifest["snapshot"].update(step="x")), "damaged"),
        (lambda: altered(lambda manifest: manifest["snapshot"].update(step=-5)), "damaged"),
        (lambda: altered(lambda manifest: manifest["snapshot"]["config"].update(T=0)), "Margin T"),
        (lambda: with_data({"type": "task", "number": 0}), "damaged"),
        (lambda: with_data({"type": "built in", "key": "poems"}), "no corpus"),
        (lambda: with_data({"type": "corpus files", "files": [{"name": "a", "path": "a"}]}), "damaged"),
        (lambda: altered(weights=npy(np.array([print], object))), "damaged"),
        (lambda: altered(weights=npy(np.zeros(3, np.int32)).replace(b"(3,)", b"(9,)")), "not the size it claims"),
    ],
)
def test_a_bad_file_is_refused(content, cause):
    with pytest.raises(InputError, match=cause):
        saved.load(io.BytesIO(content()), "run")


def test_an_oversized_file_is_refused(limit_runs):
    limit_runs(1000)
    with pytest.raises(InputError, match="over the limit"):
        opened("classifier")
