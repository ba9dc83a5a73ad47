"""Larger pieces of particular pages: pickers, tabs, the gallery and the lesson card."""
