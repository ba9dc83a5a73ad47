"""Many runs at once: grids of settings, reproductions and word vectors, locally or on a cluster."""
