"""The steps that a tensor calls for. They are only ever offered."""

from dataclasses import dataclass

import numpy as np

from cp_engine.inputs.labelled import LabelledTensor, quoted
from cp_engine.preparing.scatter import CutScatter, wavelength_axes
from cp_engine.preparing.steps import Step
from cp_engine.preparing.transforms import Scale, Sqrt
from cp_engine.support.notation import number
from cp_engine.tensors import BLOCK_ENTRIES, Array

_OTHER_UNITS = 10
"""A gap of this ratio between slices' sizes leaves the smaller a hundredth of the weight in a fit."""
_FAR_SMALLER = 100
"""A few small slices may be blanks or weak samples, so their gap must be this wide."""
_MOST_VARIABLES = 1000
"""A mode with more slices is a spectrum or a series, and not a list of variables."""
_FEW = 10
"""Counts reach down to this, or span its square. Whole numbers that do neither are rounded measurements."""
_NOISE_BELOW_ZERO = 0.05
"""The share of the sum of squares that noise on a baseline of zero may put under it."""


@dataclass(frozen=True)
class Suggestion:
    step: Step
    title: str
    reason: str


def suggestions(tensor: LabelledTensor) -> tuple[Suggestion, ...]:
    found = []
    wavelengths = wavelength_axes(tensor)
    scatter = CutScatter()
    if len(wavelengths) == 2 and any(scatter.finds_ridge(tensor, axes) for axes in scatter.readings(tensor)):
        found.append(
            Suggestion(
                CutScatter(), "Cut the scatter", "A ridge of scatter crosses these spectra: cut it, and ask again."
            )
        )
    if _are_counts(tensor.values) and len(wavelengths) != 2:  # a spectrum's terms add up, and their roots do not
        reason = "These look like counts, whose noise grows with their size: ask again of their square roots."
        found.append(Suggestion(Sqrt(), "Take square roots", reason))
    variables = (
        axis for axis, size in enumerate(tensor.shape) if 1 < size <= _MOST_VARIABLES and axis not in wavelengths
    )
    return (*found, *filter(None, (_for_other_units(tensor, axis) for axis in variables)))


def is_nonnegative(values: Array) -> bool:
    """Whether no value is negative by more than noise would make it."""
    peak, below, total = max(np.nanmax(values), -np.nanmin(values)), 0.0, 0.0
    for block in _blocks(values):
        below, total = below + np.sum((block[block < 0] / peak) ** 2), total + np.nansum((block / peak) ** 2)
    return bool(below <= _NOISE_BELOW_ZERO * total)


def _are_counts(values: Array) -> bool:
    low, high = np.nanmin(values), np.nanmax(values)
    if low >= 1 and high <= _FEW:  # ratings
        return False
    return bool(
        0 <= low < max(_FEW, high / _FEW**2) and high > 1 and not any((b % 1 > 0).any() for b in _blocks(values))
    )


def _for_other_units(tensor: LabelledTensor, axis: int) -> Suggestion | None:
    """A few slices far above the rest, or far below. Medians judge that, so that one wild entry does not."""
    magnitudes = (np.abs(piece[~np.isnan(piece)]) for piece in np.moveaxis(tensor.values, axis, 0))
    sizes = np.array([np.median(piece[piece > 0]) if piece.any() else 0 for piece in magnitudes])
    order = np.argsort(-sizes)[: np.count_nonzero(sizes)]
    gaps = sizes[order[:-1]] / sizes[order[1:]]
    wide = np.flatnonzero(gaps >= np.where(np.arange(len(gaps)) < len(order) // 2, _OTHER_UNITS, _FAR_SMALLER))
    if not len(wide):
        return None
    above, mode = int(wide[gaps[wide].argmax()]) + 1, tensor.modes[axis]
    few, what = (order[:above], "is decided by") if above <= len(order) // 2 else (order[above:], "all but ignores")
    names, gap = quoted([tensor.label(axis, int(at)) for at in few], 3), number(gaps[above - 1], 1)
    reason = f"The fit {what} {names} of {mode}, whose size differs from the rest by a factor of {gap}."
    return Suggestion(Scale(mode), f"Scale within {mode}", f"{reason} If the units differ, scale within {mode}.")


def _blocks(values: Array) -> list[Array]:
    return np.array_split(values.reshape(-1), max(1, values.size // BLOCK_ENTRIES))
