import pytest

from engines import limits
from engines.errors import InputError
from engines.fsm import memory
from engines.fsm.config import FsmConfig
from engines.fsm.discrete.state_merging import merge_states
from engines.fsm.discrete.tape import encode, to_table
from engines.fsm.examples.sample import SampleConfig, sample
from engines.fsm.examples.tasks import TASKS
from engines.fsm.gradient.block import Block, CompiledProblem
from engines.fsm.gradient.padding import PaddedSizes
from engines.fsm.learn import train
from engines.fsm.model.sketch import blank
from engines.fsm.model.soft import SoftMachine
from engines.fsm.recipes import auto
from engines.stream import last, snapshots
from statelab.exports import export_machine
from tests.support import login, peak_of, random_machine

BLANK = blank(TASKS[9].traces.kind).text


@pytest.mark.parametrize(
    ("recipe", "start"), [("auto", ""), ("post", ""), ("merging", ""), ("auto", BLANK), ("post", BLANK)]
)
def test_every_recipe_is_refused_before_its_first_snapshot(recipe, start, limit_runs):
    limit_runs(limits.MB)
    with pytest.raises(InputError, match="Lower the number of states or restarts"):
        next(snapshots(train(TASKS[9].traces, FsmConfig(recipe=recipe, start=start))))


def test_machines_too_large_to_keep_are_refused_before_they_are_polished(monkeypatch):
    monkeypatch.setattr(memory, "_PER_TRANSITION", limits.in_force().run_bytes)
    monkeypatch.setattr(auto, "polish", None)
    with pytest.raises(InputError, match="Lower the number of states or restarts"):
        last(train(TASKS[9].traces, FsmConfig()))


def share(tape, config, **stage):
    """What a stage adds to the estimate."""
    return memory.estimate(tape, config, **stage).needed - memory.estimate(tape, config).needed


@pytest.mark.parametrize("inputs", [2, 40])
def test_the_estimate_bounds_state_merging(inputs):
    tape = encode(sample(random_machine(3, inputs, 3, seed=0), SampleConfig(traces=500, length=20)))
    measured = peak_of(lambda: list(merge_states(tape, 3)))
    assert measured <= share(tape, FsmConfig(), merged=len(tape.x)) <= 1.5 * measured


@pytest.mark.slow
@pytest.mark.parametrize(("walks", "states"), [(1, 8), (60, 8), (2, 32)])
def test_the_estimate_bounds_a_block_of_restarts(walks, states):
    tape = encode(sample(login(), SampleConfig(traces=walks, length=15)))
    config = FsmConfig(recipe="post", states=states, restarts=1, steps=50)
    problem = CompiledProblem([tape], states, config)
    call = problem._descend.memory_analysis()
    measured = call.argument_size_in_bytes + call.temp_size_in_bytes + call.output_size_in_bytes
    measured += Block(problem, 0).curves.nbytes
    assert measured <= share(tape, config, descent=PaddedSizes.of([tape], states)) <= 2 * measured


@pytest.mark.parametrize(("states", "inputs"), [(30, 20), (400, 2)])
def test_the_estimate_bounds_a_machine_with_names_as_json_and_as_a_soft_one(states, inputs):
    truth = random_machine(states, inputs, 4, seed=0)
    traces = sample(truth, SampleConfig(traces=100, length=60))
    tape = encode(traces)
    table = to_table(truth, traces, tape)

    def show():
        machine = table.machine(traces)
        return SoftMachine.from_machine(machine, traces.inputs, traces.outputs), export_machine(machine, "json")

    measured = peak_of(show)
    estimated = share(tape, FsmConfig(), shown=len(table.targets), transitions=table.targets.size)
    assert measured <= estimated <= 4 * measured
