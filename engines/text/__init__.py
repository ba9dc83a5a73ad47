"""Corpora: reading them, cutting them into words, and the built-in sets."""
