"""A step changes a tensor, and learns from it what is needed to change new samples in the same way."""

import math
from base64 import b64encode
from dataclasses import MISSING, dataclass, field, fields
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from cp_engine.inputs.labelled import LabelledTensor
from cp_engine.inputs.questions import Answer, Refusal
from cp_engine.inputs.slices import Slices
from cp_engine.support.labels import class_words
from cp_engine.tensors import Array

Mode = int | str
"""A number from 0, or a name."""
PREPARED = Answer("Take the samples as they are", "prepared", True)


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

    def reapply(self, learned: "LearnedStep", new: LabelledTensor, samples: int | None) -> LabelledTensor:
        """Take the step on new samples, which lie along the mode `samples`. Their other modes are as it knows them.

        With None, they are the samples that it was learned from.
        """
        return self.apply(new)

    def takes_own_numbers(self, new: LabelledTensor, samples: int) -> bool:
        """Whether each new sample gets a mean or a size of its own, which is taken over all its entries."""
        return False

    def undo(self, learned: "LearnedStep", tensor: LabelledTensor) -> LabelledTensor:
        """Return the values as they were before this step was taken on them. What was left out stays out."""
        if self.changes_values:
            raise Refusal(f"The step “{self}” cannot be undone. Give the samples as they were measured.")
        return tensor

    def __str__(self) -> str:
        return class_words(type(self)).capitalize()

    def __repr__(self) -> str:
        values = [(each, getattr(self, each.name)) for each in fields(self)]  # type: ignore[arg-type]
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
    empty: dict[int, bytes] | None = field(default_factory=dict)
    """For each mode, the places at which none of its slices had a value, as packed bits. A mode with none is left out.
    None if it comes from a file that did not record them."""

    @classmethod
    def with_numbers(cls, step: Step, tensor: LabelledTensor, numbers: Array) -> "LearnedStep":
        """Return a step that took these means or sizes from the entries which this tensor has."""
        missing = np.isnan(tensor.values)
        places = {axis: missing.all(axis) for axis in range(missing.ndim)} if missing.any() else {}
        empty = {axis: np.packbits(flags).tobytes() for axis, flags in places.items() if flags.any()}
        return cls(step, tensor.slices, numbers, empty)

    def empty_places(self, samples: int | None) -> np.ndarray | None:
        """Return where no old sample had a value, shaped to broadcast. None if there is no such place."""
        if not self.empty or not self.before or samples not in self.empty:
            return None
        shape = [1 if axis == samples else size for axis, size in enumerate(self.before.shape)]
        return np.unpackbits(np.frombuffer(self.empty[samples], np.uint8), count=math.prod(shape)).reshape(shape) > 0

    def record(self) -> dict[str, Any]:
        """Return what a model's file holds of it."""
        with np.printoptions(legacy="1.25"):  # which prints np.int64(2) as 2
            python = repr(self.step)
        return {
            "step": python,
            "before": self.before and vars(self.before),
            "numbers": None if self.numbers is None else self.numbers.tolist(),
            "empty": self.empty and {axis: b64encode(bits).decode() for axis, bits in self.empty.items()},
        }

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
