"""What the singular values of a tensor's unfoldings say of the best fit, before any sweep."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cp_engine.compression import error_floor, singular_bases
from cp_engine.support.caching import cached_property
from cp_engine.tensors import Array, parameters, unit_scaled


@dataclass(frozen=True)
class Floor:
    """What a tensor's singular values say of its best fit at one rank. A trace has it as `floor`.

    Attributes
    ----------
    expected : float or None
        The best fit's error, if all that the terms leave is white noise. None where there is no such floor.
    bound : float
        No fit of this rank has a lower error.
    factor : float
        `expected` is at most this many times `bound`. It depends only on the shape and the rank.
    lack : str
        Why there is no expected floor, if there is none.

    Examples
    --------
    >>> fit = cp.fit(cp.Random(noise=0.01).tensor(), 3)
    >>> fit.trace.floor.bound < fit.error
    True
    """

    expected: float | None = None
    bound: float = 0.0
    factor: float = math.inf
    lack: str = ""


OF_A_LOG = Floor(lack="errors alone do not give one")


def expected_floor(values: Array, rank: int) -> Floor:
    """White noise leaves a known number of degrees of freedom in the singular values past the rank, and in the fit."""
    if np.isnan(values).any():
        return Floor(lack="entries are missing")
    in_fit = values.size - parameters(values.shape, rank)
    in_tails = {mode: (n - rank) * (values.size // n - rank) for mode, n in enumerate(values.shape) if n > rank}
    scales = {mode: in_fit / freedom for mode, freedom in in_tails.items() if freedom > 0}
    if not scales or in_fit <= 0:
        return Floor(lack=f"rank {rank} leaves no room to measure the noise in a tensor of this shape")
    spectra = [singular for _, singular in singular_bases(unit_scaled(values)[0])]
    squares = [scale * error_floor([spectra[mode]], rank) ** 2 for mode, scale in scales.items()]
    return Floor(_root_mean(squares), error_floor(spectra, rank), _root_mean([*scales.values()]))


def _root_mean(values: Sequence[float]) -> float:
    return math.sqrt(sum(values) / len(values))


class FloorOf:
    """A tensor's floor, worked out when it is first asked for, since most runs never need it."""

    def __init__(self, values: Array, rank: int, norm: float) -> None:
        self._values, self._rank, self._norm = values, rank, norm

    @cached_property
    def floor(self) -> Floor:
        if unit_scaled(self._values)[1] != self._norm:
            return Floor(lack="the tensor has been changed since it was fitted")
        return expected_floor(self._values, self._rank)

    def __getstate__(self) -> dict[str, Any]:
        """A copy holds the floor, and not the tensor."""
        return {"floor": self.floor}
