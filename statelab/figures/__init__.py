"""Pure functions from snapshots to panels: Plotly figures, diagrams and escaped HTML. Start with `panel.py`.

`fsm/` and `tsetlin/` draw one run of a learner, `experiments/` several runs, and `data_sets.py` what was read.
"""
