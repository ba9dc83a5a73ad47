"""State diagrams. Start with `diagram.py`, the value: circles and arrows.

`of_machines.py` makes one from a hard or a soft machine, and `svg.py`, `dot.py` and `tikz.py` each write one.
"""
