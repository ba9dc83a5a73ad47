"""Each output's pushes, against automatic differentiation of the loss with only that output known."""

import jax
import numpy as np
import pytest

from engines.fsm.gradient.loss import Logits, loss
from engines.fsm.gradient.pushes import pushes
from engines.fsm.model.soft import SoftMachine

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("log_loss", [False, True])]
RANDOM = np.random.default_rng(0)
LOGITS = Logits(*(RANDOM.normal(size=shape).astype(np.float32) for shape in ((3, 4, 4), (3, 4, 3), 4)))


def downhill(x, y, log_loss):
    return jax.tree.map(np.negative, jax.grad(loss)(LOGITS, [(np.array(x), np.array(y))], 0, log_loss))


def test_each_symbols_pushes(log_loss):
    x, y = np.array([0, 2, 1, 1, 0]), np.array([1, 0, -1, 2, 2])
    found = pushes(SoftMachine.from_logits(*LOGITS), x, y, log_loss)
    assert not (found.T[2].any() or found.R[2].any())
    for u in np.flatnonzero(y >= 0):
        expected = downhill(x, np.where(np.arange(len(y)) == u, y, -1), log_loss)
        np.testing.assert_allclose(found.T[u], expected.T, atol=1e-5)
        np.testing.assert_allclose(found.R[u], expected.R, atol=1e-5)


@pytest.mark.parametrize("x", [[], [1, 0, 1]])
def test_a_labels_pushes(log_loss, x):
    """In training, the label is the output of a last input that ends the string."""
    soft = SoftMachine.from_logits(*LOGITS).with_outputs_in_states()
    found = pushes(soft, np.array(x, int), np.array([1]), log_loss)
    expected = downhill([*x, 2], [-1] * len(x) + [1], log_loss)
    np.testing.assert_allclose(found.T[0], expected.T[:2], atol=1e-5)
    np.testing.assert_allclose(found.R[0], expected.R[2:], atol=1e-5)
