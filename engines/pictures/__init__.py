"""Labelled pictures: reading them, turning their pixels into bits, and sliding a window over those.

Start with `album.py`, then `bits.py` and `patches.py`.
"""
