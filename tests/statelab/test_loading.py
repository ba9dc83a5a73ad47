"""A command loads only what it uses. Each runs in a process of its own, after one that has filled the caches."""

import ast
import json
import os
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from statelab.learners import LEARNERS
from tests.support import as_csv, topical_corpus

ROOT = Path(__file__).parent.parent.parent
LISTING = """
import atexit, pathlib, sys
atexit.register(lambda: pathlib.Path("loaded").write_text(" ".join(sys.modules)))
from statelab.cli import main
main()
"""
NEVER = "pandas streamlit plotly matplotlib optuna dask graphviz chardet statelab.experiments statelab.replay.scenes"
NOT_FOR_TSETLIN = "jax scipy.linalg scipy.special numba.np.arraymath engines.fsm.reading statelab.learners.fsm"


def run(folder, script, *words):
    command, settings = [sys.executable, "-c", script, *words], os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.run(command, cwd=folder, env=settings, capture_output=True, text=True, check=True).stdout


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("commands")
    (folder / "topics.csv").write_text(as_csv(topical_corpus()))
    (folder / "line.txt").write_text("the cow is in the field\n")
    (folder / "input.txt").write_text("0110\n")
    run(folder, LISTING, "tm", "train", "topics.csv", "--epochs", "1", "--out", "topics.statelab")
    return folder


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "unused"),
    [
        ("--help", "numpy rich statelab.learners.learner"),
        ("tm train --help", "scipy numba pyarrow statelab.learners.fsm"),
        ("corpus inspect topics.csv", "scipy numba statelab.learners.classifier"),
        ("fsm diff builtin:tomita-3 builtin:tomita-3", "jax numba scipy pyarrow statelab.learners.classifier"),
        ("fsm predict builtin:tomita-3 input.txt", "jax numba scipy duckdb statelab.learners.classifier"),
        ("fsm learn task:1", "optax pyarrow sklearn scipy.linalg engines.tsetlin statelab.figures.fsm"),
        ("tm train builtin:iris", f"{NOT_FOR_TSETLIN} sklearn pyarrow scipy.optimize"),
        ("tm predict topics.statelab line.txt", f"{NOT_FOR_TSETLIN} sklearn duckdb rich statelab.figures.tsetlin"),
    ],
    ids=lambda words: words.split(" builtin")[0][:16],
)
def test_a_command_leaves_alone_what_it_does_not_use(folder, command, unused):
    for _ in range(2):
        run(folder, LISTING, *command.split())
    assert set((folder / "loaded").read_text().split()) & {*NEVER.split(), *unused.split()} == set()


@pytest.mark.slow
def test_a_command_that_needs_pandas_gets_it(folder):
    rows = [f"s{row // 6},0{1 + row // 6}/03/2021 10:0{5 - row % 6},{'abc'[row % 3]}" for row in range(48)]
    (folder / "log.csv").write_text("\n".join(["session,time,event", *rows]).replace("/03/2021", " March 2021"))
    run(folder, LISTING, "fsm", "model", "log.csv", "--steps", "1")
    assert "pandas" in (folder / "loaded").read_text().split()


@pytest.mark.slow
def test_a_command_reads_times_in_nanoseconds(folder):
    """Arrow needs pandas for those."""
    times = pa.array(range(10**18, 10**18 + 40), pa.timestamp("ns"))
    texts, labels = [f"the cow number {row} is in the field" for row in range(40)], ["farm", "sea"] * 20
    pq.write_table(pa.table({"text": texts, "label": labels, "time": times}), folder / "timed.parquet")
    assert json.loads(run(folder, LISTING, "corpus", "inspect", "timed.parquet", "--json"))["documents"] == 40


@pytest.mark.slow
def test_only_these_import_pandas_which_commands_hide():
    """Code that a command can reach must call `show_pandas` first."""

    def imports_it(path):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
        names += [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
        return any(name.partition(".")[0] == "pandas" for name in names)

    paths = [path for package in ("engines", "statelab") for path in (ROOT / package).rglob("*.py")]
    found = {path.name for path in paths if not {"api", "web"} & set(path.relative_to(ROOT).parts) and imports_it(path)}
    assert found == {"sessions.py", "transformer.py"}


@pytest.mark.slow
def test_importing_statelab_loads_nothing_else(tmp_path):
    loaded = run(tmp_path, "import sys, statelab; print(*sys.modules)").split()
    assert [name for name in loaded if name.startswith(("numpy", "engines", "statelab."))] == []


def test_what_is_listed_of_a_learner_is_true_of_it():
    listed = [(command, name) for command, names in LEARNERS.by_command().items() for name in names]
    assert listed == [(learner.command, learner.name) for learner in LEARNERS.values()]
