"""A fit as the search holds it, and the cores in which it is sought."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from cp_engine.support.caching import cached_property
from cp_engine.tensors import EXACT, Array, Factors, term_cosines, unit_columns

CANCELLING = 5
"""A term this many times the size of the whole tensor is mostly undone by another."""
_OPPOSED = -0.3
"""Where three or four terms cancel, some two of them have a cosine of −1/3 or less."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """A fit to the tensor at unit scale."""

    factors: Factors
    error: float

    @cached_property
    def strain(self) -> float:
        """How strongly the terms cancel, or the largest term over the tensor if that is more. About 1 is healthy."""
        weights, factors = unit_columns(self.factors)
        cosines = reduce(np.multiply, [f.T @ f for f in factors])
        return float(max(max(np.linalg.eigvalsh(cosines)[0], 1e-16) ** -0.5, weights.max()))

    @property
    def may_diverge(self) -> bool:
        """Spare terms of an exact fit can be strained and yet small, and so can two terms that share one component."""
        if self.strain <= CANCELLING:
            return False
        is_large = unit_columns(self.factors)[0].max() > CANCELLING
        pull_apart = term_cosines(self.factors, self.factors).min() < _OPPOSED
        return bool(is_large or (pull_apart and not self.is_exact))

    @property
    def is_exact(self) -> bool:
        return self.error <= EXACT

    @property
    def merit(self) -> tuple[float, float]:
        """Lower is better. Among exact fits, the one that cancels least wins."""
        return (0.0, self.strain) if self.is_exact else (self.error, 0.0)


@dataclass(frozen=True, eq=False)
class Core:
    """A tensor seen through orthonormal bases, or as it is."""

    values: Array
    bases: Factors | None = None
    outside: float = 0.0
    """The squared norm that the bases leave out."""
    noise_floor: float = 0.0
    """A fit with no more than this squared error leaves only noise. It is 0 where the noise has not been measured."""

    def inward(self, factors: Factors) -> Factors:
        return factors if self.bases is None else [basis.T @ f for basis, f in zip(self.bases, factors)]

    def outward(self, factors: Factors) -> Factors:
        return factors if self.bases is None else [basis @ f for basis, f in zip(self.bases, factors)]
