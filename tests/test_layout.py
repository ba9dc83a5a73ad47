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


@pytest.mark.slow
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


def test_a_kernel_uses_only_source_that_its_cache_watches():
    """That is its own folder and the one above. After a change elsewhere, its old compiled code would run."""
    used = set()
    for path in MODULES.values():
        body = ast.parse(path.read_text(encoding="utf-8")).body
        ours = [node for node in body if isinstance(node, ast.ImportFrom) and node.module in MODULES]
        origins = {alias.asname or alias.name: MODULES[node.module] for node in ours for alias in node.names}
        for function in body:
            if any(ast.unparse(each).startswith("kernel") for each in getattr(function, "decorator_list", ())):
                names = {node.id for line in function.body for node in ast.walk(line) if isinstance(node, ast.Name)}
                used |= {(path, origins[name]) for name in names & origins.keys()}
    assert used
    assert [(user, source) for user, source in used if source.parent not in user.parents[:2]] == []


# Each file that uses a private part of a library, and the library, whose version requirements.txt must bound.
USES_PRIVATE_PARTS = {
    "engines.runtime.jax_cache": "jax",
    "engines.runtime.numba_internals": "numba",
    "engines.tsetlin.kernels.simd": "numba",
    "engines.fsm.formats.from_regex": None,  # Python's own parser of regular expressions
    "statelab.web.server.sending": "uvicorn",
    "statelab.web.state.streamlit_internals": "streamlit",
}
UNDOCUMENTED = ("numba.core", "streamlit.runtime", "streamlit.cli_util", "streamlit.web")
PUBLIC = {"_asdict", "_fields", "_make", "_replace", "_repr_mimebundle_", "_exit"}  # of named tuples, IPython and os


def uses_a_private_part(source):
    """An import, or an attribute of anything but `self`, that has an underscore and is not the file's own."""
    nodes = list(ast.walk(ast.parse(source)))
    paths = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    paths += [f"{node.module}.{each.name}" for node in nodes if isinstance(node, ast.ImportFrom) for each in node.names]
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    own = {node.attr for node in attributes if ast.unparse(node.value) in ("self", "cls", "super()")}
    own |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    own |= {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    names = {name for path in paths for name in path.split(".")} | {node.attr for node in attributes} - own - PUBLIC
    has_underscore = any(re.fullmatch(r"_[^_].*|__self__", name) for name in names)
    used = [*paths, *map(ast.unparse, attributes)]
    return has_underscore or any(within(path, part) for path in used for part in UNDOCUMENTED)


@pytest.mark.parametrize(
    "source", ["import a._b", "from a import _b", "from a._b import c", "a.b()._c", "from streamlit import runtime"]
)
def test_a_private_part_is_recognised(source):
    assert uses_a_private_part(source)


@pytest.mark.slow
def test_only_the_listed_files_use_private_parts_and_those_libraries_are_bounded():
    found = {module for module, path in MODULES.items() if uses_a_private_part(path.read_text(encoding="utf-8"))}
    assert found == USES_PRIVATE_PARTS.keys()
    bounded = re.findall(r"^(\w+)>=[\d.]+,<", (ROOT / "requirements.txt").read_text(), re.MULTILINE)
    assert set(USES_PRIVATE_PARTS.values()) - {None} <= set(bounded)


@pytest.mark.slow
def test_there_is_no_import_circle():
    graph = {module: set(imports(module)) & MODULES.keys() for module in MODULES}
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(MODULES)


@pytest.mark.slow
def test_importing_the_dashboard_leaves_the_collector_and_the_threads_alone():
    settings = "(gc.get_threshold(), gc.get_freeze_count(), gc.isenabled(), sys.getswitchinterval())"
    script = f"import gc, sys; before = {settings}; import app, statelab.cli; print(before == {settings})"
    assert subprocess.check_output([sys.executable, "-c", script], text=True, cwd=ROOT).split() == ["True"]


@pytest.mark.slow
def test_optuna_loads_only_for_a_search():
    script = "import sys, app, statelab.cli, statelab.web.views.experiments.search_view; print('optuna' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True, cwd=ROOT).split() == ["False"]


@pytest.mark.slow
def test_a_training_page_can_be_drawn_before_an_engine_has_loaded():
    views = "fsm.machine_views fsm.machine_tabs tsetlin.tsetlin_views tsetlin.pattern_views"
    views += " data.data_picker data.table_picker data.trace_picker data.sequence_picker sequences.tabs"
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
    """Except `pages/`, where a script's name is its address, so that it can have no subfolders."""
    folders = Counter(path.parent for path in MODULES.values() if path.name != "__init__.py")
    assert [folder for folder, modules in folders.items() if modules > 15 and folder.name != "pages"] == []


def test_each_class_has_a_name_of_its_own():
    trees = (ast.parse(path.read_text(encoding="utf-8")) for path in MODULES.values())
    names = Counter(node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_no_page_calls_what_turns_a_name_into_a_path():
    opening = re.compile(
        r"DiskFile|\.parse\(|\b(for_data|open_machine|with_start_read|read_spec|from_path|load_path)\b"
    )
    pages = [module for module in MODULES if within(module, "pages") or within(module, "statelab.web")]
    assert [module for module in pages if opening.search(MODULES[module].read_text(encoding="utf-8"))] == []
