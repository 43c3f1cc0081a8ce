"""Draw each term as one curve along the first mode: the term summed over the other two.

That is linear, so the curves are to scale, have their signs, and add up to the curve of the whole fit. Smooth
vectors are drawn as they are. The essays' families have none, but ALS does not depend on the basis of any mode. So for
those we choose a basis in which the true vectors are peaks.
"""

from functools import lru_cache

import numpy as np

from cp_engine.problems import BeyondWall, BorderRank, Peaks, Problem
from cp_engine.store.substances import substances_of
from cp_engine.tensors import Array, unit_columns

_POINTS = Peaks.size
_BELL_REACH = 3
"""A swamp's bell is drawn this many of its widths to either side."""


def term_curves(problem: Problem, sizes: Array, factors: Array) -> Array:
    """Return curves by term and point. The terms are given as in a `FilmedRun`, and any leading axes are kept."""
    first, second, third = (view @ factors[..., mode, :, :] for mode, view in enumerate(_views(problem)))
    return (first * second * third * sizes[..., None, :]).mT


def true_curves(problem: Problem) -> Array:
    """Return a curve for each substance. A swamp has none, and gets the one curve of its data without the noise."""
    substances = substances_of(problem)
    if substances.names:
        return term_curves(problem, substances.sizes, substances.vectors)
    sizes, vectors = unit_columns(problem.factors())
    return term_curves(problem, sizes / np.linalg.norm(problem.tensor()), np.array(vectors)).sum(axis=0, keepdims=True)


@lru_cache(maxsize=64)
def _views(problem: Problem) -> list[Array]:
    """Return the matrix that draws a vector of the first mode, and for each other mode the row that sums one."""
    if isinstance(problem, Peaks | BeyondWall):
        return [np.eye(problem.size), *np.ones((2, 1, problem.size))]
    if isinstance(problem, BorderRank):
        vectors = problem.factors()[0][:, 1:]
        places = np.linspace(-_BELL_REACH, _BELL_REACH, _POINTS)
        bell = np.exp(-(places**2) / 2)
        sum_of = vectors[:, :1].T  # a bell has a sum, and its slope has none
        return [_taking(vectors, np.column_stack([bell, bell * places])), sum_of, sum_of]
    first, *others = substances_of(problem).vectors
    cosine = float(np.abs(first.T @ first)[np.triu_indices(3, 1)].mean())
    peaks = Peaks(cosine=cosine).factors()[1]
    sums = (np.linalg.pinv(vectors).sum(axis=0, keepdims=True) for vectors in others)  # 1 for each true vector
    return [_taking(first, peaks[:, np.argsort(np.arange(_POINTS) @ peaks**2)]), *sums]


def _taking(vectors: Array, shapes: Array) -> Array:
    """Return the matrix that takes these vectors to these shapes, and what is at right angles to them to ripples."""
    (size, count), shapes = vectors.shape, shapes / np.linalg.norm(shapes, axis=0)
    waves = np.cos(np.outer(np.linspace(0, np.pi, _POINTS), np.arange(count, size)))
    ripples = np.linalg.qr(np.column_stack([shapes, waves]))[0][:, count:]
    rest = np.linalg.qr(vectors, mode="complete")[0][:, count:]
    return shapes @ np.linalg.pinv(vectors) + ripples @ rest.T
