"""Streams that play, pause and rewind, on a shared `pool.py` and memory `budget.py`. Start with `run.py`."""
