"""Run ALS under a stopping rule: advance a chunk, replay the rule, cut."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from cp_engine.progress import Progress, silent
from cp_engine.solvers import Als
from cp_engine.solvers.als_blas import BlasAls
from cp_engine.solvers.starts import random_start
from cp_engine.stopping import Reason, Rule, Stop, Usual
from cp_engine.tensors import Array, Factors, checked, checked_count, compose, unit_columns, unit_scaled
from cp_engine.trace import Trace

_COMPILED_WORK = 100_000
"""Entries times rank, up to which the compiled kernel beats BLAS."""
_CHUNK_WORK = 3_000_000
"""Entries times rank times sweeps between two looks at the rule: a few milliseconds."""


@dataclass(frozen=True, eq=False)
class Fit:
    weights: Array
    """The size of each term, in the tensor's units."""
    factors: Factors
    """One (size of the mode, rank) matrix a mode, with unit columns."""
    trace: Trace
    stop: Stop

    @property
    def error(self) -> float:
        return float(self.trace.error[-1])

    def to_tensor(self) -> Array:
        return compose(self.factors, self.weights)


def fit(
    tensor: ArrayLike,
    rank: int,
    seed: int = 0,
    init: Sequence[ArrayLike] | None = None,
    max_sweeps: int = 6000,
    stop: Rule | None = None,
    ridge: float = 0.0,
    progress: Progress = silent,
) -> Fit:
    """Fit `rank` terms by alternating least squares, from `init` or a standard normal start.

    Without `stop`, the usual test ends the run. `ridge` penalises the squared sizes of the terms,
    relative to the tensor's. NaN entries take the model's value after each sweep.
    """
    unit, scale = unit_scaled(checked(tensor))
    rank = checked_count("rank", rank)
    start = random_start(unit.shape, rank, seed) if init is None else _checked_start(init, unit.shape, rank)
    run = _Run([unit], [start], ridge)
    (trace,), (ended,) = run.finish(stop or Usual(), max_sweeps, progress)
    weights, factors = run.model_at(ended.sweep)
    return Fit(weights * scale, factors, trace, ended)


def record(
    tensors: Sequence[Array],
    starts: Sequence[Factors],
    max_sweeps: int = 6000,
    stop: Rule | None = None,
    ridge: float = 0.0,
    progress: Progress = silent,
) -> list[Trace]:
    """The traces that `fit` would give for many fits of one shape and rank, run side by side."""
    units = {id(tensor): tensor for tensor in tensors}
    units = {key: unit_scaled(tensor)[0] for key, tensor in units.items()}
    return _Run([units[id(t)] for t in tensors], starts, ridge).finish(stop or Usual(), max_sweeps, progress)[0]


def _checked_start(init: Sequence[ArrayLike], shape: tuple[int, ...], rank: int) -> Factors:
    start = [np.array(factor, dtype=np.float64) for factor in init]
    if (given := [f.shape for f in start]) != (needed := [(size, rank) for size in shape]):
        raise ValueError(f"init has shapes {given}. Give one matrix a mode, with shapes {needed}.")
    if not all(np.isfinite(f).all() and f.any(axis=0).all() for f in start):
        raise ValueError("init has a zero column or a value that is not finite. Give finite, non-zero columns.")
    return [np.ldexp(f, -np.frexp(np.abs(f).max(axis=0))[1]) for f in start]  # an exact change of scale


class _Run:
    """Fits that advance in step, since a rule may compare them."""

    def __init__(self, units: Sequence[Array], starts: Sequence[Factors], ridge: float) -> None:
        if not 0 <= ridge < np.inf:
            raise ValueError(f"ridge is {ridge!r}. Give a number, 0 or more.")
        starts = [unit_columns(start)[1] for start in starts]
        rank = starts[0][0].shape[1]
        work = (units[0].size + rank * sum(units[0].shape)) * rank
        self._chunk = max(1, _CHUNK_WORK // work, min(8, 20 * _CHUNK_WORK // work))  # BLAS does more in the time
        self._solvers: list[Als]
        if work <= _COMPILED_WORK:
            from cp_engine.solvers.als_compiled import LANES, CompiledAls  # Numba is loaded only when it is needed

            groups = (slice(i, i + LANES) for i in range(0, len(units), LANES))
            self._solvers = [CompiledAls(units[group], starts[group], ridge) for group in groups]
        else:
            self._solvers = [BlasAls(unit, start, ridge, len(units) == 1) for unit, start in zip(units, starts)]

    def finish(self, rule: Rule, max_sweeps: int, progress: Progress) -> tuple[list[Trace], list[Stop]]:
        if not isinstance(rule, Rule):
            raise ValueError(f"stop is {rule!r}. Give a rule, such as Window(delta=1e-3, window=10).")
        cap = min(checked_count("max_sweeps", max_sweeps), rule.cap or max_sweeps)
        tables = [np.empty((solver.fits, 4, 0)) for solver in self._solvers]
        lengths, running, self._done = [0] * len(tables), list(range(len(tables))), 0
        self._saved = [np.empty_like(array) for array in self._solvers[0].state]
        while running and self._done < cap:
            step = min(max(32, self._done), self._chunk, cap - self._done)
            self._saved_sweep = self._done
            for copy, array in zip(self._saved, self._solvers[0].state):
                copy[:] = array
            for i in running:
                progress(self._done / cap)
                lengths[i] += step
                if lengths[i] > tables[i].shape[2]:
                    grown = np.empty((len(tables[i]), 4, min(cap, 8 * lengths[i])))
                    grown[:, :, : self._done] = tables[i][:, :, : self._done]
                    tables[i] = grown
                tables[i][:, :, self._done : lengths[i]] = self._solvers[i].advance(step)
            self._done += step
            traces = [Trace(*rows[:, :length]) for table, length in zip(tables, lengths) for rows in table]
            stops = rule.stops(traces)
            owners = [i for i, table in enumerate(tables) for _ in table]
            running = sorted({i for i, stop in zip(owners, stops) if stop.reason is Reason.BUDGET})
        progress(1.0)
        return [trace.until(stop.sweep) for trace, stop in zip(traces, stops)], stops

    def model_at(self, sweep: int) -> tuple[Array, Factors]:
        """The first fit's model at a sweep of the last chunk."""
        solver = self._solvers[0]
        if sweep < self._done:
            solver.rewind(self._saved)
            solver.advance(sweep - self._saved_sweep)
        return solver.model()
