"""Each sample's loadings by least squares on the entries that it has, with the other modes' factors held."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cp_engine.models.model import Model
from cp_engine.tensors import BLOCK_ENTRIES, TINY, Array, khatri_rao, unfold

_SINGULAR = 1e-10
"""Of unit columns: a blend of them that is smaller than this is zero but for rounding."""
_MOSTLY_HIDDEN = 4
"""Holes that multiply a loading's variance by this have hidden three quarters of what tells its term apart."""
_NOISE_IN_THE_CURVES = 0.1
"""The old samples' noise is in the model's curves too. Where it makes up this share of what is left in view of a term,
it pulls the loading towards zero by about as much, and no standard error shows that."""


class Solution(NamedTuple):
    loadings: Array
    standard_errors: Array
    """Both have a row for each sample, with NaN where its entries do not determine a loading."""
    errors: Array
    residuals: Array


def solve(model: Model, values: Array, axis: int, is_held: bool) -> Solution:
    """Solve for the samples along `axis`. Those that lack the same entries are solved together."""
    scale = np.abs(model.weights).max() + TINY  # squares of 10¹⁶⁰ would overflow
    samples = unfold(values, axis) / scale
    others = model.factors[:axis] + model.factors[axis + 1 :]
    design = khatri_rao(others) * (model.weights / scale)
    is_fitted = ~np.isnan(design).any(axis=1)
    seen = ~np.isnan(samples) & is_fitted
    if not seen.all():
        samples[~seen] = 0  # an entry that is zero in the sample and in the terms counts for nothing
    loadings, deviations = np.zeros((2, len(samples), design.shape[1]))
    errors, residuals = np.full((2, len(samples)), np.nan)
    design = np.where(is_fitted[:, None], design, 0)
    alive = np.flatnonzero(design.any(axis=0))  # a term that has vanished gets zero
    complete = _Columns(design[None, :, alive])
    for rows in _batches(seen, len(alive)):
        known = seen[rows[:, 0]]
        own = samples[None] if rows.shape[1] == len(samples) else samples[rows]  # gathering would take most of the time
        columns = complete if (known == is_fitted).all() else _Columns(complete.design * known[:, :, None])
        found, count = columns.solved(own, is_held), known.sum(axis=1, keepdims=True)
        left, spare = _residual_norms(own, found, columns.design), count - columns.rank
        noise = (left / np.sqrt(np.where(spare, spare, np.nan)))[:, :, None]
        errors[rows] = np.where(count, left / (np.sqrt(np.vecdot(own, own)) + TINY), np.nan)
        residuals[rows] = left / np.sqrt(np.where(count, count, np.nan))
        old_noise = model.misses[axis].largest_residual / scale if model.misses else noise
        is_noise = columns.variances * old_noise**2 * sum(map(len, others)) > _NOISE_IN_THE_CURVES
        is_hidden = columns.variances > _MOSTLY_HIDDEN * complete.variances
        is_unknown = np.isnan(columns.variances) | (is_hidden & is_noise)
        loadings[rows[:, :, None], alive] = np.where(is_unknown, np.nan, found)
        deviations[rows[:, :, None], alive] = np.where(is_unknown, np.nan, noise * np.sqrt(columns.variances))
    return Solution(loadings, deviations, errors, residuals * scale)


def _batches(seen: np.ndarray, rank: int) -> Iterator[np.ndarray]:
    """Yield matrices of the samples' numbers. Those in one row lack the same entries.

    With scattered holes each sample is a row of its own, and one call for many rows saves most of the time.
    """
    groups, by_size = defaultdict(list), defaultdict(list)
    for sample, pattern in enumerate(np.packbits(seen, axis=1)):
        groups[pattern.tobytes()].append(sample)
    for group in groups.values():
        by_size[len(group)].append(group)
    for size, alike in by_size.items():
        step = max(1, BLOCK_ENTRIES // (seen.shape[1] * (rank + size)))
        yield from (np.array(alike[at : at + step]) for at in range(0, len(alike), step))


class _Columns:
    """The terms on some entries, factorised once for all the samples that have those entries.

    Every array is a stack, with one such set of entries after another along its first axis.
    """

    def __init__(self, design: Array) -> None:
        self.design, self._norms = design, np.sqrt(np.einsum("ger,ger->gr", design, design))[:, None] + TINY
        self._basis, triangle = np.linalg.qr(design / self._norms)
        self._triangle, self._inverse = triangle, np.linalg.pinv(triangle, _SINGULAR)
        # This is 1 for a term that no blend of the others equals.
        determined = np.einsum("gri,gir->gr", self._inverse, triangle)
        self.rank = determined.sum(axis=1, keepdims=True).round()
        with np.errstate(over="ignore"):
            variances = (np.linalg.norm(self._inverse, axis=2)[:, None] / self._norms) ** 2
        self.variances = np.where(np.isclose(determined[:, None], 1), variances, np.nan)
        """Of each loading, for noise of size 1 in each entry."""

    def solved(self, samples: Array, is_held: bool) -> Array:
        sides = samples @ self._basis
        if not is_held or not self.rank.any():
            return sides @ self._inverse.mT / self._norms
        from scipy.optimize import nnls  # which takes a third of a second to load

        found = [[nnls(triangle, side)[0] for side in group] for triangle, group in zip(self._triangle, sides)]
        return np.array(found) / self._norms


def _residual_norms(samples: Array, loadings: Array, design: Array) -> Array:
    """A few samples are taken at a time, so that their residuals stay in the processor's cache."""
    step = max(1, BLOCK_ENTRIES // design.shape[1])
    parts = (slice(at, at + step) for at in range(0, samples.shape[1], step))
    blocks = (samples[:, part] - loadings[:, part] @ design.mT for part in parts)
    return np.sqrt(np.hstack([np.vecdot(block, block) for block in blocks]))
