"""Draw a generated tensor's vectors as smooth curves, with each true vector as a peak.

ALS does not depend on the basis of any mode, so we are free to choose one. Three peaks on a circle can be given the
same cosines as three leaning vectors. The map from those vectors to the peaks then keeps every length and angle.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from cp_engine.problems import BorderRank, Problem
from cp_engine.tensors import Array, unit_columns

_ANGLES = 2 * np.pi * (np.arange(96) + 0.5) / 96
_CENTRES = np.pi * np.array([1, 3, 5]) / 3
_SHARPNESS = np.geomspace(0.02, 4, 600)
_COSINES = np.i0(_SHARPNESS) / np.i0(2 * _SHARPNESS)
"""Between two peaks exp(κ cos θ) that are a third of a turn apart. Terms that are less alike get the narrowest."""
_BELL_SHARPNESS = 2.0


@dataclass(frozen=True, eq=False)
class PeakBasis:
    curves: Array
    """Orthonormal columns. A vector is drawn as the sum of these, times its coordinates."""
    maps: Array
    """For each mode, the matrix that gives a vector's coordinates."""
    shapes: Array
    """The coordinates of the true vectors, which are the same in every mode, with the largest term first."""
    sizes: Array
    """Those of the true terms, over the tensor's. A swamp has none, since its terms are not unique."""


@lru_cache(maxsize=64)
def peak_basis(problem: Problem) -> PeakBasis:
    """A swamp's two vectors become a bell and its slope."""
    sizes, units = unit_columns(problem.factors())
    if isinstance(problem, BorderRank):
        bell = np.exp(-_BELL_SHARPNESS * np.cos(_ANGLES))
        shapes, vectors, sizes = np.column_stack([bell, bell * np.sin(_ANGLES)]), [units[0][:, 1:]] * 3, np.empty(0)
    else:
        order = np.argsort(-sizes, kind="stable")
        vectors, sizes = [unit[:, order] for unit in units], sizes[order] / np.linalg.norm(problem.tensor())
        cosine = np.mean([(unit.T @ unit)[np.triu_indices(3, 1)] for unit in vectors])
        sharpness = np.interp(cosine, _COSINES[::-1], _SHARPNESS[::-1])
        shapes = np.exp(sharpness * np.cos(_ANGLES[:, None] - _CENTRES))
    shapes /= np.linalg.norm(shapes, axis=0)
    ripples = [wave(turns * _ANGLES) for turns in range(2, problem.size) for wave in (np.cos, np.sin)]
    curves = np.linalg.qr(np.column_stack([shapes, *ripples])[:, : problem.size])[0]
    coordinates = curves.T @ shapes
    maps = [_completed(coordinates) @ np.linalg.inv(_completed(true)) for true in vectors]
    return PeakBasis(curves, np.array(maps), coordinates, sizes)


def _completed(columns: Array) -> Array:
    """Return a square matrix: these columns, and then orthonormal ones at right angles to them."""
    return np.column_stack([columns, np.linalg.qr(columns, mode="complete")[0][:, columns.shape[1] :]])
