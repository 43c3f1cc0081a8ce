"""How fast plain ALS closes in on a fit. Near one it is block Gauss–Seidel on the Hessian, with a block a mode."""

import math
from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import Any

import numpy as np
from scipy.linalg import block_diag

from cp_engine.compression import core_in, left_singular, orthonormal
from cp_engine.inputs.observed import observed
from cp_engine.models.model import Model
from cp_engine.models.seeing import as_the_model_sees
from cp_engine.solvers.blas.products import Products
from cp_engine.solvers.solver import RIDGE
from cp_engine.support.blas_threads import one_thread
from cp_engine.tensors import BLOCK_ENTRIES, Array, Factors, compose, term_pairs, terms_of, unit_columns
from cp_engine.theory.gauss_newton_matrix import gauss_newton_matrix

_MOST_UNKNOWNS = 2500
"""The eigenvalues of a system of this size take a few seconds."""
_NO_PACE = 1 - 1e-9
"""Where the true rate is 1, the ridge and rounding were seen to take 2×10⁻¹¹ from it."""
_MOST_WITH_RESIDUAL = 200
"""Unknowns that a long mode is cut down to fit in, so that a diagnosis hardly feels it."""


@one_thread()
def als_rate(fit: Any, tensor: object = None) -> float:
    """Return the factor by which plain ALS shrinks its distance to this fit in each sweep.

    Near an exact fit the error shrinks by the same factor. A. Uschmajew analysed this local convergence in 2012.

    Parameters
    ----------
    fit : Fit, Diagnosis, (weights, factors) or a list of factors
        The fit that ALS closes in on.
    tensor : array_like, optional
        The tensor that was fitted. Without it, the rate depends only on the cosines between the fit's vectors. Give it
        if the fit leaves over a few per cent. It is needed if entries are missing.

    Returns
    -------
    float
        From 0 to 1. It is 1 where the terms are not unique.

    Examples
    --------
    The more alike the terms are, the slower the fit.

    >>> [round(cp.als_rate(cp.Leaning(cosine=cosine).factors()), 3) for cosine in (0.5, 0.9)]
    [0.687, 0.992]
    """
    weights, factors = _terms(fit)
    if tensor is None:
        if getattr(fit, "missing", 0):
            raise ValueError("This fit leaves out missing entries, which slow ALS down. Give its tensor as well.")
        return gauss_seidel_rate([np.linalg.qr(factor)[1] for factor in factors])
    values = observed(as_the_model_sees(tensor, fit) if isinstance(fit, Model) else tensor).values
    if values.shape != tuple(map(len, factors)):
        raise ValueError(f"The tensor has the shape {values.shape}, and the fit another. Give the one that was fitted.")
    missing = np.isnan(values)
    residual = np.where(missing, 0.0, values - compose(factors, weights))
    return rate_with(residual, weights, factors, missing if missing.any() else None)


def rate_with(residual: Array, weights: Array, factors: Factors, missing: np.ndarray | None = None) -> float:
    """A long mode is cut down to the fit's own vectors, and the directions in which the residual pulls them most.

    Missing entries tie the rate to single slices, so with those every mode stays whole.
    """
    if missing is not None:
        return gauss_seidel_rate(factors, residual, weights, missing)
    room = max(2 * len(weights), _MOST_WITH_RESIDUAL // (len(weights) * len(factors)))
    bases = []
    for mode, factor in enumerate(factors):
        is_long = len(factor) > room
        strongest = _strongest(residual, factors, mode, room - len(weights)) if is_long else np.eye(len(factor))
        bases.append(orthonormal(factor, strongest))
    inward = [basis.T @ factor for basis, factor in zip(bases, factors)]
    return gauss_seidel_rate(inward, core_in(residual, bases), weights)


def gauss_seidel_rate(
    factors: Factors, residual: Array | None = None, weights: Array | float = 1.0, missing: np.ndarray | None = None
) -> float:
    """The factors have unit columns. A sweep solves as if nothing were missing, but only observed entries pull."""
    rank, order = factors[0].shape[1], len(factors)
    if (unknowns := rank * sum(map(len, factors))) > _MOST_UNKNOWNS:
        raise ValueError(f"The rate of this fit has {unknowns:,} unknowns, and the limit is {_MOST_UNKNOWNS:,}.")
    hessian, rows = gauss_newton_matrix(factors)
    if residual is not None:
        _add_curvature(hessian, rows, factors, residual, weights)
    lower = hessian.copy()
    for own in rows:
        lower[own, own.stop :] = 0
    if missing is not None:
        _forget_holes(hessian, rows, factors, missing.astype(float))
    shrinkages = np.linalg.eigvals(np.linalg.solve(lower + RIDGE * np.eye(len(lower)), hessian))
    long_modes = sum(len(factor) > 1 for factor in factors)
    idle = (order - 1) * rank + (rank * (rank - 1) if long_modes == 2 else 0)  # they rescale terms, or turn a matrix's
    return min(1.0, float(np.abs(1 - shrinkages[np.argsort(np.abs(shrinkages))[idle:]]).max(initial=0)))


def _add_curvature(
    hessian: Array, rows: list[slice], factors: Factors, residual: Array, weights: Array | float
) -> None:
    """Add the part of the Hessian that comes from the residual. It ties two modes of the same term together."""
    rank = factors[0].shape[1]
    for m, n in permutations(range(len(factors)), 2):
        pulls = _pulled(residual, factors, m, n) / np.reshape(weights, (-1, 1, 1))
        block = hessian[rows[m], rows[n]]
        for term, pull in enumerate(pulls):
            block[term::rank, term::rank] -= pull


def _forget_holes(hessian: Array, rows: list[slice], factors: Factors, holes: Array) -> None:
    """Take what the missing entries add to the Hessian out of it again."""
    rank, pairs = factors[0].shape[1], term_pairs(factors, factors)
    for m, factor in enumerate(factors):
        each_slice = Products(holes).right_side(pairs, m).T.reshape(len(factor), rank, rank)
        hessian[rows[m], rows[m]] -= block_diag(*each_slice)
    for m, n in permutations(range(len(factors)), 2):
        shared = _pulled(holes, pairs, m, n).reshape(rank, rank, len(factors[m]), len(factors[n]))
        block = np.einsum("rsij,is,jr->irjs", shared, factors[m], factors[n])
        hessian[rows[m], rows[n]] -= block.reshape(rank * len(factors[m]), -1)


def tenfold_sweeps(rate: float) -> float:
    """How many sweeps it takes to come ten times closer."""
    return math.inf if rate > _NO_PACE else -1 / math.log10(max(rate, 1e-300))


def _strongest(residual: Array, factors: Factors, mode: int, count: int) -> Array:
    """The leading directions of the pulls on this mode, at any length. All of them could be as large as the tensor."""

    def pulls() -> Iterator[Array]:
        step = max(1, BLOCK_ENTRIES * len(factors[mode]) // residual.size)
        for block in np.split(residual, range(step, len(factors[mode]), step), axis=mode):
            each = (_pulled(block, factors, mode, other) for other in range(len(factors)) if other != mode)
            yield np.hstack([pull.transpose(1, 0, 2).reshape(block.shape[mode], -1) for pull in each])

    mixtures = left_singular(np.vstack([np.linalg.qr(rows, mode="r") for rows in pulls()]).T)[0][:, :count]
    return np.vstack([rows @ mixtures for rows in pulls()])


def _pulled(residual: Array, factors: Sequence[Array], first: int, second: int) -> Array:
    """For each term, the residual summed against its vectors in all modes but these two."""
    order, rank = residual.ndim, factors[0].shape[1]
    others = [item for m in range(order) if m not in (first, second) for item in (factors[m], [m, order])]
    operands: list[Any] = [residual, [*range(order)], np.ones(rank), [order], *others, [order, first, second]]
    return np.einsum(*operands, optimize=True)


def _terms(fit: Any) -> tuple[Array, Factors]:
    try:
        weights, matrices = terms_of(fit)
        sizes, units = unit_columns([matrix[~np.isnan(matrix).all(axis=1)] for matrix in matrices])
    except (TypeError, ValueError, IndexError, KeyError):
        raise ValueError(
            "This is not a fit. Give a fit, or a matrix for each mode with a column for each term."
        ) from None
    sizes = sizes * weights
    if len(units) < 2 or not (np.isfinite(sizes).all() and sizes.all()):
        raise ValueError(
            "A fit needs two modes or more, and terms that are finite and not zero. Drop any that vanished."
        )
    return sizes, units
