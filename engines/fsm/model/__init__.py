"""What a machine is: its kinds, its traces, and its soft, drawn and JSON forms. Start with `machine.py`."""
