"""Entries that hold a constant in place of a measurement: a blanked diagonal, clipped values, a code for no value."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from cp_engine.inputs.observed import Observed
from cp_engine.preparing.selections import MarkDiagonal, MarkMissing
from cp_engine.preparing.suggestions import Suggestion
from cp_engine.support.notation import counted, number
from cp_engine.tensors import Array

_NEIGHBOURS = 5
"""Measurements thin out towards their extremes, so the last value is never commoner than so many before it together."""


@dataclass(frozen=True, eq=False)
class Suspect:
    values: Array
    """With those entries missing."""
    suggestion: Suggestion


def suspect_in(data: Observed) -> Suspect | None:
    """None too if without them a slice would be empty, or most of the tensor, or only a pattern would be left."""
    values = data.values
    for flagged, suggestion in filter(None, [_diagonal(data), pile(values, 1), pile(values, -1)]):
        left = ~(flagged | np.isnan(values))
        others = (tuple(m for m in range(values.ndim) if m != axis) for axis in range(values.ndim))
        is_most = left.sum() > np.broadcast_to(flagged, values.shape).sum()
        if is_most and all(left.any(axes).all() for axes in others) and not is_a_pattern(values[left]):
            return Suspect(np.where(flagged, np.nan, values), suggestion)
    return None


def is_a_pattern(values: Array) -> bool:
    """So few distinct values are no measurements, and none of them is a fault."""
    return len(np.unique(values)) <= 2 * _NEIGHBOURS


def _diagonal(data: Observed) -> tuple[np.ndarray, Suggestion] | None:
    values, modes = data.values, data.given.modes
    for first, second in combinations(range(values.ndim), 2):
        if not (values.shape[first] == values.shape[second] > _NEIGHBOURS) or {first, second} & data.kept.keys():
            continue
        known = (diagonal := np.diagonal(values, 0, first, second))[~np.isnan(diagonal)]
        if len(known) and (known == known[0]).all():
            reason = (
                f"Every entry on the diagonal of {modes[first]} and {modes[second]} is {number(known[0], 6)}, which no "
                "few terms can fit."
            )
            step = MarkDiagonal(modes[first], modes[second])
            return step.flags(values.shape, first, second), Suggestion(step, "Mark the diagonal as missing", reason)
    return None


def pile(values: Array, sign: int) -> tuple[np.ndarray, Suggestion] | None:
    """At the top with a sign of 1, and at the bottom with -1. Zeros among whole numbers are counts."""
    end = float(np.nanmax(values) if sign > 0 else np.nanmin(values))
    flagged = values == end
    if (count := int(flagged.sum())) <= _NEIGHBOURS or (not end and not (values % 1 > 0).any()):
        return None
    counts = np.unique(values[~np.isnan(values)], return_counts=True)[1][::-sign]
    if count <= counts[1 : _NEIGHBOURS + 1].sum():
        return None
    reason = (
        f"{counted(count, 'entry has', 'entries have')} exactly the {'largest' if sign > 0 else 'smallest'} value, "
        f"{number(end, 6)}, as when values are clipped or stand for no value."
    )
    return flagged, Suggestion(MarkMissing(end), "Mark the clipped values as missing", reason)
