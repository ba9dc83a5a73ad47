import pytest

from engines import limits
from engines.errors import InputError
from engines.fsm.config import FsmConfig
from engines.fsm.examples.tasks import TASKS
from engines.fsm.learn import train
from engines.stream import snapshots


@pytest.mark.parametrize("recipe", ["auto", "post", "merging"])
def test_every_recipe_is_refused_before_its_first_snapshot(recipe, limit_runs):
    limit_runs(limits.MB)
    with pytest.raises(InputError, match="Lower the number of states or restarts"):
        next(snapshots(train(TASKS[9].traces, FsmConfig(recipe=recipe))))
