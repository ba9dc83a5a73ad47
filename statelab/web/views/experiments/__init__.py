"""Pieces of the pages that sweep, search and compare runs. Start with `grid_view.py`."""
