"""Has this fit really finished? Each run is judged here, once, and all that the page says of it reads the result."""

import math
from bisect import bisect_left
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from cp_engine.problems import PLANTED_RANK
from cp_engine.rules.ratio import WORTHWHILE
from cp_engine.rules.rule import Rule, Usual
from cp_engine.rules.settled import Settled
from cp_engine.store.best_fits import BestFit, BestFits
from cp_engine.store.error_curves import SAME_ERROR, Cut, ErrorCurves, has_fired
from cp_engine.store.substances import Status, substances_of
from cp_engine.store.survey import Survey
from cp_engine.tensors import EXACT
from cp_engine.trace import excess

_LEVEL = 1.1
"""Errors within this factor are two or three pixels apart on the chart."""
_CANCELLING = 2
"""A term this many times the size of the data needs another to cancel it."""
_SPEEDS_UP = 5
"""A run has waited on a plateau if it later falls this many times as fast. A steady fall keeps within a factor of 2."""
_STILL_MOVING = 0.1
"""A run is still falling at the cap if, at its last pace, as many sweeps again would close this share of its gap."""
_LAST_STRETCH = 0.8
"""That pace is read from this share of the cap onwards."""
_LONG = 500
"""Sweeps. A steady fall that takes longer is a slow fit. Unlike terms arrive within a hundred or so."""
_LOWER = 1 - 1e-4
"""A run has beaten the search only if it ends lower by more than the stored digits can explain."""


class Kind(Enum):
    """Where a run stands."""

    FLOOR = auto()
    """Its error is that of the best fit, and it has found any substances that there are."""
    SLOW_FLOOR = auto()
    """The same, after a long and steady fall."""
    SPARE = auto()
    """The same, with more terms than substances."""
    TOO_FEW = auto()
    """Its error is that of the best fit with fewer terms than substances."""
    SHARED_OUT = auto()
    """Its error is that of the best fit with more terms than substances, and those terms are not the substances."""
    FLAWED = auto()
    """The same, where a ridge or rounding may be to blame instead."""
    RIDGED = auto()
    """Its error is that of the best fit with the ridge, which is well above that of the best without."""
    DROWNED = auto()
    """It is level with the best fit, and the noise keeps a substance from both."""
    SWAMP = auto()
    """No best fit exists."""
    UNDECIDED = auto()
    """The lowest error known comes from terms that cancel, and there may be no best fit."""
    NEARLY = auto()
    """It is level with the best fit and owes it no substance, but is not quite there."""
    UNFINISHED = auto()
    """A better fit exists. A stop gets one of the four kinds below instead, from the course of its run."""
    PLATEAU = auto()
    HIDDEN_PLATEAU = auto()
    """A plateau so near the noise that it passes for a floor."""
    SLOW = auto()
    FALLING = auto()


class Sequel(Enum):
    """What becomes of a stopped run if it keeps going."""

    NOTHING = auto()
    """The stop is the run's end."""
    RESTS = auto()
    ARRIVES = auto()
    RUNS_OUT = auto()
    """It is still falling at the cap."""
    STAYS = auto()
    """It ends above the best fit, and hardly moves there."""
    ENDLESS = auto()
    """There is no best fit to reach, or may be none."""


class Moment(NamedTuple):
    sweep: int
    error: float
    statuses: tuple[int, ...]


class Standing(NamedTuple):
    kind: Kind
    lost: tuple[str, ...] = ()
    """The substances that the kind is about."""
    status: Status = Status.FOUND
    """Theirs."""


@dataclass(frozen=True)
class Ending:
    """One run under one rule."""

    standing: Standing
    stop: Moment
    has_fired: bool
    """If not, the stop is where the sweeps ran out."""
    sequel: Sequel
    arrival: int | None
    """The sweep from which the run has finished, if it ever does."""
    end: Moment
    best: BestFit

    @property
    def loses_a_substance(self) -> bool:
        return any(self.stop.statuses)

    @property
    def has_finished(self) -> bool:
        return self.arrival is not None and self.arrival <= self.stop.sweep


class Judge:
    """Judges the starts of one tensor at one rank against its best fit."""

    def __init__(self, survey: Survey, tensor: int, rank: int, best: BestFit) -> None:
        self.runs, self.rank, self.setting = ErrorCurves.from_survey(survey, tensor, rank), rank, survey.spec.setting
        self._names = substances_of(replace(self.setting.problem(tensor), noise=0)).names  # the same at every noise
        self._sweeps = self.runs.sweeps.tolist()
        self._statuses = survey.statuses[survey.spec.tensors.index(tensor), survey.spec.ranks.index(rank)]
        self._ends = [self._moment(start, end) for start, end in enumerate(self.runs.cuts(Usual()))]
        self.best = self._best_known(best)
        self._arrivals = [self._arrival(start) for start in range(len(self._ends))]
        self._endings: dict[Rule, list[Ending]] = {}

    def endings(self, rule: Rule) -> list[Ending]:
        """Return one for each start."""
        if rule not in self._endings:
            stops = (self._moment(start, cut) for start, cut in enumerate(self.runs.cuts(rule)))
            self._endings[rule] = [self._ending(start, stop) for start, stop in enumerate(stops)]
        return self._endings[rule]

    def moments(self, start: int) -> list[Moment]:
        """Return a run at each of its frames, and at its end."""
        end = self._ends[start]
        frames = zip(self._sweeps, self.runs.curves[start].tolist(), self._statuses[start].T.tolist())
        return [*(Moment(sweep, error, tuple(found)) for sweep, error, found in frames if sweep < end.sweep), end]

    def standing(self, moment: Moment) -> Standing:
        """Return what can be said of a fit as it is, with no regard to where its run goes next."""
        best, times = self.best, excess(moment.error, self.best.error)
        if best.is_swamp:
            return Standing(Kind.SWAMP)
        drowned = [allowed if status else Status.FOUND for status, allowed in zip(moment.statuses, best.noise_allows)]
        misses_another = any(status == Status.MISSING and not lost for status, lost in zip(moment.statuses, drowned))
        if any(drowned) and not misses_another and self.rank >= PLANTED_RANK and times <= _LEVEL:
            return self._naming(Kind.DROWNED, drowned)
        if any(owed := self._owed(moment)):
            return self._naming(Kind.UNFINISHED, owed)
        if self._may_have_no_best_fit(moment):
            return Standing(Kind.UNDECIDED)
        if times > _LEVEL:
            return Standing(Kind.UNFINISHED)
        lost = [*moment.statuses] if self.rank >= PLANTED_RANK else []
        if times > SAME_ERROR:
            return self._naming(Kind.NEARLY, lost)
        if excess(best.error, best.unridged_error) > 1 / WORTHWHILE:
            return self._naming(Kind.RIDGED, lost)
        if self.rank < len(self._names):
            return Standing(Kind.TOO_FEW)
        if any(lost):
            has_spare_terms = self.rank > PLANTED_RANK and not self.setting.ridge
            return self._naming(Kind.SHARED_OUT if has_spare_terms else Kind.FLAWED, lost)
        return Standing(Kind.SPARE if self.rank > PLANTED_RANK else Kind.FLOOR)

    def _ending(self, start: int, stop: Moment) -> Ending:
        standing, end, arrival = self.standing(stop), self._ends[start], self._arrivals[start]
        if self._is_there(stop) and arrival is not None:
            arrival = min(arrival, stop.sweep)  # the stop may lie between two frames
        is_above_the_best = stop.error > self.best.error  # a ridge can make the error rise as a fit improves
        if standing.kind is Kind.UNFINISHED and is_above_the_best:
            standing = standing._replace(kind=self._course(start, stop))
        elif standing.kind is Kind.FLOOR and self._was_slow(start):
            standing = Standing(Kind.SLOW_FLOOR)

        if standing.kind in (Kind.SWAMP, Kind.UNDECIDED):
            sequel, arrival = Sequel.ENDLESS if end.sweep > stop.sweep else Sequel.NOTHING, None
        elif arrival is None:
            sequel = Sequel.RUNS_OUT if self._is_moving_at_the_cap(start) else Sequel.STAYS
        elif arrival > stop.sweep:
            sequel = Sequel.ARRIVES
        else:
            sequel = Sequel.RESTS if end.sweep > stop.sweep else Sequel.NOTHING
        return Ending(standing, stop, has_fired(stop.sweep, self.runs.cap), sequel, arrival, end, self.best)

    def _course(self, start: int, stop: Moment) -> Kind:
        """Tell a plateau from a fall, by how the run goes on from this stop."""
        arrival, paces = self._arrivals[start], self._paces(start, stop.sweep, stop.error)
        never_arrives = arrival is None and not self._is_moving_at_the_cap(start)
        is_halving = bool(paces) and paces[0] * stop.sweep > math.log(2)
        if not is_halving and (never_arrives or _speeds_up(paces)):
            is_near_the_noise = self.rank >= PLANTED_RANK and stop.error <= Settled.margin * self.best.unridged_error
            return Kind.HIDDEN_PLATEAU if is_near_the_noise else Kind.PLATEAU
        is_steady = not never_arrives and not _speeds_up(paces)
        return Kind.SLOW if is_steady and (arrival or self.runs.cap) > _LONG else Kind.FALLING

    def _was_slow(self, start: int) -> bool:
        """Whether it took long, and spent most of that time in a steady fall."""
        arrival = self._arrivals[start] or 0
        return arrival > _LONG and not _speeds_up(self._paces(start, *self._point_from(start, arrival // 4)))

    def _paces(self, start: int, sweep: int, error: float) -> list[float]:
        """Return the pace of a run's fall over stretches that each double its sweeps, until it arrives or ends."""
        points, last = [(sweep, error)], self._arrivals[start] or self._ends[start].sweep
        while points[-1][0] < last:
            points.append(self._point_from(start, min(2 * points[-1][0], last)))
        return [self._pace(*pair) for pair in pairwise(points)]

    def _pace(self, first: tuple[int, float], second: tuple[int, float]) -> float:
        """Return how fast the gap to the best fit closes, in factors of e a sweep. Errors add up as squares."""
        before, after = (math.sqrt(max(error**2 - self.best.error**2, EXACT**2)) for _, error in (first, second))
        return math.log(before / after) / (second[0] - first[0])

    def _is_moving_at_the_cap(self, start: int) -> bool:
        end, cap = self._ends[start], self.runs.cap
        if end.sweep < cap or end.error >= self.runs.curves[start, -2]:
            return False
        earlier = self._point_from(start, int(_LAST_STRETCH * cap))
        return self._pace(earlier, (cap, end.error)) * cap > _STILL_MOVING

    def _point_from(self, start: int, sweep: int) -> tuple[int, float]:
        """Return the first stored point of a run that is at this sweep or later."""
        frame, end = bisect_left(self._sweeps, sweep), self._ends[start]
        if self._sweeps[frame] >= end.sweep:
            return end.sweep, end.error
        return self._sweeps[frame], float(self.runs.curves[start, frame])

    def _arrival(self, start: int) -> int | None:
        arrival = None
        for moment in reversed(self.moments(start) if self._is_there(self._ends[start]) else ()):
            if not self._is_there(moment):
                break
            arrival = moment.sweep
        return arrival

    def _is_there(self, moment: Moment) -> bool:
        return excess(moment.error, self.best.error) <= SAME_ERROR and not any(self._owed(moment))

    def _owed(self, moment: Moment) -> list[int]:
        """Return the status of each substance on which the best fit does better, and `FOUND` for the others.

        Spare terms can share out a substance in many equally good ways, so with those only a missing one counts.
        """
        if self.rank < PLANTED_RANK or moment.error <= EXACT:
            return []
        least = Status.DISTORTED if self.rank == PLANTED_RANK else Status.MISSING
        pairs = zip(moment.statuses, self.best.statuses)
        return [status if status > best and status >= least else Status.FOUND for status, best in pairs]

    def _may_have_no_best_fit(self, moment: Moment) -> bool:
        """Spare terms often diverge as they chase the noise, and that does not unsettle the others."""
        if self.rank > PLANTED_RANK or self.best.error <= EXACT:
            return False
        if self.best.diverges:
            return True
        has_come_to_rest = any(end.sweep < self.runs.cap and self._is_there(end) for end in self._ends)
        return self.best.largest_term > _CANCELLING and self._is_there(moment) and not has_come_to_rest

    def _naming(self, kind: Kind, statuses: list[int]) -> Standing:
        """Return this kind, with the substances that are worst off, if any is not found."""
        if not any(statuses):
            return Standing(kind)
        worst = Status(max(statuses))
        return Standing(kind, tuple(name for name, status in zip(self._names, statuses) if status == worst), worst)

    def _moment(self, start: int, cut: Cut) -> Moment:
        """The terms are those of the frame that the page draws for this sweep, as `Film.frame_at` says."""
        frame = bisect_left(self._sweeps, cut.sweep)
        return Moment(cut.sweep, cut.error, tuple(self._statuses[start, :, frame].tolist()))

    def _best_known(self, found: BestFit) -> BestFit:
        """A short search can miss, and then one of the runs on show may have done better."""
        lowest = min(self._ends, key=lambda end: end.error)
        if found.error <= EXACT or lowest.error > _LOWER * found.error:
            return found
        found = replace(found, error=lowest.error, statuses=lowest.statuses)
        if self.setting.ridge:
            return found
        noise_allows = lowest.statuses if self.rank == PLANTED_RANK else found.noise_allows
        return replace(found, unridged_error=lowest.error, noise_allows=noise_allows)


def _speeds_up(paces: list[float]) -> bool:
    return any(pace > _SPEEDS_UP * min(paces[:later]) for later, pace in enumerate(paces) if later)


def judge_of(survey: Survey, best: BestFits, tensor: int, rank: int) -> Judge:
    """Return the same judge each time, so that no run is judged twice."""
    return _judge(survey, tensor, rank, best[tensor, rank])


_judge = lru_cache(maxsize=512)(Judge)  # six tensors at each of the 72 positions of the noise and cosine dials
