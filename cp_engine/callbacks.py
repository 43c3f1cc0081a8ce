"""Our rules, for another library's loop."""

import math
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from cp_engine.floors import FloorOf
from cp_engine.inputs.observed import observed
from cp_engine.rules.agreement import Agreement
from cp_engine.rules.rule import Reason, Rule, checked_rule
from cp_engine.support.notation import number
from cp_engine.tensors import (
    EXACT,
    Array,
    Factors,
    checked_count,
    compose,
    most_aligned,
    residual_norm,
    term_cosines,
    unit_columns,
    unit_scaled,
)
from cp_engine.trace import COLUMNS, Trace

_RISE = 1.01
"""ALS never raises the error, so a rise by this factor means that another fit has begun."""
_ROUNDING, _SAME = 1000, 1e-4
"""Our squared error and TensorLy's may differ by so many units of rounding, and this share of themselves."""


def tensorly_callback(tensor: object, rank: int, rule: Rule) -> Callable[[Any, float], bool]:
    """Return a `callback` with which one of our rules stops TensorLy's `parafac`.

    TensorLy's own test and cap still hold, so give it a tiny `tol`, and a large `n_iter_max`.

    Parameters
    ----------
    tensor : array_like
        The tensor that TensorLy fits, with NaN where its `mask` is zero.
    rank : int
        The rank that TensorLy fits.
    rule : Rule
        Any rule that reads one run.

    Returns
    -------
    callable
        It raises ValueError if the error that TensorLy reports is not that of this tensor.

    Examples
    --------
    >>> from tensorly.decomposition import parafac
    >>> tensor = cp.Random(noise=0.01).tensor()
    >>> callback = cp.tensorly_callback(tensor, 3, cp.Settled())
    >>> weights, factors = parafac(tensor, 3, n_iter_max=6000, tol=1e-30, callback=callback)
    """
    if isinstance(rule, Agreement):
        raise ValueError("Agreement compares several starts, and TensorLy runs one. Give Settled() or Window().")
    return _Callback(tensor, checked_count("rank", rank), checked_rule(rule))


class _Callback:
    def __init__(self, tensor: object, rank: int, rule: Rule) -> None:
        data = observed(tensor)
        self._data, self._rank, self._rule = data, rank, rule
        self._norm = unit_scaled(data.values)[1]
        self._floor = FloorOf(data.values, rank, self._norm)
        self._missing, self._reported = np.isnan(data.given.values), math.nan
        self._table, self._calls = np.empty((len(COLUMNS), 0)), 0
        if note := rule.stop(Trace(*np.ones((len(COLUMNS), 1)), floor_of=self._floor)).note:
            warnings.warn(note, stacklevel=3)

    def __call__(self, fit: Any, reported: float) -> bool:
        """The error is worked out afresh, since TensorLy's loses half of its digits near an exact fit."""
        weights, given = fit
        if hasattr(weights, "factors"):
            raise ValueError(
                "Our rules judge a plain CP fit, and this one has a sparse part too. Leave `sparsity` out."
            )
        if [np.shape(factor) for factor in given] != [(size, self._rank) for size in self._data.given.shape]:
            raise ValueError("TensorLy is fitting another shape or rank than this callback's. Give both the same.")
        sizes, factors = unit_columns(self._data.without_empty_rows([*map(np.asarray, given)]))
        sizes = sizes * np.asarray(weights)
        error = residual_norm(self._data.values, factors, sizes) / self._norm
        self._check(
            float(reported),
            error,
            [*map(np.asarray, given)],
            np.asarray(weights),
            np.abs(sizes).max() / self._norm,
            float(np.finfo(np.asarray(given[0]).dtype).eps),
        )
        condition = np.linalg.cond(term_cosines(factors[:-1], factors[:-1]), 1)
        if self._calls and error > _RISE * self._table[0, self._calls - 1] + EXACT:
            self._calls = 0
        if self._calls == self._table.shape[1]:
            self._table = np.pad(self._table, ((0, 0), (0, self._calls + 1)))
        cosine = most_aligned(term_cosines(factors, factors))
        self._table[:, self._calls] = error, np.abs(sizes).max() / self._norm, cosine, condition
        self._calls += 1
        if self._calls == 1:  # it reports the start too
            return False
        stop = self._rule.stop(Trace(*self._table[:, 1 : self._calls], floor_of=self._floor))
        has_ended = stop.reason is not Reason.BUDGET or stop.sweep == self._rule.cap
        self._calls *= not has_ended
        return has_ended

    def _check(
        self, reported: float, error: float, factors: Factors, weights: Array, largest: float, precision: float
    ) -> None:
        """Raise ValueError unless TensorLy's error is the one that these terms have on this callback's tensor."""
        is_stale, self._reported = reported == self._reported, reported  # on a line-search sweep it repeats the last
        if self._missing.any():  # it divides by the norm of the tensor with its holes filled
            filled = compose(factors, weights / self._norm)[self._missing]
            error /= math.sqrt(1 + filled @ filled)
        rounding = _ROUNDING * precision * max(1.0, largest) ** 2
        if not is_stale and abs(error**2 - reported**2) > rounding + _SAME * error**2:
            raise ValueError(
                f"TensorLy reports an error of {number(reported, 4)}, where this callback's tensor has "
                f"{number(error, 4)}. Give both the same tensor, on the same scale, and put NaN in the callback's "
                "where TensorLy's mask is zero."
            )
