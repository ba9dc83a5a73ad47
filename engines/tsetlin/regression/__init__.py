"""The Tsetlin Machine that predicts a number. Start with `rules.py`; `reading.py` turns its clauses into amounts."""
