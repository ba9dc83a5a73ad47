import json
import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import settings

from engines import limits
from tests.support import as_csv, topical_corpus

_cache = tempfile.TemporaryDirectory(prefix="statelab-tests-", ignore_cleanup_errors=True)
os.environ["STATELAB_CACHE"] = _cache.name

# Compiled kernels are kept from one run of the tests to the next, where the system allows a link.
with suppress(OSError):
    _kernels = Path(__file__).parent / "__pycache__" / "numba"
    _kernels.mkdir(parents=True, exist_ok=True)
    Path(_cache.name, "numba").symlink_to(_kernels)

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def limit_runs():
    """`limit_runs(run_bytes, is_shared=False)` puts those limits in force until the test ends."""
    before = limits.in_force()
    yield lambda *values, **named: limits.put_in_force(limits.RunLimits(*values, **named))
    limits.put_in_force(before)


@pytest.hookimpl(tryfirst=True)  # before -m chooses among them
def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker("browser")


@pytest.fixture(scope="session")
def corpus():
    return topical_corpus()


@pytest.fixture
def corpus_file(corpus, tmp_path):
    path = tmp_path / "topics.csv"
    path.write_text(as_csv(corpus))
    return path


@pytest.fixture
def cli(monkeypatch, capsys):
    """Runs a command in this process. Returns its JSON or text, or with `fails=True` its error message."""
    from statelab.cli import main

    def run(*words, fails=False, code=2):
        monkeypatch.setattr(sys, "argv", ["statelab", *map(str, words)])
        with pytest.raises(SystemExit) as ended:
            main()
        out, err = capsys.readouterr()
        assert ended.value.code == (code if fails else 0), err
        return err if fails else json.loads(out) if "--json" in words else out

    return run
