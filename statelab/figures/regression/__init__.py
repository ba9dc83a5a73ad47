"""A regressor's figures: whether it worked (`errors.py`), what it predicts (`fit.py`), and why (`rules.py`)."""
