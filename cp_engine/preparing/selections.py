"""Steps that leave entries or slices out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from cp_engine.inputs.labelled import LabelledTensor, quoted
from cp_engine.inputs.questions import Question, Refusal
from cp_engine.preparing.steps import PREPARED, LearnedStep, Mode, Step, finite, mode_words
from cp_engine.support.notation import counted, number

_INFINITE = "inf"
_SAME_VALUE = 1e-12
"""The steps before a mark may round a value differently in another batch."""


@dataclass(frozen=True, repr=False)
class MarkMissing(Step):
    """Treat every entry with one value as missing: a code such as −999, or false zeros.

    Parameters
    ----------
    value : float
        It is matched to the digits of single precision, in which a code may have been stored. Infinity, or "inf", marks
        the infinite entries of either sign.

    Examples
    --------
    >>> cp.prepare([[1, -999], [3, 4]], cp.MarkMissing(-999)).values.tolist()
    [[1.0, nan], [3.0, 4.0]]
    """

    value: float | str
    changes_values = False

    def __post_init__(self) -> None:
        if self.value in (np.inf, -np.inf):  # a word can be written in JSON and in Python alike
            object.__setattr__(self, "value", _INFINITE)

    def apply(self, tensor: LabelledTensor) -> LabelledTensor:
        if not (found := self._found(tensor)).any():
            raise Refusal(f"No entry is {self._text}. Give the value as the data has it.")
        return _marked(tensor, found)

    def described(self, tensor: LabelledTensor) -> str:
        return f"Marked {counted(int(self._found(tensor).sum()), 'entry', 'entries')} of {self._text} as missing"

    def reapply(self, learned: LearnedStep, new: LabelledTensor, samples: int | None) -> LabelledTensor:
        return _marked(new, self._found(new))

    def __str__(self) -> str:
        return f"Mark {self._text} as missing"

    @property
    def _text(self) -> str:
        return _INFINITE if self.value == _INFINITE else number(finite("The value", self.value), 9)

    def _found(self, tensor: LabelledTensor) -> np.ndarray:
        if self.value == _INFINITE:
            return np.isinf(tensor.values)
        return np.isclose(tensor.values, finite("The value", self.value), rtol=1e-7, atol=0)


@dataclass(frozen=True, repr=False)
class MarkDiagonal(Step):
    """Treat the entries on the diagonal of two modes as missing, such as each node's link to itself.

    Parameters
    ----------
    first, second : int or str
        Two modes of the same size.

    Examples
    --------
    >>> cp.prepare([[0, 2], [3, 0]], cp.MarkDiagonal(0, 1)).values.tolist()
    [[nan, 2.0], [3.0, nan]]
    """

    first: Mode
    second: Mode
    changes_values = False

    def apply(self, tensor: LabelledTensor) -> LabelledTensor:
        return _marked(tensor, self.flags(tensor.shape, *self._axes(tensor)))

    def described(self, tensor: LabelledTensor) -> str:
        first, second = (tensor.modes[axis] for axis in self._axes(tensor))
        return f"Marked the diagonal of {first} and {second} as missing"

    def reapply(self, learned: LearnedStep, new: LabelledTensor, samples: int | None) -> LabelledTensor:
        """Where the samples are one of the two modes, only one that has an old sample's label has a place on it."""
        axes = new.axis(self.first), new.axis(self.second)
        if samples is None or samples not in axes or learned.before is None:
            return self.apply(new)
        old, other = learned.before.slice_labels(samples), sum(axes) - samples
        if not new.labels[samples] and new.shape[samples] != len(old):
            return new
        places = np.indices(new.shape, sparse=True)
        old_places = np.array([old.index(label) if label in old else -1 for label in new.slice_labels(samples)])
        return _marked(new, old_places[places[samples]] == places[other])

    def __str__(self) -> str:
        return f"Mark the diagonal of {mode_words(self.first)} and {mode_words(self.second)}"

    @staticmethod
    def flags(shape: tuple[int, ...], first: int, second: int) -> np.ndarray:
        """Shaped to broadcast."""
        places = np.indices(shape, sparse=True)
        return np.asarray(places[first] == places[second])

    def _axes(self, tensor: LabelledTensor) -> tuple[int, int]:
        first, second = tensor.axis(self.first), tensor.axis(self.second)
        if first == second or tensor.shape[first] != tensor.shape[second]:
            raise Refusal("A diagonal lies between two modes of the same size. Give two such modes.")
        return first, second


@dataclass(frozen=True, repr=False, init=False)
class MarkEntries(Step):
    """Treat single entries as missing, such as spikes.

    Parameters
    ----------
    *entries : sequence of int or str
        Each has a label, or a place from 0, for every mode.

    Examples
    --------
    >>> cp.prepare([[1, 2], [900, 4]], cp.MarkEntries((1, 0))).values.tolist()
    [[1.0, 2.0], [nan, 4.0]]
    """

    entries: tuple[tuple[int | str, ...], ...]
    changes_values = False

    def __init__(self, *entries: Sequence[int | str]) -> None:
        object.__setattr__(self, "entries", tuple(tuple(np.array(entry, object).ravel()) for entry in entries))

    def apply(self, tensor: LabelledTensor) -> LabelledTensor:
        values = tensor.values.copy()
        for places in self._places(tensor):
            values[np.ix_(*places)] = np.nan
        return replace(tensor, values=values)

    def described(self, tensor: LabelledTensor) -> str:
        names = [
            ", ".join(tensor.label(axis, at[0]) for axis, at in enumerate(entry)) for entry in self._places(tensor)
        ]
        return f"Marked {quoted(names, 30)} as missing"

    def learn(self, tensor: LabelledTensor) -> LearnedStep:
        """Keep a row for each entry: its places, and then its value."""
        entries = [entry for places in self._places(tensor) for entry in product(*places)]
        return LearnedStep(self, tensor.slices, np.array([[*entry, tensor.values[entry]] for entry in entries]))

    def reapply(self, learned: LearnedStep, new: LabelledTensor, samples: int | None) -> LabelledTensor:
        """These were faults of single samples. So an entry is marked again only where a sample has that very value."""
        if learned.numbers is None:
            return self.apply(new) if samples is None else self._in_samples_of_the_same_name(new, samples)
        values = new.values.copy()
        for *places, value in learned.numbers.tolist():
            entry = [slice(None) if axis == samples else slice(int(at), int(at) + 1) for axis, at in enumerate(places)]
            fibre = values[tuple(entry)]
            fibre[np.isclose(fibre, value, rtol=_SAME_VALUE, atol=0) | (samples is None)] = np.nan
        return replace(new, values=values)

    def __str__(self) -> str:
        return f"Mark {counted(len(self.entries), 'entry', 'entries')} as missing"

    def __repr__(self) -> str:
        return f"MarkEntries({', '.join(map(repr, self.entries))})"

    def _in_samples_of_the_same_name(self, new: LabelledTensor, samples: int) -> LabelledTensor:
        """For a file of version 2, which does not hold the values that were marked."""
        names = new.labels[samples]
        if not names or not all(isinstance(entry[samples], str) for entry in self.entries):
            raise Question(
                f"The model's data went through “{self}”, and its file does not say whether these are the samples "
                "that had them. Take the model's steps on them yourself, with any such entry marked.",
                [PREPARED],
            )
        entries = [entry for entry in self.entries if entry[samples] in names]
        return MarkEntries(*entries).apply(new) if entries else new

    def _places(self, tensor: LabelledTensor) -> list[list[list[int]]]:
        if {*map(len, self.entries)} != {len(tensor.modes)}:
            raise Refusal(f"An entry needs a label for each of the {len(tensor.modes)} modes. Give them in order.")
        return [[_places_of(tensor, axis, wanted) for axis, wanted in enumerate(entry)] for entry in self.entries]


class _Selection(Step):
    """A step that leaves out whole slices of one mode."""

    mode: Mode
    changes_values = False

    def reapply(self, learned: LearnedStep, new: LabelledTensor, samples: int | None) -> LabelledTensor:
        """No new sample is left out. Other slices go when the samples are matched to those of the next step."""
        return self.apply(new) if learned.before is None and new.axis(self.mode) != samples else new


@dataclass(frozen=True, repr=False, init=False)
class Drop(_Selection):
    """Leave out some slices of a mode.

    Parameters
    ----------
    mode : int or str
        A number from 0, or a name.
    *slices : int or str
        A text is a label. A whole number is a place from 0, in the tensor as it then stands.

    Examples
    --------
    >>> cp.prepare([[1, 2], [3, 4], [5, 6]], cp.Drop(0, 1)).labels[0]
    ('1', '3')
    """

    mode: Mode
    slices: tuple[int | str, ...]

    def __init__(self, mode: Mode, *slices: int | str | list[int] | list[str]) -> None:
        object.__setattr__(self, "mode", mode)
        object.__setattr__(self, "slices", tuple(one for some in slices for one in np.array(some, object).ravel()))

    def apply(self, tensor: LabelledTensor) -> LabelledTensor:
        axis = tensor.axis(self.mode)
        return _kept(tensor, axis, ~np.isin(np.arange(tensor.shape[axis]), self._places(tensor)))

    def described(self, tensor: LabelledTensor) -> str:
        axis = tensor.axis(self.mode)
        return (
            f"Dropped {quoted([tensor.label(axis, at) for at in self._places(tensor)], 30)} from {tensor.modes[axis]}"
        )

    def __str__(self) -> str:
        slices = [each if isinstance(each, str) else str(each + 1) for each in self.slices]
        return f"Drop {quoted(slices, 3) if slices else 'nothing'} from {mode_words(self.mode)}"

    def __repr__(self) -> str:
        return f"Drop({', '.join(map(repr, (self.mode, *self.slices)))})"

    def _places(self, tensor: LabelledTensor) -> list[int]:
        axis = tensor.axis(self.mode)
        if not self.slices:
            raise Refusal(f"No slice was named to drop. Give a label, such as “{tensor.label(axis, 0)}”.")
        return sorted({place for wanted in self.slices for place in _places_of(tensor, axis, wanted)})


@dataclass(frozen=True, repr=False)
class Keep(_Selection):
    """Keep the slices of a mode whose labels lie in a range. With no labels, slices count from 1.

    Parameters
    ----------
    mode : int or str
        A number from 0, or a name.
    low, high : float or str, optional
        The ends, which are both included. Where the labels are words or dates, they are two of those.

    Examples
    --------
    >>> cp.prepare([[1, 2], [3, 4], [5, 6]], cp.Keep(0, low=2)).labels[0]
    ('2', '3')
    """

    mode: Mode
    low: float | str | None = None
    high: float | str | None = None

    def apply(self, tensor: LabelledTensor) -> LabelledTensor:
        axis = tensor.axis(self.mode)
        numbers = tensor.numbers(axis)
        along, keep = np.arange(tensor.shape[axis]) if numbers is None else numbers, np.full(tensor.shape[axis], True)
        for end, holds in ((self.low, np.greater_equal), (self.high, np.less_equal)):
            if end is not None:
                is_place = numbers is None or isinstance(end, str)
                keep &= holds(
                    along, along[_places_of(tensor, axis, str(end))[0]] if is_place else finite("An end", end)
                )
        return _kept(tensor, axis, keep)

    def described(self, tensor: LabelledTensor) -> str:
        if self.low is None and self.high is None:
            raise Refusal("The range has no end. Give its lowest label, its highest, or both.")
        return f"Kept {tensor.modes[tensor.axis(self.mode)]} {self._range}"

    def __str__(self) -> str:
        return f"Keep {mode_words(self.mode)} {self._range}".strip()

    @property
    def _range(self) -> str:
        ends = (("from", self.low), ("up to", self.high))
        return " ".join(f"{word} {str(end).removesuffix('.0')}" for word, end in ends if end is not None)


def _marked(tensor: LabelledTensor, flags: np.ndarray) -> LabelledTensor:
    return replace(tensor, values=np.where(flags, np.nan, tensor.values))


def _places_of(tensor: LabelledTensor, axis: int, wanted: object) -> list[int]:
    labels = tensor.slice_labels(axis)
    if isinstance(wanted, int | np.integer) and 0 <= wanted < len(labels):
        return [int(wanted)]
    for fold in (str, lambda label: label.casefold().removesuffix(".0")):
        if isinstance(wanted, str) and (found := [k for k, text in enumerate(labels) if fold(text) == fold(wanted)]):
            if len(alike := list(dict.fromkeys(labels[k] for k in found))) > 1:
                raise Refusal(f"“{wanted}” could be any of {quoted(alike)}. Type it as the data has it.")
            return found
    hint = "" if isinstance(wanted, str) else " A number is a place from 0, so put a label in quotes."
    span = f"Its labels run from '{labels[0]}' to '{labels[-1]}'."
    raise Refusal(f"There is no slice {wanted!r} in {tensor.modes[axis]}. {span}{hint}")


def _kept(tensor: LabelledTensor, axis: int, keep: np.ndarray) -> LabelledTensor:
    if not keep.any():
        first, last = tensor.label(axis, 0), tensor.label(axis, len(keep) - 1)
        raise Refusal(
            f"That leaves nothing of {tensor.modes[axis]}, which runs from {first} to {last}. Keep some of it."
        )
    return tensor.taken(axis, np.flatnonzero(keep))
