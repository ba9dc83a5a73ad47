"""Fitting one machine to sequences.

`likelihood.py` defines what is maximised, and `kernels.py` has the same, fast. `counts.py` is a machine in training.
`descent.py` and `em.py` improve its probabilities; `starts.py` and `reshaping.py` give it its states.
"""
