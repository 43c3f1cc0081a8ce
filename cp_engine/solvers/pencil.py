"""Two mixtures of a tensor's slices. If `rank` terms fit it exactly, their generalised eigenvectors give them."""

from dataclasses import dataclass

import numpy as np

from cp_engine.compression import core_in, singular_bases
from cp_engine.tensors import Array, Factors, khatri_rao, leading_vectors, unfold


@dataclass(frozen=True, eq=False)
class Pencil:
    turned: Array
    """The core, with its longest modes first."""
    order: np.ndarray
    rank: int

    @classmethod
    def of(cls, core: Array, rank: int) -> "Pencil | None":
        """Each mode of `core` must be in its singular basis. None unless two are `rank` long, and a third exists."""
        order = np.argsort([-size for size in core.shape], kind="stable")
        turned = core.transpose(order)
        return None if core.ndim < 3 or turned.shape[1] < rank or turned.shape[2] < 2 else cls(turned, order, rank)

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
        factors = [np.linalg.lstsq(khatri_rao(rest), unfold(self.turned, 0).T)[0].T, *rest]
        return [factors[place] for place in np.argsort(self.order)]


def compressed(unit: Array, rank: int) -> tuple[Array, Factors]:
    """The core in the leading `rank` singular vectors of each mode, and those bases."""
    bases = [vectors[:, :rank] for vectors, _ in singular_bases(unit)]
    return core_in(unit, bases), bases
