import ast
import graphlib
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for package in ("engines", "statelab", "pages")
    for path in (ROOT / package).rglob("*.py")
}


def imports(module):
    """Every module that it imports anywhere, also inside a function or only for annotations."""
    for node in ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in MODULES else node.module for name in names)


def within(module, package):
    return f"{module}.".startswith(f"{package}.")


@pytest.mark.parametrize(
    ("package", "forbidden"),
    [
        ("engines", {"streamlit", "plotly", "statelab", "pages"}),
        ("statelab", {"pages", "benchmarks"}),
        ("statelab.data", {"streamlit", "statelab.learners", "statelab.figures.experiments", "statelab.web"}),
        ("statelab.learners", {"streamlit", "statelab.experiments", "statelab.cli", "statelab.web"}),
        ("statelab.runs", {"streamlit", "statelab.experiments", "statelab.web"}),
        ("statelab.experiments", {"streamlit", "statelab.runs", "statelab.web"}),
        ("statelab.figures", {"streamlit", "statelab.web"}),
        ("statelab.figures.data_sets", {"statelab.data"}),
        ("statelab.figures.fsm", {"statelab.data"}),
        ("statelab.web.state", {"statelab.web.server", "statelab.web.ui", "statelab.web.views"}),
        ("statelab.web.server", {"statelab.web.ui", "statelab.web.views"}),
        ("statelab.web.ui", {"statelab.web.views"}),
        ("pages", {"numpy", "jax", "numba", "scipy", "sklearn"}),
    ],
)
def test_imports_point_one_way(package, forbidden):
    imported = {name for module in MODULES if within(module, package) for name in imports(module)}
    assert imported
    assert [name for name in imported for other in forbidden if within(name, other)] == []


def test_there_is_no_import_circle():
    graph = {module: set(imports(module)) & MODULES.keys() for module in MODULES}
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(MODULES)


def test_importing_the_dashboard_leaves_the_collector_and_the_threads_alone():
    settings = "(gc.get_threshold(), gc.get_freeze_count(), gc.isenabled(), sys.getswitchinterval())"
    script = f"import gc, sys; before = {settings}; import app, statelab.cli; print(before == {settings})"
    assert subprocess.check_output([sys.executable, "-c", script], text=True, cwd=ROOT).split() == ["True"]


def test_optuna_loads_only_for_a_search():
    script = "import sys, app, statelab.cli, statelab.web.views.experiments.search_view; print('optuna' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True, cwd=ROOT).split() == ["False"]


def test_a_training_page_can_be_drawn_before_an_engine_has_loaded():
    views = "fsm.machine_views fsm.machine_tabs tsetlin.tsetlin_views tsetlin.pattern_views"
    views += " data.data_picker data.table_picker data.trace_picker"
    modules = ", ".join(f"statelab.web.views.{view}" for view in views.split())
    script = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"jax", "numba", "scipy", "sklearn", "pandas"} & set(loaded)


def test_only_the_stored_formats_ask_which_kind_a_machine_is():
    """Their first versions knew only Mealy machines, and name no kind. All other code asks the kind itself."""
    asks = re.compile(r"[!=]= (MEALY|MOORE|ACCEPTOR|\"(mealy|moore|acceptor)\")")
    asking = {module for module, path in MODULES.items() if asks.search(path.read_text(encoding="utf-8"))}
    assert asking == {"engines.fsm.model.codec", "engines.fsm.model.traces", "engines.fsm.formats.machine_json"}


def test_no_folder_holds_more_than_fifteen_modules():
    folders = Counter(path.parent for path in MODULES.values() if path.name != "__init__.py")
    assert [folder for folder, modules in folders.items() if modules > 15] == []


def test_each_class_has_a_name_of_its_own():
    trees = (ast.parse(path.read_text(encoding="utf-8")) for path in MODULES.values())
    names = Counter(node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
