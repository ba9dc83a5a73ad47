"""The folder that `statelab --data` offers to every visitor.

`listing.py` finds its files, and `offering.py` makes data sets of them. A name from a visitor is only ever looked up in
the listing, and never becomes a path.
"""
