"""What `import statelab` offers. `statelab/__init__.py` lists the names. Start with `training.py`."""
