"""Batches on a Dask cluster on loopback, whose workers come and go."""

import os
import time
from collections import deque

import numpy as np
import pytest
from distributed import Client, LocalCluster

from engines.errors import InputError
from engines.stream import last, snapshots
from engines.tsetlin.config import VectorsConfig
from statelab.learners import CLASSIFIER
from statelab.search.plan import Effort, Search
from statelab.sweeps.backends import run_queue
from statelab.sweeps.embedding import embed
from statelab.sweeps.grid import Sweep
from tests.support import worker_of

ANY_PORT = "127.0.0.1:0"


@pytest.fixture(scope="module")
def cluster():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": ANY_PORT}
    with LocalCluster(**options) as running, Client(running, set_as_default=False) as client:
        yield running, client


def kill_every_worker(client):
    """Their nannies then start new ones, which join late and hold nothing."""
    for pid in client.run(os.getpid).values():
        os.kill(pid, 9)


def test_a_sweep_and_a_search_give_the_same_results_though_every_worker_dies(cluster, corpus_file, corpus):
    running, client = cluster
    spec, config = CLASSIFIER.for_data([str(corpus_file)], {})[1], VectorsConfig(most_frequent=6, rounds=100)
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


def test_a_worker_that_joins_late_gets_work(cluster):
    running, client = cluster
    client.wait_for_workers(2)
    early, seen = set(client.run(os.getpid).values()), set()
    waiting, deadline = deque(enumerate([0.05] * 4)), time.monotonic() + 120
    for key, pid in snapshots(run_queue(worker_of, bytes(20_000_000), waiting, running.scheduler_address)):
        if not seen:
            running.scale(3)
        seen.add(pid)
        if seen <= early and time.monotonic() < deadline:
            waiting.append((key, 0.05))
    assert seen - early


def test_a_scheduler_without_workers_is_reported(monkeypatch):
    monkeypatch.setattr("statelab.sweeps.cluster._PATIENCE", 0.1)
    with (
        LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=ANY_PORT) as empty,
        pytest.raises(InputError, match="no workers"),
    ):
        last(run_queue(worker_of, None, deque([(0, 0)]), empty.scheduler_address))
