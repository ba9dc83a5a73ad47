"""What is remembered for each visitor: settings, runs, uploads, and the link that restores them."""
