"""What can be said of a learned machine: its score, its rivals, and what to ask next. Start with `verdict.py`."""
