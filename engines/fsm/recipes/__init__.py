"""The ways to get from traces to a machine, among which `learn.py` chooses.

Start with `plain_descent.py`, the post's recipe. `auto.py` adds stages to it, of which `conclusion.py` is the last, and
also trains on from a drawing. `merging.py` is their classic rival.
"""
