"""The core that the pencil test looks at, and whether it can stand for the whole tensor."""

import math

import numpy as np

from cp_engine.compression import core_in, singular_bases
from cp_engine.tensors import EXACT, Array

_WHITE_MARGIN = 1.3
"""White noise of size σ in an m×n matrix has singular values up to about σ(√m + √n). This allows for chance."""
_ABOVE_NOISE = 3
"""A direction so many times stronger than that is turned by under 20° by the noise."""


class Core:
    """The leading `rank` directions in each mode of a tensor with unit norm, without those that are empty.

    Attributes
    ----------
    values : ndarray
        The tensor in those directions.
    noise : float
        The size of the noise in each entry, measured by what lies outside. It is 0 where nothing does.
    weakest : float
        The least singular value that a pencil depends on: the last in two modes, and the second in a third.
    """

    def __init__(self, unit: Array, rank: int) -> None:
        singular = singular_bases(unit)
        spectra = [values for _, values in singular]
        sides = [int((values[:rank] > EXACT).sum()) for values in spectra]
        self.values = core_in(unit, [vectors[:, :side] for (vectors, _), side in zip(singular, sides)])
        self._tails = []
        for values, size, side in zip(spectra, unit.shape, sides):
            if side < len(values):
                self._tails.append((values[side:], size - side, unit.size // size - side))
        squares = sum(float(tail @ tail) for tail, _, _ in self._tails)
        freedom = sum(rows * columns for _, rows, columns in self._tails)
        self.noise = math.sqrt(squares / freedom) if squares > EXACT**2 else 0.0
        self._strongest_noise = self.noise * max(math.sqrt(n) + math.sqrt(unit.size / n) for n in unit.shape)
        longest_first = [spectra[mode] for mode in np.argsort([-side for side in sides], kind="stable")]
        self.weakest = min(float(values[:needed][-1]) for values, needed in zip(longest_first, (rank, rank, 2)))

    @property
    def noise_inside(self) -> float:
        """The norm of the noise in the core."""
        return self.noise * math.sqrt(self.values.size)

    @property
    def tilt(self) -> float:
        """About how far noise turns the weakest direction, in radians."""
        return self._strongest_noise / self.weakest

    def doubt(self) -> str | None:
        """Return the reason why the core cannot stand for the tensor, if there is one."""
        if not self.noise:
            return None
        for tail, rows, columns in self._tails:
            if tail[0] > _WHITE_MARGIN * self.noise * (math.sqrt(rows) + math.sqrt(columns)):
                return "what so many terms leave over is more than noise"
        if _ABOVE_NOISE * self.tilt > 1:
            return "so many terms do not stand clear of what they leave over"
        return None
