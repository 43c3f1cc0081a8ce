"""New samples' loadings under a finished model."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from cp_engine.constraints import Modes, constraint_of
from cp_engine.inputs.conversion import as_labelled
from cp_engine.inputs.labelled import LabelledTensor
from cp_engine.inputs.questions import Answer, Question, Refusal
from cp_engine.models.least_squares import solve
from cp_engine.models.model import Model, Unstated
from cp_engine.models.projection import Projection
from cp_engine.models.seeing import as_the_model_sees, named_after
from cp_engine.preparing.steps import PREPARED
from cp_engine.support.convergence import warn
from cp_engine.tensors import terms_of

_CONSTRAINTS = (
    Answer("Hold the loadings non-negative", "nonnegative", True),
    Answer("Allow negative ones", "nonnegative", False),
)


def project(
    fit: Any,
    new_samples: object,
    mode: int | str = 0,
    nonnegative: Modes | None = None,
    prepared: bool = False,
    label_order: str | None = None,
) -> Projection:
    """Return the loadings of new samples under a finished model, whose other factors are held.

    Parameters
    ----------
    fit : Model
        From `fit`, `diagnose` or `load`. Another library's weights and factors will do, but they bring no steps.
    new_samples : array_like
        As they were measured. The model's steps are taken on them, with the old samples' means and sizes. Steps that
        they carry from `prepare` are not taken twice. Modes and slices are matched by name, and numbers by value.
        Missing entries are left out. One sample may come without its mode.
    mode : int or str, default 0
        The model's mode that holds the samples.
    nonnegative : bool or list of modes, optional
        In place of the model's own constraint.
    prepared : bool, default False
        Whether the samples have been through the model's steps already.
    label_order : {"sorted", "given"}, optional
        For a file from an early release, which holds no labels: the order in which it has those that are words.

    Returns
    -------
    Projection
        An array with a row for each sample, on the scale of `fit.factors[mode]`.
        Its `standard_errors` tell how sure each loading is, and `errors` and `is_unlike` how well each sample is
        fitted. A loading that a sample's entries do not determine is NaN.

    Examples
    --------
    The old samples get their own loadings back.

    >>> data = cp.Peaks().tensor()
    >>> model = cp.fit(cp.prepare(data, cp.Centre(0)), 3)
    >>> np.allclose(cp.project(model, data[:2]), model.factors[0][:2])
    True
    """
    new = as_labelled(new_samples)
    model = named_after(_as_model(fit), new.modes)
    axis = model.slices.axis(mode)
    see = partial(
        as_the_model_sees, new, model, is_prepared=prepared or not isinstance(fit, Model), label_order=label_order
    )
    seen = _along(axis, see, model)
    held = constraint_of(model.nonnegative if nonnegative is None else nonnegative, model.slices).modes
    solution = solve(model, seen.values, axis, axis in held)
    may_have_been_held = Unstated.CONSTRAINT in model.unstated and not (model.factors[axis] < 0).any()
    if nonnegative is None and may_have_been_held and (solution.loadings < 0).any():
        raise Question(f"The model's file does not say whether {seen.modes[axis]} was held non-negative.", _CONSTRAINTS)
    found = solution.loadings.view(Projection)
    found.mode, found.labels = seen.modes[axis], seen.slice_labels(axis)
    found.standard_errors, found.errors, found.residuals = solution[1:]
    found.old, found.warnings = model.misses[axis] if model.misses else None, model.warnings
    warn(model.warnings)
    return found


def _along(axis: int, see: Callable[..., LabelledTensor], model: Model) -> LabelledTensor:
    """Return the samples as the model sees them. If they would only match along another mode, say so."""
    try:
        return see(axis)
    except Question:
        raise
    except Refusal as refusal:
        if _matches(partial(see, axis, is_prepared=True)):
            raise Question(f"{refusal} They may have been through its steps already.", [PREPARED]) from None
        names = [name for other, name in enumerate(model.slices.modes) if _matches(partial(see, other))]
        answers = [Answer(f"Take the slices of {name} as the samples", "mode", name) for name in names]
        if answers:
            raise Question(f"{refusal} The samples may lie in another mode.", answers) from None
        raise


def _matches(see: Callable[[], LabelledTensor]) -> bool:
    with suppress(Refusal):
        return see().values.size > 0
    return False


def _as_model(fit: Any) -> Model:
    if isinstance(fit, Model):
        return fit
    try:
        weights, factors = terms_of(fit)
        return Model(weights * np.ones(factors[0].shape[1]), factors)
    except (TypeError, ValueError, KeyError, IndexError):
        raise Refusal(
            "This is not a fit. Give one, such as a diagnosis or choice.evidence[rank], or its factors."
        ) from None
