"""Test tensors with known answers, each a pure function of a frozen spec."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from cp_engine.tensors import Array, Factors, compose

PLANTED_RANK = 3
_LEAST_OVERLAP = 0.01
"""Bells never have a cosine of 0, and at this one they are already apart."""
_BELL_REACH = 3
"""A lone bell is taken this many of its widths to either side."""


@dataclass(frozen=True, kw_only=True)
class Problem:
    """A cube plus noise. Every draw depends on `seed`, `index` and `size` alone.

    So a change of noise or cosine deforms the tensor and keeps its starts.
    """

    noise: float = 0.0
    """Norm of the added Gaussian tensor, as a share of the clean tensor's norm."""
    size: int = 6
    seed: int = 0
    index: int = 0
    """Which tensor of that seed."""

    def __post_init__(self) -> None:
        if not 0 <= self.noise < np.inf:
            raise ValueError(f"noise is {self.noise}. Give a share of the norm, 0 or more.")
        if self.size < PLANTED_RANK:
            raise ValueError(f"size is {self.size}. Three independent terms need a size of 3 or more.")

    def factors(self) -> Factors:
        """The clean tensor's terms."""
        raise NotImplementedError

    def tensor(self) -> Array:
        return with_noise(compose(self.factors()), self.noise, self._rng(1))

    def start(self, rank: int, number: int) -> Factors:
        return list(self._rng(2, rank, number).standard_normal((3, self.size, rank)))

    def _normal(self) -> Array:
        return self._rng(0).standard_normal((3, self.size, PLANTED_RANK))

    def _rng(self, *stream: int) -> np.random.Generator:
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=(self.index, *stream)))


@dataclass(frozen=True, kw_only=True)
class Random(Problem):
    """A test tensor of three terms with standard normal factors.

    Parameters
    ----------
    size, noise, seed, index
        As for every test family: each mode's length, the noise's norm over the signal's, and which tensor is drawn.

    Examples
    --------
    >>> cp.Random(size=8, noise=0.01).tensor().shape
    (8, 8, 8)
    """

    def factors(self) -> Factors:
        return list(self._normal())


@dataclass(frozen=True, kw_only=True)
class Leaning(Problem):
    """A test tensor whose three terms lean on each other at exactly one cosine, which makes ALS slow.

    Parameters
    ----------
    cosine : float
        The cosine between two terms' vectors in each mode.
    spread : float, default 20
        The largest weight over the smallest. The third lies between them.
    size, noise, seed, index
        As for every test family: each mode's length, the noise's norm over the signal's, and which tensor is drawn.

    Examples
    --------
    >>> a, b, _ = cp.Leaning(cosine=0.9).factors()[1].T
    >>> round(float(a @ b), 6)
    0.9
    """

    cosine: float = 0.9
    spread: float = 20.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 <= self.cosine < 1:
            raise ValueError(f"cosine is {self.cosine}. Give a value from 0 to just under 1.")
        if not 1 <= self.spread < np.inf:
            raise ValueError(f"spread is {self.spread}. Give the largest weight over the smallest, 1 or more.")

    def factors(self) -> Factors:
        return leaning_terms(self._normal(), self.cosine, self._weights())

    def _weights(self) -> Array:
        return self.spread ** -np.array([0, self._rng(3).random(), 1])


@dataclass(frozen=True, kw_only=True)
class Peaks(Leaning):
    """A test tensor of three bell-shaped peaks in every mode, like overlapping spectra.

    Neighbouring peaks are at about `cosine`. Their order is drawn afresh for each mode.

    Parameters
    ----------
    cosine : float
        The cosine between two terms' vectors in each mode.
    spread : float, default 20
        The largest weight over the smallest. The third lies between them.
    size, noise, seed, index
        As for every test family: each mode's length, the noise's norm over the signal's, and which tensor is drawn.

    Examples
    --------
    >>> bool((cp.Peaks().tensor() >= 0).all())
    True
    """

    size: int = 12
    cosine: float = 0.6

    def factors(self) -> Factors:
        # Two bells of width w that lie d apart have a cosine of exp(−d²/4w²). The outer ones end 2.2 w from the edge.
        gap = 2 * np.sqrt(-np.log(max(self.cosine, _LEAST_OVERLAP)))
        places = np.linspace(-gap - 2.2, gap + 2.2, self.size)[:, None]
        bells = (np.exp(-((places - self._rng(4, mode).permutation([-gap, 0, gap])) ** 2) / 2) for mode in range(3))
        first, *rest = (bell / np.linalg.norm(bell, axis=0) for bell in bells)
        return [first * self._weights(), *rest]


def leaning_terms(draws: Iterable[Array], cosine: float, weights: Array) -> Factors:
    """From a standard normal matrix for each mode: columns at exactly `cosine`, in terms of these sizes."""
    lean = np.linalg.cholesky((1 - cosine) * np.eye(len(weights)) + cosine).T
    first, *rest = (np.linalg.qr(draw)[0] @ lean for draw in draws)
    return [first * weights, *rest]


def with_noise(clean: Array, noise: float, rng: np.random.Generator) -> Array:
    draw = rng.standard_normal(clean.shape)
    return clean + noise * np.linalg.norm(clean) / np.linalg.norm(draw) * draw


@dataclass(frozen=True, kw_only=True)
class BorderRank(Problem):
    """The test tensor a∘a∘b + a∘b∘a + b∘a∘a, to which two terms come arbitrarily close, and never arrive.

    Parameters
    ----------
    beside : float, default 0
        The weight of a fourth term at cosine 0.9 to a. With it, three terms have no best fit.
    size, noise, seed, index
        As for every test family: each mode's length, the noise's norm over the signal's, and which tensor is drawn.

    Examples
    --------
    >>> cp.pencil_test(cp.BorderRank().tensor(), 2).boundary
    True
    """

    beside: float = 0.0

    def factors(self) -> Factors:
        basis = np.linalg.qr(self._normal()[0])[0]
        factors = [basis[:, columns] for columns in ([0, 0, 1], [0, 1, 0], [1, 0, 0])]
        fourth = np.cbrt(self.beside) * basis @ [0.9, 0, np.sqrt(0.19)]
        return [np.column_stack([factor, fourth]) for factor in factors] if self.beside else factors


@dataclass(frozen=True, kw_only=True)
class BeyondWall(Problem):
    """A test tensor of a peak and its slope, on which two terms grow for ever while the error stays flat.

    With the peak a and its slope v at length 1, it is (v∘a∘a + a∘v∘a + a∘a∘v)/√3 − depth·v∘v∘v.

    Parameters
    ----------
    depth : float, default 0.15
        How far it lies beyond the tensors that two terms can approach. The error levels off at about this.
    size, noise, seed, index
        As for every test family: each mode's length, the noise's norm over the signal's, and which tensor is drawn.

    Examples
    --------
    >>> found = cp.fit(cp.BeyondWall().tensor(), 2)
    >>> found.diverges, round(found.error, 2)
    (True, 0.15)
    """

    size: int = 12
    depth: float = 0.15

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < self.depth < np.inf:
            raise ValueError(f"depth is {self.depth}. Give a number above 0. At 0 the tensor is `BorderRank`'s.")

    def factors(self) -> Factors:
        # The first part is half the difference of (a + v)∘³ and (a − v)∘³, less v∘v∘v.
        places = np.linspace(-_BELL_REACH, _BELL_REACH, self.size)
        bell = np.exp(-(places**2) / 2)
        a, v = (vector / np.linalg.norm(vector) for vector in (bell, bell * places))
        vectors = np.column_stack([a + v, a - v, v])
        return [vectors * (np.array([0.5, -0.5, -1]) / np.sqrt(3) - [0, 0, self.depth]), vectors, vectors]


@dataclass(frozen=True, kw_only=True)
class Turning(Problem):
    """A test tensor of two 2×2 slices, one the other turned through an angle.

    Two terms have no best fit to it, even with a little noise.

    Parameters
    ----------
    size, noise, seed, index
        As for every test family: each mode's length, the noise's norm over the signal's, and which tensor is drawn.

    Examples
    --------
    >>> print(cp.diagnose(cp.Turning().tensor(), 2).regime)
    boundary
    """

    def factors(self) -> Factors:
        # The slices are I and a rotation with one axis stretched, whose eigenvalues are not real.
        angle, stretch = self._rng(3).uniform([0.3, 0.5], [np.pi - 0.3, 2])
        cos, sin = np.cos(angle), np.sin(angle)
        upper, lower = -sin * stretch, sin / stretch
        terms = (
            [[1, 0, upper], [0, 1, lower]],
            [[1, 0, 1], [0, 1, 1]],
            [[1, 1, 0], [cos - upper, cos - lower, 1]],
        )
        return [basis[:, :2] @ np.array(term) for basis, term in zip(np.linalg.qr(self._normal())[0], terms)]
