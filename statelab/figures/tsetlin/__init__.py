"""Figures of Tsetlin Machines: automata, clauses, scores and explanations. Start with `state_space.py`."""
