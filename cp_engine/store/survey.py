"""All the fits of one setting, with every rule's stop: what the Explore page shows."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from typing import TypeVar

import numpy as np

from cp_engine.fitting import record
from cp_engine.problems import PLANTED_RANK, Problem
from cp_engine.rules.ratio import WORTHWHILE, ratio_rule
from cp_engine.rules.replay import stop_sweeps
from cp_engine.rules.rule import Rule, Usual
from cp_engine.rules.settled import Settled
from cp_engine.rules.tool_defaults import TOOL_DEFAULTS
from cp_engine.rules.window import Window
from cp_engine.store.cache import digest
from cp_engine.store.filming import FilmedRun, filmed
from cp_engine.store.grid import DELTAS, RANKS, TENSORS, WINDOWS, Setting
from cp_engine.store.packing import coarse
from cp_engine.store.substances import substances_of
from cp_engine.support.caching import cached_property
from cp_engine.support.progress import Progress, silent
from cp_engine.tensors import Array, Arrays, Factors
from cp_engine.trace import Trace, log_spaced

T = TypeVar("T")


@cache
def dial_rules(*kinds: type[Rule]) -> tuple[Rule, ...]:
    """These kinds of rule at every position of the dials, with the rules that have no dials."""
    dialled = (kind.from_dials(delta, window) for kind in kinds for window in WINDOWS for delta in DELTAS)
    return tuple(dict.fromkeys([Usual(), *TOOL_DEFAULTS, *dialled]))


def traces_by_tensor(
    setting: Setting, tensors: Sequence[int], rank: int, progress: Progress = silent
) -> list[list[Trace]]:
    """Whole traces under the usual test, indexed by tensor and start."""
    runs = setting_runs(setting, tensors, rank)
    traces = record(
        [tensor for tensor, _ in runs],
        [start for _, start in runs],
        setting.cap,
        ridge=setting.ridge,
        progress=progress,
    )
    return _in_groups(traces, len(tensors))


def films_by_tensor(
    setting: Setting, tensors: Sequence[int], rank: int, progress: Progress = silent
) -> list[list[FilmedRun]]:
    """The same runs, with their terms."""
    cubes, starts = zip(*setting_runs(setting, tensors, rank))
    return _in_groups(filmed(cubes, starts, log_spaced(setting.cap), setting.ridge, progress), len(tensors))


def _in_groups(runs: list[T], count: int) -> list[list[T]]:
    each = len(runs) // count
    return [runs[first : first + each] for first in range(0, len(runs), each)]


def setting_runs(setting: Setting, tensors: Sequence[int], rank: int) -> list[tuple[Array, Factors]]:
    problems = [(problem, problem.tensor()) for problem in map(setting.problem, tensors)]
    return [(tensor, start) for problem, tensor in problems for start in setting.starts(problem, rank)]


def planted_error(problem: Problem) -> float:
    """Where ALS ends when it starts from the planted terms: an error that is known to be within reach."""
    return float(record([problem.tensor()], [problem.factors()])[0].error[-1])


@dataclass(frozen=True)
class SurveySpec:
    setting: Setting
    rules: tuple[Rule, ...] = field(default=dial_rules(Window), hash=False)
    """The usual test must be among them."""
    tensors: tuple[int, ...] = tuple(range(TENSORS))
    ranks: tuple[int, ...] = RANKS
    follows_substances: bool = False
    """Whether to note which substances each run has found. The studies need only its errors."""

    def __repr__(self) -> str:
        cases = f"{self.setting}, {self.tensors}, {self.ranks}, {self.follows_substances}"
        return f"SurveySpec({cases}, rules={_rules_digest(self.rules)})"

    def compute(self, progress: Progress = silent) -> Arrays:
        shares = dict.fromkeys(self.ranks, 0.0)

        def report(rank: int, share: float) -> None:
            shares[rank] = share
            progress(sum(shares.values()) / len(shares))

        with ThreadPoolExecutor(os.cpu_count()) as pool:  # the dearest rank first
            parts = list(pool.map(lambda rank: self._at_rank(rank, partial(report, rank)), self.ranks[::-1]))
        arrays = {name: np.stack([part[name] for part in parts[::-1]], axis=1) for name in parts[0]}
        problems = [self.setting.problem(index) for index in self.tensors]
        planted = record([p.tensor() for p in problems], [p.factors() for p in problems], self.setting.cap)
        return arrays | {"planted_error": np.array([trace.error[-1] for trace in planted], dtype=np.float32)}

    def result(self, arrays: Arrays) -> "Survey":
        return Survey(self, **arrays)

    def _at_rank(self, rank: int, progress: Progress) -> Arrays:
        if not self.follows_substances:
            return self._of_errors(traces_by_tensor(self.setting, self.tensors, rank, progress), progress)
        films, frames = films_by_tensor(self.setting, self.tensors, rank, progress), len(log_spaced(self.setting.cap))
        statuses = []
        for tensor, runs in zip(self.tensors, films):
            substances = substances_of(self.setting.problem(tensor))
            found = (substances.statuses(run.sizes, run.factors) for run in runs)
            statuses.append([each[np.minimum(np.arange(frames), len(each) - 1)].T for each in found])
        traces = [[run.trace for run in runs] for runs in films]
        return self._of_errors(traces, progress) | {"statuses": np.array(statuses)}

    def _of_errors(self, by_tensor: list[list[Trace]], progress: Progress) -> Arrays:
        drawn = log_spaced(self.setting.cap)
        curves, sweeps, errors, floors = [], [], [], []
        for traces in by_tensor:
            progress(1.0)
            stops = stop_sweeps(self.rules, traces).T
            curves.append([trace.errors_at(drawn) for trace in traces])
            sweeps.append(stops)
            errors.append([trace.error[row - 1] for trace, row in zip(traces, stops)])
            floors.append(traces[0].floor.expected)
        return {
            "curves": coarse(np.array(curves)),
            "stop_sweep": np.array(sweeps),
            "stop_error": coarse(np.array(errors)),
            "expected_floor": np.array(floors, dtype=np.float32),
        }


STORED_KINDS = (Window, Settled)
"""The rules whose stops are precomputed at every position of the dials. Any other is worked out in a refit."""


def stored_survey(setting: Setting) -> SurveySpec:
    return SurveySpec(setting, dial_rules(*STORED_KINDS), follows_substances=True)


@dataclass(frozen=True, eq=False)
class Survey:
    """Arrays are indexed by tensor, rank and start, in the spec's order."""

    spec: SurveySpec
    curves: np.ndarray
    """Errors at `sweeps`; NaN past a run's end."""
    stop_sweep: np.ndarray
    """For each rule, from the whole trace."""
    stop_error: np.ndarray
    expected_floor: np.ndarray
    """NaN where there is none."""
    planted_error: np.ndarray
    """For each tensor, where ALS ends when it starts from the planted terms."""
    statuses: np.ndarray = field(default_factory=lambda: np.empty(0))
    """Then by substance and at each of `sweeps`, if the spec follows them. Past a run's end they stay as they were."""

    @cached_property
    def sweeps(self) -> np.ndarray:
        return log_spaced(self.spec.setting.cap)

    @cached_property
    def _columns(self) -> dict[Rule, int]:
        return _columns(self.spec.rules)

    def stops(self, rule: Rule) -> tuple[np.ndarray, np.ndarray]:
        """Sweeps and errors at the rule's stops."""
        column = self._columns[rule]
        return self.stop_sweep[..., column], self.stop_error[..., column]

    def known_error(self, tensor: int, rank: int) -> float:
        """An error that this rank can reach, since the planted terms do."""
        return float(self.planted_error[self.spec.tensors.index(tensor)]) if rank >= PLANTED_RANK else np.inf

    def best_errors(self, rule: Rule) -> list[dict[int, float]]:
        """For each tensor and rank, the best start's error at its stop."""
        return [dict(zip(self.spec.ranks, row)) for row in self.stops(rule)[1].min(axis=2).tolist()]

    def named_ranks(self, rule: Rule) -> list[int | None]:
        return [ratio_rule(errors) for errors in self.best_errors(rule)]

    def sweeps_spent(self, rule: Rule) -> list[int]:
        return list(self.stops(rule)[0].sum(axis=(1, 2)).tolist())

    @cached_property
    def buried(self) -> list[bool]:
        """Where the weak term gains so little beside the noise that even finished fits would name rank 2."""
        return [
            self.spec.setting.noise > 0 and min(best[PLANTED_RANK], planted) > WORTHWHILE * best[PLANTED_RANK - 1]
            for best, planted in zip(self.best_errors(Usual()), self.planted_error.tolist())
        ]


@lru_cache(maxsize=16)
def _rules_digest(rules: tuple[Rule, ...]) -> str:
    return digest(repr(rules).encode())[:16]


@lru_cache(maxsize=16)
def _columns(rules: tuple[Rule, ...]) -> dict[Rule, int]:
    return {rule: column for column, rule in enumerate(rules)}
