import os
import subprocess
import sys

import pytest

from engines.runtime.rehearsal import Rehearsal
from engines.tsetlin.rehearsals import FIRST_AUTOENCODER, FIRST_CLASSIFIER
from statelab.web.server import warming


@pytest.mark.parametrize(
    ("page", "begun", "stopped"),
    [
        ("", [], []),
        ("favicon.ico", [], []),  # an unknown address is answered with a page too
        ("classifier", [FIRST_CLASSIFIER], []),
        ("words", [FIRST_AUTOENCODER], [FIRST_CLASSIFIER]),
        ("playground", [], [FIRST_CLASSIFIER]),
    ],
)
def test_the_classifiers_rehearsal_gives_way_only_to_another_pages_work(monkeypatch, page, begun, stopped):
    calls = {"begin": [], "stop": []}
    monkeypatch.setattr(Rehearsal, "begin", lambda self: calls["begin"].append(self))
    monkeypatch.setattr(Rehearsal, "stop", lambda self: calls["stop"].append(self))
    monkeypatch.setattr(Rehearsal, "was_needed", False)
    warming.hear_of_page(page)
    assert calls == {"begin": begun, "stop": stopped}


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
    variables = os.environ | {"STATELAB_CACHE": str(tmp_path), "NUMBA_CACHE_DIR": ""}
    compiled = subprocess.check_output([sys.executable, "-c", WARMING_UP], text=True, env=variables)
    assert compiled.strip() == "[]"
    assert list(tmp_path.glob("numba/climb.*"))
