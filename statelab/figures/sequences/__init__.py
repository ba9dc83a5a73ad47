"""Figures of a machine that was learned from sequences with no outputs. `flow.py` is its diagram."""
