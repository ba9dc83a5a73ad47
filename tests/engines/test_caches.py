import gc
import pickle
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from engines.cache import on_disk
from engines.memo import Memo
from tests.support import disk_full_after

ROOT = Path(__file__).parents[2]


def never():
    raise AssertionError("it should have been cached")


def test_a_memo_keeps_what_was_last_asked_for():
    memo = Memo(2)
    for key in "abac":
        memo.get(key, key.upper)
    assert [memo.get("a", never), memo.get("c", never), memo.get("b", lambda: "anew")] == ["A", "C", "anew"]
    assert pickle.loads(pickle.dumps(memo)).get("b", lambda: "empty") == "empty"


def test_a_memo_builds_once_for_many_threads_and_serves_other_keys_meanwhile():
    memo, started, may_finish = Memo(2), threading.Event(), threading.Event()

    def slow():
        started.set()
        may_finish.wait()
        return object()

    with ThreadPoolExecutor(4) as pool:
        results = [pool.submit(memo.get, "slow", slow) for _ in range(4)]
        started.wait()
        memo.get("other", may_finish.set)
    assert len({result.result() for result in results}) == 1


def test_a_failed_build_is_tried_again():
    memo = Memo(1)
    with pytest.raises(ZeroDivisionError):
        memo.get("key", lambda: 1 / 0)
    assert memo.get("key", lambda: 1) == 1


def test_a_memos_values_are_freed_with_it_without_waiting_for_the_collector():
    gc.disable()
    try:
        memo = Memo(1)
        value = weakref.ref(memo.get("key", lambda: np.zeros(1)))
        del memo
        assert value() is None
    finally:
        gc.enable()


def test_a_truncated_entry_on_disk_heals(tmp_path, monkeypatch):
    monkeypatch.setenv("STATELAB_CACHE", str(tmp_path))
    assert on_disk("key", lambda: "first") == on_disk("key", never) == "first"
    (entry,) = tmp_path.glob("corpora/*")
    entry.write_bytes(entry.read_bytes()[:-3])
    assert on_disk("key", lambda: "second") == on_disk("key", never) == "second"


def test_a_full_disk_or_an_impossible_folder_costs_only_time(tmp_path, monkeypatch):
    monkeypatch.setenv("STATELAB_CACHE", str(tmp_path))
    with disk_full_after(10):
        assert on_disk("key", lambda: "first" * 9) == "first" * 9
    assert list(tmp_path.glob("corpora/*")) == []
    (tmp_path / "file").touch()
    monkeypatch.setenv("STATELAB_CACHE", str(tmp_path / "file"))
    assert on_disk("key", lambda: "second") == "second"


INNER = """
from engines.compiling import kernel

@kernel(inline="always")
def inner():
    return {}
"""
OUTER = """
from engines.compiling import kernel
from inner import inner

@kernel()
def outer():
    return inner()
"""


def test_a_kernel_is_cached_until_a_file_that_it_inlines_changes_or_its_cache_is_cut_short(tmp_path):
    def run():
        """The kernel's value in a new process, and whether its code came from the disk."""
        script = (
            f"import sys; sys.path.append({str(tmp_path)!r}); from outer import outer;"
            "print(outer(), 'cached' if outer.stats.cache_hits else 'compiled')"
        )
        return subprocess.check_output([sys.executable, "-B", "-c", script], text=True, cwd=ROOT).strip()

    (tmp_path / "inner.py").write_text(INNER.format(1))
    (tmp_path / "outer.py").write_text(OUTER)
    assert [run(), run()] == ["1 compiled", "1 cached"]
    (tmp_path / "inner.py").write_text(INNER.format(2))
    assert run() == "2 compiled"
    for path in tmp_path.glob("__pycache__/outer*.nb?"):
        path.write_bytes(path.read_bytes()[:40])
    assert [run(), run()] == ["2 compiled", "2 cached"]

    (tmp_path / "inner.py").write_text(INNER.format(3))
    (index,) = tmp_path.glob("__pycache__/outer*.nbi")
    with disk_full_after(index.stat().st_size + 100):  # room for the new index, but not for the code that it names
        assert run() == "3 compiled"
    assert run() == "3 compiled"


COMPILING = """
import pathlib, sys, jax
from engines import jax_cache

jax_cache.keep_in(pathlib.Path(sys.argv[1]))
jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
events = []
jax.monitoring.register_event_listener(events.append)
print(jax.jit(lambda x: 2 * x)(21), "cached" if "/jax/compilation_cache/cache_hits" in events else "compiled")
"""


def test_jax_keeps_no_entry_on_a_full_disk_and_replaces_one_that_was_cut_short(tmp_path):
    def run():
        command = [sys.executable, "-B", "-W", "ignore", "-c", COMPILING, tmp_path]
        return subprocess.check_output(command, text=True, cwd=ROOT).strip()

    with disk_full_after(40):
        assert run() == "42 compiled"
    assert list(tmp_path.iterdir()) == []
    assert run() == "42 compiled"
    (entry,) = tmp_path.iterdir()
    entry.write_bytes(entry.read_bytes()[:40])
    assert [run(), run()] == ["42 compiled", "42 cached"]
