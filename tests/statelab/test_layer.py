import ast
import doctest
import subprocess
import sys
from functools import partial
from pathlib import Path

import jax
import jax.numpy as jnp
import nbclient
import nbformat
import numpy as np
import optax
import pytest
from jax.test_util import check_grads

import statelab
from engines.fsm.model.soft import SoftMachine
from statelab import layer
from tests.support import drop_every, equivalent

ROOT = Path(__file__).parents[2]
RANDOM = np.random.default_rng(0)
PARAMS = layer.Logits(*(RANDOM.normal(size=shape).astype(np.float32) for shape in [(3, 4, 4), (3, 4, 2), (4,)]))
X = RANDOM.dirichlet(np.ones(3), (3, 5)).astype(np.float32)  # three tapes
LENGTHS = np.array([5, 2, 0])
MASK = np.arange(5) < LENGTHS[:, None]
close = partial(np.testing.assert_allclose, atol=1e-5)


def certain(targets, outputs, start=0):
    """Logits whose probabilities are exactly 0 and 1. The tables are [input, state]."""
    size = len(targets[0])
    return layer.Logits(1e4 * np.eye(size)[targets], 1e4 * np.eye(2)[outputs], 1e4 * np.eye(size)[start])


def cost(params, x, mask=None):
    outputs, states = layer.apply(params, x, mask)
    return jnp.sum(outputs**2) + layer.entropy(states, mask)


@pytest.mark.slow
def test_on_one_hot_input_it_is_the_learners_own_run():
    found = statelab.learn_machine("task:1", recipe="post", restarts=1, steps=40).snapshot
    params = layer.Logits(*map(np.log, (found.soft.T, found.soft.R, found.soft.s0)))
    symbols = np.array([int(bit) for bit in "0101010000111111"])
    x = jax.nn.one_hot(symbols, 2)
    outputs, states = layer.apply(params, x)
    own_states, own_outputs = found.soft.run(symbols)
    close(outputs, own_outputs)
    close(states, own_states)
    assert layer.harden(params, x=x) == found.machine


def test_soft_input_gives_the_mean_over_all_the_strings_that_it_could_be():
    x, soft = X[0, :3], SoftMachine.from_logits(*PARAMS)
    strings = [np.array(string) for string in np.ndindex(3, 3, 3)]
    chances = [x[np.arange(3), string].prod() for string in strings]
    states, outputs = zip(*map(soft.run, strings), strict=True)
    for found, each in zip(layer.apply(PARAMS, x), (outputs, states), strict=True):
        close(found, np.average(each, axis=0, weights=chances))


@pytest.mark.slow
def test_gradients_match_finite_differences():
    with jax.enable_x64():
        params, x = jax.tree.map(lambda array: jnp.asarray(array, float), (PARAMS, X))
        check_grads(jax.jit(partial(cost, mask=MASK)), (params, x), order=1, modes=["rev"], atol=1e-7, rtol=1e-7)
        nudges = 1e-6 * jnp.eye(x[0].size).reshape(-1, *x[0].shape)
        slopes = jax.jit(jax.vmap(lambda nudge: (cost(params, x[0] + nudge) - cost(params, x[0] - nudge)) / 2e-6))
        np.testing.assert_allclose(jax.jit(jax.grad(cost, 1))(params, x[0]).ravel(), slopes(nudges), atol=1e-7)


@pytest.mark.slow
def test_padding_changes_neither_outputs_nor_penalty_nor_gradients():
    def unpadded_cost(params, x):
        outputs, states = zip(*(layer.apply(params, x[at, :length]) for at, length in enumerate(LENGTHS)), strict=True)
        return jnp.sum(jnp.vstack(outputs) ** 2) + layer.entropy(jnp.vstack(states))

    padded = np.where(MASK[..., None], X, np.nan)
    found = jax.jit(jax.value_and_grad(cost, (0, 1)))(PARAMS, padded, MASK)
    jax.tree.map(close, found, jax.jit(jax.value_and_grad(unpadded_cost, (0, 1)))(PARAMS, X))
    outputs, states = layer.apply(PARAMS, padded, MASK)
    assert not outputs[~MASK].any()
    close(states[1, -1], layer.apply(PARAMS, X[1, :2])[1][-1])


@pytest.mark.slow
def test_vmap_runs_over_tapes_and_over_machines():
    jax.tree.map(close, jax.vmap(layer.apply, (None, 0, 0))(PARAMS, X, MASK), layer.apply(PARAMS, X, MASK))
    keys = jax.random.split(jax.random.key(0), 2)
    both = jax.jit(jax.vmap(partial(layer.init, inputs=3, states=4, outputs=2, noise=1.0)))(keys)
    costs = jax.jit(jax.vmap(cost, (0, None)))(both, X)
    close(costs, [jax.jit(cost)(layer.Logits(*tables), X) for tables in zip(*both, strict=True)])
    assert costs[0] != costs[1]


@pytest.mark.slow
def test_gradients_are_finite_where_probabilities_are_zero():
    params, x = certain([[0, 1], [0, 1]], [[0, 1], [1, 0]]), np.eye(2, dtype=np.float32)
    value, gradient = jax.jit(jax.value_and_grad(cost, (0, 1)))(params, x)
    assert value == 2
    assert all(np.isfinite(leaf).all() for leaf in jax.tree.leaves(gradient))


@pytest.mark.slow
def test_it_learns_with_optax():
    symbols = np.random.default_rng(0).integers(2, size=(8, 10))
    wanted = np.array([drop_every(2).answer(tape) for tape in symbols.astype(str).tolist()], int)
    x, y, adam = jax.nn.one_hot(symbols, 2), jax.nn.one_hot(wanted, 2), optax.adam(0.25, 0.5, 0.5)

    def loss(params):
        outputs, states = layer.apply(params, x)
        return jnp.sum((outputs - y) ** 2) + 0.01 * layer.entropy(states)

    @jax.jit
    def step(params, moments):
        updates, moments = adam.update(jax.grad(loss)(params), moments)
        return optax.apply_updates(params, updates), moments

    params = layer.init(jax.random.key(0), inputs=2, states=8, outputs=2)
    moments = adam.init(params)
    for _ in range(200):
        params, moments = step(params, moments)
    assert equivalent(layer.harden(params, x=x), drop_every(2))


def test_hardening_keeps_what_inputs_can_reach_or_what_the_data_does():
    params = certain([[0, 1, 2, 3], [0, 3, 1, 3]], [[0, 0, 0, 0], [0, 0, 1, 1]], start=2)  # nothing leads to 0
    whole = layer.harden(params, "ab", ["no", "yes"])
    assert (whole.states, len(whole.transitions)) == (("A", "B", "C"), 6)
    assert whole.answer("abbb") == ("no", "yes", "no", "yes")
    assert whole == statelab.load_machine(whole)

    x = [[[0.8, 0.2], [0.6, 0.4], [0.1, 0.9]], [[0.3, 0.7], [0.0, 1.0], [0.0, 1.0]]]
    seen = layer.harden(params, "ab", ["no", "yes"], x=x, mask=[[1, 1, 1], [1, 0, 0]])
    assert seen.times_taken == {("A", "a", "no", "A"): 2, ("A", "b", "yes", "B"): 2}
    assert seen.answer("bb") == ("yes", None)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: layer.init(jax.random.key(0), "01", 8, 2), "inputs is '01'"),
        (lambda: layer.init(jax.random.key(0), 2, 0, 2), "states is 0"),
        (lambda: layer.apply(PARAMS, [0, 1, 2]), r"int32 values.*one_hot\(symbols, 3\)"),
        (lambda: layer.apply(PARAMS, "012"), "not one array"),
        (lambda: layer.apply(PARAMS, [X[0], X[1, :2]]), "Pad tapes"),
        (lambda: layer.apply(PARAMS, X[0, 0]), r"shape \(3,\)"),
        (lambda: jax.jit(layer.apply)(PARAMS, X[0].T), r"must be \[time, 3\]"),
        (lambda: layer.apply(PARAMS, X, LENGTHS), "From lengths"),
        (lambda: layer.apply({"machine": PARAMS}, X), "params is a dict"),
        (lambda: layer.entropy(X[0, 0]), "that apply returns"),
        (lambda: layer.entropy(X, MASK), r"must be \(3, 4\)"),
        (lambda: layer.harden(jax.tree.map(lambda table: table[None], PARAMS)), "use jax.vmap"),
        (lambda: layer.harden(PARAMS._replace(s0=np.full(4, np.nan))), "diverged"),
        (lambda: layer.harden(PARAMS, "01"), "has 3 inputs"),
        (lambda: layer.harden(PARAMS, "abc", "00"), "2 different names"),
        (lambda: layer.harden(PARAMS, 3), "a name for each"),
        (lambda: layer.harden(PARAMS, mask=MASK), "mask is given without x"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(statelab.InputError, match=words):
        call()


@pytest.mark.slow
@pytest.mark.parametrize("item", [layer, layer.init, layer.apply, layer.entropy, layer.harden])
def test_the_examples_in_its_help_run(item):
    failed, attempted = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(item.__doc__, {}, "", None, 0))
    assert attempted
    assert not failed


@pytest.mark.slow
def test_jax_loads_only_with_the_layer():
    loaded = "print('jax' in sys.modules)"
    script = f"import sys, statelab, statelab.web.views.picture_tapes; {loaded}; statelab.layer.apply; {loaded}"
    assert subprocess.check_output([sys.executable, "-c", script], text=True, cwd=ROOT).split() == ["False", "True"]


@pytest.mark.slow
def test_the_notebook_learns_the_rule_and_the_handwriting(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.delenv("MPLBACKEND", raising=False)  # importing Streamlit sets one that a notebook cannot show
    notebook = nbformat.read(ROOT / "examples/layer.ipynb", 4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in cells)
    nbclient.execute(notebook, cwd=tmp_path)
    shown = [[output.data for output in cell.outputs if "data" in output] for cell in cells[-4:]]
    assert [len(outputs) for outputs in shown] == [1, 1, 1, 1]
    (machine,), (pictures,), (accuracy,), (answer,) = shown
    assert ">B<" in machine["image/svg+xml"]
    assert ">C<" not in machine["image/svg+xml"]
    assert "image/png" in pictures
    assert float(accuracy["text/plain"]) >= 0.97
    assert ast.literal_eval(answer["text/plain"]) == ("keep", "keep", "drop", "keep", "drop")
