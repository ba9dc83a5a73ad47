"""A panel as a file for a paper or a slide. Pages, commands and Python all go through `files.py`.

`plots.py` or `pictures.py` draws the panel as SVG, `sheet.py` puts its title over it, and `converting.py` makes PDF or
PNG of that. Those load matplotlib, so only `files.py`, `size.py` and `numbers.py` may be imported ahead of need.
"""
