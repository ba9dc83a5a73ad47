"""Searching any number of settings. Start with `plan.py`. Only `study.py` imports Optuna."""
