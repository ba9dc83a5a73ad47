from engines.fsm.config import FsmConfig
from engines.fsm.learn import train
from engines.stream import snapshots
from statelab.data.traces import TRACES


def test_auto_makes_fewer_snapshots_when_nobody_watches_and_ends_the_same():
    traces, config = TRACES.parse(["task:1"], {}).load(), FsmConfig(recipe="auto")
    watched, unwatched = (list(snapshots(train(traces, config, is_watched=is_so))) for is_so in (True, False))
    assert len(unwatched) < len(watched) / 4
    ends = [(each.step, each.machine, each.stages, each.curves.tolist()) for each in (watched[-1], unwatched[-1])]
    assert ends[0] == ends[1]
