"""The pencil test: does a best fit of this rank exist? It takes no sweep.

The slices of a sum of `rank` terms share their generalised eigenvectors, and their eigenvalues are real. Where those
are complex, or meet without parting their eigenvectors, the sum can only be approached by terms that diverge.
"""

import math
from dataclasses import dataclass
from enum import StrEnum
from itertools import combinations

import numpy as np
from scipy.linalg import qz

from cp_engine.inputs.observed import observed
from cp_engine.search.candidates import Candidate
from cp_engine.search.fate import RUNAWAY
from cp_engine.solvers.pencil import Pencil
from cp_engine.support.blas_threads import one_thread
from cp_engine.support.notation import counted, number
from cp_engine.support.summaries import Rows, Summarised
from cp_engine.tensors import Array, checked_count, residual_norm, unit_scaled
from cp_engine.theory.pencil_core import Core

_MIXINGS, _MOST_AGAINST = 9, 2
"""In a few random mixings two terms look alike, so that noise can pair their eigenvalues."""
_MEETING = 1e-4
"""Eigenvalues nearer than this have met. Rounding parts a double one by 10⁻⁸, and a triple one by 10⁻⁵."""
_AMPLIFIED = 3
"""How many times the noise a pencil's result may be out. It uses only two mixtures, and so is no least-squares fit."""
_FAR_LESS = 2
_ROUNDING = 1e-7
"""What rounding leaves of an exact core, after an eigenproblem whose values may be 10⁻⁴ apart."""
_TURNS = np.linspace(0, np.pi, 12, endpoint=False)


class Eigenvalues(StrEnum):
    APART = "real and apart"
    SHARED = "real and repeated, each with an eigenvector of its own"
    MEETING = "meeting"
    COMPLEX = "off the real line"


@dataclass(frozen=True, eq=False, repr=False)
class PencilTest(Summarised):
    """What `pencil_test` found.

    Attributes
    ----------
    boundary : bool or None
        True if no best fit exists, False if one does, and None where the test cannot tell.
    explanation : str
        The reason, in words.
    eigenvalues : ndarray
        Complex numbers, of the mixing that shows the answer most clearly. Empty where there is no pencil.
    kind : str or None
        How those eigenvalues lie.

    Examples
    --------
    >>> cp.pencil_test(cp.Random().tensor(), 3).eigenvalues.shape
    (3,)
    """

    boundary: bool | None
    explanation: str
    eigenvalues: np.ndarray
    kind: Eigenvalues | None = None

    def __bool__(self) -> bool:
        raise ValueError("A pencil test has three answers. Read its `boundary`, which is True, False or None.")

    def summary(self) -> tuple[str, Rows]:
        rows = [[number(value.real, 4), number(value.imag, 4)] for value in self.eigenvalues]
        return self.explanation, [["real part", "imaginary part"], *rows]


@dataclass(frozen=True)
class _Mixing:
    values: np.ndarray
    kind: Eigenvalues
    gap: float
    """Between the two nearest eigenvalues, as the sine of an angle."""
    weights: Array
    """How much of each slice goes into each of the two mixtures."""
    pair: tuple[Array, Array]
    """The two mixtures. The first is as far from singular as can be."""

    @property
    def is_boundary(self) -> bool:
        return self.kind in (Eigenvalues.MEETING, Eigenvalues.COMPLEX)


@one_thread()
def pencil_test(tensor: object, rank: int) -> PencilTest:
    """Say whether a best fit of this rank exists, before any sweep.

    The test looks at the tensor's core: its leading `rank` directions in each mode. So it answers only if what lies
    outside the core is noise, and `rank` terms can come that close to the core. Otherwise it says that it cannot tell.
    The core is mixed down to two square slices, called a pencil. A best fit needs their eigenvalues real and apart.

    Parameters
    ----------
    tensor : array_like
        A tensor with no missing entries.
    rank : int
        The number of terms.

    Returns
    -------
    PencilTest
        Its `boundary` is True if no best fit exists, False if one does, and None if the test cannot tell.

    Examples
    --------
    >>> cp.pencil_test(cp.BorderRank().tensor(), 2).boundary
    True
    >>> cp.pencil_test(cp.Leaning().tensor(), 3).boundary
    False
    """
    rank, values = checked_count("rank", rank), observed(tensor).values
    if np.isnan(values).any():
        return _cannot_tell("entries are missing")
    if rank == 1 or sum(size > 1 for size in values.shape) <= 2:
        always = "One term" if rank == 1 else "A matrix"
        return PencilTest(False, f"{always} always has a best fit.", np.empty(0, complex))
    core = Core(unit_scaled(np.squeeze(values))[0], rank)
    if not (pencil := Pencil.of(core.values, rank)):
        return _cannot_tell(f"it needs two modes that span {rank} directions each, and a third that spans two")
    rng = np.random.default_rng(0)
    mixings = [
        _mixing(pencil.slices, weights) for weights in rng.standard_normal((_MIXINGS, pencil.slices.shape[2], 2))
    ]
    against, most = sorted(([m for m in mixings if m.is_boundary is side] for side in (True, False)), key=len)
    clearest = max(most, key=lambda mixing: mixing.gap)
    if len(against) > _MOST_AGAINST:
        doubt: str | None = "some mixtures of its slices have real eigenvalues, and others do not"
    else:
        doubt = core.doubt() or _shaken_doubt(core, pencil, clearest, rng)
    if not doubt:
        doubt = _limit_doubt(core, pencil, clearest) if clearest.is_boundary else _fit_doubt(core, pencil, rng)
    if doubt:
        return _cannot_tell(doubt, clearest.values)
    answer = "no best fit of rank {} exists" if clearest.is_boundary else "a best fit of rank {} exists"
    words = f"The pencil's {counted(rank, 'eigenvalue')} are {clearest.kind}, so {answer.format(rank)}."
    if core.noise_inside > _ROUNDING:
        words += " The tensor has noise, so this is evidence and no proof."
    return PencilTest(clearest.is_boundary, words, clearest.values, clearest.kind)


def _shaken_doubt(core: Core, pencil: Pencil, clearest: _Mixing, rng: np.random.Generator) -> str | None:
    """The best fit need not match the noise in the core, so the answer must survive other noise of that size.

    Two terms can match any 2×2×2 core, noise and all. There only the tilt of its directions is in doubt.
    """
    if not core.noise:
        return None
    size = _AMPLIFIED * core.noise * (core.tilt**2 if core.values.shape == (2, 2, 2) else 1)
    for _ in range(_MIXINGS):
        shaken = pencil.slices + size * rng.standard_normal(pencil.slices.shape)
        if _mixing(shaken, clearest.weights).is_boundary != clearest.is_boundary:
            return "its eigenvalues lie so near one another that noise can make them real or complex"
    return None


def _fit_doubt(core: Core, pencil: Pencil, rng: np.random.Generator) -> str | None:
    """Real eigenvalues promise a best fit only if the terms that their eigenvectors give do match the core."""
    starts = (pencil.start(rng) for _ in range(_MIXINGS))
    own = min((Candidate(start, residual_norm(core.values, start)) for start in starts), key=lambda model: model.error)
    if own.error > _AMPLIFIED * core.noise_inside + _ROUNDING:
        return f"the {pencil.rank} terms that the pencil gives do not fit the tensor"
    if core.noise and own.strain > RUNAWAY / 2:
        return f"the terms that the pencil gives cancel to one part in {number(own.strain, 1)}"
    return None


def _limit_doubt(core: Core, pencil: Pencil, clearest: _Mixing) -> str | None:
    """Eigenvalues that meet or are complex rule out a best fit only if so many terms can come close to the core.

    For that, its slices must commute once each is divided by one of them. And making a complex pair real must cost
    far less than the weakest direction does, or a best fit could give that direction up instead.
    """
    first, second = clearest.pair
    slices, inverse = np.moveaxis(pencil.slices, 2, 0), np.linalg.pinv(first)
    ratios = inverse @ slices
    clash = max(float(np.linalg.norm(a @ b - b @ a)) for a, b in combinations(ratios, 2))
    sensitivity = float(np.linalg.norm(inverse, 2) * np.linalg.norm(ratios))
    if clash > sensitivity * (_AMPLIFIED * core.noise_inside + _ROUNDING):
        return f"{pencil.rank} terms cannot come near this tensor, whether real or complex"
    if core.values.shape == (2, 2, 2):  # de Silva and Lim proved it of these
        return None
    *_, left, right = qz(second, first)
    if _cost_of_real_eigenvalues(left.T @ slices @ right) > core.weakest / _FAR_LESS + _MEETING:
        return f"{pencil.rank} real terms cannot come near this tensor, and the best of them may lie anywhere"
    return None


def _cost_of_real_eigenvalues(slices: Array) -> float:
    """Return a change that would make these slices triangular. They are so but for 2×2 blocks on the diagonal."""
    square = float(np.sum(np.tril(slices, -2) ** 2))
    directions = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])
    for place in range(slices.shape[1] - 1):
        block = slices[:, place : place + 2, place : place + 2]
        turned = np.linalg.svdvals(np.einsum("ti,kij->tkj", directions, block))[:, -1].min()
        square += min(float(turned), float(np.linalg.norm(block[:, 1, 0]))) ** 2
    return math.sqrt(square)


def _cannot_tell(why: str, values: np.ndarray | None = None) -> PencilTest:
    return PencilTest(None, f"The pencil test cannot tell: {why}.", np.empty(0, complex) if values is None else values)


def _mixing(slices: Array, weights: Array) -> _Mixing:
    """The pair is made orthonormal, and turned so that no eigenvalue is near infinity. Then their gaps mean much."""
    rank = len(slices)
    plane = np.linalg.qr(slices.reshape(rank**2, -1) @ weights)[0]
    one, other = plane.T.reshape(2, rank, rank)
    turned = np.multiply.outer(np.cos(_TURNS), one) + np.multiply.outer(np.sin(_TURNS), other)
    best = int(np.abs(np.linalg.det(turned)).argmax())
    first, second = turned[best], np.cos(_TURNS[best]) * other - np.sin(_TURNS[best]) * one
    matrix = np.linalg.lstsq(first, second)[0]
    values = np.sort_complex(np.linalg.eigvals(matrix))
    gaps = {(a, b): abs(a - b) / np.hypot(1, abs(a)) / np.hypot(1, abs(b)) for a, b in combinations(values, 2)}
    return _Mixing(
        values,
        _kind(matrix, values, [pair for pair in gaps if gaps[pair] < _MEETING]),
        min(gaps.values()),
        weights,
        (first, second),
    )


def _kind(matrix: Array, values: np.ndarray, met: list[tuple[complex, complex]]) -> Eigenvalues:
    """Terms that share a vector have one eigenvalue between them, and yet are a fit."""
    if any(abs(value.imag) > _MEETING * (1 + abs(value) ** 2) for value in values):
        return Eigenvalues.COMPLEX
    for value, _ in met:
        count = 1 + sum(value in pair for pair in met)
        if np.linalg.svdvals(matrix - value.real * np.eye(len(matrix)))[-min(count, len(matrix))] > 10 * _MEETING:
            return Eigenvalues.MEETING
    return Eigenvalues.SHARED if met else Eigenvalues.APART
