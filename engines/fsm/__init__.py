"""Finite-state machines, and learning them from examples. Start with `learn.py`, the way in.

`model` says what a machine is. `reading` brings traces in, and `formats` takes machines in and out. `gradient` and
`discrete` are the two families of algorithms, which `recipes` puts together and `analysis` judges. `rewriting` has
both families for a transducer.
"""
