"""Searching any number of settings with Optuna, locally or on a cluster."""
