"""A run as one HTML file that plays with no server.

`scenes.py` says what each learner's replay shows, and what of the data that gives away. `recording.py` chooses the
frames and draws them, and `document.py` packs them with the dashboard's scripts. Start with `of_run.py`.
"""
