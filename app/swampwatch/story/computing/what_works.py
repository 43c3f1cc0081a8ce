"""The story's example under a little noise: two stopping rules, and two better starts."""

from dataclasses import replace

import numpy as np

from cp_engine.fitting import Fit, run
from cp_engine.problems import PLANTED_RANK, Problem
from cp_engine.rules.rule import Reason, Rule
from cp_engine.rules.settled import Settled
from cp_engine.search.best_fit import best_fit
from cp_engine.store.error_curves import Outcome, outcome
from cp_engine.store.film import FilmSpec
from cp_engine.store.survey import traces_by_tensor
from cp_engine.support.progress import Progress
from cp_engine.tensors import Arrays
from cp_engine.theory.pencil_test import pencil_test
from cp_engine.trace import DEFAULT_CAP, Trace
from swampwatch.story.computing import valley
from swampwatch.story.computing.mixture import MANY, RULE, TENSOR, WEAK
from swampwatch.story.computing.waiting import term_by_term

SETTING, SETTLED = replace(WEAK, noise=1e-3), Settled(RULE.delta, RULE.window)
WAYS = ("window", "settled", "added", "pencil")
_STOPS_LATER = 3
"""The opening waits so many times as long as the window test does, so that its flat stretch is plain to see."""


def opening(progress: Progress) -> Arrays:
    """The film of the start that finishes first, and a sweep at which its error has long been flat."""
    (traces,) = traces_by_tensor(SETTING, [TENSOR], PLANTED_RANK)
    start = int(np.argmin([SETTLED.stop(trace).sweep for trace in traces]))
    pause = _STOPS_LATER * RULE.stop(traces[start]).sweep
    return FilmSpec(SETTING, TENSOR, PLANTED_RANK, start).compute() | {
        "start": np.array(start),
        "pause": np.array(pause),
    }


def cures(progress: Progress) -> Arrays:
    """`stops` is indexed by rule and start, and is 0 where the rule never fires.

    `counts` has a row for each of `WAYS`: the runs that are stopped too high, that are stopped at all, and that end too
    high either way.
    """
    problem, counts, fitted = SETTING.problem(TENSOR), np.zeros((len(WAYS), 3), int), 0
    for index in range(MANY):
        progress(index / MANY)
        other = SETTING.problem(index)
        best = run(other.tensor(), PLANTED_RANK, init=other.factors()).error
        fitted += outcome(best_fit(other.tensor(), PLANTED_RANK).error, best) is Outcome.SETTLED
        for way, end in enumerate(_each_way(other)):
            is_stopped, is_high = end.stop.reason is Reason.RULE, outcome(end.error, best) is Outcome.EARLY
            counts[way] += is_stopped and is_high, is_stopped, is_high
    tensor, ends, added = problem.tensor(), _each_way(problem), term_by_term(problem)
    (traces,) = traces_by_tensor(SETTING, [TENSOR], PLANTED_RANK)
    direct = run(tensor, PLANTED_RANK, init="pencil").trace
    return {
        "errors": np.array([trace.errors_at(np.arange(1, DEFAULT_CAP + 1)) for trace in traces], np.float32),
        "stops": np.array([[_stop(rule, trace) for trace in traces] for rule in (RULE, SETTLED)]),
        "added_errors": np.concatenate([each.trace.error for each in added]),
        "added_at": np.cumsum([len(each.trace) for each in added[:-1]]),
        "pencil_errors": ends[-1].trace.error,
        "floor": np.array(direct.floor.expected),
        "best": direct.error[-1],
        "counts": counts,
        "fitted": np.array(fitted),
        "residuals": np.array([tensor - end.to_tensor() for end in ends], np.float32),
        "real": pencil_test(tensor, PLANTED_RANK).eigenvalues.real,
        "complex": pencil_test(valley.target(valley.CORNERS[-1]), 2).eigenvalues.view(float).reshape(-1, 2),
    }


def _each_way(problem: Problem) -> list[Fit]:
    tensor, first = problem.tensor(), problem.start(PLANTED_RANK, 0)
    return [
        run(tensor, PLANTED_RANK, init=first, stop=RULE),
        run(tensor, PLANTED_RANK, init=first, stop=SETTLED),
        term_by_term(problem)[-1],
        run(tensor, PLANTED_RANK, init="pencil", stop=SETTLED),
    ]


def _stop(rule: Rule, trace: Trace) -> int:
    stop = rule.stop(trace)
    return stop.sweep * (stop.reason is Reason.RULE)
