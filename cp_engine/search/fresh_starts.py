"""Random starts that owe nothing to the best fit. They may beat it, and show if its terms are found again."""

import numpy as np

from cp_engine.fitting import fits
from cp_engine.matching import are_matched, have_same_terms
from cp_engine.rules.window import Window
from cp_engine.search.descents import Descent
from cp_engine.search.search import Search
from cp_engine.solvers.starts import random_start
from cp_engine.tensors import Factors, with_weights

STARTS = 8
"""Terms that a third of all starts find are then found at least once, 96 times in 100."""
_QUICK, _THOROUGH = (2500, 60, 1), (30_000, 300, 2)
"""The entries of the space that the starts run in, their sweeps, and how often Gauss-Newton may try each."""
_AT_REST = Window(1e-5, 5)
_SMALL_SPACE, _NEWTON_STEPS = 1, 40
"""Where ALS is too slow, Gauss-Newton finishes a start, in the least space that holds the fit."""


class FreshStarts:
    """Its space can be as large as the tensor, so make it again when it is needed. The starts are the same."""

    def __init__(self, search: Search, rank: int, thorough: bool) -> None:
        self._search, self._rank = search, rank
        entries, sweeps, self._tries = _THOROUGH if thorough else _QUICK
        self._core = search.descent.roomy(search.best[rank], entries, search.best)
        starts = [random_start(self._core.values.shape, rank, seed) for seed in range(STARTS)]
        sweeps = search.descent.affordable(sweeps, rank)
        self._fits = fits(
            self._core.values,
            starts,
            sweeps,
            _AT_REST,
            lambda _: search.effort.tick(),
            search.descent.quick_solver(self._core, rank, search.best),
        )

    @property
    def best(self) -> Factors:
        return self._factors(int(np.argmin([fit.error for fit in self._fits])))

    @property
    def rival(self) -> Factors | None:
        """The lowest of the starts that found other terms than the best fit's, if any did."""
        best = self._search.best[self._rank].factors
        others = (self._factors(seed) for seed in np.argsort([fit.error for fit in self._fits]).tolist())
        return next((factors for factors in others if not have_same_terms(best, factors)), None)

    def agreement(self, finish: bool = False) -> float:
        """The share that find the same terms as the best fit. With `finish`, Gauss-Newton carries on with the rest."""
        search, best = self._search, self._search.best[self._rank]
        others = [seed for seed in range(STARTS) if not have_same_terms(best.factors, self._factors(seed))]
        if finish and others and search.space.runs_wild(best):  # it cannot fill the holes, so each start must meet them
            ends = (
                search.descent.refine(search.space.measured(self._factors(seed)), 1e-6, _NEWTON_STEPS)
                for seed in others
            )
            cosines = (search.space.seen_cosines(best.factors, end.factors) for end in ends)
            others = [seed for seed, found in zip(others, cosines) if not are_matched(found)]
        elif finish and others:
            # Non-negative sweeps crawl towards a weak term, so a start that finds the same terms freely counts too.
            for finisher in dict.fromkeys([search.descent.free(), search.descent]):
                others = self._still_apart(finisher, others) if others else others
        return 1 - len(others) / STARTS

    def _still_apart(self, descent: Descent, seeds: list[int]) -> list[int]:
        best = self._search.best[self._rank]
        core = descent.roomy(best, _SMALL_SPACE, self._search.best)

        def arrives(seed: int) -> bool:
            # ALS may have put two terms on one component, where nothing parts them, so a start can begin again.
            starts = core.inward(self._factors(seed)), random_start(core.values.shape, self._rank, seed)
            ends = (descent.descend(core, start, 1e-6, _NEWTON_STEPS) for start in starts[: self._tries])
            return any(have_same_terms(best.factors, end.factors) for end in ends)

        return [seed for seed in seeds if not arrives(seed)]

    def _factors(self, seed: int) -> Factors:
        fit = self._fits[seed]
        return self._core.outward(with_weights(fit.factors, fit.weights))
