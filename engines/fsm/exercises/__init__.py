"""Exercises: a hidden target, a student who looks for it, and the learner as their rival."""
