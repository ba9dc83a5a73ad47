"""A state machine that reads handwritten digits: an encoder and the machine learn together, from the outputs alone.

Start with `descent.py`, which joins `encoder.py` to the layer of `engines/fsm/gradient/layer.py`. `tapes.py` makes the
data, and `learn.py` chooses a restart and yields its snapshots. Only `scoring.py` is told which digit a picture shows.
"""
