"""A matrix as a picture: teal above zero, brown below, and grey where it is missing."""

from collections.abc import Sequence

import numpy as np

from cp_engine.inputs.labelled import label_numbers, rises_or_falls
from swampwatch.figure.marks import Image, rounded
from swampwatch.figure.plot import Plot
from swampwatch.your_data.loadings import slice_axis, slice_ticks

MOST_CELLS = 150
"""Along a side. More would be under two pixels each."""
_MOST_NAMES = 5000
"""Past this many, the read-out gives a cell's number in place of its label."""
_EVEN = 0.1
"""Steps that differ by less than this share are even but for the rounding of their labels."""


def heatmap(matrix: np.ndarray, limit: float, labels: Sequence[Sequence[str] | None], setting: str) -> Plot:
    """The matrix's rows go across and its columns up. `limit` has the fullest colour."""
    axes, names = [], []
    for mode, (name, side) in enumerate(zip(("column", "row"), labels)):
        places, slices = _cells(matrix.shape[mode], side)
        axes.append(slice_axis(name, (0.5, len(slices) + 0.5), slice_ticks(places, side, MOST_CELLS)))
        names.append([side[at] for at in slices] if side and len(side) <= _MOST_NAMES else None)
        matrix = matrix.take(slices, mode)
    x, y = axes
    values = [*map(rounded, _thinned(_thinned(matrix).T))]
    return Plot(x, y, [Image(x.range, y.range, values=values, limit=limit, names=names)], setting)


def _cells(size: int, labels: Sequence[str] | None) -> tuple[np.ndarray, np.ndarray]:
    """Return each slice's place on the axis, and the slice that each cell shows.

    Where the labels are numbers at uneven steps, a slice fills all the cells that are nearest to its value.
    """
    numbers = label_numbers(labels) if labels and 2 < size <= _MOST_NAMES else None
    if numbers is None or not rises_or_falls(numbers) or np.allclose(np.diff(numbers), numbers[1] - numbers[0], _EVEN):
        return np.arange(1, size + 1), np.arange(size)
    along = (numbers - numbers[0]) / (numbers[-1] - numbers[0])
    count = min(round(1 / np.diff(along).min()), _MOST_NAMES) + 1
    places = 1 + along * (count - 1)
    return places, np.searchsorted((places[1:] + places[:-1]) / 2, np.arange(1, count + 1))


def _thinned(matrix: np.ndarray) -> np.ndarray:
    """Each run of rows gives its entries of largest magnitude, so that no fault is averaged away."""
    if len(matrix) <= MOST_CELLS:
        return matrix
    runs = np.split(matrix, np.linspace(0, len(matrix), MOST_CELLS + 1).round().astype(int)[1:-1])
    return np.vstack([np.take_along_axis(run, np.nan_to_num(np.abs(run), nan=-1).argmax(0)[None], 0) for run in runs])
