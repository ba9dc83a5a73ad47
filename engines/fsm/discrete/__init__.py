"""Algorithms on tables of transitions: climbing, repair, search and state merging. Start with `tape.py`."""
