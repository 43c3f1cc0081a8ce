"""The story's running example: three overlapping peaks in every mode, as three mixed substances would give.

One tensor is followed throughout, because it shows each effect plainly. So every figure that could mislead also
measures the same thing on `MANY` tensors of its kind.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cp_engine.fitting import models_at, record, run
from cp_engine.matching import partners
from cp_engine.problems import PLANTED_RANK, Peaks, Problem
from cp_engine.rules.rule import Reason, Usual
from cp_engine.rules.window import Window
from cp_engine.store.error_curves import ErrorCurves, Outcome
from cp_engine.store.grid import DELTAS, STARTS, Setting
from cp_engine.store.survey import SurveySpec, planted_error, traces_by_tensor
from cp_engine.support.progress import Progress, part
from cp_engine.tensors import Array, Arrays, Factors, compose, khatri_rao, unfold, unit_columns
from cp_engine.theory.rate import als_rate, tenfold_sweeps
from cp_engine.trace import DEFAULT_CAP, Trace, excess, log_spaced

WEAK = Setting(family="peaks", size=Peaks.size, cosine=Peaks.cosine, spread=20)
MILD = replace(WEAK, spread=2)
TENSOR, MANY = 3, 100
RULE = Window(1e-2)
ARRIVED = 1e-6
"""An error under this has reached an exact answer, for the purpose of counting sweeps."""
NEAR = 1.1
"""An error within this factor of another is level with it."""

NOISES = (0.0, 0.01, 0.03, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)
FLOOR_NOISES = (1e-3, 2e-3, 3e-3, 5e-3, 1e-2, 2e-2, 3e-2, 5e-2, 1e-1)
COSINES = (0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9)
SOLVES = 60
SLOW_SPREADS = (1, 5)
SLOW_SWEEPS = np.concatenate(
    [log_spaced(200, 40), np.arange(220, 1500, 20), np.geomspace(1500, 36_000, 90).astype(int)]
)
_PATIENCE = 60_000
"""Enough for the slowest cosine to arrive."""


def terms_under_noise(progress: Progress) -> Arrays:
    """The best of five three-term fits at each noise level."""
    tensors, weights, factors = [], [], []
    for place, noise in enumerate(NOISES):
        progress(place / len(NOISES))
        problem = replace(MILD, noise=noise).problem(TENSOR)
        tensors.append(problem.tensor())
        fits = (run(tensors[-1], PLANTED_RANK, init=problem.start(PLANTED_RANK, n)) for n in range(STARTS))
        best = min(fits, key=lambda one: one.error)
        order = partners(problem.factors(), best.factors)
        weights.append(best.weights[order])
        factors.append([factor[:, order] for factor in best.factors])
    return {
        "true": _true(MILD),
        "tensors": np.array(tensors),
        "weights": np.array(weights),
        "factors": np.array(factors),
    }


def single_solves(progress: Progress) -> Arrays:
    """ALS one factor at a time: the start, and the fit after each solve. The start is scaled to fit as best it can."""
    problem = MILD.problem(TENSOR)
    tensor, factors = problem.tensor(), unit_columns(problem.start(PLANTED_RANK, 0))[1]
    weights: np.ndarray = np.linalg.lstsq(khatri_rao(factors), tensor.ravel())[0]
    films, errors = [], []
    for solve in range(SOLVES + 1):
        if solve:
            mode = (solve - 1) % tensor.ndim
            solved = np.linalg.lstsq(khatri_rao(factors[:mode] + factors[mode + 1 :]), unfold(tensor, mode).T)[0].T
            weights = np.linalg.norm(solved, axis=0)
            factors[mode] = solved / weights
        films.append(np.array(factors))
        errors.append(np.linalg.norm(tensor - compose(factors, weights)) / np.linalg.norm(tensor))
    order = partners(problem.factors(), factors)
    return {"true": _true(MILD), "factors": np.array(films)[..., order], "errors": np.array(errors)}


def spare_term(progress: Progress) -> Arrays:
    """Four terms on three, under noise. The first run at each level is the example's."""
    curves, stops, endless, level = [], [], [], []
    for place, noise in enumerate(FLOOR_NOISES):
        problems = _many(replace(MILD, noise=noise), first=TENSOR)
        traces = _first_starts(problems, PLANTED_RANK + 1, part(progress, place, len(FLOOR_NOISES)))
        curves.append(traces[0].errors_at(np.arange(1, DEFAULT_CAP + 1)))
        stops.append(RULE.stop(traces[0]).sweep)
        endless.append(sum(Usual().stop(trace).reason is Reason.BUDGET for trace in traces))
        fits = (ErrorCurves.from_traces([t], DEFAULT_CAP, planted_error(p)) for t, p in zip(traces, problems))
        level.append(sum(excess(each.cuts(RULE)[0].error, each.answer) <= NEAR for each in fits))
    return {
        "errors": np.array(curves),
        "stops": np.array(stops),
        "endless": np.array(endless),
        "level": np.array(level),
    }


def spare_sizes(progress: Progress) -> Arrays:
    """The sizes of the example's four terms where the window test stops it, beside the three true ones."""
    fitted, true = [], []
    for noise in FLOOR_NOISES:
        problem = replace(MILD, noise=noise).problem(TENSOR)
        tensor, start = problem.tensor(), problem.start(PLANTED_RANK + 1, 0)
        sizes = run(tensor, PLANTED_RANK + 1, init=start, stop=RULE).weights, unit_columns(problem.factors())[0]
        fitted.append(np.sort(sizes[0])[::-1] / np.linalg.norm(tensor))
        true.append(np.sort(sizes[1])[::-1] / np.linalg.norm(tensor))
    return {"fitted": np.array(fitted), "true": np.array(true)}


def plateau_run() -> tuple[Problem, int, Trace]:
    """Of the example's five starts, the first to arrive. Explore draws the same one's terms."""
    (traces,) = traces_by_tensor(WEAK, [TENSOR], PLANTED_RANK)
    start = int(np.argmin([arrival(trace) for trace in traces]))
    return WEAK.problem(TENSOR), start, traces[start]


def plateau(progress: Progress) -> Arrays:
    """The example's terms through a run. The sweeps shown are evenly spaced along the curve, as log axes draw it."""
    problem, start, trace = plateau_run()
    stop, last = RULE.stop(trace).sweep, arrival(trace)
    terms = np.log(np.maximum(trace.error[:last], ARRIVED))
    along = np.cumsum(np.hypot(np.diff(np.log(np.arange(1, last + 1)), prepend=0), np.diff(terms, prepend=terms[0])))
    sweeps = np.unique([stop, last, *(1 + np.searchsorted(along, np.linspace(0, along[-1], 120, endpoint=False)))])
    (models,) = models_at([problem.tensor()], [problem.start(PLANTED_RANK, start)], sweeps.tolist())
    order = partners(problem.factors(), models[-1][1])
    problems = _many(WEAK, first=TENSOR)
    runs = _first_starts(problems, PLANTED_RANK, part(progress, 0, 2))
    starts = [p.start(PLANTED_RANK - 1, number) for p in problems for number in range(STARTS)]
    tensors = [tensor for tensor in (p.tensor() for p in problems) for _ in range(STARTS)]
    fewer = record(tensors, starts, progress=part(progress, 1, 2))
    two_terms = np.array([each.error[-1] for each in fewer]).reshape(MANY, STARTS).min(axis=1)
    cuts = [ErrorCurves.from_traces([trace], DEFAULT_CAP, known_error=0).cuts(RULE)[0] for trace in runs]
    return {
        "true": _true(WEAK),
        "tensor": problem.tensor(),
        "errors": trace.error[:last],
        "stop": np.array(stop),
        "sweeps": sweeps,
        "weights": np.array([weights[order] for weights, _ in models]),
        "factors": np.array([factors for _, factors in models])[..., order],
        "two_terms": two_terms[0],
        "stuck": np.array(sum(arrival(trace) > DEFAULT_CAP for trace in runs)),
        "early": np.array(sum(cut.outcome is Outcome.EARLY for cut in cuts)),
        "level": np.array(sum(1 / NEAR <= cut.error / two <= NEAR for cut, two in zip(cuts, two_terms))),
    }


def alike_terms(progress: Progress) -> Arrays:
    """At each cosine, with equal terms and then with a weak one: the middle one of the example's five starts.

    `ends` holds each run's arrival and its error there, and `tenfold` the sweeps of its last tenfold fall.
    """
    curves, ends, tenfold, predicted = [], [], [], []
    for place, cosine in enumerate(COSINES):
        progress(place / len(COSINES))
        for spread in SLOW_SPREADS:
            setting = replace(WEAK, cosine=cosine, spread=spread, cap=_PATIENCE)
            (traces,) = traces_by_tensor(setting, [TENSOR], PLANTED_RANK)
            trace = sorted(traces, key=lambda each: np.sum(each.error >= ARRIVED))[STARTS // 2]
            last, before = (int(np.sum(trace.error >= level)) for level in (ARRIVED, 10 * ARRIVED))
            curves.append(trace.errors_at(SLOW_SWEEPS))
            ends.append([last + 1, trace.error[last]])
            tenfold.append((last - before) / np.log10(trace.error[before] / trace.error[last]))
        predicted.append(tenfold_sweeps(als_rate(setting.problem(TENSOR).factors())))
    shape = (len(COSINES), len(SLOW_SPREADS), -1)
    return {
        "true": np.array([_true(replace(WEAK, cosine=cosine)) for cosine in COSINES]),
        "errors": np.reshape(curves, shape),
        "ends": np.reshape(ends, shape),
        "tenfold": np.reshape(tenfold, shape),
        "predicted": np.array(predicted),
    }


def named_ranks(progress: Progress) -> Arrays:
    """For each δ: the example's stops at every rank, and how many tensors get their rank right."""
    rules = [Window(delta) for delta in DELTAS]
    spec = SurveySpec(WEAK, (Usual(), *rules), tuple(range(MANY)))
    survey = spec.result(spec.compute(progress))
    return {
        "sweeps": survey.sweeps,
        "curves": survey.curves[TENSOR],
        "stop_sweep": survey.stop_sweep[TENSOR],
        "stop_error": survey.stop_error[TENSOR],
        "right": np.array([survey.named_ranks(rule).count(PLANTED_RANK) for rule in rules]),
    }


def arrival(trace: Trace) -> int:
    """The first sweep at which the error is under `ARRIVED`; one past the cap if there is none."""
    return int(np.argmax(trace.error < ARRIVED)) + 1 if trace.error[-1] < ARRIVED else DEFAULT_CAP + 1


def _true(setting: Setting) -> Array:
    factors: Factors = setting.problem(TENSOR).factors()
    return np.array(factors)


def _many(setting: Setting, first: int) -> list[Problem]:
    return [setting.problem(index) for index in sorted(range(MANY), key=lambda index: index != first)]


def _first_starts(problems: Sequence[Problem], rank: int, progress: Progress) -> list[Trace]:
    return record([p.tensor() for p in problems], [p.start(rank, 0) for p in problems], progress=progress)
