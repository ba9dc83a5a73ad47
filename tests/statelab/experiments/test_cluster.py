"""Batches on a Dask cluster on loopback, whose workers come and go."""

import os
import subprocess
import sys
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import dask
import numpy as np
import pytest
from distributed import Client, LocalCluster

from engines.errors import InputError
from engines.stream import last, snapshots
from engines.text.index import streaming
from engines.text.index.config import IndexConfig
from engines.text.reading.documents import CorpusOptions
from engines.tsetlin.config import VectorsConfig
from statelab.data.corpora import CORPUS
from statelab.experiments.batch.backends import backend_at
from statelab.experiments.batch.cells import Cell, run_cells
from statelab.experiments.embedding import embed
from statelab.experiments.embedding_to_file import embed_to_file, vectors_output
from statelab.experiments.grid import Sweep
from statelab.experiments.indexing import build_index
from statelab.experiments.search import plan
from statelab.experiments.search.plan import Effort, Search
from statelab.learners import CLASSIFIER, PATTERNS
from statelab.learners.commands import for_data
from tests.support import Deadly, worker_of

pytestmark = pytest.mark.slow

ANY_PORT = "127.0.0.1:0"
PATIENT = {"distributed.deploy.lost-worker-timeout": "1h"}  # or a worker that is slow to restart is dropped for good


@pytest.fixture(scope="module")
def cluster():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": ANY_PORT}
    with dask.config.set(PATIENT), LocalCluster(**options) as running, Client(running, set_as_default=False) as client:
        yield running, client


def kill_every_worker(client):
    """Their nannies then start new ones, which join late and hold nothing."""
    for pid in client.run(os.getpid).values():
        os.kill(pid, 9)


def test_a_sweep_and_a_search_give_the_same_results_though_every_worker_dies(cluster, corpus_file, corpus):
    running, client = cluster
    spec, config = for_data(CLASSIFIER, [str(corpus_file)], {})[1], VectorsConfig(most_frequent=6, rounds=100)
    sweep = Sweep.checked(CLASSIFIER, spec, {"epochs": 50}, {"s": [1, 4], "T": [4, 30, 200]}, 3)
    search = Search.checked(CLASSIFIER, spec, {"epochs": 10}, None, Effort(trials=16))

    def interrupted(stream):
        client.wait_for_workers(2)
        for frame in snapshots(stream):
            if frame.step == 2:
                kill_every_worker(client)
        return frame

    address = running.scheduler_address
    assert interrupted(sweep.run(print, None, address)).outcomes == last(sweep.run(print, None)).outcomes
    assert interrupted(search.run(print, scheduler=address)).trials == last(search.run(print)).trials
    vectors = last(embed(corpus, config, address)).vectors
    np.testing.assert_array_equal(vectors.matrix, last(embed(corpus, config)).vectors.matrix)


def test_a_file_of_vectors_is_the_same_on_the_cluster_though_every_worker_dies(cluster, corpus, tmp_path):
    running, client = cluster
    config, here, there = VectorsConfig(most_frequent=84, rounds=100), tmp_path / "a.vectors", tmp_path / "b.vectors"
    last(embed_to_file(corpus, config, vectors_output(here, ())))
    client.wait_for_workers(2)
    stream = embed_to_file(corpus, config, vectors_output(there, ()), running.scheduler_address)
    next(progress for progress in stream if progress.note.startswith("5 of 84"))
    kill_every_worker(client)
    last(stream)
    assert there.read_bytes() == here.read_bytes()


def test_a_worker_that_joins_late_gets_work(cluster):
    running, client = cluster
    client.wait_for_workers(2)
    early, seen = set(client.run(os.getpid).values()), set()
    waiting, deadline = deque(enumerate([0.05] * 4)), time.monotonic() + 120
    for key, pid in snapshots(backend_at(running.scheduler_address)(worker_of, bytes(20_000_000), waiting, None)):
        if not seen:
            running.scale(3)
        seen.add(pid)
        if seen <= early and time.monotonic() < deadline:
            waiting.append((key, 0.05))
    assert seen - early


def test_a_scheduler_without_workers_is_reported(monkeypatch):
    monkeypatch.setattr("statelab.experiments.batch.cluster._PATIENCE", 0.1)
    with (
        LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=ANY_PORT) as empty,
        pytest.raises(InputError, match="no workers"),
    ):
        last(backend_at(empty.scheduler_address)(worker_of, None, deque([(0, 0)]), None))


def test_a_batch_that_loses_its_last_worker_says_so_and_goes_on_when_one_joins(monkeypatch, caplog):
    monkeypatch.setattr("statelab.experiments.batch.cluster._LOOK_AGAIN", 0.05)
    options = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": ANY_PORT}
    with LocalCluster(**options) as running, ThreadPoolExecutor(1) as aside:
        waiting, deadline = deque([(0, 0)]), time.monotonic() + 120
        outcomes = snapshots(backend_at(running.scheduler_address)(worker_of, None, waiting, None))
        _, first_worker = next(outcomes)
        running.scale(0)
        while running.scheduler.workers:
            time.sleep(0.01)
        waiting.append((1, 0))
        rest = aside.submit(list, outcomes)
        while "no workers left" not in caplog.text and time.monotonic() < deadline:
            time.sleep(0.01)
        running.scale(1)
        [(_, second_worker)] = rest.result()
    assert caplog.text.count("no workers left") == 1
    assert second_worker != first_worker


@pytest.fixture(scope="module")
def fragile():
    """One worker, so that other tasks wait on it when it dies. Dask gives up at the first death, to save time."""
    options = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": ANY_PORT}
    settings = {"distributed.scheduler.allowed-failures": 0, **PATIENT}
    with dask.config.set(settings), LocalCluster(**options) as running:
        yield running.scheduler_address


def test_a_cell_that_kills_its_workers_fails_alone(fragile):
    data = {"": PATTERNS.data.parse(["builtin:iris"], {}).load()}
    sound = [Cell(PATTERNS.name, PATTERNS.config(epochs=1, seed=seed)) for seed in range(3)]
    deadly, *others = last(run_cells([Cell(PATTERNS.name, Deadly()), *sound], data, None, fragile)).outcomes
    assert "Every worker that took this run died" in deadly.error
    assert tuple(others) == last(run_cells(sound, data)).outcomes


def test_a_trial_that_kills_its_workers_fails_alone(fragile, monkeypatch):
    search = Search.checked(PATTERNS, PATTERNS.data.parse(["builtin:iris"], {}), {"epochs": 1}, None, Effort(trials=3))
    unharmed = last(search.run(print)).trials

    def run_batch(*arguments, item, run=plan.run_batch, **more):
        def job(number):
            return item(number)._replace(threads=Deadly()) if number == 2 else item(number)

        return run(*arguments, item=job, **more)

    monkeypatch.setattr(plan, "run_batch", run_batch)
    first, second, third = last(search.run(print, scheduler=fragile)).trials
    assert (first, second.settings, third) == (unharmed[0], unharmed[1].settings, unharmed[2])
    assert (second.state, "died" in second.error) == ("failed", True)


def test_work_that_needs_every_item_ends_plainly(fragile):
    with pytest.raises(InputError, match="Every worker that took this run died"):
        last(backend_at(fragile)(worker_of, None, deque([(0, Deadly())]), None))


SCHEDULER = """
import sys
from distributed import LocalCluster

with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, protocol="tcp", host="127.0.0.1",
                  dashboard_address="127.0.0.1:0") as cluster:
    print(cluster.scheduler_address, flush=True)
    sys.stdin.read()
"""


@contextmanager
def python(*words):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, *words], text=True, cwd=Path(__file__).parents[3], **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("end", [subprocess.Popen.kill, lambda process: process.stdin.close()], ids=["killed", "shut"])
def test_a_lost_scheduler_gives_one_message_and_keeps_the_finished_cells(tmp_path, end):
    spec = tmp_path / "sweep.toml"
    spec.write_text('learner = "patterns"\ndata = "builtin:iris"\nseeds = 200\n[vary]\nT = [5]')
    with python("-c", SCHEDULER) as scheduler:
        address = scheduler.stdout.readline().strip()
        with python("-m", "statelab", "sweep", spec, "--out", tmp_path, "--scheduler", address) as sweep:
            while not any(tmp_path.glob("cells/*.json")):
                assert sweep.poll() is None
                time.sleep(0.01)
            end(scheduler)
            _, message = sweep.communicate(timeout=120)
    assert message == f"Error: The Dask scheduler at {address} was lost. Start it again, then run again.\n"
    assert sweep.returncode == 2
    assert any(tmp_path.glob("cells/*.json"))


def test_an_index_is_the_same_though_every_worker_dies(cluster, corpus_file, tmp_path, monkeypatch):
    running, client = cluster
    settings = IndexConfig(), CorpusOptions()
    in_one_piece = last(build_index([corpus_file], tmp_path / "here", *settings)).corpus
    for name in ("PIECE_BYTES", "SMALL_BYTES", "START_BYTES"):
        monkeypatch.setattr(streaming, name, 1000)
    client.wait_for_workers(2)
    parts_at_kill = 0
    for made in build_index([corpus_file], tmp_path / "there", *settings, running.scheduler_address):  # noqa: B007
        if not parts_at_kill and (parts_at_kill := len(list(tmp_path.glob("there/*/*.npz")))):
            kill_every_worker(client)
    assert parts_at_kill == 1
    assert made.corpus.manifest == in_one_piece.manifest

    config = VectorsConfig(most_frequent=3, rounds=100)
    on_the_index = last(embed(made.corpus, config, running.scheduler_address)).vectors
    in_memory = last(embed(CORPUS.parse([str(corpus_file)], {}).load(), config)).vectors
    np.testing.assert_array_equal(on_the_index.matrix, in_memory.matrix)
