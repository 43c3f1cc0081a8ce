"""An array with the names of its modes and the labels of its slices."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import DTypeLike

from cp_engine.inputs.questions import Answer, Refusal
from cp_engine.inputs.slices import Labels, Slices
from cp_engine.support.notation import counted, listed, number, shape
from cp_engine.support.summaries import Rows, Summarised
from cp_engine.tensors import Array

if TYPE_CHECKING:
    from cp_engine.preparing.steps import LearnedStep

WAVELENGTHS = (150, 1500)
"""In nm: all that a fluorometer reaches."""
_FIRST_LABELS, _CORNER = 5, 4


@dataclass(frozen=True, eq=False, repr=False)
class LabelledTensor(Summarised):
    """An array with names for its modes and slices, as `read_tensor` and `prepare` give it.

    Attributes
    ----------
    values : ndarray
        NaN where an entry is missing.
    modes : tuple of str
        A name for each mode.
    labels : tuple
        For each mode, its slices' labels, or None.
    notes : tuple of str
        What was decided, changed or left out on the way here.
    variable : str
        The name that it had in its file.
    choices : tuple of str
        Every variable that its file could have given.
    alternatives : tuple
        The other ways to read its file that the notes speak of.
    steps : tuple
        The steps of preparation that it has been through.
    name : str
        What it is called if it is one sample: its file's name, or the label that it was picked by.

    Examples
    --------
    >>> data = swampwatch.example("spectra")
    >>> data.modes[0], data.labels[0][:2], data.shape
    ('sample', ('A', 'B'), (8, 31, 16))
    """

    values: Array
    modes: tuple[str, ...]
    labels: Labels
    notes: tuple[str, ...] = ()
    variable: str = ""
    choices: tuple[str, ...] = ()
    alternatives: tuple[Answer, ...] = ()
    steps: "tuple[LearnedStep, ...]" = ()
    name: str = ""

    def __post_init__(self) -> None:
        sizes = np.shape(self.values)
        if not len(sizes) == len(self.modes) == len(self.labels):
            given = f"{counted(len(self.modes), 'name')} and {counted(len(self.labels), 'list')} of labels"
            raise Refusal(f"The tensor has {counted(len(sizes), 'mode')}, but {given}. Give one of each a mode.")
        if twice := [name for name in self.modes if self.modes.count(name) > 1]:
            raise Refusal(f"Two modes are named “{twice[0]}”. Give each a name of its own.")
        for mode, size, labels in zip(self.modes, sizes, self.labels):
            if labels is not None and len(labels) != size:
                given = f"{counted(size, 'slice')} and {counted(len(labels), 'label')}"
                raise Refusal(f"The mode “{mode}” has {given}. Give a label for each slice, or None.")

    @property
    def slices(self) -> Slices:
        return Slices(self.shape, self.modes, self.labels)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    @property
    def missing(self) -> int:
        return int(np.isnan(self.values).sum())

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.values, dtype=dtype, copy=copy)

    def axis(self, mode: int | str) -> int:
        return self.slices.axis(mode)

    def typed_axis(self, word: str) -> int:
        return self.slices.typed_axis(word)

    def label(self, axis: int, place: int) -> str:
        """A slice with no label of its own goes by its number from 1."""
        labels = self.labels[axis]
        return labels[place] if labels else str(place + 1)

    def slice_labels(self, axis: int) -> tuple[str, ...]:
        return self.slices.slice_labels(axis)

    def numbers(self, axis: int) -> Array | None:
        return label_numbers(self.slice_labels(axis))

    def taken(self, axis: int, places: np.ndarray) -> "LabelledTensor":
        """Only these slices, each with the label or number that it had."""
        labels = list(self.labels)
        labels[axis] = tuple(self.label(axis, place) for place in places.tolist())
        return replace(self, values=self.values.take(places, axis), labels=tuple(labels))

    def noted(self, *notes: str, alternatives: Iterable[Answer] = ()) -> "LabelledTensor":
        offered = tuple(dict.fromkeys([*self.alternatives, *alternatives]))
        return replace(self, notes=(*self.notes, *notes), alternatives=offered)

    def summary(self) -> tuple[str, Rows]:
        missing = counted(self.missing, "entry", "entries")
        return " ".join([f"A {shape(self.shape)} tensor with {missing} missing.", *self.notes]), self.mode_rows()

    def mode_rows(self) -> Rows:
        rows = [["mode", "slices", "labels"]]
        for axis, (mode, size) in enumerate(zip(self.modes, self.shape)):
            labels = [self.label(axis, place)[:30] for place in range(min(size, _FIRST_LABELS))]
            last = [*["…"] * (size > _FIRST_LABELS + 1), self.label(axis, size - 1)[:30]] * (size > _FIRST_LABELS)
            rows.append([mode, f"{size:,}", ", ".join([*labels, *last])])
        return rows

    def corner(self) -> tuple[str, Rows]:
        """Where it lies, and the first values of the last two modes in the first slice of the others."""
        *fixed, down, across = range(self.values.ndim)
        block = self.values[(0,) * len(fixed)][:_CORNER, :_CORNER].tolist()
        heading = [f"{self.modes[down]} \\ {self.modes[across]}"]
        heading += [self.label(across, place)[:30] for place in range(len(block[0]))]
        rows = [
            [self.label(down, place)[:30], *("missing" if np.isnan(value) else number(value, 6) for value in row)]
            for place, row in enumerate(block)
        ]
        where = [f"{self.modes[axis]} is “{self.label(axis, 0)[:30]}”" for axis in fixed]
        return f"The first values{f' where {listed(where)}' if where else ''}", [heading, *rows]


def labelled(
    array: np.ndarray,
    modes: Iterable[str] | None = None,
    labels: Iterable[Iterable[object] | None] | None = None,
    notes: Iterable[str] = (),
) -> LabelledTensor:
    """Masked entries become NaN. An array that is already C-ordered float64 is not copied."""
    if array.dtype.kind == "c" or array.dtype.names == ("real", "imag"):
        raise Refusal("The tensor is complex. Give its real part or its magnitude instead.")
    if array.dtype.kind not in "biuf":
        raise Refusal(f"The tensor holds {array.dtype} values. Convert it to real numbers.")
    values = np.asarray(np.ma.filled(array.astype(np.float64, copy=False), np.nan), order="C")
    names: list[str] = []
    for place, name in enumerate(modes or [""] * array.ndim, 1):
        names.append(f"{name or 'mode'} {place}" if not name or name in names else name)
    texts = [None if mode is None else tuple(map(label_text, mode)) for mode in labels or [None] * array.ndim]
    return LabelledTensor(values, tuple(names), tuple(texts), tuple(notes))


def label_numbers(labels: Sequence[str]) -> Array | None:
    """Return the labels as numbers, if each is one. R's leading X, and a unit of nm, do not count."""
    try:
        numbers = np.array([float(label.removeprefix("X").removesuffix("nm")) for label in labels])
    except ValueError:
        return None
    return numbers if np.isfinite(numbers).all() else None


def rises_or_falls(numbers: Sequence[float] | Array) -> bool:
    """Whether they keep to one direction throughout, as an axis does."""
    steps = np.diff(numbers)
    return bool((steps > 0).all() or (steps < 0).all())


def label_text(label: object) -> str:
    if type(label) is str:
        return label.strip()
    if isinstance(label, bytes):
        return label.decode(errors="replace").strip()
    if isinstance(label, np.datetime64):
        return str(np.datetime_as_string(label, unit="auto"))
    if isinstance(label, timedelta):  # in hours, as a spreadsheet shows it
        minutes, seconds = divmod(abs(label.total_seconds()), 60)
        return f"{'-' * (label.days < 0)}{minutes // 60:.0f}:{minutes % 60:02.0f}:{'0' * (seconds < 10)}{seconds:g}"
    text = str(label).strip()
    if hasattr(label, "isoformat"):
        return text.removesuffix(" 00:00:00")
    return text.removesuffix(".0") if isinstance(label, float | np.floating) else text


def quoted(labels: Sequence[str], most: int = 8) -> str:
    """“a”, “b” and 3 more."""
    named = [f"“{label[:60]}”" for label in labels[:most]]
    return listed([*named, f"{len(labels) - most:,} more"] if len(labels) > most else named)
