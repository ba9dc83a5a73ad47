"""Choosing data on a training page, and the Data page. Start with `set_picker.py`."""
