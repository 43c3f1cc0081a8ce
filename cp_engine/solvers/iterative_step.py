"""A Gauss-Newton step by conjugate gradients, which never forms its matrix.

JᵀJ times a move needs only the factors and their Gram matrices, so a product costs the unknowns times the rank. The
last factor is eliminated inside each product, and each mode's own block is the preconditioner.
"""

import numpy as np

from cp_engine.tensors import Array

_LEFT = 1e-3
"""The share of the preconditioned squared gradient that may be left. The next step makes up for the rest."""
_MOST_PRODUCTS, USUAL_PRODUCTS = 40, 20
"""Terms with a cosine of 0.95 take the most, and unlike ones about 8."""


def iterative_move(
    stacked: Array, edges: np.ndarray, grams: Array, stiffness: float, damping: Array, gradient: Array
) -> Array:
    """Return the move of the front factors. The arguments are `fill_system`'s."""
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

    move, direction = np.zeros_like(left), left @ inverses
    size = first = np.vdot(left, direction)
    for _ in range(_MOST_PRODUCTS):
        turned = product(direction)
        if not (curvature := np.vdot(direction, turned)) > 0:
            break
        move += size / curvature * direction
        left -= size / curvature * turned
        before, size = size, np.vdot(left, scaled := left @ inverses)
        if size <= _LEFT * first:
            break
        direction = scaled + size / before * direction
    return move[owned]


def _shared(grams: Array) -> Array:
    """For each pair of modes, the product of all the other modes' Gram matrices."""
    shared = np.ones((len(grams), *grams.shape))
    for mode, gram in enumerate(grams):
        others = np.arange(len(grams)) != mode
        shared[np.outer(others, others)] *= gram
    return shared
