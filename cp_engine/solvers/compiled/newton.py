"""The loops of a Gauss-Newton step. Factors are stacked mode after mode, and `edges` says where each begins.

`stiffness` multiplies the diagonal of every product of Gram matrices: it is 1 plus the ridge.
"""

import math

import numpy as np

from cp_engine.support.compiling import helper, kernel
from cp_engine.tensors import Array


@kernel
def scale_front(stacked: Array, edges: np.ndarray, grams: Array, design: Array) -> None:
    """Give all factors but the last unit columns, and fill in their Gram matrices and their Khatri-Rao product."""
    rank, rows = stacked.shape[1], 1
    for r in range(rank):
        design[0, r] = 1.0
    for mode in range(len(edges) - 2):
        first, size = edges[mode], edges[mode + 1] - edges[mode]
        for r in range(rank):
            norm = math.sqrt(_inner(stacked, first, size, r, r) + 1e-300)
            for i in range(first, first + size):
                stacked[i, r] /= norm
            for s in range(r + 1):
                grams[mode, r, s] = grams[mode, s, r] = _inner(stacked, first, size, r, s)
        rows *= size
        for row in range(rows - 1, -1, -1):
            earlier, own = row // size, first + row % size
            for r in range(rank):
                design[row, r] = design[earlier, r] * stacked[own, r]


@kernel
def fill_links(stacked: Array, edges: np.ndarray, grams: Array, stiffness: float, links: Array) -> None:
    """How each entry of the front factors is tied to a row of the last."""
    rank, last = stacked.shape[1], len(grams) - 1
    for mode in range(last):
        for r in range(rank):
            for s in range(rank):
                shared = _product(grams, r, s, mode, last, stiffness)
                for i in range(edges[mode], edges[mode + 1]):
                    links[i * rank + r, s] = shared * stacked[i, s]


@kernel
def fill_system(
    stacked: Array, edges: np.ndarray, grams: Array, stiffness: float, damping: Array, system: Array, shared: Array
) -> None:
    """The lower blocks of the damped JᵀJ, as if nothing were missing, for as many modes as `system` has room for.

    It holds what eliminating the last factor takes away, before that factor's Gram matrix scales it.
    """
    rank, last = stacked.shape[1], len(grams) - 1
    for m in range(last + (len(system) == stacked.size)):
        for n in range(m + 1):
            for r in range(rank):
                for s in range(rank):
                    shared[r, s] = _product(grams, r, s, m, n, stiffness)
            for i in range(edges[m], edges[m + 1]):
                for r in range(rank):
                    row = i * rank + r
                    for j in range(edges[n], min(i + 1, edges[n + 1])):
                        for s in range(rank):
                            own = stacked[i, s] * stacked[j, r] if n < m else 1.0 * (i == j)
                            system[row, j * rank + s] = (
                                shared[r, s] * own - system[row, j * rank + s] * grams[last, r, s]
                            )
                    if n == m:
                        system[row, row] += damping[int(m == last), r]


@kernel
def fill_gradient(stacked: Array, edges: np.ndarray, pull: Array, gradient: Array, work: Array) -> None:
    """Add the residual summed against each term in all modes but one.

    `pull` has summed over the last already, and is used up. `work` has two rows.
    """
    rank, rows = stacked.shape[1], len(pull)
    for mode in range(len(edges) - 3, -1, -1):  # each pass sums `pull` over one more mode, in place
        first, size = edges[mode], edges[mode + 1] - edges[mode]
        rows //= size
        for row in range(rows):
            for r in range(rank):
                work[0, r], work[1, r] = 1.0, 0.0
            rest = row
            for other in range(mode - 1, -1, -1):
                length = edges[other + 1] - edges[other]
                place, rest = edges[other] + rest % length, rest // length
                for r in range(rank):
                    work[0, r] *= stacked[place, r]
            for i in range(size):
                for r in range(rank):
                    gradient[first + i, r] += pull[row * size + i, r] * work[0, r]
                    work[1, r] += pull[row * size + i, r] * stacked[first + i, r]
            for r in range(rank):
                pull[row, r] = work[1, r]


@helper
def _inner(stacked: Array, first: int, size: int, r: int, s: int) -> float:
    total = 0.0
    for i in range(first, first + size):
        total += stacked[i, r] * stacked[i, s]
    return total


@helper
def _product(grams: Array, r: int, s: int, skipped: int, also_skipped: int, stiffness: float) -> float:
    product = stiffness if r == s else 1.0
    for mode in range(len(grams)):
        if mode != skipped and mode != also_skipped:
            product *= grams[mode, r, s]
    return product
