"""A tensor at one rank -> what kind of end its fit has, and what to do about it."""

import math
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from cp_engine.constraints import Modes
from cp_engine.fitting import record
from cp_engine.preparing.suggestions import is_nonnegative
from cp_engine.rules.window import Window
from cp_engine.search.fate import Fate
from cp_engine.solvers.als import Als
from cp_engine.solvers.starts import random_start
from cp_engine.support.blas_threads import one_thread
from cp_engine.support.notation import counted, number, percent
from cp_engine.support.progress import Progress, part, silent
from cp_engine.support.summaries import Rows, Summary
from cp_engine.tensors import EXACT, checked_count, unit_columns
from cp_engine.theory.rate import rate_with, tenfold_sweeps
from cp_engine.verdicts.advice import FREE_A_MODE
from cp_engine.verdicts.choosing import RankChoice, judged
from cp_engine.verdicts.evidence import Evidence, evidence_rows
from cp_engine.verdicts.judging import judge
from cp_engine.verdicts.scan import Scan, scan_of
from cp_engine.verdicts.verdict import Verdict

_ALS_STARTS, _ALS_SWEEPS = 8, 500
_MOST_UNKNOWNS_WITH_HOLES = 800
"""With holes no mode can be cut down, and the rate of a larger fit would take over a third of a second."""
_ARRIVED, _NEARLY_EXACT = 1.01, 1000 * EXACT
"""A start has arrived within this factor of the best error, as a run on Explore has finished, or under this error."""
_ENOUGH_ARRIVALS = 3
"""Of those starts. At that rate, one of the five that a careful user runs arrives nine times in ten."""


class Regime(StrEnum):
    """How a fit of one rank ends. Each member equals its name in lower case.

    Attributes
    ----------
    CONVERGED
        A best fit exists, and plain ALS reaches it. The pages call this a floor.
    SLOW
        A best fit exists, but plain ALS meets a plateau or a stall on its way.
    OVERFIT
        The last term fits nothing but noise.
    BOUNDARY
        No best fit exists, and the terms diverge. The pages call this a swamp.
    UNDECIDED
        The evidence does not tell.

    Examples
    --------
    >>> cp.Regime.BOUNDARY == "boundary"
    True
    """

    CONVERGED = "converged"
    SLOW = "slow"
    OVERFIT = "overfit"
    BOUNDARY = "boundary"
    UNDECIDED = "undecided"


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis(Evidence):
    """What `diagnose` found. It is also the best fit at that rank, with all that `Evidence` holds.

    Attributes
    ----------
    regime : Regime
        How a fit of this rank ends.
    explanation : str
        The cause and the remedy.
    rate : float or None
        The factor by which plain ALS closes in on the best fit each sweep, where one exists and has no constraint.

    Examples
    --------
    >>> found = cp.diagnose(cp.Leaning().tensor(), 3)
    >>> print(found.regime, found.error < 1e-9)
    slow True
    """

    regime: Regime
    explanation: str
    rate: float | None = None

    def summary(self) -> tuple[str, Rows]:
        return f"At rank {self.rank}: {self.regime}. {self.explanation}", evidence_rows([self])

    def cells(self) -> dict[str, str]:
        return super().cells() | {"regime": str(self.regime)}


class Examination(NamedTuple):
    choice: RankChoice
    diagnoses: dict[int, Diagnosis]

    def __repr__(self) -> str:
        return repr(self._summary)

    def _repr_html_(self) -> str:
        return self._summary._repr_html_()

    @property
    def _summary(self) -> Summary:
        return Summary(self.choice.explanation, evidence_rows(self.diagnoses.values()))


@one_thread()
def diagnose(
    tensor: object, rank: int, progress: Progress = silent, nonnegative: Modes = False, keep_suspects: bool = False
) -> Diagnosis:
    """Say how a fit of this rank ends: on a floor, after a plateau, in an overfit or in a swamp.

    Parameters
    ----------
    tensor : array_like or LabelledTensor
        The data, with NaN where an entry is missing.
    rank : int
        The number of terms.
    progress : callable, optional
        Called often with the share that is done. Whatever it raises ends the work.
    nonnegative : bool or sequence of modes, default False
        The modes whose loadings may not be negative. True is all of them.
    keep_suspects : bool, default False
        Whether to keep the entries that look like faults, such as spikes and clipped values.

    Returns
    -------
    Diagnosis
        The `regime` and its `explanation`, with the best fit found and its evidence.

    Examples
    --------
    >>> print(cp.diagnose(cp.BorderRank().tensor(), 2).regime)
    boundary
    """
    rank = checked_count("rank", rank)
    scan = scan_of(tensor, progress, nonnegative)
    scan.search.check_rank(rank)
    verdict, described = judge(scan, rank, keep_suspects)
    found = _diagnosis(described, verdict, rank)
    progress(1.0)
    return found


@one_thread()
def examine(
    tensor: object,
    max_rank: int | None = None,
    at_least: int = 1,
    progress: Progress = silent,
    nonnegative: Modes = False,
    keep_suspects: bool = False,
) -> Examination:
    """Choose the rank, and diagnose each rank up to two past it, from one set of fits.

    Parameters
    ----------
    tensor : array_like or LabelledTensor
        The data, with NaN where an entry is missing.
    max_rank : int, optional
        Fit up to this rank, and name no higher rank. Without it, the scan goes on while terms gain, up to rank 20.
    at_least : int, default 1
        Diagnose up to this rank, whatever is chosen.
    progress : callable, optional
        Called often with the share that is done. Whatever it raises ends the work.
    nonnegative : bool or sequence of modes, default False
        The modes whose loadings may not be negative. True is all of them.
    keep_suspects : bool, default False
        Whether to keep the entries that look like faults, such as spikes and clipped values.

    Returns
    -------
    Examination
        A pair: the `RankChoice`, and a `Diagnosis` for each rank.

    Examples
    --------
    >>> choice, diagnoses = cp.examine(cp.Random(noise=0.01).tensor())
    >>> print(choice.rank, diagnoses[4].regime)
    3 overfit
    """
    limit = None if max_rank is None else checked_count("max_rank", max_rank)
    scan = scan_of(tensor, part(progress, 0, 2), nonnegative)
    verdict, choice, scan = judged(scan, limit, keep_suspects)
    found = {}
    scan.search.check_rank(at_least)
    ranks = range(1, max(at_least, min(scan.top, max(choice.candidates, default=1) + 2)) + 1)
    scan.progress = part(progress, 1, 2)
    for rank in ranks:
        scan.share = (rank - 1) / len(ranks)
        found[rank] = _diagnosis(scan, verdict, rank)
    progress(1.0)
    return Examination(choice, found)


def _diagnosis(scan: Scan, verdict: Verdict, rank: int) -> Diagnosis:
    while scan.top < rank:
        scan.extend()
    regime, explanation = _regime(scan, verdict, rank)
    has_best_fit = regime in (Regime.CONVERGED, Regime.SLOW)
    rate = _rate(scan, rank) if has_best_fit else None
    if rate is not None:
        explanation += f" {_pace(rate)}"
    if has_best_fit and rank < (verdict.rank or 0):
        explanation += f" More terms would help: the rank is {verdict.rank}."
    if verdict.is_held_back and scan.is_held_back(rank):
        explanation += f" {FREE_A_MODE}"
    explanation = " ".join(filter(None, [explanation, verdict.warning, *scan.data.notes]))
    evidence = scan.evidence(rank)
    return Diagnosis(
        **{f.name: getattr(evidence, f.name) for f in fields(evidence)},
        regime=regime,
        explanation=explanation,
        rate=rate,
    )


def _rate(scan: Scan, rank: int) -> float | None:
    """Return plain ALS's rate near the best fit. None under a constraint, or where holes make it dear to work out."""
    search, factors = scan.search, scan.search.best[rank].factors
    is_dear = search.space.missing is not None and rank * sum(search.space.shape) > _MOST_UNKNOWNS_WITH_HOLES
    if search.constraint.modes or is_dear:
        return None
    return rate_with(search.space.residual(factors), *unit_columns(factors), search.space.missing)


def _pace(rate: float) -> str:
    if math.isinf(sweeps := tenfold_sweeps(rate)):
        return "Its terms are not unique, so plain ALS has no one pace near it."
    pace = f"about {number(sweeps)} sweeps" if sweeps >= 1.5 else "a sweep or so"
    return f"Near it, plain ALS needs {pace} for each tenfold gain."


def _regime(scan: Scan, verdict: Verdict, rank: int) -> tuple[Regime, str]:
    enough = next((r for r in range(1, rank) if scan.is_exact(r)), None)
    is_past_the_named_rank = verdict.clear and rank > (verdict.rank or 0) and not scan.is_exact(rank)
    if enough or is_past_the_named_rank:
        scan.press(rank)
        if enough:
            exact = f"{counted(enough, 'term fits', 'terms fit')} exactly"
            return Regime.OVERFIT, f"Too many terms: {exact}, so the rest are arbitrary. Use rank {enough}."
        if not verdict.candidates:
            return Regime.OVERFIT, "Every term here fits noise. Check the data, or collect more."
        (named,) = verdict.candidates
        return Regime.OVERFIT, (
            f"Too many terms: those past {named} gain far less, from noise or flaws, so ALS may crawl on for ever. "
            f"Use rank {named}."
        )
    scan.press(rank)
    fate, model = scan.fate(rank), scan.search.best[rank]
    if fate is Fate.DIVERGES and (scan.grows_unseen(rank) or scan.space.runs_wild(model)):
        return Regime.UNDECIDED, (
            f"A term is growing where nothing was observed. Either no best fit of rank {rank} exists, or the holes "
            "have drawn every start away from it. Change the rank, add a ridge, or drop the slices that are mostly "
            "missing."
        )
    if fate is Fate.DIVERGES:
        cure = scan.search.constraint.cure(is_nonnegative(scan.values))
        return Regime.BOUNDARY, (
            f"No best fit of rank {rank} exists. The error creeps to {percent(model.error)} only as the terms grow and "
            f"cancel, already to one part in {number(model.strain, 1)}. More sweeps cannot help. "
            f"Change the rank, or {cure}."
        )
    if fate is Fate.UNCLEAR:
        return Regime.UNDECIDED, (
            f"The look-ahead reached an error of {percent(model.error)}, and neither came to rest nor clearly "
            "diverged. Treat these terms with care, and compare the ranks on either side."
        )
    best = "an exact fit" if model.is_exact else f"a best fit, with an error of {percent(model.error, 4)}"
    sweeps, als = scan.search.descent.affordable(_ALS_SWEEPS, rank), scan.search.constraint.als
    arrived = _als_arrivals(scan, rank, sweeps)
    starts = f"{arrived} of {_ALS_STARTS} random starts before the window test or sweep {sweeps} stops it"
    if arrived >= _ENOUGH_ARRIVALS:
        return (
            Regime.CONVERGED,
            f"There is {best}, and {als} reaches it from {starts}. More sweeps will not lower it.",
        )
    return Regime.SLOW, (
        f"There is {best}, but {als} reaches it from {starts}: it plateaus or stalls. Use the fit found here, "
        "or start ALS from it."
    )


def _als_arrivals(scan: Scan, rank: int, sweeps: int) -> int:
    """How many random starts the default window test lets come within 1% of the best error."""
    model = scan.search.best[rank]
    core = scan.search.descent.around(model)
    starts = [random_start(core.values.shape, rank, seed) for seed in range(_ALS_STARTS)]
    traces = record(
        [core.values] * len(starts),
        starts,
        sweeps,
        Window(),
        0,
        lambda _: scan.search.effort.tick(),
        scan.search.constraint.solver(Als()),
    )
    inside = np.nansum(core.values**2)
    errors = np.sqrt(inside * np.array([trace.error[-1] for trace in traces]) ** 2 + core.outside)
    return int((errors <= max(_ARRIVED * model.error, _NEARLY_EXACT)).sum())
