"""Figures of several runs: sweeps, searches, seeds and comparisons. Start with `batches.py`."""
