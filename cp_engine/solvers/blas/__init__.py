"""Sweeps for large tensors, where matrix products take nearly all the time."""
