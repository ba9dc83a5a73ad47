"""The differentiable state machine as a JAX layer: pure functions over a pytree of logits.

>>> import jax
>>> from statelab import layer
>>> params = layer.init(jax.random.key(0), inputs=2, states=8, outputs=2)
>>> x = jax.nn.one_hot(jax.numpy.array([0, 1, 1]), 2)  # [time, input]; any probabilities will do
>>> outputs, states = layer.apply(params, x)  # [time, output], [time + 1, state]
>>> penalty = layer.entropy(states)
>>> len(layer.harden(params, inputs="01", outputs="01").answer("011"))
3

`init`, `apply` and `entropy` work under `jit`, `grad` and `vmap`.
Their equations are in `engines/fsm/gradient/layer.py`.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from jax.typing import ArrayLike

from engines.fsm.gradient import hardening
from engines.fsm.gradient.layer import Logits, apply, entropy, init

if TYPE_CHECKING:
    from statelab.api.drawing import DrawnMachine

__all__ = ["Logits", "apply", "entropy", "harden", "init"]


def harden(
    params: Logits,
    inputs: Iterable[object] | None = None,
    outputs: Iterable[object] | None = None,
    *,
    x: ArrayLike | None = None,
    mask: ArrayLike | None = None,
) -> "DrawnMachine":
    """An ordinary machine, which keeps the likeliest start, next states and outputs of `params`.

    States that no input leads to are left out. The others are named A, B, C and so on, from the start.

    >>> import jax
    >>> from statelab import layer
    >>> params = layer.init(jax.random.key(0), inputs=2, states=8, outputs=2)
    >>> machine = layer.harden(params, ["coin", "push"], ["open", "shut"], x=[[0.9, 0.1]])
    >>> machine.states, machine.answer(["push"])
    (('A',), (None,))

    Args:
        inputs: A name for each input symbol, as a list or as a string of letters. Without it they are 0, 1, 2...
        outputs: The same for the output symbols.
        x: The training inputs, as `apply` takes them. A transition that they never take was never learned, so with
            `x` it is left undefined, and the others are counted. The likeliest symbol is read at each timestep.
        mask: False where `x` is only padding.
    """
    from statelab.api.drawing import drawn  # Plotly and Graphviz, which training has no need of

    machine, _ = hardening.harden(params, inputs, outputs, x, mask)
    return drawn(machine)
