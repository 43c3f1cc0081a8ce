"""Iterations that lower the error. When to stop them is decided elsewhere."""

RIDGE = 1e-14
"""Added to every subproblem's unit diagonal, so that a singular one still has a solution."""
