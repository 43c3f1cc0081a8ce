"""Where to begin a fit."""

from collections.abc import Callable, Sequence

import numpy as np

from cp_engine.solvers.pencil import Pencil, compressed
from cp_engine.tensors import Array, Factors, compose, leading_vectors, residual_norm

_MIXINGS = 6


def seed_stream(seed: int, rank: int) -> np.random.SeedSequence:
    """Return a stream of its own, since a tensor built from `default_rng(seed)` must not start at its answer."""
    return np.random.SeedSequence(checked_seed(seed), spawn_key=(rank,))


def random_start(shape: Sequence[int], rank: int, seed: int) -> Factors:
    rng = np.random.default_rng(seed_stream(seed, rank))
    return [rng.standard_normal((size, rank)) for size in shape]


def svd_start(unit: Array, rank: int, seed: int = 0) -> Factors:
    """Each unfolding's leading singular vectors. A mode that has too few gets random ones as well."""
    bases = compressed(_filled(unit), rank)[1]
    return [np.hstack([b, f[:, b.shape[1] :]]) for b, f in zip(bases, random_start(unit.shape, rank, seed))]


def pencil_start(unit: Array, rank: int, seed: int = 0) -> Factors:
    """The best of a few pencils' eigenvectors. One term, or a matrix, needs only the singular vectors."""
    if rank == 1 or sum(size > 1 for size in unit.shape) <= 2:
        return svd_start(unit, rank, seed)
    core, bases = compressed(_filled(unit), rank)
    if not (pencil := Pencil.of(core, rank)):
        raise ValueError(
            f'A pencil start needs two modes as long as the rank, {rank}. Give init="svd", or a lower rank.'
        )
    rng = np.random.default_rng(checked_seed(seed))
    best = min((pencil.start(rng) for _ in range(_MIXINGS)), key=lambda start: residual_norm(core, start))
    # A term that the tensor has no room for comes out as zero, where ALS would leave it.
    return [
        np.where(f.any(axis=0), b @ f, spare) for b, f, spare in zip(bases, best, random_start(unit.shape, rank, seed))
    ]


NAMED_STARTS: dict[str, Callable[[Array, int, int], Factors]] = {
    "random": lambda unit, rank, seed: random_start(unit.shape, rank, seed),
    "svd": svd_start,
    "pencil": pencil_start,
}


def grown_start(tensor: Array, factors: Factors, rng: np.random.Generator) -> Factors:
    """One more term, along what these leave unexplained."""
    residual = np.nan_to_num(tensor - compose(factors))
    size = (np.linalg.norm(residual) / 3) ** (1 / tensor.ndim)
    columns = (column + 0.01 * rng.standard_normal(column.shape) for column in leading_vectors(residual[None]))
    return [np.hstack([factor, size * column]) for factor, column in zip(factors, columns)]


def checked_seed(seed: object) -> int:
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise ValueError(f"seed is {seed!r}. Give a whole number, 0 or more.")
    return int(seed)


def _filled(unit: Array) -> Array:
    return np.nan_to_num(unit, nan=float(np.nanmean(unit))) if np.isnan(unit).any() else unit
