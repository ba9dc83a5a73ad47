"""What a machine is: discrete, soft or drawn; its traces; and comparing two. Start with `machine.py`."""
