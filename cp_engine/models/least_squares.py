"""Each sample's loadings by least squares on the entries that it has, with the other modes' factors held."""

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
    seen, groups = ~np.isnan(samples) & is_fitted, dict[bytes, list[int]]()
    for row, pattern in enumerate(np.packbits(seen, axis=1)):
        groups.setdefault(pattern.tobytes(), []).append(row)
    loadings, deviations = np.zeros((2, len(samples), design.shape[1]))
    errors, residuals = np.full((2, len(samples)), np.nan)
    is_alive = np.nan_to_num(design).any(axis=0)  # a term that has vanished gets zero
    design = design[:, is_alive]
    complete = _Columns(design if is_fitted.all() else design[is_fitted])
    for rows in groups.values():
        known = seen[rows[0]]
        is_whole = len(groups) == 1 and known.all()  # then nothing need be gathered, which would take most of the time
        own = samples if is_whole else samples[rows].compress(known, axis=1)
        columns = complete if known.sum() == is_fitted.sum() else _Columns(design[known])
        found = columns.solved(own, is_held)
        left, spare = _residual_norms(own, found, columns.design), known.sum() - columns.rank
        noise = left[:, None] / np.sqrt(spare) if spare else np.full((len(rows), 1), np.nan)
        if known.any():
            errors[rows], residuals[rows] = left / (np.sqrt(np.vecdot(own, own)) + TINY), left / np.sqrt(known.sum())
        old_noise = model.misses[axis].largest_residual / scale if model.misses else noise
        is_noise = columns.variances * old_noise**2 * sum(map(len, others)) > _NOISE_IN_THE_CURVES
        is_hidden = columns.variances > _MOSTLY_HIDDEN * complete.variances
        is_unknown = np.isnan(columns.variances) | (is_hidden & is_noise)
        cells = np.ix_(rows, np.flatnonzero(is_alive).tolist())
        loadings[cells] = np.where(is_unknown, np.nan, found)
        deviations[cells] = np.where(is_unknown, np.nan, noise * np.sqrt(columns.variances))
    return Solution(loadings, deviations, errors, residuals * scale)


class _Columns:
    """The terms on some entries, factorised once for all the samples that have those entries."""

    def __init__(self, design: Array) -> None:
        self.design, self._norms = design, np.linalg.norm(design, axis=0) + TINY
        self._basis, triangle = np.linalg.qr(design / self._norms)
        self._triangle, self._inverse = triangle, np.linalg.pinv(triangle, _SINGULAR)
        determined = np.einsum("ri,ir->r", self._inverse, triangle)  # 1 for a term that no blend of the others equals
        self.rank = round(determined.sum())
        with np.errstate(over="ignore"):
            variances = (np.linalg.norm(self._inverse, axis=1) / self._norms) ** 2
        self.variances = np.where(np.isclose(determined, 1), variances, np.nan)
        """Of each loading, for noise of size 1 in each entry."""

    def solved(self, samples: Array, is_held: bool) -> Array:
        sides = samples @ self._basis
        if not is_held or not self.rank:
            return sides @ self._inverse.T / self._norms
        from scipy.optimize import nnls  # which takes a third of a second to load

        return np.array([nnls(self._triangle, side)[0] for side in sides]) / self._norms


def _residual_norms(samples: Array, loadings: Array, design: Array) -> Array:
    """A few samples are taken at a time, so that their residuals stay in the processor's cache."""
    step = max(1, BLOCK_ENTRIES // max(1, len(design)))
    blocks = (samples[at : at + step] - loadings[at : at + step] @ design.T for at in range(0, len(samples), step))
    return np.sqrt(np.concatenate([np.vecdot(block, block) for block in blocks]))
