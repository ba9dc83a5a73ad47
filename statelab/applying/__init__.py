"""Using a trained model on new data, for pages, commands and Python alike.

`job.py` says what every kind of model does with a file, and `models.py` lists the kinds.
"""
