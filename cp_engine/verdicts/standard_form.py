"""One form for a tensor, whatever the order of its modes and slices, so that no verdict can depend on those."""

import math
from string import ascii_uppercase

import numpy as np

from cp_engine.compression import left_singular
from cp_engine.constraints import FREE, Constraint
from cp_engine.tensors import Array, Factors, unit_scaled

_ROUNDING = 1e-14
"""A singular value under this is only rounding, and its direction is empty."""
_LONG = 2
"""A mode with this many times as many slices as each slice has entries is worth compressing."""


class StandardForm:
    """Modes of size 1 are dropped, the others go from short to long, and each one's slices from small to large.

    The slices of a long last mode span no more directions than each has entries. If none is missing, that mode is
    replaced by those directions, which changes no free fit's error. The constraint says which modes allow that.
    """

    def __init__(self, values: Array, constraint: Constraint = FREE) -> None:
        self._values = values
        sizes = _slice_sizes(values)
        needed = [size > 1 or constraint.needs(mode) for mode, size in enumerate(values.shape)]
        keys = [
            (n, needed[m], sizes[m].max(), sizes[m].min(), constraint.may_mix(m)) for m, n in enumerate(values.shape)
        ]
        modes, count = sorted(range(values.ndim), key=keys.__getitem__), max(2, sum(needed))
        self._modes, self._dropped = modes[-count:], modes[:-count]
        self.shape = tuple(values.shape[mode] for mode in self._modes)
        self.given_constraint, self.constraint = constraint, constraint.reordered(self._modes)
        may_mix = constraint.may_mix(self._modes[-1]) and not np.isnan(values).any()
        is_long = may_mix and self.shape[-1] > _LONG * math.prod(self.shape[:-1])
        self._orders = [np.argsort(sizes[mode], kind="stable") for mode in self._modes[: count - is_long]]
        sizes.clear()  # a long mode's are as large as a slice
        turned = values.transpose(modes).reshape(self.shape)
        self.unit, self.scale = unit_scaled(np.ascontiguousarray(turned[np.ix_(*self._orders)]))
        self._to_long: Array | None = None
        if is_long:
            self._compress()

    def expanded(self, factors: Factors) -> Factors:
        """A fit's factors with every slice of the last mode."""
        if self._to_long is None:
            return factors
        mixture = (self._to_long @ factors[-1]).reshape(*self.shape[:-1], -1)
        mixture = mixture[np.ix_(*map(np.argsort, self._orders))] / self.scale
        turned = self._values.transpose(*self._dropped, *self._modes).reshape(self.shape)
        short = ascii_uppercase[: len(self.shape) - 1]
        return [*factors[:-1], np.einsum(f"{short}n,{short}r->nr", turned, mixture)]

    def restored(self, factors: Factors) -> Factors:
        """A fit's factors for the tensor as it was given."""
        placed = dict(zip(self._modes, self.expanded(factors)))
        for mode, order in zip(self._modes, self._orders):
            placed[mode] = placed[mode][np.argsort(order)]
        return [placed.get(mode, np.ones((1, factors[0].shape[1]))) for mode in range(self._values.ndim)]

    def _compress(self) -> None:
        vectors, values = left_singular(self.unit.reshape(-1, self.shape[-1]))
        vectors *= np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(len(values))])
        self.unit = (vectors * values).reshape(*self.shape[:-1], -1)
        self._to_long = np.divide(vectors, values, out=np.zeros_like(vectors), where=values > _ROUNDING)


def _slice_sizes(values: Array) -> list[Array]:
    """The sum of each slice's magnitudes, rounded so that the order of the sum cannot matter."""
    magnitudes = np.abs(values)
    magnitudes /= np.nanmax(magnitudes)
    np.nan_to_num(magnitudes, copy=False)
    modes = range(values.ndim)
    return [magnitudes.sum(axis=tuple(m for m in modes if m != mode)).astype(np.float32) for mode in modes]
