"""A step changes a tensor, and learns from it what is needed to change new samples in the same way."""

from dataclasses import MISSING, dataclass, fields
from numbers import Real
from typing import ClassVar

import numpy as np

from cp_engine.inputs.labelled import LabelledTensor
from cp_engine.inputs.questions import Refusal
from cp_engine.inputs.slices import Slices
from cp_engine.support.labels import class_words
from cp_engine.tensors import Array

Mode = int | str
"""A number from 0, or a name."""


class Step:
    """One step of preparation. It is a value, and its `repr` is the Python that makes it.

    A step of your own needs `apply` and `described`. Declare it as a dataclass with `repr=False`.

    Examples
    --------
    >>> cp.Centre("sample"), str(cp.Centre("sample"))
    (Centre('sample'), 'Centre across sample')
    """

    changes_values: ClassVar[bool] = True
    """False for a step that only leaves entries or slices out."""

    def apply(self, tensor: LabelledTensor) -> LabelledTensor:
        """Return the changed tensor, or raise ValueError if the step cannot be taken on it."""
        raise NotImplementedError

    def described(self, tensor: LabelledTensor) -> str:
        """Say what it does to this tensor, in a sentence with no full stop."""
        raise NotImplementedError

    def learn(self, tensor: LabelledTensor) -> "LearnedStep":
        """Return this step with what it takes from this tensor, such as its means."""
        return LearnedStep(self, tensor.slices)

    def reapply(self, learned: "LearnedStep", new: LabelledTensor, samples: int) -> LabelledTensor:
        """Take the step on new samples, which lie along the mode `samples`. Their other modes are as it knows them."""
        return self.apply(new)

    def undo(self, learned: "LearnedStep", tensor: LabelledTensor) -> LabelledTensor:
        """Return the values as they were before this step was taken on them. What was left out stays out."""
        if self.changes_values:
            raise Refusal(f"The step “{self}” cannot be undone. Give the samples as they were measured.")
        return tensor

    def __str__(self) -> str:
        return class_words(type(self)).capitalize()

    def __repr__(self) -> str:
        values = [(field, getattr(self, field.name)) for field in fields(self)]  # type: ignore[arg-type]
        named = (
            f"{f.name}={value!r}" if f.default is not MISSING else repr(value)
            for f, value in values
            if value != f.default
        )
        return f"{type(self).__name__}({', '.join(named)})"


@dataclass(frozen=True, eq=False)
class LearnedStep:
    """A step that was taken, with what it learned from the tensor."""

    step: Step
    before: Slices | None
    """The tensor's slices before the step. None if it comes from a file that did not record them."""
    numbers: Array | None = None
    """Its means or sizes, shaped to broadcast against that tensor; or the values of the entries that it marked."""

    def __repr__(self) -> str:
        return repr(self.step)

    def has_numbers_of(self, other: "LearnedStep") -> bool:
        return self.numbers is not None and other.numbers is not None and np.array_equal(self.numbers, other.numbers)

    def numbers_for(self, tensor: LabelledTensor) -> Array:
        """Return the means or sizes for those slices that this tensor still has."""
        if self.numbers is None or self.before is None:
            raise Refusal(
                f"The model's file does not hold the numbers that the step “{self.step}” took from the old samples. "
                "Fit and save it again, or prepare the new samples yourself and say that they are prepared."
            )
        numbers = self.numbers
        for axis, size in enumerate(numbers.shape):
            if size > 1 and size != tensor.shape[axis]:
                places = {label: place for place, label in enumerate(self.before.slice_labels(axis))}
                numbers = numbers.take([places[label] for label in tensor.slice_labels(axis)], axis)
        return numbers


def mode_words(mode: Mode) -> str:
    """Name a mode as the pages do, which count from 1."""
    return mode if isinstance(mode, str) else f"mode {mode + 1}"


def finite(name: str, value: object) -> float:
    if not isinstance(value, Real) or not np.isfinite(float(value)):
        raise Refusal(f"{name} is {value!r}. Give a number.")
    return float(value)
