"""ALS for large tensors, where two matrix products take nearly all of a sweep."""

import math
from functools import reduce

import numpy as np

from cp_engine.solvers import RIDGE
from cp_engine.tensors import Array, Factors, khatri_rao, most_aligned

_GRAM_LIMIT = 1e-3
"""Gram matrices give the error to about 1e-16 over this ratio of error to terms. Below it, subtract."""
_BLOCK_ENTRIES = 1 << 16


class BlasAls:
    """One fit.

    The modes are split into a front and a back group, which index the rows and columns of one
    matrix. A product with one group's factors serves every mode of the other group.
    """

    fits = 1

    def __init__(self, tensor: Array, start: Factors, ridge: float) -> None:
        self._shape = shape = tensor.shape
        self._split = min(range(1, len(shape)), key=lambda m: math.prod(shape[:m]) + math.prod(shape[m:]))
        self._x = tensor.reshape(math.prod(shape[: self._split]), -1)
        self._factors, self._weights = [f.copy() for f in start], np.zeros(start[0].shape[1])
        self._ridge = (RIDGE + ridge) * np.eye(len(self._weights))
        self.state: list[Array] = [*self._factors, self._weights]
        missing = np.isnan(self._x)
        self._missing = missing if missing.any() else None
        if self._missing is not None:
            self._x = np.nan_to_num(self._x)
            self.state.append(self._x)

    def advance(self, sweeps: int) -> Array:
        return np.array([self._sweep() for _ in range(sweeps)]).T[None]

    def model(self) -> tuple[Array, Factors]:
        return self._weights.copy(), [f.copy() for f in self._factors]

    def _sweep(self) -> tuple[float, float, float, float]:
        factors, weights, split = self._factors, self._weights, self._split
        grams = [f.T @ f for f in factors]
        for group in (range(split), range(split, len(factors))):
            fixed = khatri_rao(factors[:split] if group.start else factors[split:])
            partial = fixed.T @ (self._x if group.start else self._x.T)
            for mode in group:
                right = _contract(partial, factors[group.start : mode], factors[mode + 1 : group.stop])
                system = reduce(np.multiply, grams[:mode] + grams[mode + 1 :])
                solved = np.linalg.solve(system + self._ridge, right)
                weights[:] = np.sqrt(np.einsum("ri,ri->r", solved, solved))
                np.divide(solved.T, np.maximum(weights, 1e-150), out=factors[mode])
                grams[mode] = factors[mode].T @ factors[mode]
        cosines = system * grams[-1]
        square = 1 - 2 * np.vdot(right, solved) + weights @ cosines @ weights
        if self._missing is not None or square < (_GRAM_LIMIT * max(1, weights.max()) ** 2) ** 2:
            square = self._subtract(fixed, khatri_rao(factors[split:]) * weights)
        system = system + self._ridge
        condition = np.abs(system).sum(0).max() * np.abs(np.linalg.inv(system)).sum(0).max()
        return math.sqrt(square), weights.max(), most_aligned(cosines), condition

    def _subtract(self, front: Array, back: Array) -> float:
        """The squared residual, a block at a time. Missing entries take the model's value."""
        total, step = 0.0, max(1, _BLOCK_ENTRIES // len(back))
        for first in range(0, len(front), step):
            rows = slice(first, first + step)
            block = front[rows] @ back.T
            if self._missing is not None:
                np.copyto(self._x[rows], block, where=self._missing[rows])
            block -= self._x[rows]
            total += float(np.vdot(block, block))
        return total


def _contract(partial: Array, before: Factors, after: Factors) -> Array:
    """Sum each term's row of `partial` over the modes before and after the one being solved."""
    rank = len(partial)
    if after:
        right = khatri_rao(after).T.copy()
        partial = (partial.reshape(rank, -1, right.shape[1]) @ right[:, :, None])[:, :, 0]
    if before:
        left = khatri_rao(before).T.copy()
        partial = (left[:, None] @ partial.reshape(rank, left.shape[1], -1))[:, 0]
    return partial
