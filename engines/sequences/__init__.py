"""Learning from sequences that have no outputs: a probabilistic automaton, fitted by likelihood.

Start with `model.py`, which says what such a machine is, and then `learn.py`, which finds one.
`data`, `model`, `alarms`, `config`, `snapshot` and `model_json` import neither JAX nor Numba.
"""
