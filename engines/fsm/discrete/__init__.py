"""Algorithms on tables of transitions. Start with `tape.py`, which turns traces and machines into numbers.

`repair.py` improves a table by the hill climb in `climb.py` and the changes in `moves.py`. It keeps the locks of a
`start.py` and lowers a cost from `description_length.py`, and `trade_off.py` chooses among the results.
`search.py` and `state_merging.py` find machines without descent.
"""
