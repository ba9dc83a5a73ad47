"""Gradient descent on soft machines, in JAX. Start with `layer.py` and `loss.py`, which the rest is tested against.

`fast_gradient.py` is their derivative, `descent.py` takes Adam's steps, and `block.py` runs many restarts at once in
the shapes of `padding.py`. `hardening.py` turns a layer into an ordinary machine.
"""
