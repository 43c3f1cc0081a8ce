"""Checks on a fitted model: whether its terms replicate, and where it misses the data."""
