"""Figures of pictures, and of the convolutional machine that learns from them."""
