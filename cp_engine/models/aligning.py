"""Put new samples' modes and slices in the order that a model, or one of its steps, knows them in."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cp_engine.inputs.labelled import LabelledTensor, label_numbers, quoted
from cp_engine.inputs.questions import Refusal
from cp_engine.inputs.slices import Slices
from cp_engine.support.notation import shape

_SAME_NUMBER = 1e-6
"""Of a label's size. Single precision keeps seven digits, and an axis that was computed in it loses one more."""


def places_of(new: Sequence[str], model: Sequence[str]) -> list[int]:
    """For each of the model's modes, its place among the new ones. Those whose names do not agree keep their order."""
    by_name = {name.casefold(): place for place, name in enumerate(new) if name not in model}
    named = [new.index(name) if name in new else by_name.pop(name.casefold(), None) for name in model]
    rest = (place for place in range(len(new)) if place not in named)
    return [next(rest) if place is None else place for place in named]


def with_modes_of(new: LabelledTensor, model: Slices, samples: int | None) -> LabelledTensor:
    """Return the new samples with the model's modes, in its order. One sample may come without the mode `samples`."""
    values, modes, labels = np.asarray(new.values, dtype=float), [*new.modes], [*new.labels]
    if values.ndim == len(model.modes) - 1 and samples is not None:
        modes = [name if name != f"mode {place}" else "" for place, name in enumerate(modes, 1)]
        values, modes, labels = (
            values[None],
            [model.modes[samples], *modes],
            [(new.name,) if new.name else None, *labels],
        )
    if values.ndim != len(model.modes):
        raise _other_shape(new, model, samples)
    order = places_of(modes, model.modes)
    return LabelledTensor(values.transpose(order), model.modes, tuple(labels[place] for place in order))


def with_slices_of(new: LabelledTensor, known: Slices, samples: int | None) -> LabelledTensor:
    """Return the new samples with the known slices of every other mode. One that they lack is missing."""
    values = new.values
    for axis, (theirs, ours) in enumerate(zip(new.labels, known.labels)):
        if axis == samples:
            continue
        if theirs and not ours and new.shape[axis] != known.shape[axis]:
            ours = known.slice_labels(axis) if {*theirs} <= {*known.slice_labels(axis)} else None
        if ours and not theirs and new.shape[axis] != known.shape[axis]:  # the model's data had lost some slices
            theirs = new.slice_labels(axis) if {*ours} <= {*new.slice_labels(axis)} else None
        if theirs and ours and theirs != ours:
            places = _matched(theirs, ours, known.modes[axis])
            values = np.where(
                np.expand_dims(places < 0, [m for m in range(values.ndim) if m != axis]),
                np.nan,
                values.take(places, axis),
            )
        elif values.shape[axis] != known.shape[axis]:
            raise _other_shape(new, known, samples)
    labels = tuple(new.labels[axis] if axis == samples else known.slice_labels(axis) for axis in range(values.ndim))
    return replace(new, values=values, labels=labels)


def _matched(theirs: Sequence[str], ours: Sequence[str], mode: str) -> np.ndarray:
    """Return the place of each of our labels among theirs, or -1. If each side has some of its own, refuse."""
    by_text = {label: place for place, label in enumerate(theirs)}
    if len(by_text) < len(theirs) or len({*ours}) < len(ours):
        raise Refusal(f"Some slices of {mode} share a label, so they cannot be matched. Keep the model's order.")
    places = np.array([by_text.get(label, -1) for label in ours])
    their_numbers, our_numbers = label_numbers(theirs), label_numbers(ours)
    if their_numbers is not None and our_numbers is not None:
        places = np.where(places < 0, _by_value(their_numbers, our_numbers), places)
    lacking = [label for label, place in zip(ours, places) if place < 0]
    strangers = [theirs[place] for place in np.setdiff1d(np.arange(len(theirs)), places)]
    if lacking and strangers:
        raise Refusal(
            f"In {mode}, the new samples lack {quoted(lacking)}, and have {quoted(strangers)}. "
            "Give them the model's labels."
        )
    return places


def _by_value(theirs: np.ndarray, ours: np.ndarray) -> np.ndarray:
    """A match must be far nearer than two of our labels are to each other, as time stamps of ten digits can be."""
    order = np.argsort(theirs)
    nearest = order[np.searchsorted((theirs[order][1:] + theirs[order][:-1]) / 2, ours)]
    spacing = np.diff(np.sort(ours)).min(initial=np.inf)
    allowed = min(_SAME_NUMBER * np.abs(ours).max(), spacing / 4)
    return np.where(np.abs(theirs[nearest] - ours) <= allowed, nearest, -1)


def _other_shape(new: LabelledTensor, known: Slices, samples: int | None) -> Refusal:
    needed = "×".join("any" if axis == samples else str(size) for axis, size in enumerate(known.shape))
    if samples is None:
        return Refusal(f"The fit is {needed} and the tensor {shape(new.shape)}. Give the one that was fitted.")
    return Refusal(f"The new samples are {shape(new.shape)}, and the model needs {needed}.")
