"""How a start is carried downhill. This descent is free, and `nonnegative.py` has the one under a constraint."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from cp_engine.constraints import FREE, Constraint
from cp_engine.fitting import fits
from cp_engine.rules.rule import Budget, Rule
from cp_engine.rules.window import Window
from cp_engine.search.candidates import Candidate, Core
from cp_engine.search.effort import Effort
from cp_engine.search.fate import Fate, follow
from cp_engine.search.spaces import Space
from cp_engine.solvers.als import COMPILED_WORK
from cp_engine.solvers.gauss_newton_steps import ROUNDING, Iterate, gauss_newton, is_iterative
from cp_engine.solvers.hals import MASKED_ALS
from cp_engine.solvers.line_search import LineSearch
from cp_engine.solvers.pencil import Pencil
from cp_engine.solvers.solver import Solver
from cp_engine.solvers.starts import grown_start
from cp_engine.tensors import Array, Factors, with_weights

STEPS = 60
"""Gauss-Newton steps that a descent may take, unless it is told otherwise."""
FAINT = 1e-60
"""The size of a term that has vanished, which so keeps its direction."""
_SWEEPS_A_STEP, _LOOK_BACK, _FIRST_LOOK = 4, 7, 6
"""Masked sweeps for each Gauss-Newton step allowed, sweeps over which progress is judged, and steps for a start."""
_RIDGES, _RIDGE_SWEEPS = (1.0, 0.1, 0.01, 0.001, 0.0), 20
"""With holes in bands, blocks and fibres of planted tensors, about 60% of starts then arrived, against 15%."""
_LIGHT_RIDGES = (0.4, 0.2, 0.06, 0.006, 0.0)
"""Times the share that is observed, since only that share of a term is held against the data."""
_PENCILS, _BEST_PENCILS = 4, 2
"""Those that are drawn, each for about the cost of a step, and those that are used."""
_MEASURED_ROUNDING = 100 * ROUNDING
"""A fit that is exact in a core loses about a digit when it is measured on the whole tensor."""
_CLOSE = 1e-4
"""A pencil with less error than this is a step or two from its end, so no other could save more than it costs."""
_SCRAMBLED = 0.25
"""A pencil's error. Noise scrambles a pencil whose rank nears its sides. On some twenty such cubes, starts with more
than this took two to four times the steps of a random one, and about a third of them diverged."""

Fits = Mapping[int, Candidate]
"""The best so far, by rank."""


class Descent:
    """Gauss-Newton steps in a small core, or sweeps of ALS where holes allow no core."""

    def __init__(self, space: Space, effort: Effort, constraint: Constraint = FREE) -> None:
        self.space, self.effort, self.constraint = space, effort, constraint

    def starts(self, rank: int, known: Fits, random_starts: int) -> tuple[Core, Iterator[Factors]]:
        """Return a core, and starts in it: from the pencil, from the ranks on either side, and at random."""
        compressed = self.space.compressed(rank, guides(known, rank))
        core, rng = self.space.for_starts(compressed, rank), self.effort.rng

        def drawn() -> Iterator[Factors]:
            if pencil := self._pencil(compressed.values, rank):
                for start in _pencil_starts(pencil, compressed.values, rng):
                    yield start if core is compressed else compressed.outward(start)
            if below := known.get(rank - 1):
                yield grown_start(core.values, core.inward(below.factors), rng)
            if above := known.get(rank + 1):
                yield from without_each_term(core.inward(above.factors))
            for _ in range(random_starts):
                yield [rng.standard_normal((size, rank)) for size in core.values.shape]

        return core, drawn()

    def look(self, core: Core, start: Factors, tolerance: float, limit: int) -> Candidate:
        """Take a start far enough to compare it with the others."""
        model = self.descend(core, start, tolerance, limit)
        if self.space.needs_sweeps(start[0].shape[1]):  # a filled core is a poor guide, so each start meets the holes
            return self.refine(model, 10 * tolerance, _FIRST_LOOK)
        return model

    def finish(self, core: Core, model: Candidate, tolerance: float, limit: int) -> Candidate:
        """Carry the best start on to the whole tensor, unless it leaves only noise."""
        is_done = core.bases is None or (self.space.missing is None and self.space.leaves_only_noise(model, core))
        return model if is_done else self.refine(model, tolerance, limit)

    def descend(self, core: Core, start: Factors, tolerance: float, limit: int, damping: float = 1e-3) -> Candidate:
        """Step until three steps together lower the squared error by less than `tolerance` of it.

        Where only noise is left there is no plateau to fear, so one such step is enough.
        """
        squares: list[float] = []
        order = np.argsort(core.values.shape, kind="stable")  # the last mode adds nothing to a step's system
        turned = np.ascontiguousarray(core.values.transpose(order))
        for step in gauss_newton(turned, [start[mode] for mode in order], damping):
            self.effort.count_step()
            squares.append(step.square + core.outside)
            window = 1 if squares[-1] < core.noise_floor else 3
            is_still = len(squares) > window and squares[-1 - window] - squares[-1] < tolerance * squares[-1]
            if is_still or len(squares) > min(limit, self.effort.max_sweeps):
                break
        factors = step.factors
        return Candidate(core.outward([factors[place] for place in np.argsort(order)]), math.sqrt(squares[-1]))

    def refine(self, model: Candidate, tolerance: float, limit: int, damping: float = 1e-4) -> Candidate:
        """Descend on the whole tensor; if it is large, in a core that follows the fit."""
        space, effort = self.space, self.effort
        if space.needs_sweeps(model.factors[0].shape[1]):
            rule = Window(tolerance / 2, _LOOK_BACK)
            return self.swept(space.unit, model.factors, MASKED_ALS, _SWEEPS_A_STEP * limit, rule)
        end = effort.steps + min(limit, effort.max_sweeps)
        while effort.steps < end:
            core, before = space.around(model), model.error
            steps = limit if core.bases is None else max(3, limit // 15)
            model = self.descend(core, core.inward(model.factors), tolerance, steps, damping)
            if core.bases is None:
                break
            model = space.measured(model.factors)
            if model.error**2 < _MEASURED_ROUNDING or abs(before**2 - model.error**2) < tolerance * model.error**2:
                break
        return model

    def follow(self, model: Candidate) -> tuple[Candidate, Fate]:
        return follow(self.refine, model)

    def eased(self, rank: int, count: int) -> Iterator[Candidate]:
        """Among many holes, most starts grow where nothing is observed. A ridge that is eased off holds them back."""
        return self._under_ridges([self._at_random(rank) for _ in range(count)], _RIDGES)

    def regrown(self, model: Candidate) -> Iterator[Candidate]:
        """Put a random term in place of each of this fit's in turn. The one that grows among the holes is so lost."""
        ridges = [ridge * self.space.observed / self.space.unit.size for ridge in _LIGHT_RIDGES]
        (tamed,) = self._under_ridges([model.factors], ridges[-3:-2])
        rest = without_each_term(tamed.factors)
        return self._under_ridges([[*map(np.hstack, zip(kept, self._at_random(1)))] for kept in rest], ridges)

    def _pencil(self, core: Array, rank: int) -> Pencil | None:
        """Of many terms, the weak ones are smaller than the error made in filling holes, so a pencil misleads."""
        return None if self.space.needs_steps(rank) else Pencil.of(core, rank) or Pencil.of_merged(core, rank)

    def _at_random(self, rank: int) -> Factors:
        return [self.effort.rng.standard_normal((size, rank)) for size in self.space.unit.shape]

    def _under_ridges(self, starts: list[Factors], ridges: Sequence[float]) -> Iterator[Candidate]:
        sweeps, tick = min(_RIDGE_SWEEPS, self.effort.max_sweeps), self.effort.tick
        for ridge in ridges:
            starts = [[factor + FAINT for factor in start] for start in starts]
            ends = fits(self.space.unit, starts, sweeps, Budget(), lambda _: tick(), MASKED_ALS, ridge)
            starts = [end.factors for end in ends]
        return (self.space.measured(with_weights(end.factors, end.weights)) for end in ends)

    def swept(self, tensor: Array, start: Factors, solver: Solver, sweeps: int, rule: Rule) -> Candidate:
        effort = self.effort
        (fit,) = fits(tensor, [start], min(sweeps, effort.max_sweeps), rule, lambda _: effort.tick(), solver)
        return self.space.measured(with_weights(fit.factors, np.maximum(fit.weights, FAINT)), tensor)

    def free(self) -> "Descent":
        """Return the descent with no constraint."""
        return self

    def around(self, model: Candidate) -> Core:
        return self.space.around(model)

    def roomy(self, model: Candidate, entries: int, known: Fits) -> Core:
        return self.space.roomy(model, entries, guides(known, model.factors[0].shape[1]))

    def quick_solver(self, core: Core, rank: int, known: Fits) -> Solver:
        """For starts that will be measured and refined afterwards. A kernel that is loaded anyway beats BLAS."""
        is_loaded = self.space.needs_sweeps(rank) and core.values.size * rank > COMPILED_WORK
        return MASKED_ALS if is_loaded else LineSearch()

    def affordable(self, sweeps: int, rank: int) -> int:
        """Return how many of these sweeps a start may have. Here starts run in a small core, so all of them."""
        return min(sweeps, self.effort.max_sweeps)


def _pencil_starts(pencil: Pencil, core: Array, rng: np.random.Generator) -> list[Factors]:
    """Each pair of mixtures gives another start. Where a descent is dear, it pays to draw several and compare them."""
    if not is_iterative(sorted(core.shape), pencil.rank, 0):
        return [pencil.start(rng)]
    tried: list[Iterate] = []
    while len(tried) < _PENCILS:
        tried.append(next(gauss_newton(core, pencil.start(rng))))
        tried.sort(key=lambda each: each.square)
        if tried[0].square < _CLOSE**2 or (len(tried) > 1 and tried[0].square > _SCRAMBLED**2):
            break
    return [each.factors for each in tried[:_BEST_PENCILS] if each.square < _SCRAMBLED**2]


def guides(known: Fits, rank: int) -> Iterable[Candidate]:
    """Return the fits from which holes may be filled: those up to this rank, with the nearest first."""
    return (known[lower] for lower in range(rank, 0, -1) if lower in known)


def without_each_term(factors: Factors) -> Iterator[Factors]:
    return ([np.delete(f, term, axis=1) for f in factors] for term in range(factors[0].shape[1]))
