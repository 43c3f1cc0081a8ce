"""Sweeps in which any mode may be held non-negative, and every slice may have holes of its own.

The tensor is a matrix here, with its first modes down and the others across. One product with it serves all the first
modes, and one more the others. With missing entries every slice has normal equations of its own, which come from the
same two products with the mask. A factor is held with a row for each term, and all modes end to end.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cp_engine.compression import core_in
from cp_engine.solvers.compiled.rows import (
    condition,
    contracted,
    copy,
    dot,
    inner_products,
    judged,
    largest_off_diagonal,
    pair,
    pairs,
    products,
    solve,
    subtract_product,
)
from cp_engine.solvers.solver import RIDGE, Iteration
from cp_engine.support.compiling import inner, kernel
from cp_engine.support.metering import sweep_work
from cp_engine.tensors import TINY, Array, Factors, front_modes

PASSES = 6
"""Over the terms, in each mode's update. They are cheap beside the products. Chosen, not tuned."""
_SLICE_RIDGE = 1e-12
"""A slice may have fewer observed entries than there are terms. This keeps its free loadings finite."""
_GRAM_LIMIT = 1e-3
"""Gram matrices give the error to about 1e-16 over this ratio of error to terms. Below it, subtract."""
_CHUNK_WORK = 500_000_000
"""Multiplications between two looks at the rule, under a tenth of a second. Each look costs one more product."""


class HalsProblem(NamedTuple):
    x: Array
    """With 0 where an entry is missing."""
    bases: Array
    """Laid out as the factors are. If it is not empty, `x` is the tensor's core in them, and the rest is not fitted."""
    x_edges: np.ndarray
    """As `edges`, for the modes of `x`."""
    seen: Array
    """Each distinct row of the mask, with 1 where an entry is observed; empty if all are. Scatter leaves few."""
    patterns: np.ndarray
    """For each row of the tensor, its row of `seen`."""
    edges: np.ndarray
    """Where each mode begins and ends along a factor."""
    lowest: Array
    """For each mode, the lowest loading allowed: 0 or −∞."""
    split: int
    """The first mode that goes across."""
    ridge: float


def problem_of(tensor: Array, ridge: float, held: Sequence[bool], bases: Factors | None) -> HalsProblem:
    edges, none = np.cumsum([0, *tensor.shape]), np.empty((0, 0))
    stacked = none
    if bases is not None:
        tensor = core_in(tensor, bases)
        stacked = np.vstack([np.pad(b, [(0, 0), (0, max(tensor.shape) - b.shape[1])]) for b in bases]).T.copy()
    split = front_modes(tensor.shape)
    x = np.require(tensor, requirements=["C", "W"]).reshape(math.prod(tensor.shape[:split]), -1)
    missing, seen, patterns = np.isnan(x), none, np.empty(0, np.intp)
    if missing.any():
        bits = np.packbits(missing, axis=1)
        _, firsts, patterns = np.unique(bits.view(f"V{bits.shape[1]}").ravel(), return_index=True, return_inverse=True)
        x, seen = np.where(missing, 0.0, x), 1.0 - missing[firsts]
    x_edges, lowest = np.cumsum([0, *tensor.shape]), np.where(held, 0, -np.inf)
    return HalsProblem(x, stacked, x_edges, seen, patterns, edges, lowest, split, float(ridge))


class CompiledHals(Iteration):
    """One fit."""

    fits = 1

    def __init__(self, problem: HalsProblem, start: Factors, searches: bool) -> None:
        self._problem, self._searches, rank = problem, searches, start[0].shape[1]
        factors = np.vstack([np.abs(f) if lowest == 0 else f for f, lowest in zip(start, problem.lowest)]).T.copy()
        self.state = [factors, _first_weights(problem, factors), np.zeros_like(factors), np.zeros(rank), np.zeros(1)]
        self._cost = _sweep_cost(problem, rank, searches)
        sweeps = int(_CHUNK_WORK / self._cost / sweep_work([len(f) for f in start], rank))
        self.stride = max(1, sweeps)

    def advance(self, sweeps: int) -> Array:
        rows = np.empty((4, sweeps))
        _advance(self._problem, *self.state, self._searches, rows)
        return rows[None]

    def costs(self, sweeps: int) -> Array:
        return self._cost * np.arange(1.0, sweeps + 1)

    def model(self, fit: int = 0) -> tuple[Array, Factors]:
        return self.state[1].copy(), [part.T.copy() for part in np.split(self.state[0], self._problem.edges[1:-1], 1)]


def _first_weights(problem: HalsProblem, factors: Array) -> Array:
    """The best sizes for a start's terms. If one of those is negative, equal sizes, so that no term starts dead."""
    right, system, _, _ = _first_subproblem(problem, factors)
    vectors, (first, second) = factors[:, : problem.edges[1]], np.tril_indices(len(factors))
    gram, along = np.empty((len(factors),) * 2), np.vecdot(vectors, right)
    gram[first, second] = gram[second, first] = (system * vectors[first] * vectors[second]).sum(axis=1)
    best = np.linalg.lstsq(gram, along)[0]
    if problem.lowest[0] < 0:  # a free first mode is solved for outright
        return np.abs(best)
    return (
        np.maximum(best, 0)
        if (best > -1e-12).all()
        else np.full(len(factors), max(along.sum(), 0) / (gram.sum() + TINY))
    )


def _sweep_cost(problem: HalsProblem, rank: int, searches: bool) -> float:
    """Return a sweep's cost in plain sweeps. Its error counts as a residual, and a trial as one more product."""
    shape = np.diff(problem.edges).tolist()
    product = rank * (problem.x.size + problem.bases.size) + rank * (rank + 1) // 2 * problem.seen.size
    work = (3 if searches else 2) * product + rank * problem.x.size
    return (work + (PASSES + 2) * sum(shape) * rank**2) / sweep_work(shape, rank)


@kernel
def _advance(
    problem: HalsProblem,
    factors: Array,
    weights: Array,
    previous: Array,
    previous_weights: Array,
    jump: Array,
    searches: bool,
    rows: Array,
) -> None:
    """`previous` is the last sweep's result before its jump, and `jump` is 0 until there is one."""
    first, last = np.intp(0), len(problem.edges) - 2  # Numba would compile a helper again for a literal
    right, system, held, held_pairs = _first_subproblem(problem, factors)
    for sweep in range(rows.shape[1]):
        for mode in range(last + 1):
            if mode == problem.split:
                held, held_pairs = _summed(problem, factors, mode)
            if mode:
                right, system = _subproblem(problem, factors, held, held_pairs, mode)
            _update(problem, factors, weights, right, system, mode)
        square = _square(problem, factors, weights, right, system, last)
        rows[3, sweep] = condition(_cosines(problem, factors, last), RIDGE + problem.ridge)
        is_kept = False
        if searches:
            trial, trial_weights = _jumped(problem, factors, weights, previous, previous_weights, jump[0])
            right, system, held, held_pairs = _first_subproblem(problem, trial)
            lower = _square(problem, trial, trial_weights, right, system, first)
            swept = square + problem.ridge * dot(weights, weights)
            is_kept, jump[0] = judged(jump[0], swept, lower + problem.ridge * dot(trial_weights, trial_weights))
            if is_kept:
                copy(trial.ravel(), factors.ravel())
                copy(trial_weights, weights)
                square = lower
        if not is_kept and sweep + 1 < rows.shape[1]:
            right, system, held, held_pairs = _first_subproblem(problem, factors)
        rows[0, sweep], rows[1, sweep] = math.sqrt(square), _largest(weights)
        rows[2, sweep] = largest_off_diagonal(_cosines(problem, factors, last + 1))


@inner
def _update(problem: HalsProblem, factors: Array, weights: Array, right: Array, system: Array, mode: int) -> None:
    """In a held mode, each term's vector in turn takes its best value. One that vanishes keeps its direction."""
    loadings, rank, first = _scaled(problem, factors, weights, mode), len(weights), problem.edges[mode]
    size, ridge = loadings.shape[1], RIDGE + problem.ridge
    pull = np.empty(size)
    is_free = problem.lowest[mode] < 0
    if is_free:
        solve(system, right, ridge + _SLICE_RIDGE * (system.shape[1] > 1), loadings)
    for _ in range(0 if is_free else PASSES):
        for r in range(rank):
            copy(right[r], pull)
            for s in range(rank):
                if s != r:
                    subtract_product(pull, system[pair(r, s)], loadings[s])
            own = system[pair(r, r)]
            for i in range(size):
                loadings[r, i] = max(pull[i], 0.0) / (own[i if len(own) > 1 else 0] + ridge)
    for r in range(rank):
        weights[r] = math.sqrt(dot(loadings[r], loadings[r]))
        if weights[r] > 0:
            for i in range(size):
                factors[r, first + i] = loadings[r, i] / weights[r]


@inner
def _jumped(
    problem: HalsProblem, factors: Array, weights: Array, previous: Array, previous_weights: Array, jump: float
) -> tuple[Array, Array]:
    """A trial beyond this sweep's result, cut off at the constraint. The result then becomes `previous`."""
    trial, trial_weights = np.empty(factors.shape), np.empty(len(weights))
    for r in range(len(weights)):
        trial_weights[r] = max(0.0, weights[r] + jump * (weights[r] - previous_weights[r]))
        for mode in range(len(problem.edges) - 1):
            first, end = problem.edges[mode], problem.edges[mode + 1]
            now, before, vector = factors[r, first:end], previous[r, first:end], trial[r, first:end]
            for i in range(end - first):
                vector[i] = max(problem.lowest[mode], now[i] + jump * (now[i] - before[i]))
            norm = math.sqrt(dot(vector, vector))
            for i in range(end - first):
                vector[i] /= norm
            trial_weights[r] *= norm
    copy(factors.ravel(), previous.ravel())
    copy(weights, previous_weights)
    return trial, trial_weights


@kernel
def _first_subproblem(problem: HalsProblem, factors: Array) -> tuple[Array, Array, Array, Array]:
    first = np.intp(0)
    held, held_pairs = _summed(problem, factors, first)
    right, system = _subproblem(problem, factors, held, held_pairs, first)
    return right, system, held, held_pairs


@inner
def _summed(problem: HalsProblem, factors: Array, mode: int) -> tuple[Array, Array]:
    """The tensor summed against each term, and the mask against each pair, over the side that does not hold `mode`."""
    x, seen, patterns = problem.x, problem.seen, problem.patterns
    if mode < problem.split:
        terms = _products(problem, factors, problem.split, len(problem.edges) - 1)
        held = _times_transposed(terms, x)
        if not seen.size:
            return held, seen
        distinct = _times_transposed(pairs(terms), seen)
        spread = np.empty((len(distinct), len(patterns)))
        for both in range(len(distinct)):
            for row in range(len(patterns)):
                spread[both, row] = distinct[both, patterns[row]]
        return held, spread
    terms = _products(problem, factors, np.intp(0), problem.split)
    held = _times(terms, x)
    if not seen.size:
        return held, seen
    every = pairs(terms)
    gathered = np.zeros((len(every), len(seen)))
    for both in range(len(every)):
        for row in range(len(patterns)):
            gathered[both, patterns[row]] += every[both, row]
    return held, _times(gathered, seen)


@inner
def _products(problem: HalsProblem, factors: Array, low: int, high: int) -> Array:
    """Each term's Kronecker product over these modes, in the coordinates of `x`."""
    edges, x_edges = problem.edges, problem.x_edges
    if problem.bases.size:
        coordinates = np.empty((len(factors), x_edges[-1]))
        for mode in range(low, high):
            first, end = edges[mode], edges[mode + 1]
            for r in range(len(factors)):
                for k in range(x_edges[mode + 1] - x_edges[mode]):
                    coordinates[r, x_edges[mode] + k] = dot(factors[r, first:end], problem.bases[k, first:end])
        factors = coordinates
    return products(factors, x_edges, low, high)


@inner
def _outward(problem: HalsProblem, coordinates: Array, mode: int) -> Array:
    first, end = problem.edges[mode], problem.edges[mode + 1]
    vectors, scale = np.zeros((len(coordinates), end - first)), np.empty(1)
    for r in range(len(coordinates)):
        for k in range(coordinates.shape[1]):
            scale[0] = -coordinates[r, k]
            subtract_product(vectors[r], scale, problem.bases[k, first:end])
    return vectors


@inner
def _times(first: Array, second: Array) -> Array:
    return np.dot(first, second)


@inner
def _times_transposed(first: Array, second: Array) -> Array:
    return np.dot(first, second.T)


@inner
def _largest(weights: Array) -> float:
    largest = 0.0
    for weight in weights:
        largest = max(largest, weight)
    return largest


@inner
def _subproblem(problem: HalsProblem, factors: Array, held: Array, held_pairs: Array, mode: int) -> tuple[Array, Array]:
    """A row for each term, and one for each pair. That one has a single column if all slices share their equations."""
    low, high = (0, problem.split) if mode < problem.split else (problem.split, len(problem.edges) - 1)
    before, after = _products(problem, factors, low, mode), _products(problem, factors, mode + 1, high)
    right = contracted(held, before, after)
    if problem.bases.size:
        right = _outward(problem, right, mode)
    if problem.seen.size:
        return right, contracted(held_pairs, pairs(before), pairs(after))
    cosines, system = _cosines(problem, factors, mode), np.empty((pair(len(factors), 0), 1))
    for r in range(len(factors)):
        for s in range(r + 1):
            system[pair(r, s), 0] = cosines[r, s]
    return right, system


@inner
def _square(problem: HalsProblem, factors: Array, weights: Array, right: Array, system: Array, mode: int) -> float:
    """The squared residual over the observed entries."""
    along, size = inner_products(_scaled(problem, factors, weights, mode), right, system)
    square = 1 - 2 * along + size
    if problem.bases.size:
        return max(square, 0.0)
    if square > (_GRAM_LIMIT * max(1.0, _largest(weights))) ** 2:
        return square
    down = products(factors, problem.edges, np.intp(0), problem.split)
    across = products(factors, problem.edges, problem.split, len(problem.edges) - 1)
    square, residual, scale = 0.0, np.empty(across.shape[1]), np.empty(1)
    for row in range(down.shape[1]):
        copy(problem.x[row], residual)
        for r in range(len(weights)):
            scale[0] = weights[r] * down[r, row]
            subtract_product(residual, scale, across[r])
        if problem.seen.size:
            for i in range(len(residual)):
                residual[i] *= problem.seen[problem.patterns[row], i]
        square += dot(residual, residual)
    return square


@inner
def _scaled(problem: HalsProblem, factors: Array, weights: Array, mode: int) -> Array:
    first = problem.edges[mode]
    loadings = np.empty((len(weights), problem.edges[mode + 1] - first))
    for r in range(len(weights)):
        for i in range(loadings.shape[1]):
            loadings[r, i] = weights[r] * factors[r, first + i]
    return loadings


@inner
def _cosines(problem: HalsProblem, factors: Array, left_out: int) -> Array:
    """Return the cosines between the terms, over all modes but one."""
    cosines = np.ones((len(factors), len(factors)))
    for mode in range(len(problem.edges) - 1):
        first, end = problem.edges[mode], problem.edges[mode + 1]
        for r in range(len(factors) if mode != left_out else 0):
            for s in range(r):
                cosines[r, s] *= dot(factors[r, first:end], factors[s, first:end])
                cosines[s, r] = cosines[r, s]
    return cosines
