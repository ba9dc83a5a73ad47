"""The rules of `../rules.py`, compiled by Numba. Start with `bank.py`, the layout, and then `updates.py`."""
