"""Gradient descent on soft machines, in JAX. Start with `loss.py`, the definition that the rest is tested against."""
