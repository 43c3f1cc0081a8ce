"""The descent under a constraint. A core would mix signs, so many cheap starts run on whole factors."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from cp_engine.rules.window import Window
from cp_engine.search.candidates import Candidate, Core
from cp_engine.search.descents import FAINT, Descent, Fits, without_each_term
from cp_engine.search.fate import Fate, follow_slowly
from cp_engine.solvers.hals import Hals
from cp_engine.solvers.solver import Solver
from cp_engine.tensors import Factors

_SWEEPS_A_STEP, _FIRST_LOOK, _WINDOW = 10, 3, 5
"""Sweeps for each Gauss-Newton step allowed, steps for a start, and sweeps over which progress is judged."""
_WORK, _FEWEST_SWEEPS = 2e9, 15
"""Multiplications for one run, about a second. A large tensor's runs end there, or after this many sweeps."""
_NEAR_EXACT, _AT_ROUNDING = 1e-2, 1e-14
"""Between these errors, a fit may be crawling towards an exact one."""
_FREE_STEPS = 30
"""Enough for a free descent to reach an exact fit from nearby."""
_AS_GOOD = 1.001
"""A free fit keeps to the constraint if mending its signs raises its error by no more than this factor."""
_DIRECTIONS, _WORTHWHILE = 10, 3
"""Starts on a large tensor see this many directions of each mode, or twice the rank, if that is so much cheaper."""


class NonNegativeDescent(Descent):
    def starts(self, rank: int, known: Fits, random_starts: int) -> tuple[Core, Iterator[Factors]]:
        self._solver_of_starts = self.quick_solver(self.space.whole, rank, known)
        return self.space.whole, self._drawn(rank, known, random_starts)

    def look(self, core: Core, start: Factors, tolerance: float, limit: int) -> Candidate:
        return self._run(start, self._solver_of_starts, tolerance, _FIRST_LOOK)

    def finish(self, core: Core, model: Candidate, tolerance: float, limit: int) -> Candidate:
        return self.refine(model, tolerance, limit)

    def descend(self, core: Core, start: Factors, tolerance: float, limit: int, damping: float = 0) -> Candidate:
        return self._run(start, self.constraint.solver(None), tolerance, limit)

    def refine(self, model: Candidate, tolerance: float, limit: int, damping: float = 0) -> Candidate:
        """A free descent is far quicker near an exact fit, and is kept if it needs no negative loading."""
        model = min(model, self.descend(self.space.whole, model.factors, tolerance, limit), key=lambda one: one.error)
        if not _AT_ROUNDING <= model.error <= _NEAR_EXACT:
            return model
        free = self.free().refine(model, tolerance, min(limit, _FREE_STEPS))
        return min(model, self.nearest_allowed(free), key=lambda one: one.error)

    def follow(self, model: Candidate) -> tuple[Candidate, Fate]:
        """Where terms may cancel, a free descent shows it soonest, as long as it keeps to the constraint."""
        model, fate = follow_slowly(self.refine, model)
        if not self.constraint.may_cancel:
            return model, Fate.RESTS if self.space.missing is None else fate
        free, free_fate = self.free().follow(model)
        allowed = self.nearest_allowed(free)
        is_as_good = allowed.error <= min(model.error, _AS_GOOD * free.error + 10 * _AT_ROUNDING)
        return (allowed, free_fate) if is_as_good else (model, fate)

    def eased(self, rank: int, count: int) -> Iterator[Candidate]:
        """The constraint holds the terms back already."""
        return iter(())

    def free(self) -> Descent:
        return Descent(self.space, self.effort.again())

    def around(self, model: Candidate) -> Core:
        return self.space.whole

    def roomy(self, model: Candidate, entries: int, known: Fits) -> Core:
        return self.space.whole

    def quick_solver(self, core: Core, rank: int, known: Fits) -> Solver:
        solver, side, shape = self.constraint.solver(None), max(_DIRECTIONS, 2 * rank), self.space.unit.shape
        work = math.prod(min(size, side) for size in shape) + side * sum(shape)
        if self.space.missing is not None or _WORTHWHILE * work > math.prod(shape):
            return solver
        assert isinstance(solver, Hals)
        own = known[rank].factors if rank in known else [np.empty((size, 0)) for size in shape]
        return replace(solver, bases=self.space.bases_around(own, side))

    def affordable(self, sweeps: int, rank: int) -> int:
        columns = rank if self.space.missing is None else rank * (rank + 3) / 2
        return super().affordable(min(sweeps, max(_FEWEST_SWEEPS, int(_WORK / (self.space.unit.size * columns)))), rank)

    def nearest_allowed(self, free: Candidate) -> Candidate:
        return self.space.measured(self.constraint.nearest(free.factors, FAINT))

    def _run(self, start: Factors, solver: Solver, tolerance: float, limit: int) -> Candidate:
        sweeps = self.affordable(_SWEEPS_A_STEP * limit, start[0].shape[1])
        rule = Window(max(tolerance / 2, 1e-12), _WINDOW)
        return self.swept(self.space.unit, [f + FAINT for f in start], solver, sweeps, rule)

    def _drawn(self, rank: int, known: Fits, random_starts: int) -> Iterator[Factors]:
        """From the ranks on either side, and at random. A new term starts at the largest entry that is left."""
        rng = self.effort.rng
        if below := known.get(rank - 1):
            left = self.space.residual(below.factors)
            peak: Any = np.unravel_index((np.abs(left) if self.constraint.may_cancel else left).argmax(), left.shape)
            fibres = [left[(*peak[:m], slice(None), *peak[m + 1 :])] * np.sign(left[peak]) for m in range(left.ndim)]
            fibres = [f if self.constraint.may_mix(m) else np.maximum(f, FAINT) for m, f in enumerate(fibres)]
            yield [np.column_stack(pair) for pair in zip(below.factors, fibres)]
            yield [np.column_stack([f, rng.random(len(f))]) for f in below.factors]
        if above := known.get(rank + 1):
            yield from without_each_term(above.factors)
        for _ in range(random_starts):
            yield [rng.random((size, rank)) for size in self.space.unit.shape]
