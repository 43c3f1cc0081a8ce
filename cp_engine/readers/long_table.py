"""A table with a row for each entry -> a tensor. Absent rows are missing entries."""

import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd

from cp_engine.notation import listed
from cp_engine.readers.cells import Column
from cp_engine.readers.offers import MAX_ORDER, LabelledTensor, Offer, Refusal, labelled, named

_NOT_LONG = "This is not a long table. Give a row for each entry: a column for each mode, and a column of values."
_MOST_CANDIDATES = 8


@dataclass(frozen=True, eq=False)
class _Key:
    """A column read as a mode."""

    column: Column
    codes: np.ndarray
    size: int


def table_offers(columns: list[Column], modes: Sequence[str]) -> dict[str, Offer]:
    columns = [column for column in columns if not column.blank.all()]
    if len(columns) > 3 and _numbers_rows(columns):
        columns = columns[1:]
    for place, column in enumerate(columns, 1):
        if not column.name or any(column.name == other.name for other in columns[: place - 1]):
            column.name = f"{column.name or 'column'} {place}"
    every = {column.name: _key(column, _folded) for column in columns}
    keys = [every[named(list(every), mode)] for mode in modes] or _likely_keys(list(every.values()))
    rest = [key for key in every.values() if key not in keys]
    numeric = [key for key in rest if key.column.numeric_share > 0.5]
    # A number that one mode determines, such as a sample's weight, describes that mode.
    values = [value for value in numeric if not any(_distinct([key, value]) == key.size for key in keys)] or numeric
    if not values or len(keys) < 2:
        raise Refusal(_NOT_LONG)
    if _distinct(exact := [_key(key.column, str) for key in keys]) > _distinct(keys):
        keys = exact  # labels that differ only in case, such as Co and CO, are different here
    unused = [f"“{key.column.name}”" for key in rest if key not in values]
    notes = [f"Not used, since the modes already tell the rows apart: {listed(unused)}."] if unused else []
    shape = tuple(key.size for key in keys)
    return {value.column.name: Offer(shape, partial(_tensor, keys, value.column, notes)) for value in values}


def _numbers_rows(columns: list[Column]) -> bool:
    """Whether the first column only numbers the rows."""
    first, count = columns[0], len(columns[0].codes)
    if len(first.texts) < count or not first.name:
        return len(first.texts) == count
    counting = first.texts in ([*map(str, range(start, start + count))] for start in (0, 1))
    return counting and any(c.numeric_share > 0.5 and 2 * len(c.texts) > count for c in columns[1:])


def _likely_keys(columns: list[_Key]) -> list[_Key]:
    """The columns that give each row its own cell in the tightest grid.

    A few rows may share a cell: they are then refused as duplicates, not explained away by a value column.
    """
    rows = len(columns[0].codes) if columns else 0
    candidates = sorted((key for key in columns if 1 < key.size <= 0.6 * rows), key=lambda key: key.size)
    numeric = [key for key in columns if key.column.numeric_share > 0.5]

    def cost(keys: Sequence[_Key]) -> tuple[float, int, int]:
        looseness = sum(math.log(key.size) + key.size / rows for key in keys) + 50 * (1 - _distinct(keys) / rows)
        return round(looseness, 9), sum(key in numeric for key in keys), sum(map(columns.index, keys))

    choices = [
        keys
        for count in range(2, MAX_ORDER + 2)
        for keys in combinations(candidates[:_MOST_CANDIDATES], count)
        if any(key not in keys for key in numeric)
    ]
    best = list(min(choices, key=cost, default=()))
    if best and rows < 0.3 * math.prod(key.size for key in best):  # in so sparse a grid, rows differ by luck
        words = (key for key in candidates if key not in best and key not in numeric)
        best += [key for key in words if not any(_distinct([other, key]) == other.size for other in best)]
    return sorted(best, key=columns.index)


def _key(column: Column, fold: Callable[[str], str]) -> _Key:
    """Levels are numbered in natural order, so that the order of the rows makes no difference."""
    numbers = column.readings[column.mark if column.mark in column.marks else column.marks[0]]
    if column.numeric_share == 1:
        places = np.unique(numbers, return_inverse=True)[1]
    else:
        order = {text: place for place, text in enumerate(sorted({*map(fold, column.texts)}, key=_natural))}
        places = np.array([order[fold(text)] for text in column.texts])
    return _Key(column, places[column.codes], int(places.max()) + 1)


def _folded(text: str) -> str:
    """Without the differences that typing makes: case, spacing, a full stop, the Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".")


def _natural(text: str) -> tuple[list[tuple[int, str]], str]:
    """Sorts s2 before s10."""
    parts = re.split(r"(\d+)", text.casefold())
    return [(len(part.lstrip("0")), part.lstrip("0")) if odd % 2 else (0, part) for odd, part in enumerate(parts)], text


def _cells(keys: Sequence[_Key]) -> np.ndarray:
    """Equal numbers for rows with equal keys, counted from 0 in order of appearance."""
    cells = np.zeros(len(keys[0].codes), dtype=np.int64)
    for key in keys:
        cells = pd.factorize(cells * key.size + key.codes)[0]
    return cells


def _distinct(keys: Sequence[_Key]) -> int:
    return int(_cells(keys).max()) + 1


def _tensor(keys: list[_Key], value: Column, notes: list[str]) -> LabelledTensor:
    for key in keys:
        column = key.column  # among words, NA may be a label
        if (empty := column.blank if column.numeric_share == 1 else np.array(column.texts, dtype=object) == "").any():
            raise Refusal(f"{column.where(empty)} is no label. Every row needs one in each mode's column.")
    cells = _cells(keys)
    if (repeats := pd.Series(cells).duplicated().to_numpy()).any():
        row = int(repeats.argmax())
        name = ", ".join(f"{k.column.name} = {k.column.texts[k.column.codes[row]][:40]}" for k in keys)
        lines = value.lines[[int((cells == cells[row]).argmax()), row]]
        raise Refusal(f"Lines {lines[0]} and {lines[1]} are duplicates: both hold {name}. Keep one, or average them.")
    _refuse_stray_labels(keys)
    values = np.full([key.size for key in keys], np.nan)
    values[tuple(key.codes for key in keys)] = value.numbers()[value.codes]
    return labelled(values, [key.column.name for key in keys], [*map(_labels, keys)], notes)


def _refuse_stray_labels(keys: list[_Key]) -> None:
    """A label used once, in an otherwise full table that lacks just that row, is a slip and not a new slice."""
    for key in keys:
        counts, fibres = np.bincount(key.codes), _cells([other for other in keys if other is not key])
        lone, usual = counts[key.codes] == 1, int((counts > 1).sum())
        if lone.any() and np.median(counts) >= 4 and len(lone) >= 0.95 * usual * (fibres.max() + 1):
            stray = lone & (np.bincount(fibres[~lone], minlength=fibres.max() + 1)[fibres] < usual)
            if stray.any():
                flagged = np.arange(len(key.column.texts)) == key.column.codes[stray.argmax()]
                raise Refusal(f"{key.column.where(flagged)} is used nowhere else, so it looks like a slip. Mend it.")


def _labels(key: _Key) -> list[object]:
    """Each level as it is first written; a number with a fraction in one way, whatever the file's decimal mark."""
    column = key.column
    codes = column.codes[np.unique(key.codes, return_index=True)[1]]
    if column.numeric_share == 1 and not all(text.isdecimal() for text in column.texts):
        return list(column.numbers()[codes])
    return [column.texts[code] for code in codes]
