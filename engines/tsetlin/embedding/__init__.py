"""Words as clauses and as vectors. Start with `autoencoder.py`."""
