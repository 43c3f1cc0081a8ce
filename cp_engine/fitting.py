"""The one loop that runs any solver under any rule: advance a chunk, replay the rule, cut."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from cp_engine.constraints import Modes, constraint_of
from cp_engine.floors import FloorOf
from cp_engine.inputs.observed import observed
from cp_engine.models.misses import misses_of
from cp_engine.models.model import Model
from cp_engine.rules.rule import Reason, Rule, Stop, Usual, checked_rule
from cp_engine.solvers.als import Als
from cp_engine.solvers.solver import Solver
from cp_engine.solvers.starts import NAMED_STARTS
from cp_engine.support.metering import spend, sweep_work
from cp_engine.support.notation import counted, listed, number, shape
from cp_engine.support.progress import Progress, silent
from cp_engine.support.summaries import Rows
from cp_engine.tensors import Array, Factors, checked_count, terms_of, unit_columns, unit_scaled
from cp_engine.trace import COLUMNS, DEFAULT_CAP, Trace

_FIRST_CHUNK = 32
"""Sweeps before the first look at the rule. Each later chunk doubles the run, up to the solver's stride."""
_MOST_TERMS = 2000
"""A sweep's small systems take seconds at this rank, and their time grows as its cube."""
_GROWTH = 8
"""How many times its present length a trace is given room for, when it runs out."""


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Model):
    """A model with the record of the run that made it. `fit` and `run` return one.

    Attributes
    ----------
    weights, factors, modes, labels, nonnegative, steps
        As for any `Model`.
    error : float
        The norm of the residual over that of the tensor.
    cost : float
        All the arithmetic that was spent, in plain ALS sweeps.
    trace : Trace
        The error and the terms' sizes after each sweep, all as shares of the tensor's norm.
    stop : Stop
        The sweep at which the run ended, and why.
    notes : tuple of str
        What a reader should know: slices that were wholly missing, terms that diverge, or a budget that ran out.
    searched : bool
        Whether a search went before the run that `trace` records.

    Examples
    --------
    >>> found = cp.fit(cp.Random(noise=0.01).tensor(), 3)
    >>> round(found.explained, 3), [factor.shape for factor in found.factors]
    (1.0, [(6, 3), (6, 3), (6, 3)])
    """

    trace: Trace
    stop: Stop
    notes: tuple[str, ...] = ()
    searched: bool = False

    @property
    def error(self) -> float:
        return float(self.trace.error[-1])

    @property
    def explained(self) -> float:
        """The share of the sum of squares."""
        return 1 - self.error**2

    @property
    def cost(self) -> float:
        """The arithmetic spent, in plain ALS sweeps."""
        return float(self.trace.cost[-1])

    def summary(self) -> tuple[str, Rows]:
        what = f"{counted(len(self.weights), 'term')} to a {shape([*map(len, self.factors)])} tensor"
        if self.searched:
            words = f"The best fit that a short search found, of {what}."
        else:
            words = f"A fit of {what}. It ended at sweep {self.stop.sweep:,} because the {self.stop.reason}."
        figures = (self.error, self.trace.largest_term[-1], self.trace.cosine[-1], self.cost)
        return " ".join([words, *self.notes]), [
            ["error", "largest term", "cosine", "cost"],
            [number(figure, 3) for figure in figures],
        ]


class Task:
    """A tensor, a rank and a constraint, all checked. It is what `run` and `fit` have in common."""

    def __init__(self, tensor: object, rank: int, nonnegative: Modes, solver: Solver | None, ridge: float) -> None:
        self.data = observed(tensor)
        self.unit, self.scale = unit_scaled(self.data.values)
        self.rank, self.ridge = checked_count("rank", rank), _checked_ridge(ridge)
        if self.rank > _MOST_TERMS:
            raise ValueError(f"rank is {self.rank:,}, and the limit is {_MOST_TERMS:,}. Give a lower one.")
        self.constraint = constraint_of(nonnegative, self.data.given, solver)
        self.solver = _checked_solver(self.constraint.solver(solver))

    def start(self, init: Any, seed: int) -> Factors:
        """Return the factors that `init` names or holds, or raise ValueError if they cannot start this fit."""
        if isinstance(init, str):
            if init not in NAMED_STARTS:
                names = listed([*map(repr, NAMED_STARTS)], "or")
                raise ValueError(f"init is {init!r}. Give {names}, or a matrix a mode.")
            return NAMED_STARTS[init](self.unit, self.rank, seed)
        needed = [(size, self.rank) for size in self.data.given.shape]
        try:
            start = terms_of(init)[1]  # the first sweep finds the weights again
        except (TypeError, ValueError, KeyError):
            raise ValueError(f"init is not a list of matrices. Give one a mode, with shapes {needed}.") from None
        if (given := [f.shape for f in start]) != needed:
            raise ValueError(f"init has shapes {given}. Give one matrix a mode, with shapes {needed}.")
        start = self.data.without_empty_rows(start)
        if not all(np.isfinite(f).all() and f.any(axis=0).all() for f in start):
            raise ValueError("init has a zero column or a value that is not finite. Give finite, non-zero columns.")
        return [np.ldexp(f, -np.frexp(np.abs(f).max(axis=0))[1]) for f in start]  # an exact change of scale

    def run(
        self,
        start: Factors,
        solver: Solver,
        rule: Rule,
        max_sweeps: int,
        progress: Progress,
        first_chunk: int = _FIRST_CHUNK,
    ) -> Fit:
        """Run one solver from one start, and return the fit at the sweep where the rule ends it."""
        floor = FloorOf(self.data.values, self.rank, self.scale)
        running = _Run(solver, [self.unit], [start], self.ridge, [floor])
        (trace,), (ended,) = running.finish(rule, max_sweeps, progress, first_chunk)
        weights, factors = running.model_at(ended.sweep)
        weights, given = weights * self.scale, self.data.given
        return Fit(
            weights,
            self.data.with_empty_rows(factors),
            trace,
            ended,
            notes=(*self.data.notes, *filter(None, [ended.note])),
            nonnegative=self.constraint.modes,
            missing=given.missing,
            misses=misses_of(self.data.values, weights, factors, self.scale),
            **Model.carried_from(given),
        )


def run(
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
    """Make one plain run of ALS from a random start, in order to watch it.

    It may well end on a plateau. To get the answer, use `fit`.

    Parameters
    ----------
    tensor, rank, seed, max_sweeps, ridge, progress, nonnegative
        As for `fit`.
    init : {"random", "svd", "pencil"}, factors or a fit, optional
        Where to begin. By default the factors are standard normal, drawn from `seed`.
    stop : Rule, optional
        When to end. By default, once the error has stopped changing.
    solver : Solver, optional
        By default plain ALS, or `Hals()` for a non-negative fit.

    Returns
    -------
    Fit
        The terms at the sweep where the run ended, in the start's order, with the trace of every sweep.

    Examples
    --------
    A loose rule stops this run on a plateau, although three terms fit the tensor exactly.

    >>> stopped = cp.run(cp.Leaning().tensor(), 3, stop=cp.Window(delta=1e-2))
    >>> print(stopped.stop.reason, stopped.error > 1e-3)
    rule fired True
    """
    task = Task(tensor, rank, nonnegative, solver, ridge)
    start = task.start("random" if init is None else init, seed)
    return task.run(start, task.solver, stop or Usual(), max_sweeps, progress)


def record(
    tensors: Sequence[Array],
    starts: Sequence[Factors],
    max_sweeps: int = DEFAULT_CAP,
    stop: Rule | None = None,
    ridge: float = 0.0,
    progress: Progress = silent,
    solver: Solver | None = None,
) -> list[Trace]:
    """Return the traces that `run` would give for many fits of one shape and rank, run side by side.

    Parameters
    ----------
    tensors : sequence of ndarray
        One for each fit. The same array may stand several times.
    starts : sequence of factors
        One for each fit: a matrix for each mode, with a column for each term.
    max_sweeps, stop, ridge, progress, solver
        As for `run`.

    Returns
    -------
    list of Trace
        In the order of the starts.

    Examples
    --------
    >>> starts = [[np.random.default_rng(seed).random((6, 3))] * 3 for seed in (0, 1)]
    >>> [len(trace) for trace in cp.record([cp.Leaning().tensor()] * 2, starts, max_sweeps=20)]
    [20, 20]
    """
    distinct = {id(tensor): tensor for tensor in tensors}
    units = {key: unit_scaled(tensor) for key, tensor in distinct.items()}
    floors = {key: FloorOf(tensor, starts[0][0].shape[1], units[key][1]) for key, tensor in distinct.items()}
    keys = [*map(id, tensors)]
    running = _Run(solver or Als(), [units[key][0] for key in keys], starts, ridge, [floors[key] for key in keys])
    return running.finish(stop or Usual(), max_sweeps, progress)[0]


def fits(
    tensor: Array,
    starts: Sequence[Factors],
    max_sweeps: int,
    stop: Rule,
    progress: Progress,
    solver: Solver,
    ridge: float = 0.0,
) -> list[Fit]:
    """Many starts on one tensor, side by side. One that stops before its neighbours may be taken a little further."""
    unit, scale = unit_scaled(tensor)
    running = _Run(solver, [unit] * len(starts), starts, ridge, [None] * len(starts))
    traces, stops = running.finish(stop, max_sweeps, progress)
    ends = zip(running.models(), traces, stops)
    return [Fit(weights * scale, factors, trace, ended) for (weights, factors), trace, ended in ends]


def models_at(
    tensors: Sequence[Array],
    starts: Sequence[Factors],
    sweeps: Sequence[int],
    ridge: float = 0.0,
    progress: Progress = silent,
) -> list[list[tuple[Array, Factors]]]:
    """The weights and factors of plain ALS fits at each of these rising sweeps, by fit and sweep."""
    units, scales = zip(*map(unit_scaled, tensors))
    iterations = Als().begin(units, [unit_columns(start)[1] for start in starts], ridge)
    fits = [(iteration, place) for iteration in iterations for place in range(iteration.fits)]
    films: list[list[tuple[Array, Factors]]] = [[] for _ in fits]
    for before, sweep in pairwise([0, *sweeps]):
        for iteration in iterations:
            for done in range(before, sweep, iteration.stride):
                progress(done / sweeps[-1])
                iteration.advance(min(iteration.stride, sweep - done))
        for film, scale, (iteration, place) in zip(films, scales, fits):
            weights, factors = iteration.model(place)
            film.append((weights * scale, factors))
    return films


def _checked_solver(solver: object) -> Solver:
    if not isinstance(solver, Solver):
        raise ValueError(f"solver is {solver!r}. Give Als(), LineSearch() or GaussNewton().")
    return solver


def _checked_ridge(ridge: object) -> float:
    if not isinstance(ridge, int | float | np.floating) or not 0 <= ridge < np.inf:
        raise ValueError(f"ridge is {ridge!r}. Give a number, 0 or more.")
    return float(ridge)


class _Run:
    """Fits that advance in step, since a rule may compare them."""

    def __init__(
        self,
        solver: Solver,
        units: Sequence[Array],
        starts: Sequence[Factors],
        ridge: float,
        floors: Sequence[FloorOf | None],
    ) -> None:
        starts = [unit_columns(start)[1] for start in starts]
        self._iterations = _checked_solver(solver).begin(units, starts, _checked_ridge(ridge))
        self._tables = [np.empty((iteration.fits, len(COLUMNS), 0)) for iteration in self._iterations]
        self._costs = [np.empty(0)] * len(self._iterations)
        self._done = self._saved_sweep = 0
        self._floors, self._shape, self._rank = floors, units[0].shape, starts[0][0].shape[1]
        self._saved = [np.empty_like(array) for array in self._iterations[0].state]

    def finish(
        self, rule: Rule, max_sweeps: int, progress: Progress, first_chunk: int = _FIRST_CHUNK
    ) -> tuple[list[Trace], list[Stop]]:
        cap = min(checked_count("max_sweeps", max_sweeps), checked_rule(rule).cap or max_sweeps)
        owners = [index for index, iteration in enumerate(self._iterations) for _ in range(iteration.fits)]
        running = sorted(set(owners))
        while running and self._done < cap:
            step = min(max(first_chunk, self._done), self._iterations[0].stride, cap - self._done)
            self._save()
            for index in running:
                progress(self._done / cap)
                self._advance(index, step, cap)
            self._done += step
            traces = self._traces()
            stops = rule.stops(traces)
            running = sorted({index for index, stop in zip(owners, stops) if stop.reason is Reason.BUDGET})
        progress(1.0)
        traces = [trace.until(stop.sweep) for trace, stop in zip(traces, stops)]
        spend(sum(trace.cost[-1] for trace in traces) * sweep_work(self._shape, self._rank), self._rank)
        return traces, stops

    def model_at(self, sweep: int) -> tuple[Array, Factors]:
        """The first fit's model at a sweep of the last chunk."""
        iteration = self._iterations[0]
        if sweep < self._done:
            iteration.rewind(self._saved)
            iteration.advance(sweep - self._saved_sweep)
        return iteration.model()

    def models(self) -> list[tuple[Array, Factors]]:
        return [iteration.model(fit) for iteration in self._iterations for fit in range(iteration.fits)]

    def _save(self) -> None:
        self._saved_sweep = self._done
        for copy, array in zip(self._saved, self._iterations[0].state):
            copy[:] = array

    def _advance(self, index: int, step: int, cap: int) -> None:
        table, iteration, length = self._tables[index], self._iterations[index], self._done + step
        if length > table.shape[2]:
            self._tables[index] = np.empty((*table.shape[:2], min(cap, _GROWTH * length)))
            self._tables[index][:, :, : self._done] = table[:, :, : self._done]
        self._tables[index][:, :, self._done : length] = iteration.advance(step)
        self._costs[index] = iteration.costs(length)

    def _traces(self) -> list[Trace]:
        runs = ([*rows[:, : len(cost)], cost] for table, cost in zip(self._tables, self._costs) for rows in table)
        return [Trace(*columns, floor_of=floor) for columns, floor in zip(runs, self._floors)]
