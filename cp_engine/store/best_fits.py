"""The best fit that `fit` finds to each of a setting's tensors: what a run is judged against."""

from dataclasses import dataclass, fields, replace
from functools import cache
from itertools import product

import numpy as np

from cp_engine.fitting import Fit
from cp_engine.problems import PLANTED_RANK, Problem
from cp_engine.search.best_fit import best_fit
from cp_engine.store.grid import RANKS, TENSORS, Setting
from cp_engine.store.keys import Keyed
from cp_engine.store.substances import substances_of
from cp_engine.support.progress import Progress, silent
from cp_engine.tensors import EXACT, Arrays
from cp_engine.theory.pencil_test import pencil_test


@dataclass(frozen=True)
class BestFit:
    """With the setting's ridge, if it has one."""

    error: float
    statuses: tuple[int, ...]
    largest_term: float
    """Over the tensor's size."""
    diverges: bool
    is_swamp: bool
    """Whether the pencil test agrees that no best fit exists."""
    unridged_error: float
    noise_allows: tuple[int, ...]
    """The statuses in the best fit with the true number of terms and no ridge. Only noise can spoil those."""


BestFits = dict[tuple[int, int], BestFit]
"""By tensor and rank."""


@dataclass(frozen=True, repr=False)
class BestFitsSpec(Keyed):
    setting: Setting
    tensors: tuple[int, ...] = tuple(range(TENSORS))
    ranks: tuple[int, ...] = RANKS

    def __post_init__(self) -> None:
        object.__setattr__(self, "setting", replace(self.setting.without_als(), ridge=self.setting.ridge))

    def compute(self, progress: Progress = silent) -> Arrays:
        cases, found = [*product(self.tensors, self.ranks)], list[BestFit]()

        @cache
        def best(problem: Problem, rank: int, ridge: float) -> Fit:
            return _best(problem, rank, ridge, lambda _: progress(len(found) / len(cases)))

        for tensor, rank in cases:
            problem = self.setting.problem(tensor)
            own, unridged = best(problem, rank, self.setting.ridge), best(problem, rank, 0.0)
            found.append(
                BestFit(
                    error=own.error,
                    statuses=_statuses(problem, own),
                    largest_term=own.trace.largest_term[-1],
                    diverges=own.diverges,
                    is_swamp=own.diverges and pencil_test(problem.tensor(), rank).boundary is True,
                    unridged_error=unridged.error,
                    noise_allows=_statuses(problem, best(problem, PLANTED_RANK, 0.0)),
                )
            )
        return {field.name: np.array([getattr(each, field.name) for each in found]) for field in fields(BestFit)}

    def result(self, arrays: Arrays) -> BestFits:
        columns = (arrays[field.name].tolist() for field in fields(BestFit))
        rows = ([tuple(value) if isinstance(value, list) else value for value in row] for row in zip(*columns))
        return {case: BestFit(*row) for case, row in zip(product(self.tensors, self.ranks), rows)}  # type: ignore[arg-type]


def _best(problem: Problem, rank: int, ridge: float, progress: Progress) -> Fit:
    """The true terms are one more start, so that a substance is never called drowned because a search missed it."""
    inits = [problem.factors(), None] if rank == PLANTED_RANK else [None]
    found = (best_fit(problem.tensor(), rank, init=init, ridge=ridge, progress=progress) for init in inits)
    return min(found, key=lambda each: max(each.error, EXACT))


def _statuses(problem: Problem, found: Fit) -> tuple[int, ...]:
    sizes = found.weights / np.linalg.norm(problem.tensor())
    return tuple(substances_of(problem).statuses(sizes, np.array(found.factors)).tolist())
