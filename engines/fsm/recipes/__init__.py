"""The ways to get from traces to a machine. Start with `plain_descent.py`, then `auto.py`."""
