"""What is remembered for each visitor: settings, runs, and the link that restores them. Start with `visitor.py`."""
