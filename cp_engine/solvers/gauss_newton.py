"""Damped Gauss-Newton as a solver. One of its steps takes a sweep's place in the trace."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cp_engine.solvers.gauss_newton_steps import Iterate, gauss_newton, trial_work
from cp_engine.solvers.solver import RIDGE, Iteration, Solver
from cp_engine.support.metering import sweep_work
from cp_engine.tensors import Array, Factors, unit_columns

_CHUNK_WORK = 3_000_000
"""Multiplications between two looks at the rule: a few milliseconds."""


@dataclass(frozen=True)
class GaussNewton(Solver):
    """Moves all factors at once, and so crosses the valleys in which ALS crawls.

    Examples
    --------
    >>> cp.run(cp.Leaning(spread=1).tensor(), 3, solver=cp.GaussNewton()).error < 1e-9
    True
    """

    label = "Gauss-Newton"

    def begin(self, tensors: Sequence[Array], starts: Sequence[Factors], ridge: float) -> list[Iteration]:
        return [_Descent(tensor, start, ridge) for tensor, start in zip(tensors, starts)]


class _Descent(Iteration):
    """The longest mode goes last, where it is solved for exactly and adds nothing to a step's system."""

    fits = 1

    def __init__(self, tensor: Array, start: Factors, ridge: float) -> None:
        self.state = [np.zeros(1)]
        """How many steps it has taken. A rewind goes back among those of the last chunk, which are kept."""
        self._order = np.argsort(tensor.shape, kind="stable")
        turned, rank = np.ascontiguousarray(tensor.transpose(self._order)), start[0].shape[1]
        missing = int(np.isnan(turned).sum())
        work = trial_work(turned.shape, rank, missing)
        self._trial_cost, self.stride = work / sweep_work(turned.shape, rank), max(1, int(_CHUNK_WORK // work))
        self._steps = gauss_newton(turned, [start[mode] for mode in self._order], ridge=ridge)
        self._ridge, self._chunk, self._trials = RIDGE + ridge, [next(self._steps)], list[int]()

    def advance(self, sweeps: int) -> Array:
        """Once no step lowers the error, the fit stays where it is and costs no more."""
        if self.state[0][0] == len(self._trials):
            self._chunk = self._chunk[-1:]
            for _ in range(sweeps):
                self._chunk.append(next(self._steps, self._chunk[-1]))
            self._trials += [step.trials for step in self._chunk[1:]]
        self.state[0] += sweeps
        return self._columns(self._chunk[self._place - sweeps + 1 : self._place + 1])[None]

    def costs(self, sweeps: int) -> Array:
        return self._trial_cost * np.array(self._trials[:sweeps])

    def model(self, fit: int = 0) -> tuple[Array, Factors]:
        weights, factors = unit_columns(self._chunk[self._place].factors)
        return weights, [factors[place] for place in np.argsort(self._order)]

    @property
    def _place(self) -> int:
        return len(self._chunk) - 1 - len(self._trials) + int(self.state[0][0])

    def _columns(self, steps: list[Iterate]) -> Array:
        grams = np.array([step.grams for step in steps])
        front, weights = grams[:, :-1].prod(axis=1), np.sqrt(grams[:, -1].diagonal(0, 1, 2))
        eye = np.eye(weights.shape[1])
        cosines = front * grams[:, -1] * (1 - eye) / np.maximum(weights[:, None] * weights[:, :, None], 1e-300)
        pairs = cosines.reshape(len(steps), -1)
        aligned = pairs[np.arange(len(steps)), np.abs(pairs).argmax(axis=1)]
        errors, condition = np.sqrt([step.square for step in steps]), np.linalg.cond(front + self._ridge * eye, 1)
        return np.array([errors, weights.max(axis=1), aligned, condition])
