"""Pieces of the pages about Tsetlin Machines. Start with `tsetlin_views.py`."""
