"""The look-ahead's verdicts on the explorer's own tensors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cp_engine.fitting import run
from cp_engine.problems import Problem
from cp_engine.rules.rule import Budget
from cp_engine.search.candidates import Candidate
from cp_engine.search.descents import Descent
from cp_engine.search.effort import Effort
from cp_engine.search.spaces import Space
from cp_engine.store.grid import RANKS, TENSORS, Setting
from cp_engine.store.keys import Keyed
from cp_engine.support.blas_threads import one_thread
from cp_engine.support.progress import Progress, part, silent
from cp_engine.tensors import Arrays, unit_scaled, with_weights
from cp_engine.verdicts.diagnosis import Regime, diagnose, examine


@dataclass(frozen=True, repr=False)
class LookAheadSpec(Keyed):
    setting: Setting

    def __post_init__(self) -> None:
        object.__setattr__(self, "setting", self.setting.without_als())

    def compute(self, progress: Progress = silent) -> Arrays:
        tensors = (self.setting.problem(index).tensor() for index in range(TENSORS))
        choices, found = zip(*(examine(x, None, max(RANKS), part(progress, i, TENSORS)) for i, x in enumerate(tensors)))
        return {
            "named": np.array([choice.rank or 0 for choice in choices]),
            "why": np.array([choice.explanation for choice in choices]),
            "cost": np.array([round(choice.cost) for choice in choices]),
        } | {
            name: np.array([[getattr(by_rank[rank], name) for rank in RANKS] for by_rank in found])
            for name in ("regime", "explanation", "error", "error_floor")
        }

    def result(self, arrays: Arrays) -> "list[TensorVerdict]":
        columns = {name: array.tolist() for name, array in arrays.items()}
        by_rank = zip(columns["regime"], columns["explanation"], columns["error"], columns["error_floor"])
        return [
            TensorVerdict(named or None, why, cost, {r: RankVerdict(Regime(a), *b) for r, a, *b in zip(RANKS, *found)})
            for named, why, cost, found in zip(columns["named"], columns["why"], columns["cost"], by_rank)
        ]


@dataclass(frozen=True)
class RankVerdict:
    """The part of a diagnosis that a chart shows."""

    regime: Regime
    explanation: str
    error: float
    error_floor: float


@dataclass(frozen=True)
class TensorVerdict:
    rank: int | None
    explanation: str
    cost: int
    """In sweeps of plain ALS."""
    by_rank: dict[int, RankVerdict]


def rank_verdict(problem: Problem, rank: int, progress: Progress = silent) -> RankVerdict:
    found = diagnose(problem.tensor(), rank, progress)
    return RankVerdict(found.regime, found.explanation, found.error, found.error_floor)


@one_thread()
def look_ahead(
    problem: Problem, rank: int, stops: Sequence[tuple[int, int]], fits: Setting, progress: Progress = silent
) -> list[float]:
    """Where Gauss-Newton takes each run from where ALS was stopped. A stop is a start's number and a sweep.

    `fits` gives the ridge and the starts.
    """
    unit, errors = unit_scaled(problem.tensor())[0], list[float]()
    effort = Effort(lambda: progress(len(errors) / len(stops)))
    descent = Descent(Space(unit, effort.tick), effort)
    for start, sweep in stops:
        stopped = run(
            unit, rank, init=fits.starts(problem, rank)[start], max_sweeps=sweep, stop=Budget(), ridge=fits.ridge
        )
        model = Candidate(with_weights(stopped.factors, stopped.weights), stopped.error)
        errors.append(descent.follow(descent.refine(model, 1e-6, 100, damping=1e-3))[0].error)
    return errors
