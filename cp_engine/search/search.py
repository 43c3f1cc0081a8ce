"""The best fit that can be found at each rank: several starts on a small core, then the whole tensor."""

import math
from collections.abc import Callable, Iterable
from itertools import count

import numpy as np

from cp_engine.compression import core_in, error_floor, observed_spectra, orthonormal, singular_bases
from cp_engine.constraints import FREE, Constraint
from cp_engine.fitting import fits
from cp_engine.rules.rule import Budget, Rule
from cp_engine.rules.window import Window
from cp_engine.search.candidates import Candidate, Space
from cp_engine.search.fate import Fate, follow
from cp_engine.search.true_shape import distinct_shape, shape_for_terms
from cp_engine.solvers.als import COMPILED_WORK
from cp_engine.solvers.blas.products import Products, along_terms
from cp_engine.solvers.gauss_newton_steps import LARGEST_SYSTEM, ROUNDING, gauss_newton
from cp_engine.solvers.hals import MASKED_ALS
from cp_engine.solvers.line_search import LineSearch
from cp_engine.solvers.pencil import Pencil
from cp_engine.solvers.solver import Solver
from cp_engine.solvers.starts import grown_start
from cp_engine.support.caching import cached_property
from cp_engine.support.metering import residual_work, spend
from cp_engine.tensors import (
    BLOCK_ENTRIES,
    ROUNDED,
    TINY,
    Array,
    Factors,
    compose,
    composed_blocks,
    residual_norm,
    term_pairs,
    with_weights,
)
from cp_engine.trace import DEFAULT_CAP

_MASKED_ENTRIES, _FEW_HOLES = 500_000, 0.7
"""Past this size a masked sweep takes over 10 ms. Filling in is quicker then, if this share or more is observed."""
_SWEEPS_A_STEP, _LOOK_BACK, _FIRST_LOOK = 4, 7, 6
"""Masked sweeps for each Gauss-Newton step allowed, sweeps over which progress is judged, and steps for a start."""
_RIDGES, _RIDGE_SWEEPS = (1.0, 0.1, 0.01, 0.001, 0.0), 20
"""With holes in bands, blocks and fibres of planted tensors, about 60% of starts then arrived, against 15%."""
STEPS = 60
"""Gauss-Newton steps that a descent may take, unless it is told otherwise."""
FAINT = 1e-60
"""The size of a term that has vanished, which so keeps its direction."""
_REFILLS = 3
"""A huge tensor's singular vectors are worked out afresh, with its holes filled from the fit, up to this rank."""
_DIRECT_UNKNOWNS, _DIRECT_ENTRIES = 450, 20_000
"""Up to these, a tensor needs no compression."""


class Search:
    """Remembers its fits, so that one rank's can start its neighbours'. The same calls give the same fits."""

    def __init__(
        self,
        unit: Array,
        tick: Callable[[], object],
        shape: tuple[int, ...] = (),
        constraint: Constraint = FREE,
        seed: int | np.random.SeedSequence = 0,
        max_sweeps: int = DEFAULT_CAP,
    ) -> None:
        """`unit` has norm 1, and may be a compressed form of a tensor of this `shape`.

        `tick` is called at every step, and may raise to cancel. No one descent takes more than `max_sweeps` steps.
        """
        self.unit, self.shape, self.tick, self.steps = unit, shape or unit.shape, tick, 0
        self.constraint, self.max_sweeps = constraint, max_sweeps
        self.best: dict[int, Candidate] = {}
        missing = np.isnan(unit)
        self.missing = missing if missing.any() else None
        self.observed = math.prod(self.shape) - int(np.count_nonzero(missing))
        self._rng = np.random.default_rng(seed)

    @property
    def is_matrix(self) -> bool:
        return sum(size > 1 for size in self.distinct_shape) <= 2

    @cached_property
    def effective_shape(self) -> tuple[int, ...]:
        """The sizes without the directions that centring, padding or smoothing left empty, where no noise can be."""
        if self.missing is not None:
            return self.distinct_shape
        used = [min(size, int((values > 1e-13).sum())) for size, values in zip(self.distinct_shape, self._spectra)]
        # A mode can be no fuller than the others let it be, so only one that falls short of that is really smaller.
        return tuple(size if count * count >= math.prod(used) else count for size, count in zip(self.shape, used))

    @cached_property
    def distinct_shape(self) -> tuple[int, ...]:
        return distinct_shape(self.unit, self.shape)

    def shape_for(self, rank: int) -> tuple[int, ...]:
        """The shape that this many terms have to fill, which may be smaller than the tensor's."""
        if self.missing is not None:
            return self.distinct_shape
        return shape_for_terms(self.distinct_shape, [int((values > ROUNDED).sum()) for values in self._spectra], rank)

    def can_fit(self, rank: int) -> bool:
        return rank * sum(min(size, 2 * rank) for size in self.unit.shape) <= LARGEST_SYSTEM

    def check_rank(self, rank: int) -> None:
        if not self.can_fit(rank):
            highest = next(r for r in count() if not self.can_fit(r + 1))
            raise ValueError(
                f"Rank {rank} is too high to look ahead on a tensor of this shape. Give {highest} or less."
            )

    def floor(self, rank: int) -> float:
        return error_floor(self._spectra, rank)

    def attempt(self, rank: int, tolerance: float, random_starts: int, limit: int = STEPS) -> Candidate:
        """Start from the eigenvectors, from the ranks on either side, and at random. Keep the best."""
        space = compressed = self._compressed(rank)
        if self.missing is not None and self._is_small(rank):
            space = Space(self.unit)
        starts = self._starts(rank, compressed, space, random_starts)
        found = (self.descend(space, start, tolerance, limit) for start in starts)
        if self._is_masked(rank):  # a core filled in from fewer terms is a poor guide, so each start meets the holes
            found = (self.refine(model, 10 * tolerance, _FIRST_LOOK) for model in found)
        winner = self._best_of(found, space)
        needs_the_whole = space.bases is not None and winner.error**2 >= space.noise_floor
        winner = self.keep(self.refine(winner, tolerance, limit) if needs_the_whole else winner)
        if self.unit.size <= _MASKED_ENTRIES and not winner.is_exact and self._may_be_misled_by_holes(winner):
            eased = min(self._eased(rank, random_starts + 1), key=lambda model: model.error)
            winner = self.keep(self.refine(eased, tolerance, limit)) if eased.error < winner.error else winner
        return winner

    def keep(self, model: Candidate) -> Candidate:
        """The better of this fit and the best so far."""
        rank = model.factors[0].shape[1]
        self.best[rank] = min(model, self.best.get(rank, model), key=lambda one: one.merit)
        return self.best[rank]

    def descend(self, space: Space, start: Factors, tolerance: float, limit: int, damping: float = 1e-3) -> Candidate:
        """Step until three steps together lower the squared error by less than `tolerance` of it.

        Where only noise is left there is no plateau to fear, so one such step is enough.
        """
        squares: list[float] = []
        for step in gauss_newton(space.core, start, damping):
            self.count_step()
            squares.append(step.square + space.outside)
            window = 1 if squares[-1] < space.noise_floor else 3
            is_still = len(squares) > window and squares[-1 - window] - squares[-1] < tolerance * squares[-1]
            if is_still or len(squares) > min(limit, self.max_sweeps):
                break
        return space.model(step)

    def refine(self, model: Candidate, tolerance: float, limit: int, damping: float = 1e-4) -> Candidate:
        """Descend on the whole tensor; if it is large, in a space that follows the fit."""
        if self._is_masked(model.factors[0].shape[1]):
            rule = Window(tolerance / 2, _LOOK_BACK)
            return self.swept(self.unit, model.factors, MASKED_ALS, _SWEEPS_A_STEP * limit, rule)
        end = self.steps + limit
        while self.steps < end:
            space, before = self.space_around(model), model.error
            steps = limit if space.bases is None else max(3, limit // 15)
            model = self.descend(space, space.inward(model.factors), tolerance, steps, damping)
            if space.bases is None:
                break
            model = self.measured(model.factors)
            if model.error**2 < 100 * ROUNDING or abs(before**2 - model.error**2) < tolerance * model.error**2:
                break
        return model

    def follow(self, model: Candidate) -> tuple[Candidate, Fate]:
        return follow(self.refine, model)

    def free_fall(self, rank: int) -> float | None:
        """What one more term would take from the squared error, with the constraint lifted. None if there is none."""
        return None

    def finishers(self, rank: int) -> list["Search"]:
        """Those that carry a fresh start on to rest, in turn, until it finds the best fit's terms."""
        return [self]

    def quick_solver(self, space: Space, rank: int) -> Solver:
        """For starts that will be measured and refined afterwards. A kernel that is loaded anyway beats BLAS."""
        return MASKED_ALS if self._is_masked(rank) and space.core.size * rank > COMPILED_WORK else LineSearch()

    def space_around(self, model: Candidate) -> Space:
        """A space that holds the fit, and wherever one ALS update would move each of its factors."""
        factors = model.factors
        if self._is_small(factors[0].shape[1]):
            return Space(self.unit)
        residual = self.residual(factors)
        pulls = Products(residual)
        bases = [orthonormal(f, pulls.right_side(factors, mode).T) for mode, f in enumerate(factors)]
        inside = core_in(residual, bases)
        outside = max(0.0, float(np.vdot(residual, residual) - np.vdot(inside, inside)))
        return Space(inside + compose([basis.T @ f for basis, f in zip(bases, factors)]), bases, outside)

    def filled(self, model: Candidate | None) -> Array:
        """The tensor, with the model's values or else the mean where entries are missing."""
        if self.missing is None:
            return self.unit
        filled = compose(model.factors) if model else np.full(self.unit.shape, np.nanmean(self.unit))
        np.copyto(filled, self.unit, where=~self.missing)
        return filled

    def affordable(self, sweeps: int, rank: int) -> int:
        """How many of these sweeps a start may have. Here starts run in a small space, so all of them."""
        return sweeps

    def count_step(self) -> None:
        self.steps += 1
        self.tick()

    def roomy_space(self, model: Candidate, entries: int) -> Space:
        """A space that holds the fit, and as much more of the tensor as fits in about so many entries."""
        rank, tensor = model.factors[0].shape[1], self.filled(self._tame(model.factors[0].shape[1]))
        if tensor.size <= entries:
            return Space(tensor)
        side = next(n for n in count(rank + 1) if math.prod(min(size, n + 1) for size in tensor.shape) > entries)
        most = (tensor.size // 2 + BLOCK_ENTRIES) // sum(tensor.shape)  # a long mode's basis could outgrow the tensor
        bases = self._bases_around(model.factors, min(side, max(rank + 1, most)))
        core = core_in(tensor, bases)
        return Space(core, bases, max(0.0, float(np.vdot(tensor, tensor) - np.vdot(core, core))))

    def runs_wild(self, model: Candidate) -> bool:
        """Whether it is far larger where the entries are missing than any entry that is not."""
        if self.missing is None:
            return False
        peak = max(np.nanmax(self.unit), -np.nanmin(self.unit))
        return any(np.abs(block).max() > 3 * peak for _, block in composed_blocks(model.factors))

    def seen_cosines(self, first: Factors, second: Factors) -> Array:
        """Between each term of one fit and each of another, over the entries that were observed."""
        products = self._seen_sums(term_pairs(first, second)).reshape(first[0].shape[1], -1)
        return products / (np.outer(self.seen_sizes(first), self.seen_sizes(second)) + TINY)

    def seen_sizes(self, factors: Factors) -> Array:
        """Of each term, over the entries that were observed."""
        return np.sqrt(self._seen_sums([factor**2 for factor in factors]))

    def measured(self, factors: Factors, core: Array | None = None) -> Candidate:
        """Return these factors with their error on the whole tensor, or on `core` if that is given."""
        tensor = self.unit if core is None else core
        spend(residual_work(tensor.shape, factors[0].shape[1]), factors[0].shape[1])
        return Candidate(factors, residual_norm(tensor, factors))

    def _bases_around(self, factors: Factors, side: int) -> Factors:
        """For each mode, these vectors and then the tensor's leading ones, up to `side` in all."""
        return [orthonormal(*pair)[:, :side] for pair in zip(factors, self._leading(side))]

    def _leading(self, side: int) -> Factors:
        return [vectors[:, :side] for vectors, _ in self._singular]

    def _seen_sums(self, factors: Factors) -> Array:
        if self.missing is None:
            return np.prod([factor.sum(axis=0) for factor in factors], axis=0)
        return along_terms(1.0 - self.missing, factors)

    def swept(self, tensor: Array, start: Factors, solver: Solver, sweeps: int, rule: Rule) -> Candidate:
        (fit,) = fits(tensor, [start], min(sweeps, self.max_sweeps), rule, lambda _: self.tick(), solver)
        return self.measured(with_weights(fit.factors, np.maximum(fit.weights, FAINT)), tensor)

    def _is_masked(self, rank: int) -> bool:
        """Whether to fit the observed entries by ALS. Small tensors get Gauss-Newton, and huge ones a filling."""
        if self.missing is None or self._is_small(rank):
            return False
        return self.unit.size <= _MASKED_ENTRIES or self.observed < _FEW_HOLES * self.unit.size

    def _may_be_misled_by_holes(self, best: Candidate) -> bool:
        return self.observed < _FEW_HOLES * self.unit.size

    def _eased(self, rank: int, count: int) -> Iterable[Candidate]:
        """Among many holes, most starts grow where nothing is observed. A ridge that is eased off holds them back."""
        starts = [[self._rng.standard_normal((size, rank)) for size in self.unit.shape] for _ in range(count)]
        for ridge in _RIDGES:
            ends = fits(self.unit, starts, _RIDGE_SWEEPS, Budget(), lambda _: self.tick(), MASKED_ALS, ridge)
            starts = [end.factors for end in ends]
        return (self.measured(with_weights(end.factors, end.weights)) for end in ends)

    def _best_of(self, found: Iterable[Candidate], space: Space) -> Candidate:
        """Take one fit at a time, since a long mode makes each of them large, until more could hardly help."""
        best, errors = None, []
        for model in found:
            errors.append(model.error)
            if best is None or model.merit < best.merit:
                best = model
            if self._is_enough(best, errors, space):
                break
        assert best is not None
        return best

    def _is_enough(self, best: Candidate, errors: list[float], space: Space) -> bool:
        return best.is_exact and best.strain < 100

    def _starts(self, rank: int, compressed: Space, space: Space, random_starts: int) -> Iterable[Factors]:
        if pencil := Pencil.of(compressed.core, rank):
            start = pencil.start(self._rng)
            yield start if space is compressed else compressed.outward(start)
        if below := self.best.get(rank - 1):
            yield grown_start(space.core, space.inward(below.factors), self._rng)
        if above := self.best.get(rank + 1):
            yield from ([np.delete(f, term, axis=1) for f in space.inward(above.factors)] for term in range(rank + 1))
        for _ in range(random_starts):
            yield [self._rng.standard_normal((size, rank)) for size in space.core.shape]

    def _compressed(self, rank: int) -> Space:
        tensor = self.filled(self._tame(rank))
        self.tick()
        is_refilled = self.missing is not None and (self.unit.size <= _MASKED_ENTRIES or rank <= _REFILLS)
        if is_refilled:
            self._singular = []  # a long mode's are as large as the tensor
            self._singular = singular_bases(tensor, self.tick)
        singular = self._singular
        bases = [vectors[:, : rank + 1] for vectors, _ in singular]
        core = core_in(tensor, bases)
        if (outside := float(np.vdot(tensor, tensor) - np.vdot(core, core))) < 1e-12:  # lost to rounding
            outside = max(error_floor([values], rank + 1) for _, values in singular) ** 2
        return Space(core, bases, outside)

    def _tame(self, rank: int) -> Candidate | None:
        """The nearest fit up to this rank that does not run wild where the entries are missing."""
        if self.missing is None:
            return None
        models = (self.best[r] for r in range(rank, 0, -1) if r in self.best)
        return next((m for m in models if not self.runs_wild(m)), None)

    def residual(self, factors: Factors) -> Array:
        spend(residual_work(self.unit.shape, factors[0].shape[1]), factors[0].shape[1])
        residual = compose(factors)
        np.subtract(self.unit, residual, out=residual)
        if self.missing is not None:
            residual[self.missing] = 0
        return residual

    def _is_small(self, rank: int) -> bool:
        return rank * sum(self.unit.shape) <= _DIRECT_UNKNOWNS and self.unit.size <= (
            _DIRECT_ENTRIES if self.missing is None else _DIRECT_ENTRIES // 10
        )

    @cached_property
    def _singular(self) -> list[tuple[Array, Array]]:
        return singular_bases(self.filled(None), self.tick)

    @cached_property
    def _spectra(self) -> list[Array]:
        return [values for _, values in self._singular] if self.missing is None else observed_spectra(self.unit)
