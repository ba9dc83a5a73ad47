import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from engines import limits
from engines.errors import InputError
from engines.fsm.tasks import TASKS
from engines.stream import last, snapshots
from statelab import saved, storage
from statelab.learners import LEARNERS, Result
from statelab.sources import Origin
from tests.support import assert_same

FIXTURES = Path(__file__).parent.parent / "fixtures"
RUNS = [
    ("fsm", {"recipe": "post", "restarts": 1, "steps": 60}),
    ("fsm", {"recipe": "post", "restarts": 300, "first_restart": 5}),
    ("fsm", {"steps": 100}),
    ("autoencoder", {"word": "ship", "window": 2, "rounds": 300, "validation": 0.2}),
    ("classifier", {"s": 3, "epochs": 4, "clauses": 10, "clause_drop": 0.3, "average": 3, "validation": 0.1}),
    ("classifier", {"s": 3, "epochs": 3, "clauses": 10, "coalesced": True, "N": 500}),
]


def through_a_file(name, snapshot):
    return saved.load(io.BytesIO(saved.to_bytes(Result(LEARNERS[name], Origin(("x",)), "", snapshot))), "x").snapshot


@pytest.mark.parametrize(("name", "settings"), RUNS, ids=str)
def test_save_load_and_continue_equals_an_uninterrupted_run_at_any_thread_count(corpus, name, settings):
    learner, data = LEARNERS[name], TASKS[9].traces if name == "fsm" else corpus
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


@pytest.mark.parametrize("name", LEARNERS)
def test_version_1_files_resume(corpus, name):
    result, data = opened(name), TASKS[0].traces if name == "fsm" else corpus
    assert result.fingerprint == data.fingerprint
    assert not result.snapshot.done
    assert last(result.learner.train(data, result.snapshot.config, result.snapshot)).done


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
        (lambda: altered(lambda manifest: manifest.update(version=2)), "newer Statelab"),
        (lambda: altered(lambda manifest: manifest["snapshot"]["terms"].pop()), "damaged"),
        (lambda: altered(lambda manifest: manifest["snapshot"].update(step="x")), "damaged"),
        (lambda: altered(lambda manifest: manifest["snapshot"].update(step=-5)), "damaged"),
        (lambda: altered(lambda manifest: manifest["snapshot"]["config"].update(T=0)), "Margin T"),
        (lambda: altered(weights=npy(np.array([print], object))), "damaged"),
        (lambda: altered(weights=npy(np.zeros(3, np.int32)).replace(b"(3,)", b"(9,)")), "not the size it claims"),
    ],
)
def test_a_bad_file_is_refused(content, cause):
    with pytest.raises(InputError, match=cause):
        saved.load(io.BytesIO(content()), "run")


def test_an_oversized_file_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "RUN_BYTES", 1000)
    with pytest.raises(InputError, match="over the limit"):
        opened("classifier")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    storage.write(path := tmp_path / "run", b"old")
    with pytest.raises(KeyboardInterrupt), storage.atomically(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("run", b"old")]
