"""Many runs at once, all on the runner in `batch/runner.py`. Start there, and then read `repeats.py`, the shortest.

`grid.py` is a sweep, `search/` a search, `embedding.py` many words' vectors, and `reproduce.py` one of the published
experiments in `reproductions/`.
"""
