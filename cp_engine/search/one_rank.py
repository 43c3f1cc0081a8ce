"""The search as `fit` uses it: at one rank, with no neighbours to start from, and over as soon as it can be."""

import math

import numpy as np

from cp_engine.compression import truncated
from cp_engine.rules.window import Window
from cp_engine.search.candidates import CANCELLING, Candidate, Space
from cp_engine.search.fresh_starts import FreshStarts
from cp_engine.search.search import STEPS, Search
from cp_engine.solvers.line_search import LineSearch
from cp_engine.tensors import Factors, parameters

TOLERANCE = 1e-6
"""The share of the squared error that is no longer worth a step."""
RANDOM_STARTS = 8
"""The most that follow the pencil's."""
_STARTS_A_ROUND, _FURTHER_ROUNDS = 2, 3
"""With holes, the starts are spread over rounds, since all those on one filling tend to be misled alike."""
_AGREEING = 3
_SAME_ERROR = 1e-5
"""So many starts that end within this share of the lowest error have most likely found the best fit."""
_FEWEST_OUTSIDE = 30
"""Degrees of freedom outside the core. With so many, their variance is known to about a quarter."""
_NOISE_MARGIN = 2
"""How many times its expected share of white noise a fit may leave in the core, which is chosen to hold the most."""
_ROUNDING = 1e-14
"""Of the squared norm outside the core, which is the difference of two sums near 1."""
_SWEEPS_A_STEP, _WINDOW = 10, 10
"""At ranks too high for Gauss-Newton: sweeps in place of each step, and sweeps over which progress is judged."""


class OneRankSearch(Search):
    """Draws no further start once a fit leaves only noise, or several starts have ended at the same error."""

    def find(self, rank: int) -> Candidate:
        """Return the best fit found. Holes are filled afresh from it, for as long as that leads to a better one."""
        if self.missing is None:
            return self._past_the_core(rank, self.attempt(rank, TOLERANCE, RANDOM_STARTS))
        best = self.attempt(rank, TOLERANCE, _STARTS_A_ROUND)
        for _ in range(_FURTHER_ROUNDS):
            if best.is_exact:
                break
            before, best = best, self.attempt(rank, TOLERANCE, _STARTS_A_ROUND)
            if before.error <= (1 + _SAME_ERROR) * best.error and best.strain < CANCELLING:
                break
        return best

    def descend(self, space: Space, start: Factors, tolerance: float, limit: int, damping: float = 1e-3) -> Candidate:
        if self.can_fit(start[0].shape[1]):
            return super().descend(space, start, tolerance, limit, damping)
        inside = self.swept(space.core, start, LineSearch(), _SWEEPS_A_STEP * limit, Window(tolerance, _WINDOW))
        return Candidate(space.outward(inside.factors), math.sqrt(inside.error**2 + space.outside))

    def _past_the_core(self, rank: int, best: Candidate) -> Candidate:
        """Where more than noise lies outside the core, the best fit inside it may not lead to the best of all."""
        if best.is_exact or best.error**2 < self._core.noise_floor or self._core.core.size == self.unit.size:
            return best
        if (rival := FreshStarts(self, rank, thorough=False).rival) is None:
            return best
        return self.keep(self.refine(self.measured(rival), TOLERANCE, STEPS))

    def _leading(self, side: int) -> Factors:
        return super()._leading(side) if self.missing is not None else truncated(self.unit, side)[1]

    def _is_enough(self, best: Candidate, errors: list[float], space: Space) -> bool:
        leaves_only_noise = best.error**2 < space.noise_floor and best.strain < CANCELLING
        agreeing = sum(error <= (1 + _SAME_ERROR) * best.error for error in errors)
        return leaves_only_noise or agreeing >= _AGREEING or super()._is_enough(best, errors, space)

    def _may_be_misled_by_holes(self, best: Candidate) -> bool:
        """With no fit of one term fewer to start from, even a few holes can draw a term into them."""
        return super()._may_be_misled_by_holes(best) or self.runs_wild(best)

    def _compressed(self, rank: int) -> Space:
        if self.missing is not None:
            return super()._compressed(rank)
        self.tick()
        core, bases = truncated(self.unit, rank + 1)
        outside = max(0.0, float(np.vdot(self.unit, self.unit) - np.vdot(core, core)))
        self._core = Space(core, bases, outside, self._noise_floor(core.shape, rank, outside))
        return self._core

    def _noise_floor(self, sides: tuple[int, ...], rank: int, outside: float) -> float:
        """Measure the noise by what lies outside the core, and add as much of it as a best fit leaves inside."""
        in_bases = sum(side * (size - side) for side, size in zip(sides, self.shape))
        free_outside = self.unit.size - math.prod(sides) - in_bases
        free_inside = self.unit.size - parameters(self.shape, rank) - free_outside
        if free_outside < _FEWEST_OUTSIDE:
            return 0.0
        return outside * (1 + _NOISE_MARGIN * max(free_inside, 0) / free_outside) + _ROUNDING
