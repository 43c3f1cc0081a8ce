"""The starts of one tensor at one rank, as charts and captions read them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache
from typing import Any

import numpy as np

from cp_engine.rules.ratio import WORTHWHILE
from cp_engine.rules.rule import Reason, Rule, Usual
from cp_engine.store.survey import Survey
from cp_engine.support.caching import cached_property
from cp_engine.trace import DEFAULT_CAP, FAR, Trace, excess, log_spaced

Stops = tuple[np.ndarray, np.ndarray, np.ndarray]
"""For each start: the sweep, the error there, and whether the rule fired before the run's end."""


SAME_ERROR = 1.01
"""Errors within this factor lie on top of each other in a chart."""


class Outcome(StrEnum):
    EARLY = "stopped far too high"
    SHORT = "stopped a little too high"
    SETTLED = "stopped near the lowest error"
    UNSTOPPED = "never stopped"


def outcome(error: float, answer: float) -> Outcome:
    """The one judgement of a stop. Pictures mark it and studies count it, so a rate means what its picture shows."""
    times = excess(error, answer)
    if times > FAR:
        return Outcome.EARLY
    return Outcome.SHORT if times > 1 / WORTHWHILE else Outcome.SETTLED


def has_fired(sweep: Any, cap: int = DEFAULT_CAP) -> Any:
    """Whether a stored stop, or each of an array of them, was its rule's doing. One at the cap was the budget's."""
    return sweep < cap


@dataclass(frozen=True)
class Cut:
    """Where one rule ends one start."""

    sweep: int
    error: float
    outcome: Outcome

    @classmethod
    def of(cls, sweep: int, error: float, fired: bool, answer: float) -> "Cut":
        """The one account of how a run ended. A run that no rule stopped is never an early stop."""
        return cls(sweep, error, outcome(error, answer) if fired else Outcome.UNSTOPPED)


@dataclass(frozen=True, eq=False)
class ErrorCurves:
    sweeps: np.ndarray
    curves: np.ndarray
    """Errors at `sweeps`, a row for each start; NaN past a run's end."""
    stops: Callable[[Rule], Stops]
    cap: int
    known_error: float = np.inf
    """An error that some fit of this rank is known to reach."""
    expected_floor: float | None = None
    are_shares: bool = True
    """Of the tensor's size. Those of another tool's log may be in any unit, and are shown as it wrote them."""
    _cuts: dict[Rule, list[Cut]] = field(default_factory=dict, init=False)

    @classmethod
    @lru_cache(maxsize=64)
    def from_survey(cls, survey: Survey, tensor: int, rank: int) -> "ErrorCurves":
        at = survey.spec.tensors.index(tensor), survey.spec.ranks.index(rank)

        def stops(rule: Rule) -> Stops:
            sweeps, errors = survey.stops(rule)
            return sweeps[at], errors[at], has_fired(sweeps[at], survey.spec.setting.cap)

        setting, floor = survey.spec.setting, float(survey.expected_floor[at])
        known = np.inf if setting.ridge else survey.known_error(tensor, rank)  # that one has no ridge
        return cls(survey.sweeps, survey.curves[at], stops, setting.cap, known, None if np.isnan(floor) else floor)

    @classmethod
    def from_traces(cls, traces: Sequence[Trace], cap: int = 0, known_error: float = np.inf) -> "ErrorCurves":
        def stops(rule: Rule) -> Stops:
            found = rule.stops(traces)
            errors = [trace.error[stop.sweep - 1] for trace, stop in zip(traces, found)]
            fired = [stop.reason is not Reason.BUDGET for stop in found]
            return np.array([stop.sweep for stop in found]), np.array(errors), np.array(fired)

        sweeps = log_spaced(cap := cap or max(map(len, traces)))
        return cls(sweeps, np.array([trace.errors_at(sweeps) for trace in traces]), stops, cap, known_error)

    @cached_property
    def answer(self) -> float:
        return min(float(self.stops(Usual())[1].min()), self.known_error)

    @cached_property
    def highest(self) -> float:
        return float(np.nanmax(self.curves))

    def best_start(self, rule: Rule) -> int:
        """Return the start that one would keep: that with the lowest error at its stop.

        Of those that stop about as low, it is the first that goes on to end about lowest, so rounding does not choose.
        """
        starts = [*range(len(self.curves))]
        for cuts in (self.cuts(rule), self.cuts(Usual())):
            lowest = min(cuts[start].error for start in starts)
            starts = [start for start in starts if excess(cuts[start].error, lowest) <= SAME_ERROR]
        return starts[0]

    def cuts(self, rule: Rule) -> list[Cut]:
        if rule not in self._cuts:
            rows = zip(*(column.tolist() for column in self.stops(rule)))
            self._cuts[rule] = [Cut.of(sweep, error, fired, self.answer) for sweep, error, fired in rows]
        return self._cuts[rule]
