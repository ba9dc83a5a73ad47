"""What Statelab adds to Streamlit's server. Start with `routes.py`, which lists it all.

`access.py` and `gate.py` decide who is admitted, and `channel.py` is the live connection that carries the frames.
"""
