"""Figures of state machines: diagrams, tapes, probabilities and verdicts. Start with `machines.py`."""
