"""Learning a machine by asking a teacher. Start with `rounds.py`."""
