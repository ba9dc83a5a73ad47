"""Tables of measurements, with thresholds as features. Start with `measurements.py`, and then `thresholds.py`."""
