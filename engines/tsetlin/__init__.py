"""The Tsetlin Machine. Start with `rules.py`, which `microscope.py` plays slowly and `kernels` runs fast.

`classifier` and `embedding` are the learners. `snapshot.py` is what they yield, and `memory.py` what they need.
"""
