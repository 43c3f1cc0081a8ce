"""ALS that tries a jump after each sweep."""

from dataclasses import dataclass

from cp_engine.solvers.als import Als
from cp_engine.solvers.blas.line_search import BlasLineSearch


@dataclass(frozen=True)
class LineSearch(Als):
    """After each sweep, carry on along the line from the last sweep's result through this one's.

    The jump is kept if it lowers the error. It grows while that succeeds, and shrinks when it fails.

    Examples
    --------
    >>> cp.run(cp.Random().tensor(), 3, solver=cp.LineSearch()).error < 1e-9
    True
    """

    label = "ALS with line search"

    def _large(self) -> type[BlasLineSearch]:
        return BlasLineSearch

    def _small(self) -> type:
        from cp_engine.solvers.compiled.line_search import CompiledLineSearch

        return CompiledLineSearch
