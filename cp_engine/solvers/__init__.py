"""Iterations that lower the error. When to stop them is decided elsewhere."""

from typing import Protocol

from cp_engine.tensors import Array, Factors

RIDGE = 1e-14
"""Added to every subproblem's unit diagonal, so that a singular one still has a solution."""


class Als(Protocol):
    """Fits of tensors with unit norm, from starts with unit columns."""

    fits: int
    state: list[Array]
    """All that a sweep changes."""

    def advance(self, sweeps: int) -> Array:
        """Run on. Returns the new trace rows, indexed by fit, column and sweep."""

    def rewind(self, state: list[Array]) -> None:
        """Go back to an earlier copy of `state`."""
        for array, value in zip(self.state, state):
            array[:] = value

    def model(self) -> tuple[Array, Factors]:
        """Weights and unit factors of the first fit."""
