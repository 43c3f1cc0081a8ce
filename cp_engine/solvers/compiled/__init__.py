"""Numba kernels for small tensors, which run four fits at once."""
