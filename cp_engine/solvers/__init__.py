"""Iterations that lower the error, one a file, behind the classes in `solver.py`. When to stop is decided elsewhere."""
