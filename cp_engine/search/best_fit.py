"""`fit`: a short search for the best fit at one rank, and then one last run on the whole tensor."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any, ParamSpec

from cp_engine.constraints import Modes
from cp_engine.fitting import Fit, Task
from cp_engine.rules.resting import Resting
from cp_engine.rules.rule import Reason, Rule, checked_rule
from cp_engine.rules.window import Window
from cp_engine.search.candidates import Candidate
from cp_engine.search.descents import FAINT, STEPS
from cp_engine.search.effort import Effort
from cp_engine.search.fate import Fate, warnings_of
from cp_engine.search.holes import space_of
from cp_engine.search.one_rank import TOLERANCE, fate_of, find
from cp_engine.search.search import Search
from cp_engine.search.spaces import Space
from cp_engine.solvers.gauss_newton import GaussNewton
from cp_engine.solvers.gauss_newton_steps import trial_work
from cp_engine.solvers.hals import MASKED_ALS
from cp_engine.solvers.line_search import LineSearch
from cp_engine.solvers.solver import Solver
from cp_engine.solvers.starts import seed_stream
from cp_engine.support.blas_threads import one_thread
from cp_engine.support.convergence import warn
from cp_engine.support.metering import metered
from cp_engine.support.notation import counted
from cp_engine.support.progress import Progress, part, silent
from cp_engine.tensors import checked_count, with_weights
from cp_engine.trace import DEFAULT_CAP

_FIRST_CHUNK = 2
"""Sweeps before the rule is first asked. After a search, two are most often enough."""
_CRAWLING = Window(1e-4, 5)
"""Ends the last run of a fit that Gauss-Newton could not bring to rest. Thousands of sweeps would not either."""
_CHEAP_STEP = 1e8
"""Multiplications, about 10 ms. A last run with far to go takes Gauss-Newton steps if each costs no more."""
_Arguments = ParamSpec("_Arguments")


def _warning(fitting: Callable[_Arguments, Fit]) -> Callable[_Arguments, Fit]:
    """Issue the warnings of the fit that is returned, at the line that asked for it."""

    @wraps(fitting)
    def warned(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> Fit:
        found = fitting(*args, **kwargs)
        warn(found.warnings)
        return found

    return warned


@_warning
@one_thread()
def fit(
    tensor: object,
    rank: int,
    seed: int = 0,
    init: Any = None,
    max_sweeps: int = DEFAULT_CAP,
    stop: Rule | None = None,
    ridge: float = 0.0,
    progress: Progress = silent,
    solver: Solver | None = None,
    nonnegative: Modes = False,
) -> Fit:
    """Return the best fit of `rank` terms that a short search finds.

    The search tries a pencil start and then random ones, on a compressed core. It ends once a fit leaves only noise, or
    several starts agree. One last run on the whole tensor follows. Whichever of `init`, `solver` and `stop` you name is
    obeyed, and the others are chosen to get the answer.

    Parameters
    ----------
    tensor : array_like
        Real values with two modes or more. NaN marks a missing entry, which is left out of the error.
    rank : int
        The number of terms.
    seed : int, default 0
        Draws the random starts.
    init : {"random", "svd", "pencil"}, factors or a fit, optional
        The one start to use, in place of the search's.
    max_sweeps : int, default 6000
        The most sweeps or steps that any one run may take.
    stop : Rule, optional
        Ends the last run.
    ridge : float, default 0
        Adds this multiple of the terms' squared sizes to the squared error, which keeps them from diverging.
    progress : callable, optional
        Called often with the share done. Whatever it raises ends the work.
    solver : Solver, optional
        Makes the last run.
    nonnegative : bool or list of modes, default False
        The modes in which no loading may be negative, by name or by number from 0. True holds all of them.

    Returns
    -------
    Fit
        The terms, largest first, with their `error`. Its `trace` is the last run's, and its `cost` counts all the work.
        Its `warnings` and `notes` say so if the terms diverge, grow huge among the holes, or ran out of budget.

    Warns
    -----
    ConvergenceWarning
        In those cases.

    Examples
    --------
    Plain ALS is stuck on this tensor for thousands of sweeps.

    >>> best = cp.fit(cp.Leaning().tensor(), 3)
    >>> best.error < 1e-9, best.notes
    (True, ())
    """
    task = Task(tensor, rank, nonnegative, solver, ridge)
    rule, max_sweeps = checked_rule(stop or Resting()), checked_count("max_sweeps", max_sweeps)
    is_searched = init is None or (solver is None and stop is None and not ridge)
    with metered(task.unit.shape) as meter:
        effort = Effort(lambda: progress(0.0), seed_stream(seed, task.rank), max_sweeps)
        space = space_of(task.unit, lambda: effort.tick(), is_one_rank=True)
        search, fate = Search(space, effort, task.constraint), None
        if is_searched:
            model = find(search, task.rank) if init is None else _carried_on(search, task, init, seed)
            if model.may_diverge and not ridge:
                model, fate = fate_of(search, model)
                rule = _CRAWLING if fate is Fate.UNCLEAR and stop is None else rule
            start = [factor + FAINT for factor in model.factors]  # no column may be zero
        else:
            start = task.start(init, seed)
        last_solver = task.solver if solver else _last_solver(task, search, has_far_to_go=not is_searched or ridge > 0)
        last = task.run(start, last_solver, rule, max_sweeps, part(progress, 1, 2), _FIRST_CHUNK)
        effort.tick = lambda: progress(1.0)
        model = Candidate(
            with_weights(task.data.without_empty_rows(last.factors), last.weights / task.scale), last.error
        )
        if fate is None and model.may_diverge and not ridge:
            fate = fate_of(search, model)[1]
    weights, factors = task.constraint.tidied(last.weights, last.factors)
    trace = replace(last.trace, cost=last.trace.cost + (meter.sweeps - last.cost))
    warnings = _warnings(last, model, fate or Fate.RESTS, space)
    found = replace(last, weights=weights, factors=factors, trace=trace, notes=(*last.notes, *warnings))
    return replace(found, searched=is_searched, warnings=warnings, diverges=fate is Fate.DIVERGES)


best_fit: Callable[..., Fit] = fit.__wrapped__  # type: ignore[attr-defined]
"""`fit` without its warning, for a page that tells of the ending in its own words."""


def _carried_on(search: Search, task: Task, init: Any, seed: int) -> Candidate:
    """Descend from the caller's start. One sweep goes first, to find the sizes of its terms."""
    solver = _last_solver(task, search, has_far_to_go=False)
    sized = search.descent.swept(task.unit, task.start(init, seed), solver, 1, Resting())
    return search.descent.refine(sized, TOLERANCE, STEPS)


def _last_solver(task: Task, search: Search, has_far_to_go: bool) -> Solver:
    if task.constraint.modes:
        return task.solver
    missing = task.unit.size - search.space.observed
    is_cheap = trial_work(sorted(task.unit.shape), task.rank, missing) <= _CHEAP_STEP
    if (has_far_to_go and is_cheap) or search.space.needs_steps(task.rank):
        return GaussNewton()
    return MASKED_ALS if missing else LineSearch()


def _warnings(last: Fit, model: Candidate, fate: Fate, space: Space) -> tuple[str, ...]:
    warnings = [*warnings_of(model, fate)]
    if not warnings and space.runs_wild(model):
        warnings.append("The fit is far larger among the holes than any observed entry, so do not trust it there.")
    if warnings and last.missing:
        warnings.append("Missing entries can draw a start away, so the search may have missed a better fit.")
    if last.stop.reason is Reason.BUDGET:
        warnings.append(
            f"The budget ran out after {counted(last.stop.sweep, 'sweep')}, so a lower error may lie ahead. "
            "To go on, give this fit as `init`."
        )
    return tuple(warnings)
