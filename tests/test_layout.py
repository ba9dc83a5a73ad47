import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def imported(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.split(".")[0]


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [
        ("engines", {"streamlit", "plotly", "statelab", "pages"}),
        ("statelab/figures", {"streamlit"}),
        ("statelab", {"pages", "benchmarks"}),
        ("pages", {"numpy", "jax", "numba", "scipy", "sklearn"}),
    ],
)
def test_imports_point_one_way(folder, forbidden):
    assert not forbidden & set(imported(folder))


def test_a_training_page_can_be_drawn_before_an_engine_has_loaded():
    views = "statelab.web.machine_views, statelab.web.machine_tabs, statelab.web.tsetlin_views"
    script = f"import sys, {views}, statelab.web.corpus_picker; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"jax", "numba", "scipy", "sklearn", "pandas"} & set(loaded)
