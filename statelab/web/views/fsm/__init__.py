"""Pieces of the pages about state machines. Start with `machine_views.py`."""
