"""Who names the right rank of a tensor with real flaws, and in what time?"""

import contextlib
import time
import warnings
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec

import numpy as np

from cp_engine.compression import singular_bases
from cp_engine.fitting import record
from cp_engine.rules.ratio import ratio_rule
from cp_engine.rules.rule import Usual
from cp_engine.search.candidates import Candidate
from cp_engine.search.holes import space_of
from cp_engine.solvers.starts import random_start
from cp_engine.store.grid import STARTS
from cp_engine.support.blas_threads import one_thread
from cp_engine.support.notation import number, percent
from cp_engine.tensors import Array, compose
from cp_engine.verdicts.choosing import choose_rank
from cp_engine.verdicts.evidence import core_consistency
from swampwatch.figure.plot import Axis
from swampwatch.findings import Answer, share, tally
from swampwatch.findings.flawed import FLAWS, flawed
from swampwatch.findings.samples import Sample
from swampwatch.findings.series import Comparison, Series, names, percent_axis
from swampwatch.findings.tables import Row, StudyTable, mean, rate

POINTS = (None,)
"""One point, so that nothing else runs while it is timed."""
_RANKS = range(1, 9)
_LEAST_GAP = 1.5
"""The ratio of neighbouring singular values that the eye takes for a gap."""
_CONSISTENT = 80
"""Bro and Kiers read a core consistency near 90 as sound and near 50 as doubtful."""
_WORTH_A_TERM = 0.01
"""The share of the sum of squares that a term must explain. Core consistency alone passes terms that fit noise."""
_SWEEPS = 500
"""Five times TensorLy's default, which stops many of these fits short."""


def measure(_: None, sample: Sample) -> list[Row]:
    """TensorLy is left out if it is not installed."""
    methods: list[tuple[str, str, Callable[[Array], int | None]]] = [
        ("Swampwatch", "look-ahead", lambda tensor: choose_rank(tensor).rank),
        ("singular-value gap", "no fit", by_gap),
        ("ratio rule", "trace rule", _by_ratio),
        *([("TensorLy with core consistency", "library", by_consistency)] if find_spec("tensorly") else []),
    ]
    flaws = [FLAWS[index % len(FLAWS)] for index in range(2 * sample.tensors)]
    tensors, ranks = zip(*(flawed(flaw, (sample.seed, index)) for index, flaw in enumerate(flaws)))
    rows = []
    for method, kind, name_rank in methods:
        with one_thread():
            name_rank(tensors[0])  # imports and compilation are not timed
            named, seconds = zip(*(_timed(name_rank, tensor) for tensor in tensors))
        rows.append(
            {"method": method, "kind": kind, "tensors": len(named)}
            | rate("right", np.equal(named, ranks))
            | rate("undecided", [got is None for got in named])
            | rate("wrong", [got not in (None, rank) for got, rank in zip(named, ranks)])
            | mean("seconds", seconds)
        )
    return rows


def _timed(name_rank: Callable[[Array], int | None], tensor: Array) -> tuple[int | None, float]:
    began = time.perf_counter()
    return name_rank(tensor), time.perf_counter() - began


def by_gap(tensor: Array) -> int | None:
    """The widest gap in any unfolding, past the first value, which may be the mean. Holes take the mean."""
    spectra = (values for _, values in singular_bases(_filled(tensor)))
    gaps = ((s[r - 1] / (s[r] + 1e-300), r) for s in spectra for r in _RANKS[1:] if r < len(s))
    gap, rank = max(gaps, default=(0, 0))
    return rank if gap >= _LEAST_GAP else None


def _by_ratio(tensor: Array) -> int | None:
    errors = {}
    for rank in _RANKS:
        starts = [random_start(tensor.shape, rank, seed) for seed in range(STARTS)]
        errors[rank] = min(trace.error[-1] for trace in record([tensor] * STARTS, starts, _SWEEPS, Usual()))
    return ratio_rule(errors)


def by_consistency(tensor: Array) -> int:
    """The highest rank whose best of five starts is consistent and explains more. Two that fail end the scan."""
    space, named, left = space_of(tensor / np.sqrt(np.nansum(tensor**2)), lambda: None), 1, 1.0
    for rank in _RANKS:
        if rank > named + 2:
            break
        models = []
        for seed in range(STARTS):
            with warnings.catch_warnings(action="ignore"), contextlib.suppress(np.linalg.LinAlgError):
                models.append(_tensorly(space.unit, rank, seed))
        if best := min(models, key=lambda model: model.error, default=None):
            if left - best.error**2 >= _WORTH_A_TERM and (core_consistency(space, best) or 0) >= _CONSISTENT:
                named = rank
            left = min(left, best.error**2)
    return named


def _tensorly(tensor: Array, rank: int, seed: int) -> Candidate:
    seen = ~np.isnan(tensor)
    _, factors = import_module("tensorly.decomposition").parafac(
        _filled(tensor), rank, _SWEEPS, init="random", random_state=seed,
        mask=None if seen.all() else seen,
    )  # fmt: skip
    return Candidate(factors, float(np.linalg.norm((tensor - compose(factors))[seen])))


def _filled(tensor: Array) -> Array:
    return np.where(np.isnan(tensor), np.nanmean(tensor), tensor)


def answer(table: StudyTable) -> Answer:
    ours = table.one(kind="look-ahead")
    others = [
        f"For “{row['method']}”, {share(row, 'right')} are right and {percent(row['wrong'])} wrong."
        for row in table
        if row is not ours
    ]
    return (
        f"The look-ahead is right for {tally(ours, 'right')} flawed tensors, in {number(ours['seconds'])} s each.",
        " ".join([f"It names a wrong rank for {tally(ours, 'wrong')}.", *others]),
    )


def chart(table: StudyTable) -> Comparison:
    series = [Series.of(k, table.where(kind=k), "seconds", "right", 100, False) for k in table.distinct("kind")]
    x = Axis("seconds a tensor", (min(table.column("seconds")) / 2, max(table.column("seconds")) * 2), log=True)
    return Comparison(x, percent_axis(), series, names(table, "method", "seconds"))


KEY = (
    "Ranks 2 to 5, with noise that is not white, holes, spikes or drift. The ratio rule and TensorLy each take the "
    "best of five starts at every rank."
)
