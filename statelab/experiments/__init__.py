"""Many runs at once, all on the runner in `batch/runner.py`. Start there, and then read `repeats.py`, the shortest.

`grid.py` is a sweep, `search/` a search, `reproduce.py` a published experiment, and `embedding.py` many words' vectors.
"""
