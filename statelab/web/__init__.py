"""The dashboard around the pages. Start with `shell.py`; imports go on to `views`, `ui`, `server` and `state`."""
