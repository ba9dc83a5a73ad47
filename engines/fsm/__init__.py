"""Mealy machines, and learning them from traces by gradient descent."""
