"""Tables of measurements: reading them, the built-in ones, and thresholds as their features."""
