"""The Tsetlin Machine: its rules, fast kernels, a classifier and a word autoencoder."""
