"""Typed names for data, and loading them. `spec.py` says what such a name can do."""
