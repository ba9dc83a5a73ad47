"""The convolutional Tsetlin Machine, whose clauses look for a small patch anywhere in a picture.

Start with `rules.py`. `../kernels/patch_updates.py` has the same, fast.
"""
