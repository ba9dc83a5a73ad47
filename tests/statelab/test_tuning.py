import pytest

from statelab.data.files import MemoryFile
from statelab.data.tables import TableFiles
from statelab.learners import FSM, PATTERNS
from statelab.learners.tuning import tuning_of
from tests.support import upload


def table(first_width):
    rows = [f"{n}.5,{n * 3 % 7},{'ab'[n % 2]}" for n in range(12)]
    file = upload("t.csv", "\n".join(["w,h,kind", f"{first_width},1,a", *rows]))
    return TableFiles((MemoryFile.holding(file),)).load()


@pytest.mark.parametrize(("version", "with_gap", "without"), [(3, 3, 2), (4, 3, 2), (5, 5, 5)])
def test_a_version_counts_only_on_the_data_whose_results_it_changed(monkeypatch, version, with_gap, without):
    monkeypatch.setattr(type(PATTERNS), "version", version)
    config = PATTERNS.config(preset="quick")
    assert [tuning_of(PATTERNS).version_on(table(width), config) for width in ("", "2.5")] == [with_gap, without]


def test_only_a_search_from_a_start_machine_has_the_latest_version_of_its_learner():
    configs = [FSM.config(start=start) for start in ('{"kind":"mealy","states":["A"]}', "")]
    assert [tuning_of(FSM).version_on(None, config) for config in configs] == [4, 3]
