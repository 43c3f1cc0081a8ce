"""New samples' loadings, with how well the model fits each of them."""

from copy import deepcopy
from typing import Any

import numpy as np

from cp_engine.inputs.labelled import quoted
from cp_engine.models.contents import term_names
from cp_engine.models.misses import Misses
from cp_engine.support.notation import number, percent
from cp_engine.support.summaries import Summary
from cp_engine.tensors import ROUNDED, Array

_FAR_WORSE = 2
"""Times the largest residual of an old sample. New ones are fitted a little worse, since no term bent to them."""
_MOST_ROWS = 20


class Projection(np.ndarray):
    """The loadings as an array, with a row for each new sample. Whatever is computed from it is a plain array.

    Attributes
    ----------
    mode, labels
        The name of the mode that holds the samples, and the label of each.
    standard_errors : ndarray
        One for each loading, from the scatter of the sample's own entries about its fit. The model counts as exact.
    errors : ndarray
        The norm of each sample's residual over its own norm. Near 1, the model explains nothing of it.
    residuals : ndarray
        The root mean square of each sample's residual, in the units of the prepared data.
    old : Misses or None
        The `median_error`, `largest_error` and `largest_residual` of the samples that the model was fitted to.
    warnings : tuple of str
        Those of the model, such as that its terms diverge.

    Examples
    --------
    >>> data = cp.Peaks(noise=0.01).tensor()
    >>> noise = np.random.default_rng(0).normal(0, data.std(), data[:1].shape)
    >>> cp.project(cp.fit(data, 3), np.vstack([data[5:7], noise])).is_unlike.tolist()
    [False, False, True]
    """

    mode: str
    labels: tuple[str, ...] = ()
    standard_errors: Array
    errors: Array
    residuals: Array
    old: Misses | None
    warnings: tuple[str, ...] = ()

    @property
    def is_unlike(self) -> np.ndarray:
        """For each sample, whether it is fitted far worse than any old one. Its loadings then mean little."""
        if self.old is None:
            return np.full(len(self), False)
        is_worse = self.residuals > _FAR_WORSE * self.old.largest_residual
        return is_worse & (self.errors > max(self.old.median_error, ROUNDED))

    @property
    def explanation(self) -> str:
        return " ".join([*self.warnings, self._fit_in_words()])

    def _fit_in_words(self) -> str:
        known = self.errors[~np.isnan(self.errors)]
        if not len(known):
            return "No new sample has entries enough to tell the terms apart."
        median, largest = percent(np.median(known)), percent(known.max())
        words = f"The new samples have a median error of {median}, and at most {largest}."
        if self.old:
            median, largest = percent(self.old.median_error), percent(self.old.largest_error)
            words += f" The old ones had {median}, and at most {largest}."
        if unlike := [label for label, flag in zip(self.labels, self.is_unlike) if flag]:
            words += f" The model fits {quoted(unlike)} far worse than any old sample, so do not trust those loadings."
        if unknown := [label for label, row in zip(self.labels, np.isnan(self)) if row.any()]:
            words += f" The entries of {quoted(unknown)} do not determine every loading, so those are left empty."
        return words

    def __repr__(self) -> str:
        if not self.labels:  # a view of it, such as its transpose
            return repr(np.asarray(self))
        shown = zip(self.labels[:_MOST_ROWS], self.tolist(), self.standard_errors.tolist(), self.errors)
        rows = [
            [label, *map(_with_error, loadings, deviations), "–" if np.isnan(error) else percent(error)]
            for label, loadings, deviations, error in shown
        ]
        return repr(Summary(self.explanation, [[self.mode, *term_names(self.shape[1]), "error"], *rows]))

    def __str__(self) -> str:
        return repr(self)

    def copy(self, order: Any = "C") -> "Projection":
        return _rebuilt(np.array(self, order=order), deepcopy(vars(self)))

    def __copy__(self) -> "Projection":
        return self.copy()

    def __deepcopy__(self, memo: object) -> "Projection":
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (np.asarray(self), vars(self))

    def __getitem__(self, key: Any) -> Any:
        return np.asarray(self)[key]

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else np.asarray(array)


def _rebuilt(loadings: Array, attributes: dict[str, Any]) -> Projection:
    found = loadings.view(Projection)
    vars(found).update(attributes)
    return found


def _with_error(loading: float, deviation: float) -> str:
    if np.isnan(loading):
        return "unknown"
    return number(loading, 4) if np.isnan(deviation) else f"{number(loading, 4)} ± {number(deviation, 2)}"
