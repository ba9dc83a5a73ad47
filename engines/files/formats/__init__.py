"""One file for each format that an upload may have. `../opening.py` picks among them; start with `delimited.py`."""
