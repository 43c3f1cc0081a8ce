"""A Gauss-Newton step by conjugate gradients, which never forms its matrix.

The last factor is eliminated inside each product of JᵀJ with a move, and each mode's own block is the preconditioner.
"""

from collections.abc import Callable
from itertools import accumulate

import numpy as np

from cp_engine.tensors import Array, Factors, khatri_rao

_LEFT = 1e-3
"""The share of the preconditioned squared gradient that may be left. The next step makes up for the rest."""
_MOST_PRODUCTS, USUAL_PRODUCTS = 40, 20
"""Terms with a cosine of 0.95 take the most, and unlike ones about 8."""


def iterative_move(
    stacked: Array, edges: np.ndarray, grams: Array, stiffness: float, damping: Array, gradient: Array
) -> Array:
    """Return the move of the front factors, for a complete tensor. The arguments are `fill_system`'s.

    A product needs only the factors and their Gram matrices, so it costs the unknowns times the rank.
    """
    front, eye = len(grams) - 1, np.eye(stacked.shape[1])
    owned = np.arange(np.diff(edges)[:front].max()) < np.diff(edges)[:front, None]
    factors, left = np.zeros((2, *owned.shape, len(eye)))  # padded to one length, so that all modes go together
    factors[owned], left[owned] = stacked[: len(gradient)], gradient
    shared = _shared(grams) * (1 + (stiffness - 1) * eye)
    own = shared[range(front), range(front)] + damping[0] * eye
    inverses = np.linalg.inv(own)
    last_inverse = np.linalg.inv(shared[front, front] + damping[1] * eye)
    shared[range(front), range(front)] = 0
    among, to_last = shared[:front, :front], shared[:front, front]

    def product(move: Array) -> Array:
        overlaps = move.mT @ factors
        last = last_inverse @ (to_last * overlaps).sum(axis=0).T @ grams[front]
        return move @ own + factors @ (np.einsum("mnrs,nrs->mrs", among, overlaps) - to_last * last)

    return _conjugate_gradients(product, lambda left: left @ inverses, left)[owned]


def masked_move(
    factors: Factors, grams: Array, seen: np.ndarray, systems: Array, damping: Array, gradient: Array
) -> Array:
    """Return the same with holes, where each product takes four passes over the tensor.

    `seen` is 1 at each observed entry, with a column for each row of the last factor. `systems` holds those rows'
    normal equations. Single precision is twice as quick, and is enough for a step that need only be roughly right.
    """
    singles: list[np.ndarray] = [factor.astype(np.float32) for factor in factors]
    *front, last = singles
    modes, eye, cuts = range(len(front)), np.eye(last.shape[1]), np.cumsum([len(f) for f in front[:-1]], dtype=int)
    inverses = np.linalg.inv(_shared(grams)[modes, modes] * seen.mean() + damping[0] * eye)
    last_inverses = np.linalg.inv(systems + damping[1] * eye)
    *partial, design = accumulate(front, lambda rows, factor: khatri_rao([rows, factor]))

    def product(move: Array) -> Array:
        moves: list[np.ndarray] = np.split(move.astype(np.float32), cuts)
        change, *others = moves
        for rows, factor, moved in zip(partial, front[1:], others):
            change = khatri_rao([change, factor]) + khatri_rao([rows, moved])
        effect = change @ last.T * seen
        answer = last_inverses @ (effect.T @ design)[:, :, None]  # what the last factor can undo of it
        effect -= design @ answer[:, :, 0].T.astype(np.float32) * seen
        pull, parts = effect @ last, []
        for rows, factor in zip(partial[::-1], front[:0:-1]):
            pull = pull.reshape(len(rows), *factor.shape)
            parts.append(np.einsum("pir,pr->ir", pull, rows))
            pull = np.einsum("pir,ir->pr", pull, factor)
        return np.vstack([pull, *parts[::-1]]) + damping[0] * move

    def scaled(left: Array) -> Array:
        return np.vstack([part @ inverse for part, inverse in zip(np.split(left, cuts), inverses)])

    return _conjugate_gradients(product, scaled, gradient)


def _conjugate_gradients(product: Callable[[Array], Array], scale: Callable[[Array], Array], left: Array) -> Array:
    """Return the move whose `product` is nearly `left`, which is used up. `scale` is the preconditioner."""
    move, direction = np.zeros_like(left), scale(left)
    size = first = np.vdot(left, direction)
    for _ in range(_MOST_PRODUCTS):
        turned = product(direction)
        if not (curvature := np.vdot(direction, turned)) > 0:
            break
        move += size / curvature * direction
        left -= size / curvature * turned
        before, size = size, np.vdot(left, scaled := scale(left))
        if size <= _LEFT * first:
            break
        direction = scaled + size / before * direction
    return move


def _shared(grams: Array) -> Array:
    """For each pair of modes, the product of all the other modes' Gram matrices."""
    shared = np.ones((len(grams), *grams.shape))
    for mode, gram in enumerate(grams):
        others = np.arange(len(grams)) != mode
        shared[np.outer(others, others)] *= gram
    return shared
