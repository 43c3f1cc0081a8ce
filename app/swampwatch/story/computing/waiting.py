"""Why a plateau waits: where the terms point, and what lets the third one go."""

from dataclasses import replace

import numpy as np

from cp_engine.fitting import Fit, models_at, record, run
from cp_engine.matching import have_same_terms
from cp_engine.problems import PLANTED_RANK, Problem
from cp_engine.search.best_fit import best_fit
from cp_engine.solvers.gauss_newton import GaussNewton
from cp_engine.support.progress import Progress
from cp_engine.tensors import Array, Arrays, Factors, unit_columns
from cp_engine.trace import DEFAULT_CAP, Trace, log_spaced
from swampwatch.story.computing.mixture import MANY, RULE, WEAK, arrival, plateau_run

SHOWN = 1e-4
"""A run is drawn until its error is under this."""
SOON = 200
"""Sweeps or steps from the stop, within which a run has got away."""
APART = replace(WEAK, cosine=0.05)
"""The same mixtures, of substances that hardly overlap."""
_FRAMES = 70


def with_one_more(terms: Fit, problem: Problem) -> Factors:
    """Return a start of these terms and a random one, which is the next of the problem's first start."""
    random = problem.start(PLANTED_RANK, 0)
    return [np.column_stack([fitted, new[:, len(terms.weights)]]) for fitted, new in zip(terms.factors, random)]


def term_by_term(problem: Problem) -> list[Fit]:
    """Return the fits of one, two and three terms. Each gains a term where the window test stopped the last."""
    tensor = problem.tensor()
    fits = [run(tensor, 1, init=[factor[:, :1] for factor in problem.start(PLANTED_RANK, 0)], stop=RULE)]
    for rank in range(2, PLANTED_RANK + 1):
        fits.append(run(tensor, rank, init=with_one_more(fits[-1], problem), stop=RULE))
    return fits


def without_smallest(terms: Fit) -> Factors:
    return [factor[:, np.argsort(-terms.weights)[:-1]] for factor in terms.factors]


def directions(progress: Progress) -> Arrays:
    """The example's run as it is, and the same with its third term freed at the stop.

    A row of either holds a sweep, the error, and each term's two angles, which are NaN for a term that is taken out.
    """
    problem, start, trace = plateau_run()
    tensor, first = problem.tensor(), problem.start(PLANTED_RANK, start)
    plane = np.linalg.qr(best_fit(tensor, PLANTED_RANK - 1).factors[0])[0]
    true = unit_columns(problem.factors())[1][0]
    middle = plane @ plane.T @ true[:, :2].sum(axis=1)
    across = plane @ plane.T @ (true[:, 1] - true[:, 0])
    axes = np.linalg.qr(np.column_stack([middle, across]))[0]
    axes *= np.sign(axes.T @ middle + axes.T @ across * [0, 1])

    def rows(init: Factors, errors: Trace, sweeps: np.ndarray, before: int) -> Array:
        (models,) = models_at([tensor], [init], sweeps.tolist())
        angles = np.full((len(sweeps), PLANTED_RANK, 2), np.nan)
        angles[:, : init[0].shape[1]] = [_angles(factors[0], axes) for _, factors in models]
        return np.column_stack([before + sweeps, errors.error[sweeps - 1], angles.reshape(len(sweeps), -1)])

    stopped = run(tensor, PLANTED_RANK, init=first, stop=RULE)
    two = run(tensor, PLANTED_RANK - 1, init=without_smallest(stopped), stop=RULE)
    three, stop = run(tensor, PLANTED_RANK, init=with_one_more(two, problem)).trace, stopped.stop.sweep
    plain = rows(first, trace, np.union1d(_along(trace), [stop]), 0)
    freed = [
        plain[plain[:, 0] == stop],
        rows(without_smallest(stopped), two.trace, log_spaced(len(two.trace), 8), stop),
        rows(with_one_more(two, problem), three, log_spaced(_last_shown(three), _FRAMES), stop + len(two.trace)),
    ]
    return {"true": _angles(true, axes), "plain": plain, "freed": np.concatenate(freed), "stop": np.array(stop)}


def _last_shown(trace: Trace) -> int:
    return int(np.argmax(trace.error < SHOWN)) + 1


def _along(trace: Trace) -> np.ndarray:
    """Return sweeps that are evenly spaced on a log axis at first, and then on a plain one, where the term leaves."""
    last = _last_shown(trace)
    return np.union1d(log_spaced(last, _FRAMES // 2), np.linspace(last // 4, last, _FRAMES).astype(int))


def _angles(curves: Array, axes: Array) -> Array:
    """Return each unit curve's direction within the plane of these two axes, and its angle out of it, in degrees."""
    along, across = axes.T @ curves
    return np.degrees([np.arctan(across / along), np.arccos(np.minimum(np.hypot(along, across), 1))]).T


def ways_out(progress: Progress) -> Arrays:
    """How many mixtures' first starts are stopped on a plateau, and how many each remedy then gets off it."""
    counts = dict.fromkeys(("stuck", "waited", "freed", "newton"), 0)
    for index in range(MANY):
        progress(index / MANY)
        problem = WEAK.problem(index)
        tensor = problem.tensor()
        stopped = run(tensor, PLANTED_RANK, init=problem.start(PLANTED_RANK, 0), stop=RULE)
        if have_same_terms(problem.factors(), stopped.factors):
            continue
        two = run(tensor, PLANTED_RANK - 1, init=without_smallest(stopped), stop=RULE)
        ends = {
            "waited": run(tensor, PLANTED_RANK, init=stopped, max_sweeps=SOON),
            "freed": run(tensor, PLANTED_RANK, init=with_one_more(two, problem), max_sweeps=SOON),
            "newton": run(tensor, PLANTED_RANK, init=stopped, max_sweeps=SOON, solver=GaussNewton()),
        }
        counts["stuck"] += 1
        for name, end in ends.items():
            counts[name] += have_same_terms(problem.factors(), end.factors)
    for name, setting in (("stay", WEAK), ("stay_apart", APART)):
        problems = [*map(setting.problem, range(MANY))]
        traces = record([p.tensor() for p in problems], [p.start(PLANTED_RANK, 0) for p in problems])
        counts[name] = sum(arrival(trace) > DEFAULT_CAP for trace in traces)
    return {name: np.array(count) for name, count in counts.items()}
