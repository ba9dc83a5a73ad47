"""What is remembered for each visitor: settings, runs, data sets, and the link that restores them."""
