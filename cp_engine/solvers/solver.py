"""What the one loop in `fitting.py` asks of a solver."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from cp_engine.support.labels import spelled_out
from cp_engine.tensors import Array, Factors

RIDGE = 1e-14
"""Added to every subproblem's unit diagonal, so that a singular one still has a solution."""


class Iteration(Protocol):
    """Fits in progress, of tensors with unit norm, from starts with unit columns."""

    fits: int
    stride: int
    """The most sweeps to take between two looks at the rule. At 1, nothing is ever rewound."""
    state: list[Array]
    """All that a sweep changes."""

    def advance(self, sweeps: int) -> Array:
        """Run on. Returns the new rows of the four trace columns, indexed by fit, column and sweep."""

    def costs(self, sweeps: int) -> Array:
        """The cost so far after each of the first `sweeps` sweeps, as `Trace.cost` counts it."""

    def rewind(self, state: list[Array]) -> None:
        """Go back to an earlier copy of `state`."""
        for array, value in zip(self.state, state):
            array[:] = value

    def model(self, fit: int = 0) -> tuple[Array, Factors]:
        """Weights and unit factors of one of the fits."""

    def models(self) -> tuple[Array, list[Array]]:
        """The same of all the fits, which are along the first axis of each array."""
        weights, factors = zip(*map(self.model, range(self.fits)))
        return np.array(weights), [np.array(mode) for mode in zip(*factors)]


class Solver:
    """A way to lower the error. It is a value, and holds no fit of its own. A subclass needs `label` and `begin`.

    Examples
    --------
    >>> isinstance(cp.Als(), cp.Solver), cp.Als().label
    (True, 'ALS')
    """

    @property
    def label(self) -> str:
        """No two solvers share one."""
        return spelled_out(self)

    def begin(self, tensors: Sequence[Array], starts: Sequence[Factors], ridge: float) -> list[Iteration]:
        """Iterations that between them hold these fits, in order. All have one shape and rank."""
        raise NotImplementedError
