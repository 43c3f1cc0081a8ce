"""The tensor as a search sees it, and the small cores in which it is searched. This one has every entry.

`holes.py` has the two kinds with missing entries.
"""

import math
from collections.abc import Callable, Iterable
from itertools import count

import numpy as np

from cp_engine.compression import core_in, error_floor, orthonormal, singular_bases, truncated
from cp_engine.search.candidates import Candidate, Core
from cp_engine.search.true_shape import distinct_shape, shape_for_terms
from cp_engine.solvers.blas.products import Products
from cp_engine.support.caching import cached_property
from cp_engine.support.metering import residual_work, spend
from cp_engine.tensors import (
    BLOCK_ENTRIES,
    ROUNDED,
    TINY,
    Array,
    Factors,
    compose,
    front_modes,
    parameters,
    residual_norm,
    term_pairs,
)

_DIRECT_UNKNOWNS = 450
"""Up to so many, a small tensor needs no compression."""
_EMPTY_DIRECTION = 1e-13
"""A singular value of a unit tensor that is only rounding."""
_LOST_TO_ROUNDING = 1e-12
"""A squared norm outside a core is the difference of two sums near 1, so under this it has hardly a digit left."""
_FEWEST_OUTSIDE = 30
"""Degrees of freedom outside a core. With so many, their variance is known to about a quarter."""
_NOISE_MARGIN = 2
"""How many times its expected share of white noise a fit may leave in the core, which is chosen to hold the most."""
_PATTERN, _FEWEST_FOR_A_PATTERN = 1.1, 1000
"""Among so many entries, chance puts the largest singular value of white noise within a tenth of its limit."""


class Space:
    """A complete tensor. Its singular vectors are worked out once, and serve every rank."""

    missing: np.ndarray | None = None
    direct_entries = 20_000
    """Up to so many, a step on the whole tensor costs little more than one on a core."""

    def __init__(self, unit: Array, tick: Callable[[], object], shape: tuple[int, ...] = ()) -> None:
        """`unit` has norm 1, and may be a compressed form of a tensor of this `shape`."""
        self.unit, self.shape, self.tick = unit, shape or unit.shape, tick
        self.observed = math.prod(self.shape)
        self.whole = Core(unit)

    @property
    def is_matrix(self) -> bool:
        return sum(size > 1 for size in self.distinct_shape) <= 2

    @cached_property
    def distinct_shape(self) -> tuple[int, ...]:
        return distinct_shape(self.unit, self.shape)

    @cached_property
    def effective_shape(self) -> tuple[int, ...]:
        """The sizes without the directions that centring, padding or smoothing left empty, where no noise can be."""
        used = [*map(min, self.distinct_shape, self._directions(_EMPTY_DIRECTION))]
        # A mode can be no fuller than the others let it be, so only one that falls short of that is really smaller.
        return tuple(size if count * count >= math.prod(used) else count for size, count in zip(self.shape, used))

    def shape_for(self, rank: int) -> tuple[int, ...]:
        """Return the shape that this many terms have to fill, which may be smaller than the tensor's."""
        return shape_for_terms(self.distinct_shape, self._directions(ROUNDED), rank)

    def floor(self, rank: int) -> float:
        return error_floor(self._spectra, rank)

    def is_small(self, rank: int) -> bool:
        return rank * sum(self.unit.shape) <= _DIRECT_UNKNOWNS and self.unit.size <= self.direct_entries

    def needs_sweeps(self, rank: int) -> bool:
        """Whether a fit must be made by ALS on the observed entries, since no core can stand in for them."""
        return False

    def needs_steps(self, rank: int) -> bool:
        """Whether it must be made by Gauss-Newton steps on the observed entries, since sweeps would be too dear."""
        return False

    def leaves_only_noise(self, model: Candidate, core: Core) -> bool:
        """Whether it is known that no other start could take more than noise from this fit's error."""
        return False

    def may_mislead(self, model: Candidate) -> bool:
        """Whether holes may have drawn this fit away from the best one."""
        return False

    def runs_wild(self, model: Candidate) -> bool:
        """Whether it is far larger where the entries are missing than any entry that is not."""
        return False

    def filled(self, model: Candidate | None) -> Array:
        """Return the tensor, with the model's values or else the mean where entries are missing."""
        return self.unit

    def measured(self, factors: Factors, core: Array | None = None) -> Candidate:
        """Return these factors with their error on the whole tensor, or on `core` if that is given."""
        tensor = self.unit if core is None else core
        spend(residual_work(tensor.shape, factors[0].shape[1]), factors[0].shape[1])
        return Candidate(factors, residual_norm(tensor, factors))

    def residual(self, factors: Factors) -> Array:
        spend(residual_work(self.unit.shape, factors[0].shape[1]), factors[0].shape[1])
        residual = compose(factors)
        return np.subtract(self.unit, residual, out=residual)

    def seen_sizes(self, factors: Factors) -> Array:
        """Of each term, over the entries that were observed."""
        return np.sqrt(self._seen_sums([factor**2 for factor in factors]))

    def seen_cosines(self, first: Factors, second: Factors) -> Array:
        """Between each term of one fit and each of another, over the entries that were observed."""
        products = self._seen_sums(term_pairs(first, second)).reshape(first[0].shape[1], -1)
        return products / (np.outer(self.seen_sizes(first), self.seen_sizes(second)) + TINY)

    def compressed(self, rank: int, guides: Iterable[Candidate]) -> Core:
        """Return the core in each mode's leading directions. The first sound one of the `guides` fills any holes."""
        return self._compressed(self.unit, rank)

    def for_starts(self, compressed: Core, rank: int) -> Core:
        """Return where the starts are to descend."""
        return compressed

    def around(self, model: Candidate) -> Core:
        """Return a core that holds the fit, and wherever one ALS update would move each of its factors."""
        factors = model.factors
        if self.is_small(factors[0].shape[1]):
            return self.whole
        residual = self.residual(factors)
        pulls = Products(residual)
        bases = [orthonormal(f, pulls.right_side(factors, mode).T) for mode, f in enumerate(factors)]
        inside = core_in(residual, bases)
        outside = max(0.0, float(np.vdot(residual, residual) - np.vdot(inside, inside)))
        return Core(inside + compose([basis.T @ f for basis, f in zip(bases, factors)]), bases, outside)

    def roomy(self, model: Candidate, entries: int, guides: Iterable[Candidate]) -> Core:
        """Return a core that holds the fit, and as much more of the tensor as fits in about so many entries."""
        rank, tensor = model.factors[0].shape[1], self._filled_by(guides)
        if tensor.size <= entries:
            return Core(tensor)
        side = next(n for n in count(rank + 1) if math.prod(min(size, n + 1) for size in tensor.shape) > entries)
        most = (tensor.size // 2 + BLOCK_ENTRIES) // sum(tensor.shape)  # a long mode's basis could outgrow the tensor
        bases = self.bases_around(model.factors, min(side, max(rank + 1, most)))
        core = core_in(tensor, bases)
        return Core(core, bases, max(0.0, float(np.vdot(tensor, tensor) - np.vdot(core, core))))

    def bases_around(self, factors: Factors, side: int) -> Factors:
        """Return for each mode these vectors and then the tensor's leading ones, up to `side` in all."""
        return [orthonormal(*pair)[:, :side] for pair in zip(factors, self._leading(side))]

    def _compressed(self, tensor: Array, rank: int) -> Core:
        self.tick()
        bases = self._leading(rank + 1)
        core = core_in(tensor, bases)
        if (outside := float(np.vdot(tensor, tensor) - np.vdot(core, core))) < _LOST_TO_ROUNDING:
            outside = max(error_floor([values], rank + 1) for _, values in self._singular) ** 2
        return Core(core, bases, outside)

    def _leaves_no_pattern(self, model: Candidate) -> bool:
        """White noise, laid out as a matrix, has no singular value past its size times the roots of the two sides."""
        if self.unit.size < _FEWEST_FOR_A_PATTERN:
            return False
        matrix = self.residual(model.factors).reshape(math.prod(self.shape[: front_modes(self.shape)]), -1)
        gram = matrix @ matrix.T if len(matrix) < matrix.shape[1] else matrix.T @ matrix
        edge = math.sqrt(np.trace(gram) / matrix.size) * sum(map(math.sqrt, matrix.shape))
        return bool(np.linalg.eigvalsh(gram)[-1] < (_PATTERN * edge) ** 2)

    def _filled_by(self, guides: Iterable[Candidate]) -> Array:
        return self.filled(next((model for model in guides if not self.runs_wild(model)), None))

    def _leading(self, side: int) -> Factors:
        return [vectors[:, :side] for vectors, _ in self._singular]

    def _seen_sums(self, factors: Factors) -> Array:
        return np.prod([factor.sum(axis=0) for factor in factors], axis=0)

    def _directions(self, least: float) -> list[int]:
        return [int((values > least).sum()) for values in self._spectra]

    @cached_property
    def _singular(self) -> list[tuple[Array, Array]]:
        return singular_bases(self.filled(None), self.tick)

    @cached_property
    def _spectra(self) -> list[Array]:
        return [values for _, values in self._singular]


class OneRankSpace(Space):
    """A complete tensor that is fitted at one rank only. It is cut down far more quickly, and its noise is measured."""

    _core: Core | None = None

    def compressed(self, rank: int, guides: Iterable[Candidate]) -> Core:
        if not self._core:
            self.tick()
            core, bases = truncated(self.unit, rank + 1)
            outside = max(0.0, float(np.vdot(self.unit, self.unit) - np.vdot(core, core)))
            self._core = Core(core, bases, outside, self._noise_floor(core.shape, rank, outside))
        return self._core

    def leaves_only_noise(self, model: Candidate, core: Core) -> bool:
        """Where nothing lies outside the core to measure the noise by, the residual must hold no pattern."""
        return model.error**2 < core.noise_floor if core.noise_floor else self._leaves_no_pattern(model)

    def _leading(self, side: int) -> Factors:
        return truncated(self.unit, side)[1]

    def _noise_floor(self, sides: tuple[int, ...], rank: int, outside: float) -> float:
        """Measure the noise by what lies outside the core, and add as much of it as a best fit leaves inside."""
        in_bases = sum(side * (size - side) for side, size in zip(sides, self.shape))
        free_outside = self.unit.size - math.prod(sides) - in_bases
        free_inside = self.unit.size - parameters(self.shape, rank) - free_outside
        if free_outside < _FEWEST_OUTSIDE:
            return 0.0
        return outside * (1 + _NOISE_MARGIN * max(free_inside, 0) / free_outside) + _LOST_TO_ROUNDING / 100
