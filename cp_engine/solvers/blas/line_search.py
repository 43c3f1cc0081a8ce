"""The line search for large tensors."""

import math
from functools import reduce

import numpy as np

from cp_engine.solvers import jumps
from cp_engine.solvers.blas.als import BlasAls, Row
from cp_engine.tensors import Array, Factors, most_aligned, unit_columns


class BlasLineSearch(BlasAls):
    def __init__(self, tensor: Array, start: Factors, ridge: float, stride: int, alone: bool) -> None:
        super().__init__(tensor, start, ridge, stride, alone)
        self._penalty = ridge
        self._model = [*self._factors, self._weights]
        self._previous = [np.zeros_like(array) for array in self._model]
        self._jump = np.zeros(1)  # none until there is a sweep to jump from
        self.state += [*self._previous, self._jump]

    def costs(self, sweeps: int) -> Array:
        return super().costs(sweeps) * jumps.sweep_cost(self._x.shape, len(self._weights))

    def _sweep(self, grams: Factors) -> Row:
        row, (jump,) = super()._sweep(grams), self._jump.tolist()
        *factors, weights = (now + jump * (now - before) for now, before in zip(self._model, self._previous))
        for before, now in zip(self._previous, self._model):
            before[:] = now
        if not jump:  # there was no move to follow, so there is no trial to measure
            self._jump[0] = jumps.FIRST
            return row
        norms, factors = unit_columns(factors)
        factors[-1] *= np.copysign(1, weights)
        weights = np.abs(weights) * norms
        square, swept = self._square(factors, weights), row[0] ** 2 + self._penalty * self._weights @ self._weights
        is_kept, self._jump[0] = jumps.judged(jump, float(swept), square + self._penalty * weights @ weights)
        if not is_kept:
            return row
        for now, jumped in zip(self._model, [*factors, weights]):
            now[:] = jumped
        grams[:] = [f.T @ f for f in factors]
        self._products.forget()
        if self._missing is not None:
            self._square(factors, weights, impute=True)
        return math.sqrt(square), weights.max(), most_aligned(reduce(np.multiply, grams)), row[3]
