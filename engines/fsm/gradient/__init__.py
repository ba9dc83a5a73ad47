"""Gradient descent on soft machines, in JAX. Start with `loss.py`, the definition that the rest is tested against.

`fast_gradient.py` is its derivative, `descent.py` takes Adam's steps, and `block.py` runs many restarts at once in the
shapes of `padding.py`.
"""
