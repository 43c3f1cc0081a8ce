"""The best non-negative fit at each rank. A core would mix signs, so many cheap starts run on whole factors."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from cp_engine.rules.window import Window
from cp_engine.search.candidates import Candidate, Space
from cp_engine.search.fate import Fate, follow_slowly
from cp_engine.search.search import FAINT, STEPS, Search
from cp_engine.solvers.hals import Hals
from cp_engine.solvers.solver import Solver
from cp_engine.support.caching import cached_property
from cp_engine.tensors import Factors

_SWEEPS_A_STEP, _FIRST_LOOK, _WINDOW = 10, 3, 5
"""Sweeps for each Gauss-Newton step allowed, steps for a start, and sweeps over which progress is judged."""
_WORK, _FEWEST_SWEEPS = 2e9, 15
"""Multiplications for one run, about a second. A large tensor's runs end there, or after this many sweeps."""
_NEAR_EXACT = 1e-2
"""Under this error, a fit may be crawling towards an exact one."""
_DIRECTIONS, _WORTHWHILE = 10, 3
"""Starts on a large tensor see this many directions of each mode, or twice the rank, if that is so much cheaper."""


class NonNegativeSearch(Search):
    def attempt(self, rank: int, tolerance: float, random_starts: int, limit: int = STEPS) -> Candidate:
        solver = self.quick_solver(self._whole, rank)
        found = [self._run(start, solver, tolerance, _FIRST_LOOK) for start in self._near(rank, random_starts)]
        return self.keep(self.refine(min(found, key=lambda model: model.merit), tolerance, limit))

    def descend(self, space: Space, start: Factors, tolerance: float, limit: int, damping: float = 0) -> Candidate:
        return self._run(start, self.constraint.solver(None), tolerance, limit)

    def refine(self, model: Candidate, tolerance: float, limit: int, damping: float = 0) -> Candidate:
        """A free descent is far quicker near an exact fit, and is kept if it needs no negative loading."""
        model = min(model, self.descend(self._whole, model.factors, tolerance, limit), key=lambda one: one.error)
        if model.error > _NEAR_EXACT or model.error < 1e-14:
            return model
        free = self._free().refine(model, tolerance, min(limit, 30))
        return min(model, self.nearest_allowed(free), key=lambda one: one.error)

    def follow(self, model: Candidate) -> tuple[Candidate, Fate]:
        """Where terms may cancel, a free descent shows it soonest, as long as it keeps to the constraint."""
        model, fate = follow_slowly(self.refine, model)
        if not self.constraint.may_cancel:
            return model, Fate.RESTS if self.missing is None else fate
        free, free_fate = self._free().follow(model)
        allowed = self.nearest_allowed(free)
        return (allowed, free_fate) if allowed.error <= min(model.error, 1.001 * free.error + 1e-13) else (model, fate)

    def finishers(self, rank: int) -> list[Search]:
        """These sweeps crawl towards a weak term. A start that finds the same terms with no constraint counts too."""
        (free := self._free()).keep(self.best[rank])
        return [free, self] if free.can_fit(rank) else [self]

    def quick_solver(self, space: Space, rank: int) -> Solver:
        solver, side, shape = self.constraint.solver(None), max(_DIRECTIONS, 2 * rank), self.unit.shape
        work = math.prod(min(size, side) for size in shape) + side * sum(shape)
        if self.missing is not None or _WORTHWHILE * work > self.unit.size:
            return solver
        assert isinstance(solver, Hals)
        own = self.best[rank].factors if rank in self.best else [np.empty((size, 0)) for size in shape]
        return replace(solver, bases=self._bases_around(own, side))

    def space_around(self, model: Candidate) -> Space:
        return self._whole

    def roomy_space(self, model: Candidate, entries: int) -> Space:
        return self._whole

    def affordable(self, sweeps: int, rank: int) -> int:
        columns = rank if self.missing is None else rank * (rank + 3) / 2
        return min(sweeps, max(_FEWEST_SWEEPS, int(_WORK / (self.unit.size * columns))))

    def free_fall(self, rank: int) -> float:
        free = self._free()
        if rank:
            free.keep(self.best[rank])
        return (self.best[rank].error if rank else 1) ** 2 - free.attempt(rank + 1, 1e-3, 1, limit=20).error ** 2

    @cached_property
    def _whole(self) -> Space:
        return Space(self.unit)

    def _free(self) -> Search:
        free = Search(self.unit, self.tick, self.shape)
        if self.missing is None:
            free._singular = self._singular
        return free

    def nearest_allowed(self, free: Candidate) -> Candidate:
        return self.measured(self.constraint.nearest(free.factors, FAINT))

    def _run(self, start: Factors, solver: Solver, tolerance: float, limit: int) -> Candidate:
        sweeps = self.affordable(_SWEEPS_A_STEP * limit, start[0].shape[1])
        rule = Window(max(tolerance / 2, 1e-12), _WINDOW)
        return self.swept(self.unit, [f + FAINT for f in start], solver, sweeps, rule)

    def _near(self, rank: int, random_starts: int) -> Iterator[Factors]:
        """From the ranks on either side, and at random. A new term starts at the largest entry that is left."""
        if below := self.best.get(rank - 1):
            left = self.residual(below.factors)
            peak: Any = np.unravel_index((np.abs(left) if self.constraint.may_cancel else left).argmax(), left.shape)
            fibres = [left[(*peak[:m], slice(None), *peak[m + 1 :])] * np.sign(left[peak]) for m in range(left.ndim)]
            fibres = [f if self.constraint.may_mix(m) else np.maximum(f, FAINT) for m, f in enumerate(fibres)]
            yield [np.column_stack(pair) for pair in zip(below.factors, fibres)]
            yield [np.column_stack([f, self._rng.random(len(f))]) for f in below.factors]
        if above := self.best.get(rank + 1):
            yield from ([np.delete(f, term, axis=1) for f in above.factors] for term in range(rank + 1))
        for _ in range(random_starts):
            yield [self._rng.random((size, rank)) for size in self.unit.shape]
