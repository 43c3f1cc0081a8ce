"""Damped Gauss-Newton: moves all factors at once, and so crosses the valleys in which ALS crawls.

Each step solves a system with a row for every entry of the factors: directly where that is cheap, and
otherwise by conjugate gradients. The last factor is always solved for exactly (variable projection),
which lets a step be far longer where the valley curves.
"""

import math
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv

from cp_engine.solvers.iterative_step import USUAL_PRODUCTS, iterative_move, masked_move
from cp_engine.support.metering import residual_work, spender
from cp_engine.tensors import BLOCK_ENTRIES, Array, Factors

ROUNDING = 1e-30
"""A squared error, on a tensor of unit norm, that cannot be lowered."""
LARGEST_SYSTEM = 4000
"""Unknowns in one step. Its matrix is then 128 MB, and takes about a second to factor."""
_DIRECT = 350
"""Unknowns. Past so many, forming and factoring the matrix takes longer than conjugate gradients do."""
_DIRECT_WORK = 1e8
"""Multiplications. With holes, the many small calls of conjugate gradients take as long as so many, about 5 ms."""
_MOST_FAILURES = 7
"""Trials in a row that may fail. By then the damping has grown 10¹⁰ times, and the step is a tiny one downhill."""


class Iterate(NamedTuple):
    square: float
    """The squared residual over the observed entries."""
    objective: float
    """The same with the ridge's penalty."""
    trials: int
    """How many fits have been tried so far, the start and the failures included."""
    stacked: Array
    """The factors, one under another. All but the last have unit columns."""
    edges: np.ndarray
    grams: Array
    residual: Array
    """A row for each fibre of the last mode."""
    system: Array
    """The normal equations that gave the last factor. With holes, each of its rows has its own."""

    @property
    def factors(self) -> Factors:
        return [self.stacked[first:end] for first, end in pairwise(self.edges.tolist())]


def gauss_newton(tensor: Array, start: Factors, damping: float = 1e-3, ridge: float = 0.0) -> Iterator[Iterate]:
    """The start, then every step that lowers the error. It ends when no damping finds one."""
    problem = _Problem(tensor, start[0].shape[1], ridge)
    step, failures = problem.settle(np.ascontiguousarray(np.vstack(start), dtype=float)), 0
    yield step
    while step.square > ROUNDING and failures < _MOST_FAILURES:
        moved = problem.advance(step, damping)
        if moved is not None and (trial := problem.settle(moved)).objective < step.objective:
            easing = 2 if failures and problem.is_iterative else 5  # a dear step that has just failed is not retried
            step, damping, failures = trial, max(damping / easing, 1e-15), 0
            yield step
        else:
            failures += 1
            damping *= 2.0 * 2**failures


def unknowns(shape: Sequence[int], rank: int, missing: int) -> int:
    """The size of a step's system. With every entry observed, the last factor is eliminated from it."""
    return rank * sum(shape if missing else shape[:-1])


def is_iterative(shape: Sequence[int], rank: int, missing: int) -> bool:
    """Whether a step is solved by conjugate gradients, since its matrix would cost more."""
    if missing:
        return _direct_work(shape, rank, missing) > _DIRECT_WORK + _iterative_work(shape, rank, missing)
    return unknowns(shape, rank, missing) > _DIRECT


def trial_work(shape: Sequence[int], rank: int, missing: int) -> float:
    """The multiplications of one trial: solving for the step, the gradient and the new fit."""
    system = (_iterative_work if is_iterative(shape, rank, missing) else _direct_work)(shape, rank, missing)
    return system + 3 * residual_work(shape, rank) + math.prod(shape[:-1]) * rank * len(shape) + sum(shape) * rank**2


def _direct_work(shape: Sequence[int], rank: int, missing: int) -> float:
    """The system's blocks, and its Cholesky factor."""
    size = unknowns(shape, rank, missing)
    return size**2 * (missing or rank + 2) + size**3 / 6


def _iterative_work(shape: Sequence[int], rank: int, missing: int) -> float:
    if missing:
        return (4 * USUAL_PRODUCTS + rank / 2) * residual_work(shape, rank)
    return USUAL_PRODUCTS * (4 * unknowns(shape, rank, missing) * rank + 2 * rank**3)


class _Problem:
    """The "front" factors are all but the last."""

    def __init__(self, tensor: Array, rank: int, ridge: float) -> None:
        from cp_engine.solvers.compiled import newton  # Numba is loaded only when it is needed

        # A penalty on each term's squared size adds that share to the diagonal of every product of Gram matrices.
        self._loops, self._ridge, self._trials, self._eye = newton, float(ridge), 0, np.eye(rank)
        self._edges, self._front = np.cumsum([0, *tensor.shape]), sum(tensor.shape[:-1])
        self._fibres = tensor.reshape(-1, tensor.shape[-1])
        missing = np.isnan(self._fibres)
        self._seen = (~missing).astype(np.float32) if missing.any() else None
        self._spend = spender(trial_work(tensor.shape, rank, int(missing.sum())), rank)
        self.is_iterative = is_iterative(tensor.shape, rank, int(missing.sum()))
        self._design, self._shared = np.empty((len(self._fibres), rank)), np.empty((rank, rank))
        self._links = np.empty((0 if self.is_iterative else self._front * rank, rank))
        self._damping = np.empty((2, rank))
        if self._seen is not None:
            self._holes, self._fibres = np.isnan(tensor).nonzero(), np.nan_to_num(self._fibres)

    def settle(self, stacked: Array) -> Iterate:
        """Scale the front factors, and solve for the last. Both are done in place."""
        design, last, residual, ridge = self._design, stacked[self._front :], self._fibres, self._ridge
        grams = np.empty((len(self._edges) - 1, *self._eye.shape))
        self._loops.scale_front(stacked, self._edges, grams, design)
        system = self._front_gram(grams) if self._seen is None else self._seen_grams(self._seen)
        last.fill(0)
        for _ in range(2):  # the second pass wins back the digits that normal equations lose
            right = residual.T @ design - ridge * last if ridge else residual.T @ design
            if self._seen is None:
                last += self._solved(system, right.T, 1e-15).T
                residual = self._fibres - design @ last.T
            else:
                last += np.linalg.solve(system, right[:, :, None])[:, :, 0]
                residual = (self._fibres - design @ last.T) * self._seen
            square, size = float(np.vdot(residual, residual)), float(np.vdot(last, last))
            if square > 1e-8 and size < 100:
                break
        self._trials += 1
        self._spend()
        np.dot(last.T, last, out=grams[-1])
        return Iterate(square, square + ridge * size, self._trials, stacked, self._edges, grams, residual, system)

    def advance(self, step: Iterate, damping: float) -> Array | None:
        """The factors with the front ones moved by one step; None if this damping is too little to solve for it."""
        stacked, edges, grams, front, loops = step.stacked, self._edges, step.grams, self._front, self._loops
        squares, share = grams[-1].diagonal() + 1e-100, 1 / len(grams)
        # As if each term's size were shared equally among its columns, whose moves are damped alike.
        self._damping[0] = damping * max(squares.tolist()) ** (1 - share) * squares**share
        self._damping[1] = self._damping[0] / squares
        gradient = np.zeros((front if self._seen is None else len(stacked), len(squares)))
        if self._ridge:
            gradient[:front] = -self._ridge * squares * stacked[:front]
        loops.fill_gradient(stacked, edges, step.residual @ stacked[front:], gradient, np.empty_like(self._damping))
        if (move := self._iterated(step, gradient) if self.is_iterative else self._direct(step, gradient)) is None:
            return None
        moved = stacked.copy()
        moved[:front] += move[:front]
        return moved

    def _iterated(self, step: Iterate, gradient: Array) -> Array | None:
        try:
            if self._seen is not None:
                self._damping[0] += self._ridge * step.grams[-1].diagonal()  # a ridge stiffens a move as damping does
                front = gradient[: self._front]
                return masked_move(step.factors, step.grams, self._seen, step.system, self._damping, front)
            return iterative_move(step.stacked, self._edges, step.grams, 1 + self._ridge, self._damping, gradient)
        except np.linalg.LinAlgError:
            return None

    def _direct(self, step: Iterate, gradient: Array) -> Array | None:
        stacked, edges, grams, stiffness = step.stacked, self._edges, step.grams, 1 + self._ridge
        if self._seen is None:  # the Schur complement of the last factor's block, whose rows share one small matrix
            self._loops.fill_links(stacked, edges, grams, stiffness, self._links)
            system = self._links @ self._solved(self._front_gram(grams), self._links.T, self._damping[1])
        else:
            system = np.zeros((stacked.size, stacked.size))
        self._loops.fill_system(stacked, edges, grams, stiffness, self._damping, system, self._shared)
        if self._seen is not None:
            self._forget_holes(system, step.factors)
        _, move, singular = dposv(system.T, gradient.ravel(), overwrite_a=True, overwrite_b=True)
        return None if singular else move.reshape(gradient.shape)

    def _forget_holes(self, system: Array, factors: Factors) -> None:
        """Take the missing entries' rows of J out again, a block at a time."""
        block = max(len(system), BLOCK_ENTRIES // len(system))
        for first in range(0, len(self._holes[0]), block):
            holes = [rows[first : first + block] for rows in self._holes]
            count, values = len(holes[0]), [factor[rows] for factor, rows in zip(factors, holes)]
            jacobian = np.zeros((count, self._edges[-1], len(self._eye)))
            for mode, rows in enumerate(holes):
                jacobian[np.arange(count), self._edges[mode] + rows] = reduce(
                    np.multiply, values[:mode] + values[mode + 1 :]
                )
            jacobian = jacobian.reshape(count, -1)
            system -= jacobian.T @ jacobian

    def _seen_grams(self, seen: np.ndarray) -> Array:
        """For each row of the last factor, the Gram matrix of the front's terms over what is observed of that slice."""
        design = self._design
        if self.is_iterative:  # half the work, and no array the size of the tensor times the rank
            grams = np.array([(rows := design[column > 0]).T @ rows for column in seen.T])
        else:
            grams = seen.T @ (design[:, None] * design[:, :, None]).reshape(len(design), -1)
        return grams.reshape(-1, *self._eye.shape) + (1e-14 + self._ridge) * self._eye

    def _front_gram(self, grams: Array) -> Array:
        product = np.multiply.reduce(grams[:-1])
        return product * (1 + self._ridge * self._eye) if self._ridge else product

    def _solved(self, system: Array, right: Array, ridge: Array | float) -> Array:
        """With a ridge on the diagonal, and a larger one if that leaves it singular."""
        _, solution, singular = dposv(system + ridge * self._eye, right)
        return self._solved(system, right, 10 * np.max(ridge) + 1e-15) if singular else solution
