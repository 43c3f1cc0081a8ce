"""Non-negative fits by hierarchical ALS (HALS): within a mode, one term's vector is solved for at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cp_engine.solvers.als import Als
from cp_engine.solvers.line_search import LineSearch
from cp_engine.solvers.solver import Iteration, Solver
from cp_engine.tensors import Array, Factors


@dataclass(frozen=True)
class Hals(Solver):
    """No loading is ever negative, so terms cannot cancel. A start's signs are dropped."""

    line_search: bool = True

    @property
    def label(self) -> str:
        return "Non-negative ALS with line search" if self.line_search else "Non-negative ALS"

    def begin(self, tensors: Sequence[Array], starts: Sequence[Factors], ridge: float) -> list[Iteration]:
        from cp_engine.solvers.compiled.hals import CompiledHals, problem_of  # Numba is loaded only when it is needed

        distinct = {id(tensor): tensor for tensor in tensors}
        if any(np.nanmax(tensor) <= 0 for tensor in distinct.values()):
            raise ValueError("No entry is positive, so non-negative terms fit nothing. Change the tensor's sign.")
        problems = {key: problem_of(tensor, ridge) for key, tensor in distinct.items()}
        return [CompiledHals(problems[id(tensor)], start, self.line_search) for tensor, start in zip(tensors, starts)]


def chosen_solver(solver: Solver | None, nonnegative: bool) -> Solver:
    """The default, or the counterpart of this solver that keeps to the constraint."""
    if not nonnegative or isinstance(solver, Hals):
        return solver or Als()
    if solver is None or isinstance(solver, Als):
        return Hals(line_search=solver is None or isinstance(solver, LineSearch))
    raise ValueError(f"{solver!r} cannot keep a fit non-negative. Give Als(), LineSearch() or no solver.")
