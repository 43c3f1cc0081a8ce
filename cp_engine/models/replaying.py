"""Take a model's steps on data, with the means and sizes that they learned."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cp_engine.inputs.labelled import LabelledTensor
from cp_engine.inputs.observed import check_finite
from cp_engine.models.aligning import with_slices_of
from cp_engine.models.least_squares import solve
from cp_engine.models.model import Model
from cp_engine.preparing.steps import LearnedStep
from cp_engine.tensors import Array, compose, unfold

_MOST_ROUNDS, _SETTLED = 200, 1e-9
"""Of filling a sample's holes. Each round leaves about the share of the last one's change that the holes make up."""
_ROUNDING = 1e-12


def replayed(steps: Sequence[LearnedStep], data: LabelledTensor, model: Model, samples: int | None) -> LabelledTensor:
    """Return the data after these steps, with the model's slices. It must have the model's modes already."""
    for place, learned in enumerate(steps):
        data = _ready_for(learned, data, samples)
        if samples is not None and learned.numbers is not None and learned.step.takes_own_numbers(data, samples):
            return _with_own_numbers(steps[place:], data, model, samples)
        data = learned.step.reapply(learned, data, samples)
    return with_slices_of(data, model.slices, samples)


def _ready_for(learned: LearnedStep, data: LabelledTensor, samples: int | None) -> LabelledTensor:
    """Give it the slices that the step knows, and leave out the places from which the step learned nothing."""
    if learned.before:
        data = with_slices_of(data, learned.before, samples)
    if learned.step.changes_values:
        check_finite(data)
    empty = learned.empty_places(samples)
    return data if empty is None else replace(data, values=np.where(empty, np.nan, data.values))


def _with_own_numbers(steps: Sequence[LearnedStep], data: LabelledTensor, model: Model, samples: int) -> LabelledTensor:
    """The first step takes each sample's own mean or size, which holes would change. So the model fills those first."""
    first, prepared = steps[0], _taken(steps, data, model, samples)[0]
    empty = first.empty_places(samples)
    holes = np.isnan(data.values) if empty is None else np.isnan(data.values) & ~empty
    if not holes.any():
        return prepared
    is_holed = unfold(holes, samples).any(axis=1)
    if model.missing:
        is_holed &= ~_are_old(first, data, samples)
    values = prepared.values.copy()
    by_sample = np.moveaxis(values, samples, 0)
    if first.empty is None:  # a file of version 3 does not say which places the old samples lacked, only how many
        old_holes = np.ceil(model.missing / len(model.factors[samples]))
        by_sample[is_holed & (unfold(np.isnan(values), samples).sum(axis=1) > old_holes)] = np.nan
    elif len(rows := np.flatnonzero(is_holed)):
        filled = _filled(steps, data.taken(samples, rows), np.isnan(values.take(rows, samples)), model, samples)
        by_sample[rows] = np.moveaxis(filled, samples, 0)
    return replace(prepared, values=values)


def _are_old(learned: LearnedStep, data: LabelledTensor, samples: int) -> np.ndarray:
    """Whether each sample gives the very numbers that an old one did. It was then fitted as it is, holes and all."""
    old, new = (unfold(np.asarray(each.numbers), samples) for each in (learned, learned.step.learn(data)))
    blend = np.random.default_rng(0).random(old.shape[1])  # so that other numbers hardly ever give the same sum
    old, new = np.sort(np.abs(old @ blend)), np.abs(new @ blend)
    return np.searchsorted(old, new * (1 - _ROUNDING)) < np.searchsorted(old, new * (1 + _ROUNDING))


def _filled(
    steps: Sequence[LearnedStep], data: LabelledTensor, lacking: np.ndarray, model: Model, samples: int
) -> Array:
    """Return the prepared values of samples whose holes hold what the model expects. NaN where that is not known."""
    current, values, is_moving = data, None, np.array(True)
    for _ in range(_MOST_ROUNDS):
        before = values
        prepared, inputs = _taken(steps, current, model, samples)
        values = np.where(lacking, np.nan, prepared.values)
        loadings = solve(model, values, samples, samples in model.nonnegative).loadings
        if before is not None:
            change, size = (np.fmax.reduce(np.abs(unfold(each, samples)), 1) for each in (values - before, values))
            if not (is_moving := change > _SETTLED * size).any():
                break
        factors = [loadings if mode == samples else factor for mode, factor in enumerate(model.factors)]
        expected = replace(prepared, values=compose(factors, model.weights))
        for learned, given in zip(steps[::-1], inputs[::-1]):
            used = learned.step.learn(given) if learned.step.takes_own_numbers(given, samples) else learned
            expected = learned.step.undo(used, with_slices_of(expected, given.slices, samples))
        current = replace(data, values=np.where(np.isnan(data.values), expected.values, data.values))
        current = _ready_for(steps[0], current, samples)
    assert values is not None
    np.moveaxis(values, samples, 0)[is_moving | np.isnan(loadings).any(axis=1)] = np.nan
    return values


def _taken(
    steps: Sequence[LearnedStep], data: LabelledTensor, model: Model, samples: int
) -> tuple[LabelledTensor, list[LabelledTensor]]:
    """Return the data after the steps, and as each of them found it."""
    inputs = []
    for learned in steps:
        inputs.append(_ready_for(learned, data, samples))
        data = learned.step.reapply(learned, inputs[-1], samples)
    return with_slices_of(data, model.slices, samples), inputs
