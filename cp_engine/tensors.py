"""Checks and plain algebra on dense tensors. NaN marks a missing entry."""

import math
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Arrays = dict[str, np.ndarray]
Factors = list[Array]
"""One (size of the mode, rank) matrix a mode."""

EXACT = 1e-9
"""Relative errors below this count as equal."""
ROUNDED = 1e-5
"""The error of storing five significant digits, the fewest that count as exact."""
TINY = 1e-300
"""Keeps a division or a logarithm finite where a value is exactly zero."""
BLOCK_ENTRIES = 1 << 16
"""Work on a large tensor goes in blocks of about this size, which stay in the processor's cache."""
_SOLVED_SIDE, _POWERS = 12, 6
"""Past this side, so many power iterations take less time than LAPACK. They are close enough for a start."""


def checked_count(name: str, value: object) -> int:
    """A whole number from 1 up, or a ValueError that names the argument."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < 1:
        raise ValueError(f"{name} is {value!r}. Give a whole number, 1 or more.")
    return int(value)


def unit_scaled(values: Array) -> tuple[Array, float]:
    """A copy with unit norm over its observed entries, and the norm it had."""
    peak = float(max(np.nanmax(values), -np.nanmin(values)))  # squares of 1e160 would overflow
    unit = values / peak
    norm = float(np.linalg.norm(np.where(missing, 0, unit) if (missing := np.isnan(unit)).any() else unit))
    if not np.isfinite(peak * norm):
        raise ValueError("The tensor's norm is too large for float64. Divide it by a constant.")
    unit /= norm
    return unit, peak * norm


def terms_of(fit: Any) -> tuple[Array | float, Factors]:
    """Weights and factors, from factors, from that pair, or from a fit of ours, TensorLy's or pyttb's."""
    factors, weights = getattr(fit, "factors", getattr(fit, "factor_matrices", fit)), getattr(fit, "weights", None)
    if len(factors) == 2 and np.ndim(factors[0]) < 2:
        weights, factors = factors
    return 1.0 if weights is None else np.asarray(weights, dtype=float), [np.array(f, dtype=float) for f in factors]


def unfold(tensor: Array, mode: int) -> Array:
    return np.moveaxis(tensor, mode, 0).reshape(tensor.shape[mode], -1)


def khatri_rao(factors: Sequence[Array]) -> Array:
    """Column-wise Kronecker product, with the last factor's index running fastest."""
    return reduce(lambda a, b: (a[:, None] * b).reshape(-1, b.shape[1]), factors)


def compose(factors: Sequence[Array], weights: Array | float = 1.0) -> Array:
    """The sum of the rank-one terms."""
    front, back = _halves(factors)
    return (front @ (back * weights).T).reshape([len(f) for f in factors])


def composed_blocks(factors: Sequence[Array], weights: Array | float = 1.0) -> Iterator[tuple[slice, Array]]:
    """`compose(...).ravel()` a block at a time, each with its place."""
    front, back = _halves(factors)
    step = max(1, BLOCK_ENTRIES // len(back))
    for first in range(0, len(front), step):
        yield (
            slice(first * len(back), (first + step) * len(back)),
            (front[first : first + step] * weights @ back.T).ravel(),
        )


def front_modes(sizes: Sequence[int]) -> int:
    """How many modes to put down the rows, for the squarest matrix."""
    return min(range(1, len(sizes)), key=lambda m: math.prod(sizes[:m]) + math.prod(sizes[m:]))


def _halves(factors: Sequence[Array]) -> tuple[Array, Array]:
    """The Khatri-Rao products of the first and the last factors, split so that both are small."""
    split = front_modes([len(f) for f in factors])
    return khatri_rao(factors[:split]), khatri_rao(factors[split:])


def unit_columns(factors: Sequence[Array]) -> tuple[Array, Factors]:
    """The size of each term, and the factors with unit columns. A zero column stays zero."""
    norms = [np.sqrt(np.einsum("ir,ir->r", f, f)) for f in factors]
    return reduce(np.multiply, norms), [f / np.maximum(n, TINY) for f, n in zip(factors, norms)]


def with_weights(factors: Sequence[Array], weights: Array | float) -> Factors:
    """Return the same terms with their sizes folded into the last factor."""
    return [*factors[:-1], factors[-1] * weights]


def term_pairs(first: Sequence[Array], second: Sequence[Array]) -> Factors:
    """Return factors whose terms are the entrywise products of each term of `first` with each of `second`."""
    return [(a[:, :, None] * b[:, None]).reshape(len(a), -1) for a, b in zip(first, second)]


def term_cosines(first: Sequence[Array], second: Sequence[Array]) -> Array:
    """The cosine between each term of one fit and each of another."""
    return np.prod([a.T @ b for a, b in zip(unit_columns(first)[1], unit_columns(second)[1])], axis=0)


def most_aligned(cosines: Array) -> float:
    """The off-diagonal entry of largest magnitude, with its sign; 0 for a single term."""
    pairs = cosines - np.diag(cosines.diagonal())
    return float(pairs.flat[np.abs(pairs).argmax()])


def leading_vectors(tensors: Array) -> Factors:
    """For a stack of tensors, each one's leading singular vector in every mode."""
    if tensors.ndim == 3:  # a matrix's right vector follows from its left one
        left = _top_eigenvectors(tensors @ tensors.mT)
        return [left.T, *unit_columns([(left[:, None] @ tensors)[:, 0].T + TINY])[1]]
    unfolded = (np.moveaxis(tensors, m, 1).reshape(len(tensors), tensors.shape[m], -1) for m in range(1, tensors.ndim))
    return [_top_eigenvectors(rows @ rows.mT).T for rows in unfolded]


def _top_eigenvectors(grams: Array) -> Array:
    """Return one for each matrix. Large ones get power iterations, from the row with the largest diagonal entry."""
    if grams.shape[1] <= _SOLVED_SIDE:
        return np.linalg.eigh(grams)[1][:, :, -1]
    vectors = np.eye(grams.shape[1])[grams.diagonal(axis1=1, axis2=2).argmax(axis=1), :, None]
    for _ in range(_POWERS):
        vectors = grams @ vectors + TINY
        vectors /= np.abs(vectors).max(axis=1, keepdims=True)
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True))[:, :, 0]


def residual_norm(tensor: Array, factors: Sequence[Array], weights: Array | float = 1.0) -> float:
    """Return the norm of the tensor less the fit, over the observed entries."""
    square, flat = 0.0, tensor.ravel()
    for entries, block in composed_blocks(factors, weights):
        block -= flat[entries]
        block[np.isnan(flat[entries])] = 0
        square += float(block @ block)
    return math.sqrt(square)


def parameters(shape: Sequence[int], rank: int) -> int:
    """How many numbers it takes to state `rank` terms."""
    sizes = [size for size in shape if size > 1]
    return rank * (sum(sizes) - (rank if len(sizes) == 2 else len(sizes) - 1))
