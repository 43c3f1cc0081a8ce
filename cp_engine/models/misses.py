"""How far a model misses each slice of its own tensor. New samples are judged beside these."""

from typing import NamedTuple

import numpy as np

from cp_engine.tensors import Array, Factors, composed_blocks, front_modes


class Misses(NamedTuple):
    """A summary over the slices of one mode."""

    median_error: float
    largest_error: float
    """A slice's error is the norm of its residual over its own norm."""
    largest_residual: float
    """The root mean square of a slice's residual, in the tensor's units."""


def misses_of(values: Array, weights: Array, factors: Factors, scale: float) -> tuple[Misses, ...]:
    """Return a summary for each mode. `scale` is about the tensor's norm, which keeps the squares finite."""
    split = front_modes(values.shape)
    matrix = values.reshape(np.prod(values.shape[:split]), -1)
    down, across = np.zeros((3, len(matrix))), np.zeros((3, matrix.shape[1]), np.float32)
    down[2], across[2], first = matrix.shape[1], len(matrix), 0
    for _, block in composed_blocks(factors, weights / scale):
        residual = block.reshape(-1, matrix.shape[1])
        rows = slice(first, first + len(residual))
        first = rows.stop
        data = matrix[rows] / scale
        residual -= data
        if (missing := np.isnan(data)).any():
            data[missing] = residual[missing] = 0
            down[2, rows] -= np.count_nonzero(missing, axis=1)
            across[2] -= np.count_nonzero(missing, axis=0)
        for place, part in enumerate((residual, data)):
            part *= part
            down[place, rows] = part @ np.ones(part.shape[1])  # BLAS sums several times as fast as `sum`
            across[place] += np.ones(len(part)) @ part
        del block, residual, data, part  # a long mode's blocks are large, so two must not be held at once
    halves = down.reshape(3, *values.shape[:split]), across.reshape(3, *values.shape[split:])
    return tuple(_summary(half, axis, scale) for half in halves for axis in range(1, half.ndim))


def _summary(sums: np.ndarray, axis: int, scale: float) -> Misses:
    """From the squared residual, the squared data and the count of entries, which are stacked along the first axis."""
    residual, data, count = sums.sum(axis=tuple(other for other in range(1, sums.ndim) if other != axis))
    errors = np.sort(np.sqrt(residual[data > 0] / data[data > 0]))
    largest = float(np.sqrt((residual / np.maximum(count, 1)).max()))
    return Misses(float(errors[len(errors) // 2]), float(errors[-1]), scale * largest)
