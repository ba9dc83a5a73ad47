"""A corpus that is larger than memory, as an index on disk.

`sources.py` lists the files, `streaming.py` cuts them into pieces, `parts.py` turns each piece into word numbers, and
`merging.py` joins those parts into the files that `layout.py` describes. `corpus.py` maps them for a run.
"""
