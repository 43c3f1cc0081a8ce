"""Where a fit misses the data, and which slices pull it most."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from cp_engine.inputs.conversion import as_labelled
from cp_engine.inputs.labelled import LabelledTensor
from cp_engine.inputs.questions import Question, Refusal
from cp_engine.models.model import Model
from cp_engine.models.seeing import as_the_model_sees
from cp_engine.preparing.steps import PREPARED
from cp_engine.support.notation import number, percent
from cp_engine.support.summaries import Rows, Summarised
from cp_engine.tensors import EXACT, TINY, Array, compose

_LISTED = 5


@dataclass(frozen=True, eq=False, repr=False)
class Outliers(Summarised):
    """Two values for each slice of one mode. One that is high in both has bent the fit, and is still missed by it.

    Attributes
    ----------
    mode : str
        The mode's name.
    labels : tuple of str
        The slices' labels.
    leverage : ndarray
        From 0 to 1: how much of a term the slice has to itself. They add up to the rank.
    residual : ndarray
        The slice's share of the squared residual.

    Examples
    --------
    >>> data = cp.Peaks(noise=0.01).tensor()
    >>> round(float(cp.outliers(data, cp.fit(data, 3)).leverage.sum()), 6)
    3.0
    """

    mode: str
    labels: tuple[str, ...]
    leverage: Array
    residual: Array

    @property
    def is_too_few(self) -> bool:
        """With no more slices than terms, each has a whole term to itself, and leverage says nothing."""
        return bool(np.allclose(self.leverage, 1))

    @property
    def explanation(self) -> str:
        if not self.is_too_few:
            return f"The slices of {self.mode} that stand out most."
        return f"There are no more slices of {self.mode} than terms, so every leverage is 1. Only the residual tells."

    @property
    def order(self) -> list[int]:
        """The slices' places, from the one that stands furthest above the mean in either measure."""
        standing = np.fmax(*(values / (np.nanmean(values) + TINY) for values in (self.leverage, self.residual)))
        return np.argsort(-(self.residual if self.is_too_few else standing), kind="stable").tolist()

    def summary(self) -> tuple[str, Rows]:
        rows = [[self.labels[at], number(self.leverage[at]), percent(self.residual[at])] for at in self.order[:_LISTED]]
        return self.explanation, [[self.mode, "leverage", "residual"], *rows]


def residual(tensor: object, fit: Model, prepared: bool = False) -> LabelledTensor:
    """Return the data less the fit.

    Parameters
    ----------
    tensor : array_like or LabelledTensor
        The data that was fitted, raw or prepared, in any order. It is read as `project` reads it.
    fit : Model
        A fit to that tensor.
    prepared : bool, default False
        Whether a plain array has been through the fit's steps already.

    Returns
    -------
    LabelledTensor
        What the fit leaves over, in the fit's order and prepared units. NaN where the fit left an entry out.

    Examples
    --------
    >>> data = cp.Peaks().tensor()
    >>> np.allclose(cp.residual(data, cp.fit(data, 3)).values, 0)
    True
    """
    if not isinstance(fit, Model):
        raise ValueError(f"A {type(fit).__name__} is not one fit. Give a fit, a diagnosis, or `choice.evidence[rank]`.")
    given = as_labelled(tensor)
    left = _left_over(given, fit, prepared)
    may_be_prepared = not (prepared or given.steps) and any(learned.step.changes_values for learned in fit.steps)
    if may_be_prepared and fit.misses and given.shape == left.shape and not _is_as_fitted(left, fit):
        with suppress(Refusal):
            prepared = _is_as_fitted(_left_over(given, fit, True), fit)
        if prepared:
            raise Question("The fit matches this data only if its steps are not taken on it again.", [PREPARED])
    return left


def _left_over(given: LabelledTensor, fit: Model, is_prepared: bool) -> LabelledTensor:
    seen = as_the_model_sees(given, fit, is_prepared=is_prepared)
    values = compose(fit.factors, fit.weights)
    return replace(seen, values=np.subtract(seen.values, values, out=values), steps=())


def _is_as_fitted(left: LabelledTensor, fit: Model) -> bool:
    """Whether this residual is no larger than that of the worst slice of the fit's own data."""
    scale = fit.weights.max() + TINY  # squares may overflow
    return bool(np.sqrt(np.nanmean((left.values / scale) ** 2)) <= fit.misses[0].largest_residual / scale + EXACT)


def outliers(tensor: object, fit: Model, mode: int | str = 0, prepared: bool = False) -> Outliers:
    """Find the slices that bend a fit, or that it misses.

    Parameters
    ----------
    tensor : array_like or LabelledTensor
        The data that was fitted, raw or prepared, in any order. It is read as `project` reads it.
    fit : Model
        A fit to that tensor, such as a diagnosis.
    mode : int or str, default 0
        The mode whose slices are judged.
    prepared : bool, default False
        Whether a plain array has been through the fit's steps already.

    Returns
    -------
    Outliers
        Each slice's leverage, and its share of the residual.

    Examples
    --------
    >>> data = cp.Peaks(noise=0.01).tensor()
    >>> model = cp.fit(data, 3)
    >>> data[4] += 0.1
    >>> int(cp.outliers(data, model).residual.argmax())
    4
    """
    left = residual(tensor, fit, prepared)
    axis, squares = left.axis(mode), left.values
    squares /= fit.weights.max() + TINY  # squares may overflow
    shares = np.nansum(np.square(squares, out=squares), axis=tuple(m for m in range(squares.ndim) if m != axis))
    loadings = np.nan_to_num(fit.factors[axis])
    leverage = np.einsum("ir,ri->i", loadings, np.linalg.pinv(loadings))
    return Outliers(left.modes[axis], left.slice_labels(axis), leverage, shares / (shares.sum() + TINY))
