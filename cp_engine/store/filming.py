"""Run plain ALS once, and keep its terms at some of its sweeps."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cp_engine.fitting import record
from cp_engine.solvers.als import Als
from cp_engine.solvers.solver import Iteration, Solver
from cp_engine.support.progress import Progress, silent
from cp_engine.tensors import Array, Factors
from cp_engine.trace import Trace


class FilmedRun(NamedTuple):
    """It has a frame for each sweep that was asked for, as far as the run goes, and one for its last sweep."""

    trace: Trace
    sweeps: np.ndarray
    sizes: Array
    """By frame and term, over the tensor's size."""
    factors: Array
    """Unit columns, by frame, mode, entry and term."""


def filmed(
    tensors: Sequence[Array], starts: Sequence[Factors], sweeps: np.ndarray, ridge: float, progress: Progress = silent
) -> list[FilmedRun]:
    """Return a run for each cube and its start. Each goes on until the usual test ends it, or the last of `sweeps`."""
    camera = _Camera(sweeps.tolist())
    traces = record(tensors, starts, int(sweeps[-1]), ridge=ridge, progress=progress, solver=camera)
    films = [film for iteration in camera.iterations for film in iteration.films()]
    runs = []
    for trace, (sizes, factors) in zip(traces, films):
        reached = np.unique(np.minimum(sweeps, len(trace)))
        runs.append(FilmedRun(trace, reached, sizes[: len(reached)], factors[: len(reached)]))
    return runs


class _Camera(Solver):
    """Plain ALS, for one use. It holds on to its iterations, so that their frames can be read afterwards."""

    def __init__(self, sweeps: list[int]) -> None:
        self.sweeps, self.iterations = sweeps, list[_Pausing]()

    def begin(self, tensors: Sequence[Array], starts: Sequence[Factors], ridge: float) -> list[Iteration]:
        self.iterations = [_Pausing(iteration, self.sweeps) for iteration in Als().begin(tensors, starts, ridge)]
        return [*self.iterations]


class _Pausing(Iteration):
    """An iteration that pauses at each of these sweeps, to copy its terms."""

    def __init__(self, inner: Iteration, sweeps: list[int]) -> None:
        self.fits, self.stride, self.state = inner.fits, inner.stride, inner.state
        self._inner, self._sweeps, self._done = inner, sweeps, 0
        self._frames: list[tuple[Array, list[Array]]] = []

    def advance(self, sweeps: int) -> Array:
        rows, goal = [], self._done + sweeps
        while self._done < goal:
            pause = self._sweeps[len(self._frames)]
            rows.append(self._inner.advance(min(pause, goal) - self._done))
            self._done = min(pause, goal)
            if self._done == pause:
                self._frames.append(self._inner.models())
        return np.concatenate(rows, axis=2)

    def costs(self, sweeps: int) -> Array:
        return self._inner.costs(sweeps)

    def model(self, fit: int = 0) -> tuple[Array, Factors]:
        return self._inner.model(fit)

    def films(self) -> list[tuple[Array, Array]]:
        """Return each fit's sizes and factors, with the frames first.

        The terms as they are now come last. They serve for a run that came to rest between two pauses.
        """
        sizes, factors = map(np.array, zip(*self._frames, self._inner.models()))
        return [(sizes[:, fit], factors[:, :, fit]) for fit in range(self.fits)]
