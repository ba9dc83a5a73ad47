"""Corpora: `reading` them, the built-in ones, and their words. Start with `corpus.py`, and then `ngrams.py`."""
