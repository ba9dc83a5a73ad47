"""Machines to and from the files of other tools: DOT, JFLAP, JSON and regexes. Start with `machine_files.py`."""
