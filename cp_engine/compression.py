"""What the singular values of a tensor's unfoldings give: a small core, and a floor under the error."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np
from scipy.linalg import eigh, qr

from cp_engine.support.metering import spend
from cp_engine.tensors import BLOCK_ENTRIES, Array, Factors, unfold

_SVD_WORK = 6
"""The multiplications of a square matrix's singular values and left vectors, over the cube of its side."""
_FEW = 8
"""LAPACK finds some eigenvectors sooner than all of them, if they are no more than one in so many."""
_SLOW_SIDE, _TICK_SECONDS = 250, 0.25
"""With a shorter side over the first, an unfolding of ten million entries takes over a second."""


def singular_bases(tensor: Array, tick: Callable[[], object] = lambda: None) -> list[tuple[Array, Array]]:
    """The left singular vectors and singular values of each unfolding."""
    bases = []
    for mode in range(tensor.ndim):
        tick()
        rows = unfold(tensor, mode)
        spend(rows.size * min(rows.shape) + _SVD_WORK * min(rows.shape) ** 3)
        bases.append(_while_ticking(rows, tick) if min(rows.shape) > _SLOW_SIDE else left_singular(rows))
    return bases


def truncated(tensor: Array, side: int) -> tuple[Array, Factors]:
    """Return a core with at most `side` directions in each mode, and the orthonormal bases of those directions.

    Each mode is cut down before the next is looked at, and its directions come from a Gram matrix. That is many times
    quicker than `singular_bases`, but it cannot see a direction that is 10⁸ times weaker than the strongest.
    """
    bases = []
    for size in tensor.shape:
        rows = tensor.reshape(size, -1)
        spend(rows.size * (min(rows.shape) / 2 + side) + _SVD_WORK * min(rows.shape) ** 3)
        if size <= rows.shape[1]:
            basis = _leading_eigenvectors(rows @ rows.T, side)
        else:
            basis = orthonormal(rows @ _leading_eigenvectors(rows.T @ rows, side))
        bases.append(basis)
        tensor = (rows.T @ basis).reshape(*tensor.shape[1:], -1)  # this mode goes last, so that the next is first
    return tensor, bases


def _leading_eigenvectors(gram: Array, count: int) -> Array:
    size = len(gram)
    if size < _FEW * count:
        vectors = np.linalg.eigh(gram)[1][:, -count:]
    else:
        vectors = eigh(gram, subset_by_index=(size - count, size - 1), check_finite=False)[1]
    return np.ascontiguousarray(vectors[:, ::-1])


def _while_ticking(rows: Array, tick: Callable[[], object]) -> tuple[Array, Array]:
    """LAPACK reports no progress, so it runs on a thread. If the work is cancelled, that thread ends by itself."""
    pool = ThreadPoolExecutor(1)
    future = pool.submit(left_singular, rows)
    pool.shutdown(wait=False)
    while not wait([future], _TICK_SECONDS).done:
        tick()
    return future.result()


def core_in(tensor: Array, bases: Sequence[Array]) -> Array:
    """The Tucker core in these orthonormal bases."""
    for basis in reversed(bases):  # a search has its longest mode last. Each product moves its mode to the front
        tensor = (basis.T @ tensor.reshape(-1, len(basis)).T).reshape(-1, *tensor.shape[:-1])
    return tensor


def orthonormal(*blocks: Array) -> Array:
    """A basis for these columns, in their order. It takes one copy of them, which matters for a long mode."""
    columns = np.empty((len(blocks[0]), sum(block.shape[1] for block in blocks)), order="F")
    return qr(np.concatenate(blocks, axis=1, out=columns), overwrite_a=True, mode="economic", check_finite=False)[0]


def observed_spectra(tensor: Array) -> list[Array]:
    """The singular values of each unfolding's complete fibres. Fewer fibres can only lower the floor."""
    unfoldings = (unfold(tensor, mode) for mode in range(tensor.ndim))
    return [np.linalg.svdvals(rows[:, ~np.isnan(rows).any(axis=0)]) for rows in unfoldings]


def error_floor(spectra: Sequence[Array], rank: int) -> float:
    """No fit of this rank has a smaller residual, since each of its unfoldings has that rank at most (Eckart–Young)."""
    tail = max(float(np.linalg.norm(values[rank:])) for values in spectra)
    return max(0.0, tail - 1e-14)  # less what rounding may have added


def left_singular(rows: Array) -> tuple[Array, Array]:
    if rows.shape[1] > 2 * len(rows):  # the right vectors would be as large as the tensor
        triangle, step = np.empty((0, len(rows))), max(2 * len(rows), BLOCK_ENTRIES // len(rows))
        for at in range(0, rows.shape[1], step):
            triangle = np.asarray(np.linalg.qr(np.vstack([triangle, rows[:, at : at + step].T]), mode="r"))
        rows = triangle.T
    return np.linalg.svd(rows, full_matrices=False)[:2]
