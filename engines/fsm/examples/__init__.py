"""Examples to learn from: built-in tasks and targets, samples, and people's corrections. Start with `sample.py`."""
