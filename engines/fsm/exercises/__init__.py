"""A hidden target, a student who looks for it, and the learner as their rival. Start with `exercise.py`."""
