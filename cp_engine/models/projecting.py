"""New samples' loadings under a finished model."""

from dataclasses import replace
from typing import Any

import numpy as np

from cp_engine.constraints import Modes, constraint_of
from cp_engine.inputs.conversion import as_labelled
from cp_engine.inputs.questions import Answer, Question, Refusal
from cp_engine.models.model import Model, Unstated
from cp_engine.models.projection import Projection
from cp_engine.models.replaying import as_the_model_saw
from cp_engine.tensors import BLOCK_ENTRIES, TINY, Array, khatri_rao, terms_of, unfold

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
        Its `errors` and `is_unlike` tell how well each is fitted.
        A sample with too few entries to tell the terms apart gets NaN, and so does a term that is zero on all of them.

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
    new = as_the_model_saw(new, model, axis, prepared or not isinstance(fit, Model), label_order)
    scale = np.abs(model.weights).max() + TINY  # squares of 10¹⁶⁰ would overflow
    samples = unfold(new.values, axis) / scale
    design = khatri_rao(model.factors[:axis] + model.factors[axis + 1 :]) * (model.weights / scale)
    held = constraint_of(model.nonnegative if nonnegative is None else nonnegative, model.slices).modes
    loadings, errors, residuals = _fitted(design, samples, axis in held)
    may_have_been_held = Unstated.CONSTRAINT in model.unstated and not (model.factors[axis] < 0).any()
    if nonnegative is None and may_have_been_held and (loadings < 0).any():
        raise Question(f"The model's file does not say whether {new.modes[axis]} was held non-negative.", _CONSTRAINTS)
    found = loadings.view(Projection)
    found.mode, found.labels = new.modes[axis], new.slice_labels(axis)
    found.errors, found.residuals = errors, residuals * scale
    found.old = model.misses[axis] if model.misses else None
    return found


def named_after(model: Model, modes: tuple[str, ...]) -> Model:
    """Where a model names no modes, the new samples' names stand, in their order."""
    return replace(model, modes=modes) if not model.modes and len(modes) == len(model.factors) else model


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


def _fitted(design: Array, samples: Array, is_held: bool) -> tuple[Array, Array, Array]:
    """Return each sample's loadings, error and residual. Samples that lack the same entries are solved together."""
    seen, rows = ~np.isnan(samples) & ~np.isnan(design).any(axis=1), dict[bytes, list[int]]()
    for row, pattern in enumerate(np.packbits(seen, axis=1)):
        rows.setdefault(pattern.tobytes(), []).append(row)
    loadings, is_alive = np.empty((len(samples), design.shape[1])), np.nan_to_num(design).any(axis=0)
    errors, residuals = np.full((2, len(samples)), np.nan)
    for alike in rows.values():
        known = seen[alike[0]]
        is_whole = len(rows) == 1 and known.all()  # then nothing need be gathered, which would take most of the time
        shown, values = (design, samples) if is_whole else (design[known], samples[alike].compress(known, axis=1))
        loadings[alike] = _solved(shown, values, is_held)
        if known.any():
            sizes = np.sqrt(np.vecdot(values, values))
            left = _residual_norms(values, loadings[alike], shown)
            errors[alike], residuals[alike] = left / (sizes + TINY), left / np.sqrt(known.sum())
        loadings[np.ix_(alike, np.flatnonzero(is_alive & ~shown.any(axis=0)).tolist())] = np.nan
    return loadings, errors, residuals


def _residual_norms(samples: Array, loadings: Array, design: Array) -> Array:
    """A few samples are taken at a time, so that their residuals stay in the processor's cache."""
    step = max(1, BLOCK_ENTRIES // len(design))
    blocks = (samples[at : at + step] - loadings[at : at + step] @ design.T for at in range(0, len(samples), step))
    return np.sqrt(np.concatenate([np.vecdot(block, block) for block in blocks]))


def _solved(design: Array, samples: Array, is_held: bool) -> Array:
    """A term that has vanished gets zero."""
    from scipy.optimize import nnls  # which takes a third of a second to load

    norms, loadings = np.linalg.norm(design, axis=0), np.zeros((len(samples), design.shape[1]))
    basis, triangle = np.linalg.qr(design[:, norms > 0] / norms[norms > 0])
    if not triangle.size or np.linalg.matrix_rank(triangle) < triangle.shape[1]:
        return loadings * np.nan
    sides = samples @ basis
    solved = np.array([nnls(triangle, side)[0] for side in sides]) if is_held else np.linalg.solve(triangle, sides.T).T
    loadings[:, norms > 0] = solved / norms[norms > 0]
    return loadings
