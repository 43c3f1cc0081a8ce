"""Non-negative fits by hierarchical ALS (HALS): within a mode, one term's vector is solved for at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from cp_engine.solvers.solver import Iteration, Solver
from cp_engine.tensors import Array, Factors


@dataclass(frozen=True)
class Hals(Solver):
    """Hierarchical ALS. No loading is ever negative in the modes that it holds, where a start's signs are dropped.

    Other modes are solved for outright. Every slice has normal equations of its own, over its observed entries. Where
    holes are many or lie in bands, that needs far fewer sweeps than filling them from the fit.

    Parameters
    ----------
    line_search : bool, default True
        Whether it jumps ahead after each sweep, as `LineSearch` does.
    modes : tuple of int, optional
        Those that it holds, from 0. None is all of them.
    bases : factors, optional
        Orthonormal columns for each mode. With them, only that part of a complete tensor is fitted, at far less
        cost.

    Examples
    --------
    >>> fit = cp.run(cp.Peaks().tensor(), 3, solver=cp.Hals())
    >>> all((factor >= 0).all() for factor in fit.factors)
    True
    """

    line_search: bool = True
    modes: tuple[int, ...] | None = None
    bases: Factors | None = field(default=None, repr=False, compare=False)

    @property
    def label(self) -> str:
        held = "" if self.modes is None else f" in modes {list(self.modes)}"
        return f"Non-negative ALS{held}{' with line search' * self.line_search}"

    def begin(self, tensors: Sequence[Array], starts: Sequence[Factors], ridge: float) -> list[Iteration]:
        from cp_engine.solvers.compiled.nonnegative import (
            CompiledHals,
            problem_of,
        )  # Numba is loaded only when it is needed

        distinct = {id(tensor): tensor for tensor in tensors}
        held = [self.modes is None or mode in self.modes for mode in range(tensors[0].ndim)]
        if all(held) and any(np.nanmax(tensor) <= 0 for tensor in distinct.values()):
            raise ValueError("No entry is positive, so non-negative terms fit nothing. Change the tensor's sign.")
        problems = {key: problem_of(tensor, ridge, held, self.bases) for key, tensor in distinct.items()}
        return [CompiledHals(problems[id(tensor)], start, self.line_search) for tensor, start in zip(tensors, starts)]


MASKED_ALS = Hals(modes=())
