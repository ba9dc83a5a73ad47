"""Choosing data on a training page, and the Data page.

Start with `data_picker.py`. The `set_` modules are about uploads, and serve every kind in `statelab/data/registry.py`.
"""
