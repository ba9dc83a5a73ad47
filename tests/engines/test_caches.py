import gc
import os
import pickle
import shutil
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from engines.runtime.cache import on_disk
from engines.runtime.memo import Memo
from engines.runtime.numba_internals import if_known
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


@pytest.mark.parametrize("place", [0, 200, 40_000])
def test_an_entry_with_zeroed_bytes_is_made_again(tmp_path, monkeypatch, place):
    monkeypatch.setenv("STATELAB_CACHE", str(tmp_path))
    on_disk("key", lambda: np.ones(10_000))
    (entry,) = tmp_path.glob("corpora/*")
    with entry.open("r+b") as file:
        file.seek(place)
        file.write(bytes(4096))
    assert on_disk("key", lambda: np.ones(10_000)).all()
    assert on_disk("key", never).all()


def test_one_entry_does_not_pass_for_another(tmp_path, monkeypatch):
    monkeypatch.setenv("STATELAB_CACHE", str(tmp_path))
    for key in "ab":
        on_disk(key, key.upper)
    shutil.copy(*tmp_path.glob("corpora/*"))
    assert [on_disk(key, key.upper) for key in "ab"] == ["A", "B"]


def test_a_full_disk_or_an_impossible_folder_costs_only_time(tmp_path, monkeypatch):
    monkeypatch.setenv("STATELAB_CACHE", str(tmp_path))
    with disk_full_after(10):
        assert on_disk("key", lambda: "first" * 9) == "first" * 9
    assert list(tmp_path.glob("corpora/*")) == []
    (tmp_path / "file").touch()
    monkeypatch.setenv("STATELAB_CACHE", str(tmp_path / "file"))
    assert on_disk("key", lambda: "second") == "second"


INNER = """
from engines.runtime.compiling import kernel

@kernel(inline="always")
def inner():
    return {}
"""
OUTER = """
from engines.runtime.compiling import kernel
from inner import inner

@kernel()
def outer():
    return inner()
"""


@pytest.fixture
def run_kernel(tmp_path):
    """Gives a kernel's value in a new process, and whether its code came from the disk."""
    (tmp_path / "inner.py").write_text(INNER.format(1))
    (tmp_path / "outer.py").write_text(OUTER)

    def run(first="pass", **variables):
        script = (
            f"import sys; sys.path.append({str(tmp_path)!r}); {first}; from outer import outer;"
            "print(outer(), 'cached' if outer.stats.cache_hits else 'compiled')"
        )
        variables = os.environ | {"STATELAB_CACHE": str(tmp_path / "cache"), "NUMBA_CACHE_DIR": ""} | variables
        return subprocess.check_output([sys.executable, "-B", "-c", script], text=True, cwd=ROOT, env=variables).strip()

    return run


@pytest.mark.slow
def test_a_kernel_is_cached_until_a_file_that_it_inlines_changes(run_kernel, tmp_path):
    assert [run_kernel(), run_kernel()] == ["1 compiled", "1 cached"]
    (tmp_path / "inner.py").write_text(INNER.format(2))
    with disk_full_after(1000):
        assert run_kernel() == "2 compiled"
    assert run_kernel() == "2 compiled"
    assert len(list(tmp_path.rglob("*.nbc"))) == 1


@pytest.mark.slow
def test_a_damaged_kernel_is_compiled_again_even_if_its_file_still_unpickles(run_kernel, tmp_path):
    value = 0x1122334455667788
    (tmp_path / "inner.py").write_text(INNER.format(value))
    run_kernel()
    (entry,) = tmp_path.rglob("*.nbc")
    whole = entry.read_bytes()
    other_constant = whole.replace(value.to_bytes(8, sys.byteorder), bytes(8))
    other_name = whole.replace(b"outer", b"OUTER")
    for damaged in {other_constant, other_name, whole[:40]} - {whole}:  # some processors split a constant
        entry.write_bytes(damaged)
        assert run_kernel() == f"{value} compiled"
    assert run_kernel() == f"{value} cached"


@pytest.mark.slow
def test_kernels_are_kept_in_the_cache_folder_unless_numba_is_given_its_own(run_kernel, tmp_path):
    run_kernel()
    run_kernel(NUMBA_CACHE_DIR=str(tmp_path / "own"))
    assert sorted(path.relative_to(tmp_path).parts[0] for path in tmp_path.rglob("*.nbc")) == ["cache", "own"]


@pytest.mark.slow
def test_a_kernel_runs_with_nowhere_to_write(run_kernel, tmp_path):
    """Not even an administrator can make a folder where a file is."""
    (blocked := tmp_path / "__pycache__").touch()
    home = {"HOME": str(blocked), "XDG_CACHE_HOME": str(blocked)}
    assert run_kernel(STATELAB_CACHE="", **home) == "1 compiled"
    assert [run_kernel(**home), run_kernel(**home)] == ["1 compiled", "1 cached"]


@pytest.mark.slow
def test_a_kernel_never_tries_a_folder_with_tempfile(run_kernel):
    """On Windows that takes hours if the folder refuses."""
    assert run_kernel("import tempfile; tempfile.TemporaryFile = None") == "1 compiled"


@pytest.mark.slow
@pytest.mark.parametrize(
    "change",
    [
        "del numba.core.compiler.CompileResult._rebuild",
        "numba.core.compiler.CompileResult._rebuild = lambda: None",
        "del numba.core.compiler.CompileResult._rebuild, numba.core.compiler.CompileResult._reduce",
        "numba.core.dispatcher.NullCache = type('Closed', (numba.core.caching.NullCache,), {'__setattr__': None})",
    ],
)
def test_a_kernel_still_runs_if_numbas_private_parts_change(run_kernel, change):
    run_kernel()
    assert run_kernel(f"import numba; {change}") == "1 compiled"


VARIED = """
import sys
import numpy as np
from engines.runtime.compiling import kernel

@kernel()
def varied(room):
    room[:] = np.sort(np.array([9.0, 4.0])) ** 0.5
    return [{"a": 1, "b": 2}[key] for key in "ba"], list(room)

@kernel()
def later():
    return varied(np.zeros(2))

try:
    print(varied(np.zeros(2)))
    varied(np.zeros(3))
except ValueError as error:
    print(error)
if sys.argv[1:]:
    print("the compiler" if "numba.np.arrayobj" in sys.modules else "no compiler", later())
"""


@pytest.mark.slow
def test_a_kernel_from_the_disk_needs_no_compiler_to_work_or_to_fail_and_a_new_one_can_call_it(tmp_path):
    (script := tmp_path / "varied.py").write_text(VARIED)
    variables = os.environ | {"STATELAB_CACHE": str(tmp_path), "NUMBA_CACHE_DIR": "", "PYTHONPATH": str(ROOT)}
    compiled, loaded = (
        subprocess.check_output([sys.executable, "-B", script, *words], text=True, env=variables).splitlines()
        for words in ([], ["later"])
    )
    assert compiled[0] == "([2, 1], [2.0, 3.0])"
    assert "cannot assign" in compiled[1]
    assert loaded == [*compiled, f"no compiler {compiled[0]}"]


def test_an_option_that_numba_has_dropped_is_left_out():
    assert if_known(_nrt=False, no_cfunc_wrapper=True, dropped=True) == {"_nrt": False, "no_cfunc_wrapper": True}


COMPILING = """
import pathlib, sys, jax
from engines.runtime import jax_cache

jax_cache.keep_in(pathlib.Path(sys.argv[1]))
jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
events = []
jax.monitoring.register_event_listener(events.append)
print(jax.jit(lambda x: 2 * x)(21), "cached" if "/jax/compilation_cache/cache_hits" in events else "compiled")
"""


@pytest.mark.slow
def test_jax_keeps_no_entry_on_a_full_disk_and_replaces_a_damaged_one(tmp_path):
    def run():
        command = [sys.executable, "-B", "-W", "error::UserWarning", "-c", COMPILING, tmp_path]
        return subprocess.check_output(command, text=True, cwd=ROOT).strip()

    with disk_full_after(40):
        assert run() == "42 compiled"
    assert list(tmp_path.iterdir()) == []
    assert run() == "42 compiled"
    (entry,) = tmp_path.iterdir()
    entry.write_bytes(entry.read_bytes()[:40])
    assert [run(), run()] == ["42 compiled", "42 cached"]
    entry.write_bytes(entry.read_bytes()[:100] + bytes(100) + entry.read_bytes()[200:])
    assert [run(), run()] == ["42 compiled", "42 cached"]


@pytest.mark.slow
def test_jax_uses_its_own_store_if_its_private_module_has_moved(tmp_path):
    moved = "del jax._src.compilation_cache; sys.modules['jax._src.compilation_cache'] = None\njax_cache.keep_in"
    command = [sys.executable, "-B", "-c", COMPILING.replace("jax_cache.keep_in", moved), tmp_path]
    outputs = [subprocess.check_output(command, text=True, cwd=ROOT).strip() for _ in range(2)]
    assert outputs == ["42 compiled", "42 cached"]


KEEPING = """
import pathlib, sys, jax
from engines.runtime import jax_cache

def compile_():
    print("compiled", end=" ")
    return jax.jit(lambda x: 2 * x).lower(1).compile()

def double():
    print(jax_cache.compiled_once("double", pathlib.Path(sys.argv[1], "gradient"), compile_)(21), end=" ")

double()
"""


def run_keeping(folder, script=KEEPING, **settings):
    settings = os.environ | {"STATELAB_CACHE": str(folder)} | settings
    command = [sys.executable, "-B", "-c", script, folder]
    return subprocess.check_output(command, text=True, cwd=ROOT, env=settings).strip()


@pytest.mark.slow
def test_a_whole_function_is_kept_until_its_source_changes(tmp_path):
    run = partial(run_keeping, tmp_path)
    run(JAX_COMPILATION_CACHE_DIR=str(tmp_path / "jax"))
    assert list((tmp_path / "executables").iterdir()) == [], "what JAX's own cache may have given cannot be kept"
    assert [run(), run()] == ["compiled 42", "42"]
    (tmp_path / "constants.py").write_text("x = 1")
    assert run() == "compiled 42"


@pytest.mark.slow
def test_a_whole_function_is_not_used_under_other_settings_or_on_another_device(tmp_path):
    changes = ["enable_x64(True)", "default_matmul_precision('bfloat16')", "default_device(jax.devices()[1])"]
    script = "\n".join([KEEPING, *(f"with jax.{change}: double()" for change in changes)])
    assert run_keeping(tmp_path, script, JAX_NUM_CPU_DEVICES="2") == " ".join(["compiled 42"] * 4)
    assert run_keeping(tmp_path, script, JAX_NUM_CPU_DEVICES="2") == "42 42 42 42"
