"""Learning a machine by asking a teacher. Start with `rounds.py`, and then `learner.py`.

`tree.py` keeps the answers, `choosing.py` picks the learner's questions, and `conformance.py` the tests of a guess.
"""
