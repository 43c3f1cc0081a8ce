"""Steps that change the values."""

from dataclasses import dataclass, replace

import numpy as np

from cp_engine.inputs.labelled import LabelledTensor
from cp_engine.inputs.questions import Refusal
from cp_engine.preparing.steps import LearnedStep, Mode, Step, finite, mode_words
from cp_engine.support.notation import counted, number
from cp_engine.tensors import TINY, Array

_ROUNDING = 1e-13
"""What centring leaves of equal values, as a share of them. Scaling must not blow that up into data."""


@dataclass(frozen=True, repr=False)
class Centre(Step):
    """Subtract the mean over a mode's slices from each of them. A CP model of the data stays one.

    Parameters
    ----------
    mode : int or str
        A number from 0, or a name. If it holds the samples, new ones are centred on the old ones' mean.

    Examples
    --------
    >>> cp.prepare([[1.0, 10.0], [3.0, 30.0]], cp.Centre(0)).values.tolist()
    [[-1.0, -10.0], [1.0, 10.0]]
    """

    mode: Mode

    def apply(self, tensor: LabelledTensor) -> LabelledTensor:
        return _less(tensor, self._means(tensor))

    def described(self, tensor: LabelledTensor) -> str:
        return f"Centred across {tensor.modes[tensor.axis(self.mode)]}"

    def learn(self, tensor: LabelledTensor) -> LearnedStep:
        return LearnedStep.with_numbers(self, tensor, self._means(tensor))

    def reapply(self, learned: LearnedStep, new: LabelledTensor, samples: int | None) -> LabelledTensor:
        if _finds_them_again(self, learned, new, samples):
            return self.apply(new)
        means = learned.numbers_for(new)
        if learned.empty is None:  # a file of version 3 has a mean of 0 where no old sample had a value
            new = replace(new, values=np.where((means == 0) & (new.values != 0), np.nan, new.values))
        return _less(new, means)

    def takes_own_numbers(self, new: LabelledTensor, samples: int) -> bool:
        return new.axis(self.mode) != samples

    def undo(self, learned: LearnedStep, tensor: LabelledTensor) -> LabelledTensor:
        return _less(tensor, -learned.numbers_for(tensor))

    def __str__(self) -> str:
        return f"Centre across {mode_words(self.mode)}"

    def _means(self, tensor: LabelledTensor) -> Array:
        return _mean(tensor.values, _mode_with_slices(tensor, self.mode))


@dataclass(frozen=True, repr=False)
class Scale(Step):
    """Divide each slice of a mode by its root mean square. A slice of zeros stays as it is.

    Parameters
    ----------
    mode : int or str
        A number from 0, or a name. If it holds the samples, each new one is divided by its own size. Otherwise new
        samples are divided by the old ones' sizes.

    Examples
    --------
    >>> cp.prepare([[2.0, -2.0], [500.0, 500.0]], cp.Scale(0)).values.tolist()
    [[1.0, -1.0], [1.0, 1.0]]
    """

    mode: Mode

    def apply(self, tensor: LabelledTensor) -> LabelledTensor:
        return replace(tensor, values=tensor.values / self._sizes(tensor))

    def described(self, tensor: LabelledTensor) -> str:
        return f"Scaled within {tensor.modes[tensor.axis(self.mode)]}"

    def learn(self, tensor: LabelledTensor) -> LearnedStep:
        return LearnedStep.with_numbers(self, tensor, self._sizes(tensor))

    def reapply(self, learned: LearnedStep, new: LabelledTensor, samples: int | None) -> LabelledTensor:
        if _finds_them_again(self, learned, new, samples):
            return self.apply(new)
        return replace(new, values=new.values / learned.numbers_for(new))

    def takes_own_numbers(self, new: LabelledTensor, samples: int) -> bool:
        return new.axis(self.mode) == samples

    def undo(self, learned: LearnedStep, tensor: LabelledTensor) -> LabelledTensor:
        return replace(tensor, values=tensor.values * learned.numbers_for(tensor))

    def __str__(self) -> str:
        return f"Scale within {mode_words(self.mode)}"

    def _sizes(self, tensor: LabelledTensor) -> Array:
        others = tuple(m for m in range(len(tensor.modes)) if m != tensor.axis(self.mode))
        peaks = np.fmax(np.fmax.reduce(np.abs(tensor.values), others, keepdims=True), TINY)  # squares may overflow
        sizes = peaks * np.sqrt(_mean((tensor.values / peaks) ** 2, others))
        return np.where(sizes > 0, sizes, 1.0)


@dataclass(frozen=True, repr=False)
class Sqrt(Step):
    """Take the square root of each entry, which evens out the noise of counts.

    Examples
    --------
    >>> cp.prepare([[0, 4], [9, 100]], cp.Sqrt()).values.tolist()
    [[0.0, 2.0], [3.0, 10.0]]
    """

    def apply(self, tensor: LabelledTensor) -> LabelledTensor:
        if count := int((tensor.values < 0).sum()):
            raise Refusal(
                f"{counted(count, 'entry is', 'entries are')} negative, and so without a square root. "
                "Take it before centring, or leave this step out."
            )
        return replace(tensor, values=np.sqrt(tensor.values))

    def described(self, tensor: LabelledTensor) -> str:
        return "Took square roots"

    def undo(self, learned: LearnedStep, tensor: LabelledTensor) -> LabelledTensor:
        return replace(tensor, values=tensor.values**2)

    def __str__(self) -> str:
        return "Square root"


@dataclass(frozen=True, repr=False)
class Log(Step):
    """Take the natural logarithm of each entry, which suits noise that is proportional to the value.

    Parameters
    ----------
    offset : float, default 0
        Added first, so that zeros have a logarithm.

    Examples
    --------
    >>> cp.prepare([[0, 1], [3, 7]], cp.Log(offset=1)).values.round(2).tolist()
    [[0.0, 0.69], [1.39, 2.08]]
    """

    offset: float = 0

    def apply(self, tensor: LabelledTensor) -> LabelledTensor:
        return replace(tensor, values=_logarithms(tensor.values, self.offset))

    def described(self, tensor: LabelledTensor) -> str:
        return f"Took logarithms{_after_adding(self.offset)}"

    def undo(self, learned: LearnedStep, tensor: LabelledTensor) -> LabelledTensor:
        return replace(tensor, values=np.exp(tensor.values) - self.offset)

    def __str__(self) -> str:
        return f"Log{_after_adding(self.offset)}"


@dataclass(frozen=True, repr=False)
class LogRatio(Step):
    """Take centred log-ratios, for compositions: logarithms, centred across the mode that holds the parts.

    Parameters
    ----------
    mode : int or str
        The mode whose slices are the parts.
    offset : float, default 0
        Added first, so that zeros have a logarithm.

    Examples
    --------
    Only the ratio of the parts is left.

    >>> cp.prepare([[1, 4], [10, 40]], cp.LogRatio(1)).values.round(2).tolist()
    [[-0.69, 0.69], [-0.69, 0.69]]
    """

    mode: Mode
    offset: float = 0

    def apply(self, tensor: LabelledTensor) -> LabelledTensor:
        return Centre(self.mode).apply(Log(self.offset).apply(tensor))

    def described(self, tensor: LabelledTensor) -> str:
        return f"Took centred log-ratios across {tensor.modes[tensor.axis(self.mode)]}{_after_adding(self.offset)}"

    def learn(self, tensor: LabelledTensor) -> LearnedStep:
        return replace(Centre(self.mode).learn(Log(self.offset).apply(tensor)), step=self)

    def reapply(self, learned: LearnedStep, new: LabelledTensor, samples: int | None) -> LabelledTensor:
        return Centre(self.mode).reapply(learned, Log(self.offset).apply(new), samples)

    def takes_own_numbers(self, new: LabelledTensor, samples: int) -> bool:
        return Centre(self.mode).takes_own_numbers(new, samples)

    def undo(self, learned: LearnedStep, tensor: LabelledTensor) -> LabelledTensor:
        return Log(self.offset).undo(learned, Centre(self.mode).undo(learned, tensor))

    def __str__(self) -> str:
        return f"Centred log-ratio across {mode_words(self.mode)}{_after_adding(self.offset)}"


def _finds_them_again(step: Step, learned: LearnedStep, new: LabelledTensor, samples: int | None) -> bool:
    """Whether a step takes its numbers from the data anew. The old samples give those that an early file lacks."""
    return learned.numbers is None if samples is None else step.takes_own_numbers(new, samples)


def _mode_with_slices(tensor: LabelledTensor, mode: Mode) -> int:
    if tensor.shape[axis := tensor.axis(mode)] < 2:
        raise Refusal(f"There is only one slice in {tensor.modes[axis]}, so nothing would be left. Give another mode.")
    return axis


def _mean(values: Array, axes: int | tuple[int, ...]) -> Array:
    """Over the observed entries; 0 where there are none."""
    return np.nansum(values, axes, keepdims=True) / np.maximum((~np.isnan(values)).sum(axes, keepdims=True), 1)


def _less(tensor: LabelledTensor, means: Array) -> LabelledTensor:
    centred = tensor.values - means
    centred[np.abs(centred) <= _ROUNDING * np.abs(means)] = 0
    return replace(tensor, values=centred)


def _logarithms(values: Array, offset: float) -> Array:
    if count := int((values + finite("The offset", offset) <= 0).sum()):
        lowest = float(np.nanmin(values))
        remedy = f"over {number(-lowest, 3)}" if lowest else "such as 1 for counts"
        raise Refusal(
            f"{counted(count, 'entry is', 'entries are')} zero or negative, and so without a logarithm. "
            f"Give an offset to add first, {remedy}."
        )
    return np.log(values + offset)


def _after_adding(offset: float) -> str:
    return f", after adding {number(finite('The offset', offset), 6)}" if offset else ""
