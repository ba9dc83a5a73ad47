"""The `.statelab` file: a zip of one JSON manifest and NumPy arrays, with no pickle. Start with `archive.py`."""

from statelab.saved.archive import SAVED_RUN, SUFFIX, load, load_path, to_bytes

__all__ = ["SAVED_RUN", "SUFFIX", "load", "load_path", "to_bytes"]
