"""The lessons and exercises that ship with Statelab. Start with `lessons.py`."""
