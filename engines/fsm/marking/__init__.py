"""Marking answers. Start with `mark.py`; `hand_ins.py` finds the files, and `submissions.py` reads one."""
