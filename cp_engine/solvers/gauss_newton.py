"""Damped Gauss-Newton: moves all factors at once, and so crosses the valleys in which ALS crawls.

Each step solves a dense system with a row for every entry of the factors, so it suits small tensors
and the cores of large ones. The last factor is always solved for exactly (variable projection),
which lets a step be far longer where the valley curves.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
from scipy.linalg.lapack import dposv

from cp_engine.tensors import Array, Factors, khatri_rao

ROUNDING = 1e-30
"""A squared error, on a tensor of unit norm, that cannot be lowered."""


@dataclass(frozen=True, eq=False)
class Step:
    square: float
    """The squared residual over the observed entries."""
    factors: Factors
    """All but the last have unit columns."""
    grams: list[Array]
    residual: Array
    """A row for each fibre of the last mode."""


def gauss_newton(tensor: Array, start: Factors, damping: float = 1e-3) -> Iterator[Step]:
    """The start, then every step that lowers the error. It ends when no damping finds one."""
    problem = _Problem(tensor)
    step, failures = problem.settle(start[:-1]), 0
    yield step
    while step.square > ROUNDING and failures < 7:
        front = problem.advance(step, damping)
        if front and (trial := problem.settle(front)).square < step.square:
            step, damping, failures = trial, max(damping / 5, 1e-15), 0
            yield step
        else:
            failures += 1
            damping *= 2.0 * 2**failures


class _Problem:
    """The "front" factors are all but the last."""

    def __init__(self, tensor: Array) -> None:
        self._shape, self._edges = tensor.shape, [0, *accumulate(tensor.shape)]
        self._fibres = tensor.reshape(-1, tensor.shape[-1])
        missing = np.isnan(self._fibres)
        self._seen = 1.0 - missing if missing.any() else None
        if self._seen is not None:
            self._holes, self._fibres = np.isnan(tensor).nonzero(), np.nan_to_num(self._fibres)

    def settle(self, front: Factors) -> Step:
        """Scale the front factors, and solve for the last."""
        front = [f / np.sqrt(np.einsum("ir,ir->r", f, f) + 1e-300) for f in front]
        design, grams, rank = khatri_rao(front), [f.T @ f for f in front], front[0].shape[1]
        last, residual = np.zeros((self._shape[-1], rank)), self._fibres
        if self._seen is not None:
            outer = (design[:, None] * design[:, :, None]).reshape(-1, rank**2)
            systems = (self._seen.T @ outer).reshape(-1, rank, rank) + 1e-14 * np.eye(rank)
        for _ in range(2):  # the second pass wins back the digits that normal equations lose
            right = design.T @ residual
            if self._seen is None:
                last += _solved(_product(grams), right, 1e-15).T
                residual = self._fibres - design @ last.T
            else:
                last += np.linalg.solve(systems, right.T[:, :, None])[:, :, 0]
                residual = (self._fibres - design @ last.T) * self._seen
            if (square := float(np.vdot(residual, residual))) > 1e-8 and np.vdot(last, last) < 100:
                break
        return Step(square, [*front, last], [*grams, last.T @ last], residual)

    def advance(self, step: Step, damping: float) -> Factors | None:
        """The front factors after one step; None if this damping is too little to solve for it."""
        factors, order = step.factors, len(self._shape)
        rank, squares = factors[0].shape[1], step.grams[-1].diagonal() + 1e-100
        # As if each term's size were shared equally among its columns, whose moves are damped alike.
        front_damping = damping * squares.max() ** (1 - 1 / order) * squares ** (1 / order)
        last_damping = front_damping / squares
        system = self._hessian(step, order - 1 if self._seen is None else order)
        if self._seen is None:
            self._eliminate_last(system, step, last_damping)
        else:
            self._forget_holes(system, factors)
        system = system.reshape(len(system) * rank, -1)
        diagonal, gradient = system.ravel()[:: len(system) + 1].reshape(-1, rank), np.zeros((len(system) // rank, rank))
        diagonal[: self._edges[-2]] += front_damping
        diagonal[self._edges[-2] :] += last_damping
        pull, modes = (step.residual @ factors[-1]).reshape(*self._shape[:-1], rank), range(order - 1)
        for mode in modes:
            others = (item for m in modes if m != mode for item in (factors[m], [m, order]))
            operands: list[Any] = [pull, [*modes, order], *others, [mode, order]]
            gradient[self._rows(mode)] = np.einsum(*operands)
        _, move, singular = dposv(system.T, gradient.ravel(), overwrite_a=True)
        return None if singular else [factors[mode] + move.reshape(-1, rank)[self._rows(mode)] for mode in modes]

    def _hessian(self, step: Step, modes: int) -> Array:
        """The lower blocks of JᵀJ for the first `modes` factors, as if nothing were missing."""
        factors, rank = step.factors, len(step.grams[0])
        out = np.zeros((self._edges[modes], rank, self._edges[modes], rank))
        for m in range(modes):
            np.einsum("iris->irs", out[self._rows(m), :, self._rows(m)])[:] = _product(step.grams, m)
            for n in range(m):
                shared = _product(step.grams, m, n) * factors[m][:, None]
                np.multiply(shared[:, :, None], factors[n].T[:, :, None], out=out[self._rows(m), :, self._rows(n)])
        return out

    def _eliminate_last(self, system: Array, step: Step, damping: Array) -> None:
        """Take the Schur complement of the last factor's block, whose rows all share one small matrix."""
        last, rank = len(self._shape) - 1, len(damping)
        links = np.concatenate([_product(step.grams, m, last) * f[:, None] for m, f in enumerate(step.factors[:-1])])
        links = links.reshape(-1, rank)
        taken = (links @ _solved(_product(step.grams, last), links.T, damping)).reshape(len(system), rank, -1)
        taken *= np.concatenate([step.grams[-1]] * len(system), axis=1)
        system -= taken.reshape(system.shape)

    def _forget_holes(self, system: Array, factors: Factors) -> None:
        count, values = len(self._holes[0]), [factor[rows] for factor, rows in zip(factors, self._holes)]
        jacobian = np.zeros((count, *system.shape[:2]))
        for mode, rows in enumerate(self._holes):
            jacobian[np.arange(count), self._edges[mode] + rows] = _product(values, mode)
        jacobian = jacobian.reshape(count, -1)
        system -= (jacobian.T @ jacobian).reshape(system.shape)

    def _rows(self, mode: int) -> slice:
        return slice(self._edges[mode], self._edges[mode + 1])


def _product(arrays: list[Array], *skipped: int) -> Array:
    """The entrywise product of all but the skipped ones."""
    out = None
    for index, array in enumerate(arrays):
        if index not in skipped:
            out = array if out is None else out * array
    return np.ones_like(arrays[0]) if out is None else out


def _solved(system: Array, right: Array, ridge: Array | float) -> Array:
    """With a ridge on the diagonal, and a larger one if that leaves it singular."""
    system = system.copy()
    system.ravel()[:: len(system) + 1] += ridge
    _, solution, singular = dposv(system, right)
    return _solved(system, right, 10 * np.max(ridge) + 1e-15) if singular else solution
