"""From uploaded files to a `Corpus`: its documents, their labels, and its test set. Start with `reader.py`."""
