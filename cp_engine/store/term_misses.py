"""How far each true term is from its fitted partner, at sweeps spread over a run."""

from dataclasses import dataclass

import numpy as np

from cp_engine.fitting import models_at
from cp_engine.matching import partners
from cp_engine.store.grid import RANKS, TENSORS, Setting
from cp_engine.store.keys import Keyed
from cp_engine.store.packing import coarse
from cp_engine.store.survey import best_start, setting_runs
from cp_engine.support.progress import Progress, part, silent
from cp_engine.tensors import Array, Arrays, Factors, residual_norm, term_cosines, unit_columns
from cp_engine.trace import log_spaced

FOUND = 1e-3
"""A miss is recorded as this at the least."""
_SNAPSHOTS = 40


@dataclass(frozen=True, eq=False)
class TermMisses:
    """Terms are in order of true size, largest first."""

    start: int
    """The start that ends lowest."""
    sweeps: np.ndarray
    sizes: np.ndarray
    """Of the true terms, over the largest."""
    misses: np.ndarray
    """By term and sweep: the size of the difference over the true term's own. 1 if it has no partner."""


@dataclass(frozen=True, repr=False)
class TermMissesSpec(Keyed):
    setting: Setting
    tensors: tuple[int, ...] = tuple(range(TENSORS))
    ranks: tuple[int, ...] = RANKS

    def compute(self, progress: Progress = silent) -> Arrays:
        problems, sweeps = [self.setting.problem(index) for index in self.tensors], self._sweeps
        tensors, truths = [p.tensor() for p in problems], [_largest_first(p.factors()) for p in problems]
        starts, misses = [], []
        for place, rank in enumerate(self.ranks):
            fitted, begun = zip(*setting_runs(self.setting, self.tensors, rank))
            models = models_at(
                fitted, begun, sweeps.tolist(), self.setting.ridge, part(progress, place, len(self.ranks))
            )
            each = len(models) // len(tensors)
            for index, (tensor, truth) in enumerate(zip(tensors, truths)):
                runs = models[index * each : (index + 1) * each]
                starts.append(best_start([residual_norm(tensor, run[-1][1], run[-1][0]) for run in runs]))
                misses.append(np.stack([_misses(truth, *model) for model in runs[starts[-1]]], axis=-1))
        sizes = np.array([sizes / sizes[0] for sizes, _ in truths])
        return {"start": np.array(starts), "sizes": sizes, "misses": coarse(np.array(misses), bits=7)}

    def result(self, arrays: Arrays) -> dict[tuple[int, int], TermMisses]:
        """Return the misses by tensor and rank."""
        cases = ((index, tensor, rank) for rank in self.ranks for index, tensor in enumerate(self.tensors))
        sweeps = self._sweeps
        return {
            (tensor, rank): TermMisses(int(start), sweeps, arrays["sizes"][index], misses)
            for (index, tensor, rank), start, misses in zip(cases, arrays["start"], arrays["misses"])
        }

    @property
    def _sweeps(self) -> np.ndarray:
        return log_spaced(self.setting.cap, _SNAPSHOTS)


def _largest_first(factors: Factors) -> tuple[Array, Factors]:
    sizes, units = unit_columns(factors)
    order = np.argsort(-sizes, kind="stable")
    return sizes[order], [unit[:, order] for unit in units]


def _misses(truth: tuple[Array, Factors], weights: Array, factors: Factors) -> Array:
    (sizes, true), squares = truth, np.ones(len(truth[0]))
    cosines = term_cosines(true, factors)
    for term, partner in enumerate(partners(true, factors)):
        if partner < len(weights):
            ratio = weights[partner] / sizes[term]
            squares[term] += ratio * (ratio - 2 * cosines[term, partner])
    return np.sqrt(np.maximum(squares, FOUND**2))
