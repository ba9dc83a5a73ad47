"""Naming data, loading it, and keeping uploads as data sets.

Start with `spec.py`, a name for some data, and `kind.py`, all that Statelab knows about a kind of data. Each kind is
one module, of which `tables.py` is a typical one, and `registry.py` lists them. `folder/` is the data that a
server offers to every visitor.
"""
