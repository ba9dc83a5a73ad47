"""The classifier, for text, tables and scikit-learn. Start with `training.py`."""
