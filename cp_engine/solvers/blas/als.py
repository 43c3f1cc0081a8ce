"""ALS for large tensors."""

import math
from functools import reduce

import numpy as np
from scipy.linalg.lapack import dgesv

from cp_engine.solvers.blas.products import Products
from cp_engine.solvers.holes import filled_from
from cp_engine.solvers.solver import RIDGE, Iteration
from cp_engine.tensors import Array, Factors, composed_blocks, most_aligned

Row = tuple[float, float, float, float]
"""One sweep's trace columns."""

_GRAM_LIMIT = 1e-3
"""Gram matrices give the error to about 1e-16 over this ratio of error to terms. Below it, subtract."""


class BlasAls(Iteration):
    """One fit."""

    fits = 1

    def __init__(self, tensor: Array, start: Factors, ridge: float, stride: int, alone: bool) -> None:
        """A fit that runs `alone` may spend a copy of the tensor on speed."""
        self.stride = stride
        self._x = tensor = np.ascontiguousarray(tensor)
        self._factors, self._weights = [f.copy() for f in start], np.zeros(start[0].shape[1])
        self._identity = np.eye(len(self._weights))
        self._ridge = (RIDGE + ridge) * self._identity
        self.state: list[Array] = [*self._factors, self._weights]
        missing = np.isnan(tensor)
        self._missing = missing if missing.any() else None
        if self._missing is not None:
            self._x = filled_from(tensor, start)
            self.state.append(self._x)
        self._products = Products(self._x, may_copy=alone and tensor.ndim == 3 and self._missing is None)

    def advance(self, sweeps: int) -> Array:
        grams = [f.T @ f for f in self._factors]
        return np.array([self._sweep(grams) for _ in range(sweeps)]).T[None]

    def costs(self, sweeps: int) -> Array:
        return np.arange(1.0, sweeps + 1)

    def rewind(self, state: list[Array]) -> None:
        super().rewind(state)
        self._products.forget()

    def model(self, fit: int = 0) -> tuple[Array, Factors]:
        return self._weights.copy(), [f.copy() for f in self._factors]

    def _sweep(self, grams: Factors) -> Row:
        factors, weights = self._factors, self._weights
        for mode, factor in enumerate(factors):
            right = self._products.right_side(factors, mode)
            others = reduce(np.multiply, grams[:mode] + grams[mode + 1 :])
            system = others + self._ridge
            solved = dgesv(system, right)[2]
            np.sqrt(np.vecdot(solved, solved), out=weights)
            np.divide(solved.T, np.maximum(weights, 1e-150), out=factor)
            grams[mode] = factor.T @ factor
        cosines, largest = others * grams[-1], weights.max()
        square = 1 - 2 * np.vdot(right, solved) + weights @ cosines @ weights
        if self._missing is not None or square < (_GRAM_LIMIT * max(1, largest) ** 2) ** 2:
            square = self._square(factors, weights, impute=True)
        condition = np.abs(system).sum(0).max() * np.abs(dgesv(system, self._identity)[2]).sum(0).max()
        return math.sqrt(square), largest, most_aligned(cosines), condition

    def _square(self, factors: Factors, weights: Array, impute: bool = False) -> float:
        """The squared residual over the observed entries. With `impute`, the others take the model's value."""
        total, flat = 0.0, self._x.reshape(-1)
        for entries, block in composed_blocks(factors, weights):
            holes = None if self._missing is None else self._missing.reshape(-1)[entries]
            if holes is not None and impute:
                np.copyto(flat[entries], block, where=holes)
                self._products.forget()
            block -= flat[entries]
            if holes is not None and not impute:
                block[holes] = 0
            total += float(block @ block)
        return total
