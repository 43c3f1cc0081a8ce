"""ALS for small tensors: up to four fits of one shape and rank, one in each vector lane.

The tensor is held as a matrix whose columns are the last mode. One product with the last factor
serves all the other modes. Factors keep unit columns and are stacked in one array. Arrays are
padded with zeros to whole blocks of `_multiply`, so that it needs no edge cases.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from cp_engine.solvers import RIDGE, lanes
from cp_engine.solvers.compiling import helper, kernel
from cp_engine.solvers.lanes import LANES, every, if_above, pointer, shifted
from cp_engine.tensors import Array, Factors

Pointer = Any
Value = Any
_BLOCK = 6


class CompiledAls:
    def __init__(self, tensors: Sequence[Array], starts: Sequence[Factors], ridge: float) -> None:
        shape, self._rank = tensors[0].shape, starts[0][0].shape[1]
        self.fits, self._ridge = len(tensors), RIDGE + ridge
        self._offsets, self._slices = _layout(shape)
        rows, columns = math.prod(shape[:-1]), shape[-1]
        tall, wide, width = _padded(rows, _BLOCK), _padded(columns, _BLOCK), _padded(self._rank, 2)
        self._x, self._missing = lanes.zeros(2, tall, wide)
        self._factors = lanes.zeros(sum(shape) + _BLOCK, width)
        self._weights = lanes.zeros(width)
        for lane in range(LANES):  # spare lanes repeat a fit
            self._x[:rows, :columns, lane] = tensors[lane % self.fits].reshape(rows, columns)
            self._factors[: sum(shape), : self._rank, lane] = np.concatenate(starts[lane % self.fits])
        self._missing[:] = np.isnan(self._x)
        self._x[self._missing > 0] = 0
        self._scratch = lanes.zeros(tall * (2 * width + wide) + (len(shape) + 3) * width**2)
        self._impute = bool(self._missing.any())
        self.state: list[Array] = [self._x, self._factors, self._weights]

    def advance(self, sweeps: int) -> Array:
        rows = lanes.zeros(sweeps, 4)
        _sweeps(
            self._x, self._missing, self._impute, self._factors, self._weights,
            self._offsets, self._slices, self._rank, self._ridge, self._scratch, rows,
        )  # fmt: skip
        return rows.T[: self.fits]

    def model(self) -> tuple[Array, Factors]:
        stacked = self._factors[: self._offsets[-1], : self._rank, 0].copy()
        return self._weights[: self._rank, 0].copy(), np.split(stacked, self._offsets[1:-1])


def _padded(count: int, block: int) -> int:
    return -(-count // block) * block


@lru_cache(maxsize=32)
def _layout(shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Where each factor starts, and for each mode but the last the matrix rows, slice by slice."""
    rows = np.arange(math.prod(shape[:-1])).reshape(shape[:-1])
    return np.cumsum([0, *shape]), np.array([np.moveaxis(rows, m, 0).ravel() for m in range(rows.ndim)])


@kernel
def _sweeps(
    tensor: Array, missing: Array, impute: bool, stacked: Array, weights: Array,
    offsets: np.ndarray, slices: np.ndarray, rank: int, ridge: float, scratch: Array, trace: Array,
) -> None:  # fmt: skip
    tall, wide, width = tensor.shape[0], tensor.shape[1], stacked.shape[1]
    last, rows, square = len(offsets) - 2, slices.shape[1], width * width
    x, factors, sizes, out = pointer(tensor), pointer(stacked), pointer(weights), pointer(trace)
    partial = pointer(scratch)
    others = shifted(partial, tall * width)
    model = shifted(others, tall * width)
    system = shifted(model, tall * wide)
    reduced, inverse, grams = shifted(system, square), shifted(system, 2 * square), shifted(system, 3 * square)
    final, columns = shifted(factors, offsets[last] * width), offsets[last + 1] - offsets[last]

    for mode in range(last + 1):
        factor = shifted(factors, offsets[mode] * width)
        _gram(shifted(grams, mode * square), factor, offsets[mode + 1] - offsets[mode], rank, width)

    for sweep in range(len(trace)):
        _multiply(partial, width, x, wide, 1, final, width, 1, tall, width, columns)
        for mode in range(last + 1):
            factor, size = shifted(factors, offsets[mode] * width), offsets[mode + 1] - offsets[mode]
            count = _khatri_rao(others, factors, offsets, mode, last, width)
            if mode < last:
                _contract(factor, partial, others, slices, mode, size, count, width)
            else:
                _multiply(factor, width, x, 1, wide, others, width, 1, wide, width, rows)
            _subproblem(system, grams, mode, last, rank, width, ridge)
            _decompose(reduced, system, rank, width)
            _solve(factor, size, reduced, rank, width)
            _gram(shifted(grams, mode * square), factor, size, rank, width)
            _normalise(factor, size, shifted(grams, mode * square), sizes, inverse, rank, width)

        for p in range(rows):
            for r in range(0, width, 2):
                others[p * width + r] *= sizes[r]
                others[p * width + r + 1] *= sizes[r + 1]
        _multiply(model, wide, others, width, 1, final, 1, width, tall, wide, rank)
        if impute:
            holes = pointer(missing)
            for k in range(tall * wide):
                x[k] = if_above(holes[k], every(0.0), model[k], x[k])
        largest, cosine = _terms(sizes, system, shifted(grams, last * square), rank, width)
        out[4 * sweep] = _distance(x, model, tall * wide)
        out[4 * sweep + 1] = largest
        out[4 * sweep + 2] = cosine
        out[4 * sweep + 3] = _condition(system, reduced, inverse, rank, width)


@helper
def _multiply(
    out: Pointer, stride: int, a: Pointer, a_row: int, a_step: int, b: Pointer, b_step: int, b_column: int,
    rows: int, columns: int, depth: int,
) -> None:  # fmt: skip
    """out = a·b for strided matrices, in blocks of 6×2 that stay in registers."""
    for i in range(0, rows, _BLOCK):
        for j in range(0, columns, 2):
            s0 = s1 = s2 = s3 = s4 = s5 = t0 = t1 = t2 = t3 = t4 = t5 = every(0.0)
            for k in range(depth):
                u, v = b[k * b_step + j * b_column], b[k * b_step + (j + 1) * b_column]
                c = shifted(a, i * a_row + k * a_step)
                s0, t0 = s0 + c[0] * u, t0 + c[0] * v
                s1, t1 = s1 + c[a_row] * u, t1 + c[a_row] * v
                s2, t2 = s2 + c[2 * a_row] * u, t2 + c[2 * a_row] * v
                s3, t3 = s3 + c[3 * a_row] * u, t3 + c[3 * a_row] * v
                s4, t4 = s4 + c[4 * a_row] * u, t4 + c[4 * a_row] * v
                s5, t5 = s5 + c[5 * a_row] * u, t5 + c[5 * a_row] * v
            c = shifted(out, i * stride + j)
            c[0], c[1] = s0, t0
            c[stride], c[stride + 1] = s1, t1
            c[2 * stride], c[2 * stride + 1] = s2, t2
            c[3 * stride], c[3 * stride + 1] = s3, t3
            c[4 * stride], c[4 * stride + 1] = s4, t4
            c[5 * stride], c[5 * stride + 1] = s5, t5


@helper
def _khatri_rao(out: Pointer, factors: Pointer, offsets: np.ndarray, skip: int, last: int, width: int) -> int:
    """The product of the factors before `last`, without `skip`. Returns its number of rows."""
    count = 1
    for r in range(width):
        out[r] = every(1.0)
    for mode in range(last):
        if mode != skip:
            factor, size = shifted(factors, offsets[mode] * width), offsets[mode + 1] - offsets[mode]
            for p in range(count - 1, -1, -1):  # from the back, so that it can grow in place
                for r in range(0, width, 2):
                    u, v, to = out[p * width + r], out[p * width + r + 1], shifted(out, p * size * width)
                    for k in range(r, size * width, width):
                        to[k], to[k + 1] = u * factor[k], v * factor[k + 1]
            count *= size
    return count


@helper
def _contract(
    out: Pointer, partial: Pointer, others: Pointer, slices: np.ndarray, mode: int, size: int, count: int, width: int
) -> None:
    for i in range(size):
        for r in range(0, width, 2):
            s = t = every(0.0)
            for j in range(count):
                row = shifted(partial, slices[mode, np.uintp(i * count + j)] * width + r)
                s, t = s + row[0] * others[j * width + r], t + row[1] * others[j * width + r + 1]
            out[i * width + r], out[i * width + r + 1] = s, t


@helper
def _subproblem(out: Pointer, grams: Pointer, skip: int, last: int, rank: int, width: int, ridge: float) -> None:
    """Lower triangle of the entrywise product of the other modes' Gram matrices, plus the ridge."""
    for r in range(rank):
        for k in range(r * width, r * width + r):
            value = every(1.0)
            for mode in range(last + 1):
                if mode != skip:
                    value *= grams[mode * width * width + k]
            out[k] = value
        out[r * width + r] = every(1.0 + ridge)


@helper
def _decompose(out: Pointer, system: Pointer, rank: int, width: int) -> None:
    """L·D·Lᵀ, with L below the diagonal, 1/D on it and D·Lᵀ above it."""
    for r in range(rank):
        pivot = system[r * width + r]
        for s in range(r):
            value = system[r * width + s]
            for k in range(s):
                value -= out[r * width + k] * out[k * width + s]
            out[s * width + r], out[r * width + s] = value, value * out[s * width + s]
            pivot -= value * out[r * width + s]
        out[r * width + r] = every(1.0) / _larger(pivot, every(RIDGE))  # only rounding takes it lower


@helper
def _solve(b: Pointer, rows: int, reduced: Pointer, rank: int, width: int) -> None:
    """Overwrite each row of b with its solution."""
    for r in range(1, rank):
        for s in range(r):
            entry = reduced[r * width + s]
            for k in range(0, rows * width, width):
                b[k + r] -= entry * b[k + s]
    for r in range(rank - 1, -1, -1):
        for s in range(r + 1, rank):
            entry = reduced[r * width + s]
            for k in range(0, rows * width, width):
                b[k + r] -= entry * b[k + s]
        entry = reduced[r * width + r]
        for k in range(r, rows * width, width):
            b[k] *= entry


@helper
def _gram(out: Pointer, factor: Pointer, size: int, rank: int, width: int) -> None:
    """The lower triangle, in blocks of 2×2."""
    for r in range(0, rank, 2):
        for s in range(0, r + 1, 2):
            a = b = c = d = every(0.0)
            for k in range(0, size * width, width):
                a, b = a + factor[k + r] * factor[k + s], b + factor[k + r] * factor[k + s + 1]
                c, d = c + factor[k + r + 1] * factor[k + s], d + factor[k + r + 1] * factor[k + s + 1]
            to = shifted(out, r * width + s)
            to[0], to[1], to[width], to[width + 1] = a, b, c, d


@helper
def _normalise(
    factor: Pointer, size: int, gram: Pointer, norms: Pointer, scales: Pointer, rank: int, width: int
) -> None:
    for r in range(rank):
        norms[r] = math.sqrt(gram[r * width + r])
        scale = scales[r] = every(1.0) / _larger(norms[r], every(1e-150))
        for s in range(r):
            gram[r * width + s] *= scale * scales[s]
        for k in range(r, size * width, width):
            factor[k] *= scale


@helper
def _distance(a: Pointer, b: Pointer, count: int) -> Value:
    s0 = s1 = s2 = s3 = every(0.0)
    for k in range(0, count, 4):
        d0, d1, d2, d3 = a[k] - b[k], a[k + 1] - b[k + 1], a[k + 2] - b[k + 2], a[k + 3] - b[k + 3]
        s0, s1, s2, s3 = s0 + d0 * d0, s1 + d1 * d1, s2 + d2 * d2, s3 + d3 * d3
    return math.sqrt(s0 + s1 + s2 + s3)


@helper
def _terms(sizes: Pointer, system: Pointer, gram: Pointer, rank: int, width: int) -> tuple[Value, Value]:
    """The largest term, and the cosine of the most aligned pair."""
    largest = cosine = every(0.0)
    for r in range(rank):
        largest = _larger(largest, sizes[r])
        for k in range(r * width, r * width + r):
            pair = system[k] * gram[k]
            cosine = if_above(abs(pair), abs(cosine), pair, cosine)
    return largest, cosine


@helper
def _condition(system: Pointer, reduced: Pointer, inverse: Pointer, rank: int, width: int) -> Value:
    for r in range(rank):
        for s in range(rank):
            inverse[r * width + s] = every(1.0 if r == s else 0.0)
    _solve(inverse, rank, reduced, rank, width)
    norm = inverse_norm = every(0.0)
    for r in range(rank):
        a = b = every(0.0)
        for s in range(rank):
            a, b = a + abs(system[max(r, s) * width + min(r, s)]), b + abs(inverse[r * width + s])
        norm, inverse_norm = _larger(norm, a), _larger(inverse_norm, b)
    return norm * inverse_norm


@helper
def _larger(a: Value, b: Value) -> Value:
    return if_above(a, b, a, b)
