"""Sequences from files and from typed text. Start with `files.py`.

`lines.py` reads a sequence on each line, `tables.py` reads tables and logs, and `cutting.py` cuts text into events.
"""
