"""Small compiled algebra on arrays with a row for each term, or for each pair of terms."""

import math

import numpy as np

from cp_engine.solvers import jumps
from cp_engine.support.compiling import helper, inner, kernel
from cp_engine.tensors import Array

judged = helper(jumps.judged)


@helper
def pair(r: int, s: int) -> int:
    """The row of a pair of terms, in either order."""
    return max(r, s) * (max(r, s) + 1) // 2 + min(r, s)


@kernel
def copy(source: Array, target: Array) -> None:
    """Numba takes seconds to compile an assignment to a slice."""
    for i in range(len(source)):
        target[i] = source[i]


@inner
def dot(first: Array, second: Array) -> float:
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


@inner
def solve(system: Array, right: Array, ridge: float, loadings: Array) -> None:
    """Every slice's normal equations at once, by Cholesky's method. `system` is as `subtract_product` takes it."""
    rank, lower = len(right), np.empty((len(system), system.shape[1]))
    for r in range(rank):
        for s in range(r + 1):
            row, pivot = lower[pair(r, s)], lower[pair(s, s)]
            copy(system[pair(r, s)], row)
            for t in range(s):
                subtract_product(row, lower[pair(r, t)], lower[pair(s, t)])
            for i in range(len(row)):  # the diagonal is held as its reciprocal
                row[i] = 1 / math.sqrt(max(row[i], 0.0) + ridge) if s == r else row[i] * pivot[i]
        copy(right[r], loadings[r])
    for step in range(2 * rank):  # forwards, then back
        r = min(step, 2 * rank - 1 - step)
        for s in range(r + 1, rank) if step >= rank else range(r):
            subtract_product(loadings[r], lower[pair(r, s)], loadings[s])
        for i in range(loadings.shape[1]):
            loadings[r, i] *= lower[pair(r, r), i if lower.shape[1] > 1 else 0]


@inner
def subtract_product(target: Array, scales: Array, values: Array) -> None:
    """`scales` is as long as the others, or a single number."""
    if len(scales) == 1:
        scale = scales[0]
        for i in range(len(target)):
            target[i] -= scale * values[i]
    else:
        for i in range(len(target)):
            target[i] -= scales[i] * values[i]


@inner
def products(factors: Array, edges: np.ndarray, low: int, high: int) -> Array:
    """Each term's Kronecker product over the modes from `low` up to `high`; 1 if there are none."""
    out = np.ones((len(factors), 1))
    for mode in range(low, high):
        size = edges[mode + 1] - edges[mode]
        grown = np.empty((len(factors), out.shape[1] * size))
        for r in range(len(factors)):
            vector = factors[r, edges[mode] : edges[mode + 1]]
            for j in range(out.shape[1]):
                scale, block = out[r, j], grown[r, j * size : (j + 1) * size]
                for i in range(size):
                    block[i] = scale * vector[i]
        out = grown
    return out


@inner
def pairs(terms: Array) -> Array:
    out = np.empty((pair(len(terms), 0), terms.shape[1]))
    for r in range(len(terms)):
        for s in range(r + 1):
            first, second, row = terms[r], terms[s], out[pair(r, s)]
            for i in range(len(row)):
                row[i] = first[i] * second[i]
    return out


@inner
def contracted(held: Array, before: Array, after: Array) -> Array:
    """Each row of `held` runs over the modes before, one mode, and those after. Sum it over all but that one."""
    length = after.shape[1]
    size = held.shape[1] // (before.shape[1] * length)
    out = np.zeros((len(held), size))
    for r in range(len(held)):
        total, weights = out[r], after[r]
        for j in range(before.shape[1]):
            block = held[r, j * size * length : (j + 1) * size * length]
            scale = before[r, j]
            if length == 1:
                for i in range(size):
                    total[i] += scale * weights[0] * block[i]
            else:
                for i in range(size):
                    total[i] += scale * dot(block[i * length : (i + 1) * length], weights)
    return out


@inner
def inner_products(loadings: Array, right: Array, system: Array) -> tuple[float, float]:
    """Of the model with the tensor, and with itself."""
    along, size, pull = 0.0, 0.0, np.empty(loadings.shape[1])
    for r in range(len(loadings)):
        pull.fill(0.0)
        for s in range(len(loadings)):
            subtract_product(pull, system[pair(r, s)], loadings[s])
        size -= dot(pull, loadings[r])
        along += dot(loadings[r], right[r])
    return along, size


@inner
def largest_off_diagonal(cosines: Array) -> float:
    """Return the entry off the diagonal that is largest in magnitude, with its sign."""
    largest = 0.0
    for r in range(len(cosines)):
        for s in range(r):
            largest = cosines[r, s] if abs(cosines[r, s]) > abs(largest) else largest
    return largest


@inner
def condition(cosines: Array, ridge: float) -> float:
    """Return the 1-norm condition number, with the ridge added.

    Gauss-Jordan elimination needs no pivots on a positive definite matrix.
    """
    work = cosines.copy()
    for r in range(len(work)):
        work[r, r] += ridge
    norm = _one_norm(work)
    for r in range(len(work)):
        pivot, work[r, r] = max(work[r, r], ridge), 1.0
        for t in range(len(work)):
            work[r, t] /= pivot
        for s in range(len(work)):
            if s != r:
                scale, work[s, r] = work[s, r], 0.0
                for t in range(len(work)):
                    work[s, t] -= scale * work[r, t]
    return norm * _one_norm(work)


@inner
def _one_norm(symmetric: Array) -> float:
    norm = 0.0
    for row in symmetric:
        total = 0.0
        for value in row:
            total += abs(value)
        norm = max(norm, total)
    return norm
