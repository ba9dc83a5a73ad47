"""Using a trained model on new data. `tab.py` is the way in on a training page."""
