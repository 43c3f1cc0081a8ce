"""A matrix as a picture: teal above zero, brown below, and grey where it is missing."""

from collections.abc import Sequence

import numpy as np

from swampwatch.figure.marks import Image, rounded
from swampwatch.figure.plot import Plot
from swampwatch.your_data.loadings import slice_axis, slice_ticks

MOST_CELLS = 150
"""Along a side. More would be under two pixels each."""
_MOST_NAMES = 5000
"""Past this many, the read-out gives a cell's number in place of its label."""


def heatmap(matrix: np.ndarray, limit: float, labels: Sequence[Sequence[str] | None], setting: str) -> Plot:
    """The matrix's rows go across and its columns up. `limit` has the fullest colour."""
    x, y = (
        slice_axis(name, (0.5, size + 0.5), slice_ticks(np.arange(1, size + 1), side, MOST_CELLS))
        for name, size, side in zip(("column", "row"), matrix.shape, labels)
    )
    names = [side if side and len(side) <= _MOST_NAMES else None for side in labels]
    values = [*map(rounded, _thinned(_thinned(matrix).T))]
    return Plot(x, y, [Image(x.range, y.range, values=values, limit=limit, names=names)], setting)


def _thinned(matrix: np.ndarray) -> np.ndarray:
    """Each run of rows gives its entries of largest magnitude, so that no fault is averaged away."""
    if len(matrix) <= MOST_CELLS:
        return matrix
    runs = np.split(matrix, np.linspace(0, len(matrix), MOST_CELLS + 1).round().astype(int)[1:-1])
    return np.vstack([np.take_along_axis(run, np.nan_to_num(np.abs(run), nan=-1).argmax(0)[None], 0) for run in runs])
