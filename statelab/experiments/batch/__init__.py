"""Running many items on this computer's cores or on a cluster, and keeping the results. Start with `runner.py`."""
