"""Fits at one rank after another, with more effort wherever a verdict would rest on them."""

import math
from dataclasses import replace

import numpy as np

from cp_engine.constraints import FREE, Constraint, Modes, constraint_of
from cp_engine.inputs.observed import Observed, observed
from cp_engine.matching import have_same_terms
from cp_engine.models.misses import misses_of
from cp_engine.models.model import Model
from cp_engine.preparing.steps import Step
from cp_engine.search.candidates import CANCELLING
from cp_engine.search.effort import Effort
from cp_engine.search.fate import Fate, warnings_of
from cp_engine.search.fresh_starts import FreshStarts
from cp_engine.search.holes import space_of
from cp_engine.search.search import Search
from cp_engine.support.caching import cached_property
from cp_engine.support.progress import Progress
from cp_engine.tensors import EXACT, Array, Factors, parameters
from cp_engine.verdicts.evidence import Evidence, evidence_at, gain_over_noise, noise_share
from cp_engine.verdicts.standard_form import StandardForm

_FEW_ENTRIES = 20
"""Slices that repeat do not make values look written by hand, unless so few entries are left without them."""
_HELD_BACK = 0.99
"""A free fit must leave under this share of the squared error. A smaller gain is not worth a word to the reader."""
SMALL = 200
"""With fewer entries, fits are cheap, chance makes elbows, and a true term often has half of its size in one entry."""


class Scan:
    def __init__(self, data: Observed, progress: Progress, constraint: Constraint = FREE) -> None:
        self.data, self.values, self.form = data, data.values, StandardForm(data.values, constraint)
        self.progress, self.share = progress, 0.0
        self.set_aside: tuple[Step, ...] = ()
        form = self.form
        effort = Effort(lambda: self.progress(self.share))
        self.space = space_of(form.unit, effort.tick, form.shape)
        self.search = Search(self.space, effort, form.constraint)
        self._fates: dict[int, tuple[float, Fate]] = {}
        self._agreements: dict[int, tuple[Factors, float]] = {}
        self._finished: set[int] = set()
        self._gains: dict[tuple[int, float, float], float | None] = {}
        self._evidence: dict[int, Evidence] = {}
        self._pressed: set[int] = set()

    def of(self, values: Array, *set_aside: Step) -> "Scan":
        """A scan of other values in the same places, whose work counts as this one's.

        `set_aside` are the steps that mark the entries which those values lack.
        """
        other = Scan(replace(self.data, values=values), lambda _: self.search.effort.tick(), self.form.given_constraint)
        other.set_aside = (*self.set_aside, *set_aside)
        return other

    @property
    def top(self) -> int:
        return len(self.search.best)

    @cached_property
    def filled_entries(self) -> int:
        """Those that are neither missing nor zero."""
        return int(np.count_nonzero(self.values)) - (self.values.size - self.space.observed)

    @cached_property
    def is_written_by_hand(self) -> bool:
        """Whole numbers, or a few values over and over. If such a tensor is fitted exactly, that is no chance."""
        known = np.abs(self.values[~np.isnan(self.values)])
        entries = min(len(known), max(math.prod(self.space.distinct_shape), _FEW_ENTRIES))
        return bool((known % 1 == 0).all() or 2 * len(np.unique(known)) <= entries)

    def extend(self) -> None:
        """Fit the next rank, just well enough to tell its gain from noise."""
        rank = self.top + 1
        self.search.attempt(rank, self._tolerance(rank), random_starts=int(rank == 1))
        self._start_afresh(rank, thorough=False)

    def press(self, rank: int) -> bool:
        """Try much harder at this rank, once. Returns whether it did."""
        if rank < 1 or rank in self._pressed:
            return False
        self._pressed.add(rank)
        may_be_exact = self.space.observed < SMALL and self.space.floor(rank) <= EXACT
        self.search.attempt(rank, self._tolerance(rank) / 10, random_starts=12 if may_be_exact else 3, limit=100)
        self._start_afresh(rank, thorough=True)
        return True

    def fate(self, rank: int) -> Fate:
        """Follow the best fit to its end. It is called divergent only after more starts have failed to beat it."""
        search = self.search
        if rank not in self._fates or self._fates[rank][0] != search.best[rank].error:
            search.best[rank], fate = search.descent.follow(search.best[rank])
            self._fates[rank] = search.best[rank].error, fate
        fate = Fate.RESTS if search.space.is_matrix and search.space.missing is None else self._fates[rank][1]
        return self.fate(rank) if fate is not Fate.RESTS and self.press(rank) else fate

    def agreement(self, rank: int, finish: bool = True) -> float:
        """The share of fresh starts that find the best fit's terms; with `finish`, once all are carried on to rest."""
        best, (terms, share) = self.search.best[rank].factors, self._agreements[rank]
        if not have_same_terms(terms, best) or (finish and share < 1 and rank not in self._finished):
            share = FreshStarts(self.search, rank, rank in self._pressed).agreement(finish)
        self._agreements[rank] = best, share
        if finish:
            self._finished.add(rank)
        return share

    def cancels(self, rank: int) -> bool:
        """Whether its terms undo one another where the entries were observed."""
        diverges = self.fate(rank) is Fate.DIVERGES
        return self._largest_seen(rank) > CANCELLING or (diverges and not self.grows_unseen(rank))

    def grows_unseen(self, rank: int) -> bool:
        """Terms that cannot cancel have no other way to diverge."""
        if not self.search.constraint.may_cancel:
            return self.fate(rank) is Fate.DIVERGES
        return self.space.runs_wild(self.search.best[rank]) and self._largest_seen(rank) <= CANCELLING

    def is_held_back(self, rank: int) -> bool:
        """Whether as many terms with no constraint would leave a squared error that is lower by a hundredth."""
        free_fall = self.search.free_fall(rank - 1)
        return free_fall is not None and self.error(rank - 1) ** 2 - free_fall < _HELD_BACK * self.error(rank) ** 2

    def is_exact(self, rank: int) -> bool:
        return self.search.best[rank].is_exact and self.fate(rank) is Fate.RESTS

    def is_saturated(self, rank: int) -> bool:
        """Whether this many terms have parameters enough to fit any tensor of the shape."""
        shape, missing = self.space.shape_for(rank), math.prod(self.space.shape) - self.space.observed
        return parameters(shape, rank) >= math.prod(shape) - missing

    def error(self, rank: int) -> float:
        return self.search.best[rank].error if rank else 1.0

    def falls(self) -> dict[int, float]:
        """What each term takes from the squared error."""
        lowest = [min(self.error(below) for below in range(rank + 1)) ** 2 for rank in range(self.top + 1)]
        return {rank: lowest[rank - 1] - lowest[rank] for rank in range(1, self.top + 1)}

    def gain(self, rank: int) -> float | None:
        if (key := (rank, self.error(rank - 1), self.error(rank))) not in self._gains:
            self.search.effort.tick()
            self._gains[key] = gain_over_noise(self.search, rank)
        return self._gains[key]

    def evidence(self, rank: int) -> Evidence:
        self.search.effort.tick()
        model, given, agreement = self.search.best[rank], self.data.given, self.agreement(rank, finish=False)
        found = self._evidence.get(rank)
        if not found or (found.error, found.strain) != (model.error, model.strain):  # its factors may be large
            found = evidence_at(self.search, rank, None, self.form, agreement)
            carried = Model.carried_from(given)
            carried["steps"] += tuple(step.learn(given) for step in self.set_aside)
            found = self._evidence[rank] = replace(
                found,
                factors=self.data.with_empty_rows(found.factors),
                missing=given.values.size - self.space.observed,
                misses=misses_of(self.values, found.weights, found.factors, self.form.scale),
                set_aside=self.set_aside,
                **carried,
            )
        fate = self._fate_so_far(rank)
        found = replace(found, warnings=warnings_of(model, fate), diverges=fate is Fate.DIVERGES)
        return replace(found, gain=self.gain(rank), agreement=agreement)

    def _fate_so_far(self, rank: int) -> Fate:
        """Following a fit is dear, so one that cancels and has not been followed is only in doubt."""
        model = self.search.best[rank]
        if rank in self._fates and self._fates[rank][0] == model.error:
            return self.fate(rank) if self.space.is_matrix and self.space.missing is None else self._fates[rank][1]
        return Fate.UNCLEAR if model.may_diverge else Fate.RESTS

    def _largest_seen(self, rank: int) -> float:
        return float(self.space.seen_sizes(self.search.best[rank].factors).max())

    def _start_afresh(self, rank: int, thorough: bool) -> None:
        search = self.search
        starts = FreshStarts(search, rank, thorough)
        if (rival := search.space.measured(starts.best)).error < search.best[rank].error:
            search.keep(search.descent.refine(rival, self._tolerance(rank), 30))
        self._agreements[rank] = search.best[rank].factors, starts.agreement(finish=rank in self._finished)

    def _tolerance(self, rank: int) -> float:
        return min(0.02, 0.03 * (noise_share(self.search, rank) or 1))


def scan_of(tensor: object, progress: Progress, nonnegative: Modes) -> Scan:
    data = observed(tensor)
    return Scan(data, progress, constraint_of(nonnegative, data.given))
