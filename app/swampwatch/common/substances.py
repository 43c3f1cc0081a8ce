"""Which of the true substances a run has found, frame by frame. It is judged on the very curves that are drawn."""

from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from itertools import permutations

import numpy as np

from cp_engine.store.film import Film
from cp_engine.tensors import Array
from swampwatch.common.peaks import PeakBasis, peak_basis
from swampwatch.figure.plot import Cube
from swampwatch.figure.reel import NOBODY, Reel

_NEAR = 0.5
"""A term stands for a substance if its curves are, on average, less than half as far from it as the next peak is."""
_ON_TOP = 0.1
"""Of that same distance: within this a line seems to lie on its shape."""
_SAME_SIZE = 0.15
"""The share of its true size by which a found term's size may be off."""
_NOTES = ("", "in the lamp's colour", "in time", "in size", "no term is right in all three")
"""Where to look, if the large panel alone would not explain a label: the first four follow the picture's panels."""
_UNEQUAL = 2
"""Substances are called strong and faint only if one is so many times the other."""


class Status(IntEnum):
    FOUND = 0
    DISTORTED = 1
    MISSING = 2

    @property
    def word(self) -> str:
        return self.name.lower()


@dataclass(frozen=True, eq=False)
class Substances:
    film: Film
    names: tuple[str, ...]
    """Strongest first. A swamp has none."""
    statuses: np.ndarray
    """By frame and substance."""
    reel: Reel


@lru_cache(maxsize=64)
def substances(film: Film) -> Substances:
    problem = film.spec.setting.problem(film.spec.tensor)
    basis = peak_basis(problem)
    loadings, sizes = _signed_terms(film, basis)
    if len(basis.sizes):
        owners, statuses, notes, modes = _judged(loadings, sizes, basis)
        is_unequal = basis.sizes[0] > _UNEQUAL * basis.sizes[-1]
        names: tuple[str, ...] = ("strong", "middle", "faint") if is_unequal else ("first", "second", "third")
    else:
        owners, statuses = np.full(sizes.shape, NOBODY), np.empty((len(sizes), 0), int)
        names, notes, modes = (), statuses, np.arange(3)
    reel = Reel(
        sweeps=film.sweeps,
        curves=basis.curves,
        shapes=basis.shapes if names else basis.shapes[:, :1],
        loadings=loadings[:, modes],
        sizes=sizes,
        owners=owners,
        names=names,
        true_sizes=basis.sizes,
        statuses=statuses,
        words=[status.word for status in Status],
        notes=notes,
        note_words=_NOTES,
        cube=_cube(problem.tensor(), basis),
    )
    return Substances(film, names, statuses, reel)


def _signed_terms(film: Film, basis: PeakBasis) -> tuple[Array, Array]:
    """Return unit coordinates that point upwards, and sizes with the signs that this leaves, largest first."""
    loadings = basis.maps @ film.factors
    loadings /= np.linalg.norm(loadings, axis=2, keepdims=True) + np.finfo(float).tiny
    signs = np.where(basis.shapes.sum(axis=1) @ loadings < 0, -1, 1)
    sizes = film.sizes * signs.prod(axis=1)
    order = np.argsort(-sizes[-1])
    return (loadings * signs[:, :, None])[..., order], sizes[:, order]


def _judged(loadings: Array, sizes: Array, basis: PeakBasis) -> tuple[np.ndarray, ...]:
    """Return by frame each term's substance, and each substance's status and note; then the modes, worst first."""
    (frames, rank), count = sizes.shape, len(basis.sizes)
    apart = np.sqrt(np.maximum(2 - 2 * basis.shapes.T @ loadings, 0))  # by frame, mode, substance and term
    apart /= np.linalg.norm(basis.shapes[:, 0] - basis.shapes[:, 1])
    off = np.abs(sizes[:, None] / basis.sizes[:, None] - 1)
    nearness = np.maximum(_NEAR - apart.mean(axis=1), 0) / (1 + np.minimum(off, 1))
    nearness = np.pad(nearness, ((0, 0), (0, 0), (0, max(0, count - rank))))
    pairings, each = np.array([*permutations(range(max(rank, count)), count)]), np.arange(count)
    partners = pairings[nearness[:, each, pairings].sum(axis=2).argmax(axis=1)]
    frame, substance = np.nonzero(nearness[np.arange(frames)[:, None], each, partners])
    term = partners[frame, substance]
    is_found = (apart[frame, :, substance, term].max(axis=1) < _ON_TOP) & (off[frame, substance, term] < _SAME_SIZE)
    owners, statuses = np.full((frames, rank), NOBODY), np.full((frames, count), Status.MISSING)
    owners[frame, term] = substance
    statuses[frame, substance] = np.where(is_found, Status.FOUND, Status.DISTORTED)
    modes = np.argsort(-apart.min(axis=3).mean(axis=(0, 2)))
    faults = np.column_stack([apart[frame, :, substance, term][:, modes] >= _ON_TOP, ~is_found])
    notes = np.where(apart[:, modes[0]].min(axis=2) < _NEAR / 2, len(_NOTES) - 1, 0)
    notes[frame, substance] = faults.argmax(axis=1)
    return owners, statuses, notes, modes


def _cube(tensor: Array, basis: PeakBasis) -> Cube:
    """Return the data in the same basis, at every fourth point, turned so that its brightest spot is in the middle."""
    drawn = np.einsum("ai,bj,ck,ijk->abc", *(basis.curves[::4] @ basis.maps), tensor, optimize=True)
    brightest = np.array(np.unravel_index(drawn.argmax(), drawn.shape))
    return Cube(np.roll(drawn, tuple(len(drawn) // 2 - brightest), (0, 1, 2)), float(drawn.max()))
