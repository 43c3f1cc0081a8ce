"""Two mixtures of a tensor's slices. If `rank` terms fit it exactly, their generalised eigenvectors give them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, product

import numpy as np

from cp_engine.compression import core_in, singular_bases, truncated
from cp_engine.tensors import Array, Factors, khatri_rao, leading_vectors, unfold


@dataclass(frozen=True, eq=False)
class Pencil:
    turned: Array
    """The core with three modes or more, of which the first two are at least `rank` long."""
    groups: tuple[tuple[int, ...], ...]
    """The core's modes that make up each of those."""
    shape: tuple[int, ...]
    rank: int
    bases: tuple[Array, ...] = ()
    """Where modes are merged, the leading directions in which `turned` holds each group."""

    @classmethod
    def of(cls, core: Array, rank: int) -> "Pencil | None":
        """Each mode of `core` must be in its singular basis. None unless two are `rank` long, and a third exists."""
        order = np.argsort([-size for size in core.shape], kind="stable")
        turned = core.transpose(order)
        if core.ndim < 3 or turned.shape[1] < rank or turned.shape[2] < 2:
            return None
        return cls(turned, tuple((mode,) for mode in order.tolist()), core.shape, rank)

    @classmethod
    def of_merged(cls, core: Array, rank: int) -> "Pencil | None":
        """Return the pencil of three groups of modes. A term is still one term there, and the sides are far longer.

        Of the groupings with two sides that are `rank` long, it takes the one whose shortest side is longest.
        """
        if core.ndim < 4:
            return None

        def sides(groups: tuple[tuple[int, ...], ...]) -> list[int]:
            return [math.prod(core.shape[mode] for mode in group) for group in groups]

        def room(groups: tuple[tuple[int, ...], ...]) -> tuple[int, int]:
            first, second, third = sides(groups)
            return (min(first, second, 2 * rank), third) if min(first, second) >= rank and third > 1 else (0, 0)

        ways = product(range(3), repeat=core.ndim)
        groups = max(
            (tuple(tuple(m for m, at in enumerate(way) if at == k) for k in range(3)) for way in ways), key=room
        )
        if not room(groups)[0]:
            return None
        turned, bases = truncated(core.transpose([*chain(*groups)]).reshape(sides(groups)), rank)
        return cls(turned, groups, core.shape, rank, tuple(bases))

    @property
    def slices(self) -> Array:
        """Square, and stacked along the last axis."""
        return self.turned[: self.rank, : self.rank].reshape(self.rank, self.rank, -1)

    def start(self, rng: np.random.Generator) -> Factors:
        """For the core, from one random pair of mixtures."""
        first, second = (self.slices @ rng.standard_normal((self.slices.shape[2], 2))).T
        values, vectors = np.linalg.eig(np.linalg.lstsq(first, second)[0])
        unmixing = np.where(values.imag < 0, vectors.imag, vectors.real)  # a complex pair spans a real plane
        rest = leading_vectors(np.tensordot(unmixing.T, self.turned[: self.rank], 1))
        factors = [np.linalg.lstsq(khatri_rao(rest), unfold(self.turned, 0).T)[0].T.astype(float, copy=False), *rest]
        placed = dict(zip(chain(*self.groups), self._parted(factors) if self.bases else factors))
        return [placed[mode] for mode in range(len(self.shape))]

    def _parted(self, factors: Factors) -> Iterator[Array]:
        """Split each group's vectors into their leading vector in each of its modes. The sizes and signs are lost."""
        for group, basis, factor in zip(self.groups, self.bases, factors):
            yield from leading_vectors((basis @ factor).T.reshape(self.rank, *(self.shape[mode] for mode in group)))


def compressed(unit: Array, rank: int) -> tuple[Array, Factors]:
    """The core in the leading `rank` singular vectors of each mode, and those bases."""
    bases = [vectors[:, :rank] for vectors, _ in singular_bases(unit)]
    return core_in(unit, bases), bases
