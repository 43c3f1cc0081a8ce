"""Alternating least squares: hold all factors but one, and solve for that one."""

from collections.abc import Sequence
from dataclasses import dataclass

from cp_engine.solvers.blas.als import BlasAls
from cp_engine.solvers.solver import Iteration, Solver
from cp_engine.tensors import Array, Factors

COMPILED_WORK = 100_000
"""Entries times rank, up to which the compiled kernel was measured to beat BLAS."""
_CHUNK_WORK = 3_000_000
"""Entries times rank times sweeps between two looks at the rule: a few milliseconds."""
_BLAS_STRIDE, _BLAS_CHUNK_WORK = 8, 20 * _CHUNK_WORK
"""BLAS does more in the same time, and the copy of its state is dear, so it takes several sweeps where it can."""


@dataclass(frozen=True)
class Als(Solver):
    """Plain alternating least squares: each sweep solves for one mode at a time, with the others held still.

    Examples
    --------
    >>> cp.run(cp.Random().tensor(), 3, solver=cp.Als()).error < 1e-9
    True
    """

    label = "ALS"

    def begin(self, tensors: Sequence[Array], starts: Sequence[Factors], ridge: float) -> list[Iteration]:
        rank = starts[0][0].shape[1]
        work = (tensors[0].size + rank * sum(tensors[0].shape)) * rank
        stride = max(1, _CHUNK_WORK // work, min(_BLAS_STRIDE, _BLAS_CHUNK_WORK // work))
        if work > COMPILED_WORK:
            alone = len(tensors) == 1
            return [self._large()(tensor, start, ridge, stride, alone) for tensor, start in zip(tensors, starts)]
        from cp_engine.solvers.compiled.lanes import LANES  # Numba is loaded only when it is needed

        groups = (slice(first, first + LANES) for first in range(0, len(tensors), LANES))
        return [self._small()(tensors[group], starts[group], ridge, stride) for group in groups]

    def _large(self) -> type[BlasAls]:
        return BlasAls

    def _small(self) -> type:
        from cp_engine.solvers.compiled.als import CompiledAls

        return CompiledAls
