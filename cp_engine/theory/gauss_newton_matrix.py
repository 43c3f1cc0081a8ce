"""JᵀJ, where J says how each entry of a sum of terms moves with each loading. The rate and the bound both need it."""

from itertools import permutations

import numpy as np

from cp_engine.tensors import Array, Factors


def gauss_newton_matrix(factors: Factors) -> tuple[Array, list[slice]]:
    """Return the matrix, and the rows that belong to each mode. Within a mode, the term runs fastest."""
    rank, modes = factors[0].shape[1], range(len(factors))
    edges = rank * np.cumsum([0, *map(len, factors)])
    rows = [slice(edges[mode], edges[mode + 1]) for mode in modes]
    grams = [factor.T @ factor for factor in factors]

    def cosines_without(*left_out: int) -> Array:
        return np.prod([np.ones((rank, rank)), *(grams[mode] for mode in modes if mode not in left_out)], axis=0)

    matrix = np.zeros((edges[-1], edges[-1]))
    for mode, factor in enumerate(factors):
        matrix[rows[mode], rows[mode]] = np.kron(np.eye(len(factor)), cosines_without(mode))
    for m, n in permutations(modes, 2):
        block = np.einsum("rs,is,jr->irjs", cosines_without(m, n), factors[m], factors[n])
        matrix[rows[m], rows[n]] = block.reshape(factors[m].size, -1)
    return matrix, rows
