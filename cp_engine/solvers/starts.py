"""Where to begin a fit."""

from collections.abc import Sequence

import numpy as np

from cp_engine.tensors import Array, Factors, compose, khatri_rao, unfold


def random_start(shape: Sequence[int], rank: int, seed: int) -> Factors:
    # A stream of its own: a tensor that was built from default_rng(seed) must not start at its answer.
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise ValueError(f"seed is {seed!r}. Give a whole number, 0 or more.")
    rng = np.random.default_rng(np.random.SeedSequence(int(seed), spawn_key=(rank,)))
    return [rng.standard_normal((size, rank)) for size in shape]


def eigenvector_start(core: Array, rank: int, rng: np.random.Generator) -> Factors | None:
    """The generalised eigenvectors (GEVD) of two mixtures of slices: exact, if `rank` terms are.

    Each mode of `core` must be in its singular basis, largest first. None unless two modes are at
    least `rank` long and a third exists.
    """
    order = np.argsort([-size for size in core.shape], kind="stable")
    turned = core.transpose(order)
    if core.ndim < 3 or turned.shape[1] < rank or turned.shape[2] < 2:
        return None
    slices = turned[:rank, :rank].reshape(rank, rank, -1)
    first, second = (slices @ rng.standard_normal((slices.shape[2], 2))).T
    values, vectors = np.linalg.eig(np.linalg.lstsq(first, second)[0])
    unmixing = np.where(values.imag < 0, vectors.imag, vectors.real)  # a complex pair spans a real plane
    rest = _leading(np.tensordot(unmixing.T, turned[:rank], 1))
    factors = [np.linalg.lstsq(khatri_rao(rest), unfold(turned, 0).T)[0].T, *rest]
    return [factors[place] for place in np.argsort(order)]


def grown_start(tensor: Array, factors: Factors, rng: np.random.Generator) -> Factors:
    """One more term, along what these leave unexplained."""
    residual = np.nan_to_num(tensor - compose(factors))
    size = (np.linalg.norm(residual) / 3) ** (1 / tensor.ndim)
    columns = (column + 0.01 * rng.standard_normal(column.shape) for column in _leading(residual[None]))
    return [np.hstack([factor, size * column]) for factor, column in zip(factors, columns)]


def _leading(tensors: Array) -> Factors:
    """For a stack of tensors, each one's leading singular vector in every mode."""
    unfolded = (np.moveaxis(tensors, m, 1).reshape(len(tensors), tensors.shape[m], -1) for m in range(1, tensors.ndim))
    return [np.linalg.eigh(rows @ rows.mT)[1][:, :, -1].T for rows in unfolded]
