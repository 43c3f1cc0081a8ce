"""What every reader shares: the result, the limits, and the choice among a file's arrays."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from cp_engine import notation
from cp_engine.tensors import Array

MAX_ENTRIES = 10_000_000
MAX_ORDER = 6


class Refusal(ValueError):
    """Its message is for the user, and names the cause."""


class Ambiguous(Refusal):
    """The file holds several arrays or value columns."""

    def __init__(self, choices: Sequence[str], problem: str = "The file holds several candidates") -> None:
        super().__init__(choices, problem)
        self.choices, self.problem = tuple(choices), problem

    def __str__(self) -> str:
        return f"{self.problem}: choose {notation.listed(self.choices[:30], 'or')} as the variable."


@dataclass(frozen=True, eq=False)
class LabelledTensor:
    values: Array
    """NaN where an entry is missing."""
    modes: tuple[str, ...]
    labels: tuple[tuple[str, ...] | None, ...]
    """For each mode, the file's own label for each slice; None if it has none."""
    notes: tuple[str, ...] = ()
    """What the reader decided or left out."""
    variable: str = ""

    @property
    def missing(self) -> int:
        return int(np.isnan(self.values).sum())


@dataclass(frozen=True)
class Offer:
    shape: tuple[int, ...]
    load: Callable[[], LabelledTensor]


@dataclass(frozen=True)
class Limits:
    entries: int = MAX_ENTRIES

    @property
    def bytes(self) -> int:
        return 10 * max(self.entries, MAX_ENTRIES)

    def check_bytes(self, count: int, state: str = "") -> None:
        if count > self.bytes:
            raise Refusal(
                f"The file is over the limit of {self.bytes / 1e6:,.0f} MB{state}. Save only the tensor, or raise the "
                "limit with the command's --max-entries."
            )

    def check_shape(self, shape: Sequence[int]) -> None:
        if len(shape) > MAX_ORDER:
            raise Refusal(f"The tensor has {len(shape)} modes, and the limit is {MAX_ORDER}. Merge some of them.")
        if min(shape, default=1) < 1:
            raise Refusal(f"The tensor is empty: its shape is {notation.shape(shape)}. Give every mode an entry.")
        if (entries := math.prod(map(int, shape))) > self.entries:
            raise Refusal(
                f"The tensor is {notation.shape(shape)}, which is {entries:,} entries, and the limit is "
                f"{self.entries:,}. Use a part of it, or raise the limit with the command's --max-entries."
            )


def labelled(
    array: np.ndarray,
    modes: Iterable[str] | None = None,
    labels: Iterable[Iterable[object] | None] | None = None,
    notes: Iterable[str] = (),
) -> LabelledTensor:
    if array.dtype.kind == "c" or array.dtype.names == ("real", "imag"):
        raise Refusal("The array is complex. Save its real part or its magnitude instead.")
    names = [name or f"mode {number}" for number, name in enumerate(modes or [""] * array.ndim, 1)]
    texts = [None if mode is None else tuple(map(label_text, mode)) for mode in labels or [None] * array.ndim]
    return LabelledTensor(np.ascontiguousarray(array, dtype=np.float64), tuple(names), tuple(texts), tuple(notes))


def label_text(label: object) -> str:
    if isinstance(label, bytes):
        return label.decode(errors="replace").strip()
    text = str(label).strip()
    return text.removesuffix(".0") if isinstance(label, float | np.floating) else text


def chosen(offers: Mapping[str, Offer], variable: str | None) -> str:
    """The one asked for; else the only tensor; else the only matrix; else the only row or column."""
    arrays = [name for name, offer in offers.items() if len(offer.shape) > 1]
    if not arrays:
        raise Refusal("The file holds no array of numbers with two modes or more. A vector cannot be fitted.")
    if variable is not None:
        return named(arrays, variable)
    orders = {name: min(3, sum(size > 1 for size in offers[name].shape)) for name in arrays}
    best = [name for name in arrays if orders[name] == max(orders.values())]
    if len(best) > 1:
        raise Ambiguous(best)
    return best[0]


def named(names: Sequence[str], wanted: str) -> str:
    """The name that was meant, whatever its letter case."""
    matches = [wanted] if wanted in names else [name for name in names if name.casefold() == wanted.strip().casefold()]
    if len(matches) != 1:
        raise Ambiguous(names, f"There is no “{wanted[:40]}” to read")
    return matches[0]


def decoded(data: bytes) -> str:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as problem:
        line = data.count(b"\n", 0, problem.start) + 1
        raise Refusal(f"Line {line} is not UTF-8 text. Save the file as UTF-8 (in Excel, “CSV UTF-8”).") from problem
    return text.replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def as_damage(name: str) -> Iterator[None]:
    """The libraries raise all manner of errors on a broken file."""
    try:
        yield
    except Refusal:
        raise
    except MemoryError as problem:
        raise Refusal(f"{name} declares more data than there is memory for. Save a smaller part of it.") from problem
    except Exception as problem:
        cause = " ".join(str(problem).split())[:120] or type(problem).__name__
        raise Refusal(f"{name} is cut short, damaged or of another format ({cause}). Save it again.") from problem
