"""The true terms of a generated tensor, which the pages call substances, and which of them a fit has found."""

from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

import numpy as np

from cp_engine.matching import SAME_TERM
from cp_engine.problems import BeyondWall, BorderRank, Peaks, Problem
from cp_engine.support.caching import cached_property
from cp_engine.tensors import Array, compose, unit_columns

NOBODY = -1
"""The owner of a term that stands for no substance."""
_ON_TOP = np.radians(12)
"""Within this angle of a substance, a term is drawn on top of it."""
_NOISE_MARGIN = 3
"""Noise turns a term too. So many times the least that it must is allowed, since alike substances are turned more."""
_SAME_SIZE = 0.2
"""The share of its size by which a found term may be off. Noise adds twice the square of the angle that it turns."""
_SHARE_OF_THE_GAP = 1 / 3
"""Among substances that are much alike, a term must be nearer than this share of the angle between two of them."""
_RECOGNISABLE = 2
"""A term is like a substance within this many times the widest angle at which it could have found it."""
_MOST_SIZE = 3
"""Nor may it be more than this many times the substance's size."""
_UNEQUAL = 2
"""Substances are called strong and faint only if one is so many times the other."""


class Status(IntEnum):
    FOUND = 0
    """One term has its shape and its size."""
    DISTORTED = 1
    """A term is like it, but no more than that."""
    MISSING = 2
    """No term is like it."""

    @property
    def word(self) -> str:
        return self.name.lower()


@dataclass(frozen=True, eq=False)
class Substances:
    """Strongest first. A fit is given as in a `FilmedRun`, with any number of leading axes or none."""

    sizes: Array
    """Over the tensor's size."""
    vectors: Array
    """Unit columns, by mode, entry and substance."""
    names: tuple[str, ...]
    noise: float
    """Its standard deviation in one entry, over the tensor's size."""

    def statuses(self, sizes: Array, factors: Array) -> np.ndarray:
        """Return a `Status` for each substance."""
        cosines = self._cosines(factors)
        has_shape = cosines >= np.cos(self._tolerances)[:, None]
        leeway = _SAME_SIZE + 2 * np.minimum(self._turns, self._widest) ** 2
        has_size = np.abs(sizes[..., None, :] / self.sizes[:, None] - 1) <= leeway[:, None]
        is_owned = (self.owners(sizes, factors)[..., None, :] == np.arange(len(self.sizes))[:, None]).any(axis=-1)
        unfound = np.where(is_owned, Status.DISTORTED, Status.MISSING)
        return np.where((has_shape & has_size).any(axis=-1), Status.FOUND, unfound).astype(np.int8)

    def owners(self, sizes: Array, factors: Array) -> np.ndarray:
        """Return the substance that each term is most like, or `NOBODY`. Two terms may share one."""
        if not len(self.sizes):
            return np.full(sizes.shape, NOBODY)
        cosines = self._cosines(factors)
        is_like = cosines >= np.cos(_RECOGNISABLE * self._widest)[:, None]
        is_like &= sizes[..., None, :] <= _MOST_SIZE * self.sizes[:, None]
        return np.where(is_like.any(axis=-2), np.where(is_like, cosines, -1).argmax(axis=-2), NOBODY)

    def _cosines(self, factors: Array) -> Array:
        """Return the triple cosine of each substance with each term."""
        return (self.vectors.mT @ factors).prod(axis=-3)

    @cached_property
    def _turns(self) -> Array:
        """The angle by which the noise would turn each substance's term, if it were the only one."""
        modes, entries, _ = self.vectors.shape
        return self.noise * np.sqrt(modes * (entries - 1)) / self.sizes

    @cached_property
    def _tolerances(self) -> Array:
        """The angle within which a term has each substance's shape."""
        return np.minimum(np.maximum(_ON_TOP, _NOISE_MARGIN * self._turns), self._widest)

    @cached_property
    def _widest(self) -> Array:
        neighbours = np.abs(self._cosines(self.vectors) - np.eye(len(self.sizes))).max(axis=1, initial=0)
        return np.minimum(np.arccos(SAME_TERM), _SHARE_OF_THE_GAP * np.arccos(np.minimum(neighbours, 1)))


@lru_cache(maxsize=256)
def substances_of(problem: Problem) -> Substances:
    """A swamp has none, since its terms are not unique."""
    factors, tensor = problem.factors(), problem.tensor()
    sizes, vectors = unit_columns(factors)
    order = np.arange(0) if isinstance(problem, BorderRank | BeyondWall) else np.argsort(-sizes, kind="stable")
    scale, noise = np.linalg.norm(tensor), np.std(tensor - compose(factors))
    sizes, units = sizes[order] / scale, np.array(vectors)[:, :, order]
    return Substances(sizes, units, _names(problem, sizes, units[0]), float(noise / scale))


def _names(problem: Problem, sizes: Array, first_mode: Array) -> tuple[str, ...]:
    """Substances of about one size are named by where they are drawn. Only `Peaks` has places of its own."""
    if not len(sizes):
        return ()
    if sizes[0] > _UNEQUAL * sizes[-1]:
        return "strong", "middle", "faint"
    centres = np.arange(problem.size) @ first_mode**2 if isinstance(problem, Peaks) else np.arange(len(sizes))
    return tuple(("left", "middle", "right")[place] for place in centres.argsort().argsort())
