import jax
import jax.numpy as jnp
import numpy as np
import pytest

from benchmarks.support import plain_fsm
from engines.fsm.config import FsmConfig
from engines.fsm.discrete.tape import decode, encode
from engines.fsm.examples.sample import SampleConfig, sample
from engines.fsm.examples.tasks import TASKS
from engines.fsm.gradient import block
from engines.fsm.gradient.fast_gradient import gradient
from engines.fsm.gradient.loss import Logits, loss
from engines.fsm.learn import train
from engines.fsm.model.soft import SoftMachine
from engines.fsm.trace_files import parse_traces
from engines.stream import last, snapshots
from tests.support import random_machine

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("seed", range(3))
def test_on_one_hot_tables_both_forward_passes_equal_a_discrete_simulation(seed):
    machine = random_machine(5, 3, 4, seed)
    traces = sample(machine, SampleConfig(traces=1, length=40, seed=seed))
    outputs = tuple(f"out{number}" for number in range(4))
    soft, tape = SoftMachine.from_machine(machine, traces.inputs, outputs), encode(traces)
    states, produced = soft.run(tape.x[1:])
    walked = machine.walk(traces.pairs[0].input)
    np.testing.assert_array_equal(states[1:], np.eye(5)[[int(edge.target) for edge in walked]])
    np.testing.assert_array_equal(produced, np.eye(4)[[outputs.index(edge.output) for edge in walked]])

    logits = Logits(*(jnp.array(1e4 * table[..., None]) for table in (soft.T, soft.R, soft.s0)))
    y = np.append(-1, produced.argmax(axis=1))
    d_logits, ((error,), _) = gradient(logits, tape.x, y, len(y), 0.01, False)
    assert error == 0
    assert all(np.isfinite(part).all() for part in d_logits), "the entropy's gradient must be finite at probability 0"


@pytest.mark.parametrize("log_loss", [False, True])
def test_the_written_backward_pass_equals_autodiff(log_loss):
    random, tape = np.random.default_rng(0), encode(parse_traces("abcab\nxy?xx\ncca\nyx?"))
    tables = Logits(*(jnp.array(random.normal(size=shape), jnp.float32) for shape in ((3, 4, 4), (3, 4, 2), (4,))))

    def obvious(logits):
        return loss(logits, [(tape.x[part], tape.y[part]) for part in (slice(1, 6), slice(7, 10))], 0.3, log_loss)

    x, y = np.pad(tape.x, (0, 6), constant_values=3), np.pad(tape.y, (0, 6), constant_values=-1)
    ours, terms = gradient(Logits(*(table[..., None] for table in tables)), x, y, len(tape.x), 0.3, log_loss)
    np.testing.assert_allclose(terms[0] + 0.3 * terms[1], obvious(tables), rtol=1e-5)
    for mine, theirs in zip(ours, jax.grad(obvious)(tables), strict=True):
        np.testing.assert_allclose(mine[..., 0], theirs, atol=1e-5)


def test_adam_steps_equal_the_plain_version():
    tape = encode(TASKS[9].traces)
    fast = block.Block(block.CompiledProblem([tape], 8, FsmConfig(recipe="post", noise=0.5)), 0)
    expected = plain_fsm.train(Logits(*fast.logits()), tape.x[1:], tape.y[1:], steps=4)
    fast.advance(4)
    for mine, theirs in zip(fast.logits(), expected, strict=True):
        assert np.quantile(np.abs(mine - theirs), 0.999) < 1e-3


def test_each_pass_is_one_compiled_function_whatever_jax_did_before():
    jnp.ones(3).sum()
    tape = encode(TASKS[9].traces)
    problem = block.CompiledProblem([tape], 8, FsmConfig(recipe="post"))
    calls = [line for line in problem._descend.as_text().splitlines() if " call(" in line]
    assert ['xla_cpu_small_call="true"' in line for line in calls] == [True] * 4  # softmax, forward, backward, softmax


def test_new_strings_and_continuous_settings_do_not_recompile():
    compilations = []
    jax.monitoring.register_event_duration_secs_listener(
        lambda event, _, **__: compilations.append(event) if "compile" in event else None
    )
    config = FsmConfig(recipe="post", restarts=1, steps=5, states=5)
    last(train(TASKS[0].traces, config))
    assert compilations
    compilations.clear()
    last(train(parse_traces("abba" * 10 + "\n" + "xyyx" * 10 + "\nb\ny"), config))
    last(
        train(
            TASKS[5].traces,
            config.with_settings(entropy_weight=1, lazy_bias=0, learning_rate=0.1, beta1=0.9, steps=7, seed=3),
        )
    )
    assert compilations == []


def by_chance(count):
    """Three standard deviations of the difference between two such counts out of 1,000 restarts."""
    return 3 * np.sqrt(2 * count * (1 - count / 1000))


@pytest.mark.parametrize(("task", "size", "runs", "errors"), [(0, "2", 979, 1), (2, "3", 516, 2), (9, "4", 212, 31)])
def test_the_post_recipe_matches_the_published_counts(task, size, runs, errors):
    histogram = last(train(TASKS[task].traces, FsmConfig(recipe="post", restarts=1000))).tally.named_histogram()
    assert sum(histogram.values()) == 1000
    assert abs(histogram[size] - runs) <= by_chance(runs)
    assert abs(histogram.get("error", 0) - errors) <= by_chance(errors)


def test_each_gallery_machine_is_found_again_by_its_restart_alone():
    config = FsmConfig(recipe="post", restarts=300)
    gallery = last(train(TASKS[9].traces, config)).tally.smallest
    assert len(gallery) > 1
    for found in gallery[:3]:
        alone = list(snapshots(train(TASKS[9].traces, config.with_settings(restarts=1, first_restart=found.restart))))
        assert [snapshot.step for snapshot in alone] == list(range(401))
        assert alone[-1].machine == found.machine


@pytest.mark.parametrize("seed", range(5))
def test_a_short_tape_decodes_the_same_with_and_without_numba(seed):
    random, tape = np.random.default_rng(seed), encode(TASKS[seed].traces)
    logits = [random.random(shape) for shape in ((tape.inputs, 5, 5), (tape.inputs, 5, tape.outputs), 5)]
    (plain, plain_order), (compiled, order) = (decode(logits, tape, often) for often in (False, True))
    assert (plain.key, plain.errors, plain_order.tolist()) == (compiled.key, compiled.errors, order.tolist())


def test_the_worked_example_in_the_manual():
    T, R = np.log([[[0.2, 0.8], [0.7, 0.3]]]), np.log([[[0.1, 0.9], [0.6, 0.4]]])
    logits, examples = Logits(T, R, np.array([0.0, -100.0])), [(np.array([0, 0]), np.array([1, 0]))]
    value, slope = jax.value_and_grad(loss)(logits, examples, 0.01, False)
    assert value == pytest.approx(0.527, abs=5e-4)
    assert slope.R[0, 1, 0] < 0 and slope.T[0, 0, 1] < 0
