"""What the learners run on: caches, compiling, threads, downloads and whole-or-nothing writes.

Nothing here knows about machines. Start with `cache.py`.
"""
