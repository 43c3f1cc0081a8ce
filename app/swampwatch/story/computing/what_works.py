"""The story's example under a little noise: two stopping rules, and a better start."""

from dataclasses import replace

import numpy as np

from cp_engine.fitting import run
from cp_engine.problems import PLANTED_RANK
from cp_engine.rules.rule import Reason
from cp_engine.rules.settled import Settled
from cp_engine.search.best_fit import fit
from cp_engine.store.error_curves import Outcome, outcome
from cp_engine.store.film import FilmSpec
from cp_engine.store.survey import traces_by_tensor
from cp_engine.support.progress import Progress
from cp_engine.tensors import Arrays
from cp_engine.theory.pencil_test import pencil_test
from cp_engine.trace import DEFAULT_CAP, Trace
from swampwatch.story.computing import valley
from swampwatch.story.computing.mixture import MANY, RULE, TENSOR, WEAK

SETTING, SETTLED = replace(WEAK, noise=1e-3), Settled(RULE.delta, RULE.window)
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


def three_ways(progress: Progress) -> Arrays:
    """`stops` is indexed by way and start, and is 0 where the rule never fires.

    `counts` is by way: the runs that are stopped too high, that are stopped at all, and that end too high either way.
    """
    tensor, counts = SETTING.problem(TENSOR).tensor(), np.zeros((3, 3), int)
    (traces,) = traces_by_tensor(SETTING, [TENSOR], PLANTED_RANK)
    direct, fitted = run(tensor, PLANTED_RANK, init="pencil").trace, 0
    first = SETTING.problem(TENSOR).start(PLANTED_RANK, 0)
    ways = ((first, RULE), (first, SETTLED), ("pencil", SETTLED))
    stopped = [run(tensor, PLANTED_RANK, init=start, stop=rule) for start, rule in ways]
    for index in range(MANY):
        progress(index / MANY)
        other = SETTING.problem(index)
        runs = [run(other.tensor(), PLANTED_RANK, init=init).trace for init in (other.start(PLANTED_RANK, 0), "pencil")]
        best = min(trace.error[-1] for trace in runs)
        fitted += outcome(fit(other.tensor(), PLANTED_RANK).error, best) is Outcome.SETTLED
        for way, (trace, stop) in enumerate(zip((runs[0], *runs), _stops(*runs))):
            ends_high = outcome(trace.error[stop - 1], best) is Outcome.EARLY  # with no stop, that is the last error
            counts[way] += bool(stop) and ends_high, bool(stop), ends_high
    return {
        "errors": np.array([trace.errors_at(np.arange(1, DEFAULT_CAP + 1)) for trace in (*traces, direct)], np.float32),
        "stops": np.transpose([_stops(trace, direct) for trace in traces]),
        "floor": np.array(direct.floor.expected),
        "best": direct.error[-1],
        "counts": counts,
        "fitted": np.array(fitted),
        "residuals": np.array([tensor - each.to_tensor() for each in stopped], np.float32),
        "real": pencil_test(tensor, PLANTED_RANK).eigenvalues.real,
        "complex": pencil_test(valley.target(valley.CORNERS[-1]), 2).eigenvalues.view(float).reshape(-1, 2),
    }


def _stops(random: Trace, direct: Trace) -> list[int]:
    stops = RULE.stop(random), SETTLED.stop(random), SETTLED.stop(direct)
    return [stop.sweep * (stop.reason is Reason.RULE) for stop in stops]
