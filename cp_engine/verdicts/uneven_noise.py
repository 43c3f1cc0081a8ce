"""Scaling slices changes no tensor's rank. Where some are far noisier than others, evening them out shows it."""

from dataclasses import replace

import numpy as np

from cp_engine.tensors import Array, compose
from cp_engine.verdicts.reading import SHORT_SCAN
from cp_engine.verdicts.scan import Scan
from cp_engine.verdicts.verdict import Verdict

_ROUNDS = 3
_UNEVEN = 3
"""The ratio of two slices' variances. Under white noise, slices of a hundred entries stay within about two."""
_SCALED = (
    "The noise differs from slice to slice, so this was judged with the slices scaled to equal noise. "
    "The fits that are shown are of the tensor as it was given, so their errors differ from these."
)


def scaled_to_equal_noise(scan: Scan, verdict: Verdict) -> Array | None:
    """The values with each slice divided by its residual's size; None unless those sizes plainly differ."""
    if scan.space.is_matrix or scan.is_saturated(scan.top + 1):
        return None
    rank = min(max(verdict.candidates, default=1), scan.top, SHORT_SCAN)  # more terms would hide the noisy slices
    squares = compose(scan.form.restored(scan.search.best[rank].factors))
    squares -= scan.values / scan.form.scale
    np.square(squares, out=squares)
    scales, is_uneven = np.ones([1] * squares.ndim), False
    for axis in [*range(squares.ndim)] * _ROUNDS:
        others = tuple(other for other in range(squares.ndim) if other != axis)
        counts = (~np.isnan(squares)).sum(others, keepdims=True)
        # Each slice is given ten entries of the mean size and a tenth more, so that no short or empty one blows up.
        prior = 10 + counts / 10
        variances = (np.nansum(squares, others, keepdims=True) / np.nanmean(squares) + prior) / (counts + prior)
        is_uneven |= bool(variances.max() > _UNEVEN * variances.min())
        squares /= variances
        scales = scales * np.sqrt(variances)
    return scan.values / scales if is_uneven else None


def with_scaling_noted(verdict: Verdict) -> Verdict:
    return replace(verdict, explanation=f"{verdict.explanation} {_SCALED}")
