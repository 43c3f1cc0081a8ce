"""A tensor can be smaller than its shape. Centred across a mode of three slices, it has only two to speak of.

That matters in a small tensor, where a few terms have parameters enough to fit any values exactly.
"""

import math

import numpy as np

from cp_engine.tensors import ROUNDED, Array, unfold

_MOST_ENTRIES = 20_000
"""A larger tensor is taken at its shape. No scan goes far enough to fit all of it exactly."""
_MOST_COMPARED = 100
"""Slices with holes are compared in pairs, up to this many."""


def distinct_shape(unit: Array, shape: tuple[int, ...]) -> tuple[int, ...]:
    """Return the sizes without the slices that are zero or repeat another, and with one fewer where a mode is centred.

    `unit` is a tensor of that `shape`, in which a long mode may have been compressed. Such a mode keeps its size.
    """
    if unit.size > _MOST_ENTRIES:
        return shape
    return tuple(
        _distinct_slices(unfold(unit, mode)) if size == unit.shape[mode] else size for mode, size in enumerate(shape)
    )


def shape_for_terms(distinct: tuple[int, ...], spanned: list[int], rank: int) -> tuple[int, ...]:
    """Return the shape that `rank` terms have to fill, given how many directions each mode spans.

    One mode may lack directions for some other reason, such as a slice that is the total of the others. If several
    modes lack them, or one has as many as there are terms, that is the mark of exact terms, and the shape stands.
    """
    lacking = [mode for mode, size in enumerate(distinct) if spanned[mode] < min(size, math.prod(distinct) // size)]
    if len(lacking) != 1 or spanned[lacking[0]] >= rank:
        return distinct
    return tuple(spanned[mode] if mode in lacking else size for mode, size in enumerate(distinct))


def _distinct_slices(rows: Array) -> int:
    """A hole may have come before the centring or after it, and may lie in only one of two repeated slices."""
    sums, whole = np.nansum(rows, axis=0), ~np.isnan(rows).any(axis=0)
    is_centred = np.linalg.norm(sums[whole] if whole.sum() > 1 else sums) <= ROUNDED
    rows = rows[np.nan_to_num(rows).any(axis=1)]
    if whole.all() or len(rows) > _MOST_COMPARED:
        count = len(np.unique(np.nan_to_num(rows), axis=0))
    else:
        count = sum(not any(_are_alike(row, other) for other in rows[:place]) for place, row in enumerate(rows))
    return max(1, count - int(is_centred))


def _are_alike(first: Array, second: Array) -> bool:
    both = ~np.isnan(first + second)
    return bool(np.count_nonzero(first[both]) > 1 and (first[both] == second[both]).all())
