"""ALS for small tensors: up to four fits of one shape and rank, one in each vector lane.

The tensor is held as a matrix whose columns are the last mode. One product with the last factor
serves all the other modes. Factors keep unit columns, and are stacked in one matrix with an even
number of columns. All are laid out as `blocks` needs.
"""

import math
from collections.abc import Sequence

import numpy as np

from cp_engine.solvers.compiled import lanes
from cp_engine.solvers.compiled.blocks import (
    BLOCK,
    Pointer,
    Six,
    Value,
    decompose,
    dot,
    larger,
    load,
    multiply,
    plus,
    solve,
    store,
    times,
    zeros,
)  # fmt: skip
from cp_engine.solvers.compiled.lanes import LANES, every, if_above, pointer, shifted
from cp_engine.solvers.holes import filled_from
from cp_engine.solvers.solver import RIDGE, Iteration
from cp_engine.support.compiling import helper, kernel
from cp_engine.tensors import Array, Factors


class CompiledAls(Iteration):
    def __init__(self, tensors: Sequence[Array], starts: Sequence[Factors], ridge: float, stride: int) -> None:
        shape, self._rank = tensors[0].shape, starts[0][0].shape[1]
        self.fits, self.stride = len(tensors), stride
        self._shape, self._offsets = np.array(shape), np.cumsum([0, *(_padded(size, BLOCK) for size in shape)])
        self._rows = [slice(at, at + size) for at, size in zip(self._offsets.tolist(), shape)]
        rows, width = math.prod(shape[:-1]), _padded(self._rank, 2)
        tall = _padded(rows, BLOCK)
        self._x, self._missing = lanes.zeros(2, _padded(shape[-1], BLOCK), tall)
        self._factors, self._weights = lanes.zeros(width, self._offsets[-1]), lanes.zeros(width)
        for lane, (tensor, start) in enumerate(zip(tensors, starts)):
            if (missing := np.isnan(tensor)).any():
                self._missing[: shape[-1], :rows, lane] = missing.reshape(rows, -1).T
            self._x[: shape[-1], :rows, lane] = filled_from(tensor, start).reshape(rows, -1).T
            for view, factor in zip(self._views(lane), start):
                view[:] = factor
        for array in (self._x, self._missing, self._factors):
            for lane in range(self.fits, LANES):  # spare lanes repeat a fit
                array[..., lane] = array[..., 0]
        scratch = lanes.zeros((3 * width + BLOCK) * (tall + BLOCK) + (len(shape) + 3) * (width + BLOCK) ** 2)
        self._arguments = (
            self._x, self._missing, bool(self._missing.any()), self._factors, self._weights,
            self._shape, self._offsets, self._rank, RIDGE + ridge, scratch,
        )  # fmt: skip
        self.state: list[Array] = [self._x, self._factors, self._weights]

    def advance(self, sweeps: int) -> Array:
        rows = lanes.zeros(sweeps, 4)
        run_sweeps(*self._arguments, rows)
        return rows.T[: self.fits]

    def costs(self, sweeps: int) -> Array:
        return np.arange(1.0, sweeps + 1)

    def model(self, fit: int = 0) -> tuple[Array, Factors]:
        return self._weights[: self._rank, fit].copy(), [view.copy() for view in self._views(fit)]

    def models(self) -> tuple[Array, list[Array]]:
        stacked = self._factors[: self._rank, :, : self.fits].T.copy()
        return self._weights[: self._rank, : self.fits].T.copy(), [stacked[:, rows] for rows in self._rows]

    def _views(self, lane: int) -> Factors:
        return [self._factors[: self._rank, rows, lane].T for rows in self._rows]


def _padded(count: int, block: int) -> int:
    return -(-count // block) * block


@kernel
def run_sweeps(
    tensor: Array, missing: Array, impute: bool, stacked: Array, weights: Array,
    shape: np.ndarray, offsets: np.ndarray, rank: int, ridge: float, scratch: Array, trace: Array,
) -> None:  # fmt: skip
    tall, width, pitch = tensor.shape[1], stacked.shape[0], stacked.shape[1]
    last, square, room = len(shape) - 1, rank * rank, width * (tall + BLOCK)
    x, factors, sizes, out = pointer(tensor), pointer(stacked), pointer(weights), pointer(trace)
    holes, partial = pointer(missing), pointer(scratch)
    products = shifted(partial, room)
    grams = shifted(products, 2 * room + BLOCK * tall)  # `_contract` reads, and then drops, rows past its end
    system = shifted(grams, len(shape) * square)
    reduced, spare = shifted(system, square), shifted(system, 2 * square)
    final, one = shifted(factors, offsets[last]), np.intp(1)  # Numba would compile a helper again for a literal

    for mode in range(last + 1):
        gram_of(shifted(grams, mode * square), shifted(factors, offsets[mode]), pitch, shape[mode], rank)

    for sweep in range(len(trace)):
        multiply(partial, tall, x, one, tall, final, pitch, tall, rank, shape[last])
        before = one
        for mode in range(last + 1):
            factor, gram, size = shifted(factors, offsets[mode]), shifted(grams, mode * square), shape[mode]
            subproblem(system, grams, mode, last, rank, ridge)
            decompose(reduced, system, rank)
            others, step, count = khatri_rao(products, tall + BLOCK, factors, pitch, shape, offsets, mode, width)
            if mode < last:
                _contract(factor, pitch, partial, tall, others, step, before, size, count, rank)
            else:
                multiply(factor, pitch, x, tall, one, others, step, size, rank, count)
            solve(factor, pitch, size, reduced, rank)
            gram_of(gram, factor, pitch, size, rank)
            normalise(factor, pitch, size, gram, sizes, spare, rank)
            before *= size

        out[4 * sweep] = error_of(x, holes, impute, tall, others, step, final, pitch, size, sizes, spare, rank)
        out[4 * sweep + 1], out[4 * sweep + 2] = terms_of(sizes, system, gram, rank)
        out[4 * sweep + 3] = _condition(system, reduced, spare, rank)


@helper
def khatri_rao(
    buffers: Pointer, room: int, factors: Pointer, pitch: int,
    shape: np.ndarray, offsets: np.ndarray, skip: int, width: int,
) -> tuple[Pointer, int, int]:  # fmt: skip
    """The product of the factors before the last, without `skip`: where it is, its pitch, and its number of rows."""
    product, step, count, taken = buffers, room, 1, 0
    for mode in range(len(shape) - 1):
        if mode != skip:
            factor, size, out = shifted(factors, offsets[mode]), shape[mode], shifted(buffers, taken % 2 * width * room)
            for r in range(width if taken else 0):
                for p in range(count):  # a block's spare zeros are overwritten by the next
                    for k in range(0, size, BLOCK):
                        column = load(shifted(factor, r * pitch + k), 1)
                        store(shifted(out, r * room + p * size + k), times(column, product[r * step + p]))
            product, step = (out, room) if taken else (factor, pitch)
            count, taken = count * size, taken + 1
    for r in range(0 if taken else width):
        buffers[r * room] = every(1.0)
    return product, step, count


@helper
def _contract(
    out: Pointer, pitch: int, partial: Pointer, tall: int, others: Pointer, step: int,
    before: int, size: int, count: int, rank: int,
) -> None:  # fmt: skip
    """Sum `partial` against `others` over the modes before and after the one being solved."""
    after = count if before == 1 else 1 if before == count else count // before
    for r in range(rank):
        for i in range(0, size, BLOCK):
            total = zeros()
            for a in range(before):
                for b in range(after):
                    column = load(shifted(partial, r * tall + (a * size + i) * after + b), after)
                    total = plus(total, column, others[r * step + a * after + b])
            store(shifted(out, r * pitch + i), total)
        for k in range(size, i + BLOCK):
            out[r * pitch + k] = every(0.0)


@helper
def subproblem(out: Pointer, grams: Pointer, skip: int, last: int, rank: int, ridge: float) -> None:
    """Lower triangle of the entrywise product of the other modes' Gram matrices, plus the ridge."""
    for r in range(rank):
        for k in range(r * rank, r * rank + r):
            value = every(1.0)
            for mode in range(last + 1):
                if mode != skip:
                    value *= grams[mode * rank * rank + k]
            out[k] = value
        out[r * rank + r] = every(1.0 + ridge)


@helper
def gram_of(out: Pointer, factor: Pointer, pitch: int, size: int, rank: int) -> None:
    """The lower triangle."""
    for i in range(0, size, BLOCK):
        for r in range(rank):
            column = load(shifted(factor, r * pitch + i), 1)
            for s in range(r + 1):
                value = dot(column, load(shifted(factor, s * pitch + i), 1))
                out[r * rank + s] = out[r * rank + s] + value if i else value


@helper
def normalise(
    factor: Pointer, pitch: int, size: int, gram: Pointer, norms: Pointer, scales: Pointer, rank: int
) -> None:
    for r in range(rank):
        norms[r] = math.sqrt(gram[r * rank + r])
        scale = scales[r] = every(1.0) / larger(norms[r], every(1e-150))
        for s in range(r):
            gram[r * rank + s] *= scale * scales[s]
        for k in range(r * pitch, r * pitch + size, BLOCK):
            store(shifted(factor, k), times(load(shifted(factor, k), 1), scale))


@helper
def error_of(
    x: Pointer, holes: Pointer, impute: bool, tall: int, front: Pointer, step: int,
    back: Pointer, pitch: int, size: int, weights: Pointer, pair: Pointer, rank: int,
) -> Value:  # fmt: skip
    """The residual's norm, two columns at a time. Missing entries take the model's value."""
    total = every(0.0)
    for k in range(0, size, 2):
        for r in range(rank):
            weight = every(0.0) - weights[r]
            pair[2 * r], pair[2 * r + 1] = weight * back[r * pitch + k], weight * back[r * pitch + k + 1]
        for i in range(0, tall, BLOCK):
            left, right = k * tall + i, (k + 1) * tall + i
            s, t = load(shifted(x, left), 1), load(shifted(x, right), 1)
            for r in range(rank):
                column = load(shifted(front, r * step + i), 1)
                s, t = plus(s, column, pair[2 * r]), plus(t, column, pair[2 * r + 1])
            if impute:
                s, t = _imputed(x, holes, left, s), _imputed(x, holes, right, t)
            total += dot(s, s) + dot(t, t)
    return math.sqrt(total)


@helper
def _imputed(x: Pointer, holes: Pointer, at: int, v: Six) -> Six:
    """Move the holes to the model, and return what is left of the residual `v`."""
    h = load(shifted(holes, at), 1)
    moves = h[0] * v[0], h[1] * v[1], h[2] * v[2], h[3] * v[3], h[4] * v[4], h[5] * v[5]
    store(shifted(x, at), plus(load(shifted(x, at), 1), moves, every(-1.0)))
    return plus(v, moves, every(-1.0))


@helper
def terms_of(sizes: Pointer, system: Pointer, gram: Pointer, rank: int) -> tuple[Value, Value]:
    """The largest term, and the cosine of the most aligned pair."""
    largest = cosine = every(0.0)
    for r in range(rank):
        largest = larger(largest, sizes[r])
        for k in range(r * rank, r * rank + r):
            pair = system[k] * gram[k]
            cosine = if_above(abs(pair), abs(cosine), pair, cosine)
    return largest, cosine


@helper
def _condition(system: Pointer, reduced: Pointer, inverse: Pointer, rank: int) -> Value:
    pitch = (rank + BLOCK - 1) // BLOCK * BLOCK
    for k in range(0, rank * pitch, BLOCK):
        store(shifted(inverse, k), zeros())
    for r in range(rank):
        inverse[r * pitch + r] = every(1.0)
    solve(inverse, pitch, rank, reduced, rank)
    norm = inverse_norm = every(0.0)
    for r in range(rank):
        a = b = every(0.0)
        for s in range(rank):
            a, b = a + abs(system[max(r, s) * rank + min(r, s)]), b + abs(inverse[r * pitch + s])
        norm, inverse_norm = larger(norm, a), larger(inverse_norm, b)
    return norm * inverse_norm
