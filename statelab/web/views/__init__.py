"""Larger pieces of particular pages, in a folder for each family. Start with `pages/words.py`, which uses some."""
