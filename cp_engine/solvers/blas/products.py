"""The right side of an ALS update: the tensor summed over all modes but one, against each term's loadings.

One matrix product sums over a run of neighbouring modes. It serves every other mode, until a factor of the run
changes. Carried over from sweep to sweep, that is one and a half products a sweep at order 3 (Ma and Solomonik's
multi-sweep dimension tree).
"""

import math
from itertools import combinations

from cp_engine.tensors import Array, Factors, khatri_rao

_SLOWER = 8
"""What a multiplication costs in `_contract`, in those of a matrix product."""


class Products:
    def __init__(self, tensor: Array, may_copy: bool = False) -> None:
        """Runs in the middle need a reordered copy of the tensor, so allow them only if it never changes."""
        self._runs = [_cheapest_run(tensor.shape, mode, may_copy) for mode in range(tensor.ndim)]
        self._matrices = {run: _matrix(tensor, run) for run in self._runs}
        self._held: tuple[range, Array] | None = None

    def right_side(self, factors: Factors, mode: int) -> Array:
        """One row a term. Between calls, only the factor that was last asked for may change."""
        if self._held is None or mode in self._held[0]:
            run = self._runs[mode]
            self._held = run, khatri_rao(factors[run.start : run.stop]).T @ self._matrices[run]
        run, partial = self._held
        before = [f for m, f in enumerate(factors) if m < mode and m not in run]
        after = [f for m, f in enumerate(factors) if m > mode and m not in run]
        return _contract(partial, before, after)

    def forget(self) -> None:
        """Call this after any other change, to the factors or the tensor."""
        self._held = None


def along_terms(tensor: Array, factors: Factors) -> Array:
    """Return the tensor's inner product with each term."""
    return (Products(tensor).right_side(factors, 0).T * factors[0]).sum(axis=0)


def _cheapest_run(shape: tuple[int, ...], mode: int, may_copy: bool) -> range:
    """The neighbouring modes to sum over first when `mode` is next: those with the least work for each mode served."""

    def cost(run: range) -> float:
        length, served = math.prod(shape[run.start : run.stop]), (run.start - mode) % len(shape)
        return (1 + _SLOWER * length / math.prod(shape)) / served + _SLOWER / length

    runs = (range(a, b) for a, b in combinations(range(len(shape) + 1), 2) if may_copy or a == 0 or b == len(shape))
    return min((run for run in runs if mode not in run), key=cost)


def _matrix(tensor: Array, run: range) -> Array:
    """The run's modes as rows, and the others as columns: a view, unless there are others on both sides."""
    before, length = math.prod(tensor.shape[: run.start]), math.prod(tensor.shape[run.start : run.stop])
    return tensor.reshape(before, length, -1).swapaxes(0, 1).reshape(length, -1)


def _contract(partial: Array, before: Factors, after: Factors) -> Array:
    """Sum each term's row of `partial` over the modes before and after the one being solved."""
    rank = len(partial)
    if after:
        right = khatri_rao(after).T.copy()
        partial = (partial.reshape(rank, -1, right.shape[1]) @ right[:, :, None])[:, :, 0]
    if before:
        left = khatri_rao(before).T.copy()
        partial = (left[:, None] @ partial.reshape(rank, left.shape[1], -1))[:, 0]
    return partial
