"""The part of a tensor that a fit can be made to: all but its wholly missing slices."""

from dataclasses import dataclass

import numpy as np

from cp_engine.inputs.conversion import as_labelled
from cp_engine.inputs.labelled import LabelledTensor, quoted
from cp_engine.inputs.questions import Refusal
from cp_engine.tensors import Array, Factors


@dataclass(frozen=True, eq=False)
class Observed:
    given: LabelledTensor
    values: Array
    kept: dict[int, np.ndarray]
    """For each mode that lost slices, the places of the others."""
    notes: tuple[str, ...]

    def without_empty_rows(self, factors: Factors) -> Factors:
        return [factor[self.kept.get(axis, slice(None))] for axis, factor in enumerate(factors)]

    def with_empty_rows(self, factors: Factors) -> Factors:
        """A row for each slice that was given, so that rows and labels line up. Nothing determines the empty ones."""
        placed = list(factors)
        for axis, places in self.kept.items():
            placed[axis] = np.full((self.given.shape[axis], factors[axis].shape[1]), np.nan)
            placed[axis][places] = factors[axis]
        return placed

    def entry_name(self, entry: tuple[int, ...]) -> str:
        """By its place in the tensor as it was given, counting from 0, and by its labels if it has any."""
        labels = ", ".join(label[:40] for label in self.entry_labels(entry))
        return f"{self._places(entry)} ({labels})" if any(self.given.labels) else str(self._places(entry))

    def entry_labels(self, entry: tuple[int, ...]) -> tuple[str, ...]:
        return tuple(self.given.label(axis, at) for axis, at in enumerate(self._places(entry)))

    def _places(self, entry: tuple[int, ...]) -> list[int]:
        return [int(self.kept[axis][at]) if axis in self.kept else at for axis, at in enumerate(entry)]


def observed(tensor: object) -> Observed:
    """Return the part that can be fitted, or raise ValueError with the reason why there is none."""
    given = as_labelled(tensor)
    values = np.ascontiguousarray(given.values, dtype=np.float64)
    check_shape(given)
    check_finite(given)
    kept, notes = _filled_slices(given)
    if not (np.nanmax(values) or np.nanmin(values)):
        raise Refusal("Every entry is zero, so there is nothing to fit. Check that the right array was given.")
    for axis, places in kept.items():
        values = values.take(places, axis)
    return Observed(given, values, kept, notes)


def check_shape(tensor: LabelledTensor) -> None:
    if tensor.values.ndim < 2:
        kind = "a vector" if tensor.values.ndim else "a single number"
        raise Refusal(f"This is {kind}. A CP fit needs two modes or more, so reshape it.")
    if not tensor.values.size:
        raise Refusal(f"The tensor is empty: its shape is {tensor.shape}. Give every mode an entry.")


def check_finite(tensor: LabelledTensor) -> None:
    if (infinite := np.isinf(tensor.values)).any():
        where = tuple(int(i) for i in np.unravel_index(infinite.argmax(), tensor.shape))
        raise Refusal(
            f"Entry {where} (counted from 0) is infinite. Mend it, or begin with the step that marks a value as "
            "missing, and give it the value inf."
        )


def without_empty_slices(tensor: LabelledTensor) -> LabelledTensor:
    kept, notes = _filled_slices(tensor)
    for axis, places in kept.items():
        tensor = tensor.taken(axis, places)
    return tensor.noted(*notes)


def _filled_slices(tensor: LabelledTensor) -> tuple[dict[int, np.ndarray], tuple[str, ...]]:
    missing, kept, notes = np.isnan(tensor.values), {}, []
    if missing.all():
        raise Refusal("Every entry is missing, so there is nothing to fit. Check that the right array was given.")
    for axis in range(missing.ndim) if missing.any() else ():
        if (empty := missing.all(axis=tuple(m for m in range(missing.ndim) if m != axis))).any():
            kept[axis] = np.flatnonzero(~empty)
            labels = [tensor.label(axis, place) for place in np.flatnonzero(empty).tolist()]
            which = "Slice {} of {} is" if len(labels) == 1 else "Slices {} of {} are"
            notes.append(f"{which.format(quoted(labels), tensor.modes[axis])} wholly missing, and left out.")
    return kept, tuple(notes)
