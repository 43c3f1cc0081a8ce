"""Solvers from one start, for the same cost: on a plateau, in a swamp and after a runaway."""

import numpy as np

from cp_engine.fitting import record, run
from cp_engine.problems import PLANTED_RANK
from cp_engine.solvers.als import Als
from cp_engine.solvers.gauss_newton import GaussNewton
from cp_engine.solvers.hals import Hals
from cp_engine.solvers.line_search import LineSearch
from cp_engine.solvers.starts import random_start
from cp_engine.support.progress import Progress, part
from cp_engine.tensors import Array, Arrays
from cp_engine.trace import Trace, log_spaced
from swampwatch.story.computing.boundary import wall_tensor
from swampwatch.story.computing.mixture import ARRIVED, MANY, WEAK, plateau_run

RIDGE = 1e-4
RACERS = ((Als(), 0.0), (LineSearch(), 0.0), (GaussNewton(), 0.0), (Als(), RIDGE), (Hals(line_search=False), 0.0))
"""Each solver, with its ridge."""
BUDGET = 3000
"""In plain sweeps' worth of arithmetic."""
SWAMP = (0.3, 0.1)
"""The wall's s and p."""
_POINTS, _MOST_NEWTON_STEPS = 130, 400


def races(progress: Progress) -> Arrays:
    """Runs are indexed by race, racer, column (cost, error, largest term) and point."""
    problem, start, _ = plateau_run()
    cases = [
        (problem.tensor(), problem.start(PLANTED_RANK, start)),
        (wall_tensor(*SWAMP), random_start((2, 2, 2), 2, 0)),
    ]
    runs = [[_thinned(record([x], [start], BUDGET, None, r, solver=s)[0]) for s, r in RACERS] for x, start in cases]
    problems = [WEAK.problem(index) for index in range(MANY)]
    tensors, starts, arrived = [p.tensor() for p in problems], [p.start(PLANTED_RANK, 0) for p in problems], []
    for place, (solver, ridge) in enumerate(RACERS):
        cap = _MOST_NEWTON_STEPS if isinstance(solver, GaussNewton) else BUDGET  # each costs over BUDGET / 400
        traces = record(tensors, starts, cap, None, ridge, part(progress, place, len(RACERS)), solver)
        arrived.append(sum(trace.error[trace.cost <= BUDGET][-1] < ARRIVED for trace in traces))
    return {"runs": np.array(runs), "arrived": np.array(arrived)}


def runaway(progress: Progress) -> Arrays:
    """Of the example's five starts, the one whose terms grow most: under ALS, then under Gauss-Newton from there.

    Each run has the columns cost, error and largest term. The last is a new start, under ALS.
    """
    problem, _, fresh = plateau_run()
    tensor = problem.tensor()
    runs = (run(tensor, PLANTED_RANK, init=start) for start in WEAK.starts(problem, PLANTED_RANK))
    astray = max(runs, key=lambda fit: fit.trace.largest_term[-1])
    pushed = run(tensor, PLANTED_RANK, init=astray, max_sweeps=_MOST_NEWTON_STEPS, solver=GaussNewton()).trace
    plain, newton, again = (_thinned(trace, np.inf) for trace in (astray.trace, pushed, fresh))
    newton[0] += astray.cost
    return {"runs": np.array([plain, newton, again])}


def _thinned(trace: Trace, budget: float = BUDGET) -> Array:
    """Up to the budget, or to the first step that arrives. NaN fills the rest."""
    last = min(int(np.sum(trace.cost <= budget)), int(np.sum(trace.error >= ARRIVED)) + 1)
    rows = log_spaced(last, _POINTS) - 1
    columns = np.array([trace.cost[rows], trace.error[rows], trace.largest_term[rows]])
    return np.pad(columns, ((0, 0), (0, _POINTS - len(rows))), constant_values=np.nan)
