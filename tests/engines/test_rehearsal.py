import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from engines.runtime import rehearsal

ROOT = Path(__file__).parents[2]

KERNELS = """
import os, signal, time
from engines.runtime.compiling import kernel, kernel_part

@kernel_part
def doubled(number):
    return 2 * number

@kernel()
def answer():
    return doubled(21)

def works():
    answer()

def fails():
    raise ValueError

def is_killed():
    os.kill(os.getpid(), signal.SIGTERM)

def hangs():
    time.sleep(600)
"""
SCRIPT = """
import pathlib, sys
sys.path.append(sys.argv[1])
import kernels
from engines.runtime import rehearsal

rehearsal.CORES = 2
each = rehearsal.Rehearsal(pathlib.Path(sys.argv[1]), (sys.argv[2],), getattr(kernels, sys.argv[3]))
each.begin()
print(each.was_needed, kernels.answer(), "cached" if kernels.answer.stats.cache_hits else "compiled")
"""


def output_of(script, cache, *arguments):
    variables = os.environ | {"STATELAB_CACHE": str(cache), "NUMBA_CACHE_DIR": ""}
    command = [sys.executable, "-B", "-c", script, *arguments]
    return subprocess.check_output(command, text=True, cwd=ROOT, env=variables).strip()


@pytest.fixture
def rehearse(tmp_path):
    """Gives whether a rehearsal was begun, the kernel's value, and where its code came from."""
    (tmp_path / "kernels.py").write_text(KERNELS)
    return lambda function, file="kernels.py": output_of(SCRIPT, tmp_path / "cache", tmp_path, file, function)


@pytest.mark.slow
def test_a_kernel_comes_from_the_rehearsal_and_a_failed_one_is_not_tried_again(rehearse, tmp_path):
    assert rehearse("works") == "True 42 cached"
    (tmp_path / "kernels.py").write_text(KERNELS.replace("21", "22"))
    assert [rehearse("fails"), rehearse("fails")] == ["True 44 compiled", "False 44 cached"]


@pytest.mark.slow
def test_a_rehearsal_of_other_files_holds_nothing_up_and_is_stopped_at_the_end(rehearse, tmp_path):
    assert rehearse("hangs", file="other.py") == "True 42 compiled"
    assert list(tmp_path.glob("cache/numba/rehearsal-*")) == []


@pytest.mark.slow
def test_nothing_is_rehearsed_with_nowhere_to_write(rehearse, tmp_path):
    (tmp_path / "cache").touch()
    assert rehearse("works") == "False 42 compiled"


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not tell which signal ended a process")
def test_a_rehearsal_that_a_signal_ended_can_begin_again(rehearse, tmp_path):
    assert rehearse("is_killed") == "True 42 compiled"
    assert list(tmp_path.glob("cache/numba/rehearsal-*")) == []


def test_whoever_waits_for_a_rehearsal_hears_that_it_was_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(rehearsal, "CORES", 2)
    each = rehearsal.Rehearsal(tmp_path, (), time.sleep, (600,))
    each.begin()
    threading.Timer(0.5, each.stop).start()
    assert not each.see_through()
    assert rehearsal.Rehearsal(tmp_path, (), time.sleep, (0,)).see_through()


@pytest.mark.parametrize(("name", "value"), [("frozen", True), ("executable", None), ("executable", "")])
def test_nothing_is_rehearsed_with_no_python_to_start(tmp_path, monkeypatch, name, value):
    monkeypatch.setattr(rehearsal, "CORES", 2)
    monkeypatch.setattr(sys, name, value, raising=False)
    each = rehearsal.Rehearsal(tmp_path, (), print)
    each.begin()
    assert not each.was_needed


FIRST_RUNS = """
from numba.core import event
from engines.stream import last
from engines.runtime import rehearsal
from engines.tsetlin import rehearsals
from statelab.data.corpora import REVIEWS
from statelab.learners import AUTOENCODER, CLASSIFIER
from statelab.web.server.warming import SMALL_CLASSIFIER

rehearsal.CORES = 1
rehearsals.FIRST_CLASSIFIER.prelude()
for each in (rehearsals.FIRST_CLASSIFIER, rehearsals.FIRST_AUTOENCODER):
    each.function(*each.arguments)
with event.install_recorder("numba:compile") as compiling:
    for learner, settings in ((CLASSIFIER, SMALL_CLASSIFIER), (AUTOENCODER, {})):
        last(learner.train(REVIEWS.load(), learner.config(**settings)))
print([happened.data["dispatcher"] for _, happened in compiling.buffer])
"""


@pytest.mark.slow
def test_the_rehearsals_leave_the_opening_examples_nothing_to_compile(tmp_path):
    assert output_of(FIRST_RUNS, tmp_path) == "[]"


WARMING_UP = """
from numba.core import event
from engines.runtime import rehearsal
from statelab.web.server import warming

rehearsal.CORES = 2
with event.install_recorder("numba:compile") as compiling:
    warming._first_frames()
print([happened.data["dispatcher"] for _, happened in compiling.buffer])
"""


@pytest.mark.slow
def test_the_home_pages_warming_compiles_no_kernel_in_the_server(tmp_path):
    assert output_of(WARMING_UP, tmp_path) == "[]"
    assert list(tmp_path.glob("numba/climb.*"))
