"""The two ways to a model: `readable.py` finds one small machine, and `accurate.py` averages several larger ones."""
