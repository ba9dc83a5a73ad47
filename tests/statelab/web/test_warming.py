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
