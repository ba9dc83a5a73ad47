"""Machines that people draw, and training on from them."""
