"""Which of a table's columns are its modes, and each row's place along them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from cp_engine.inputs.labelled import quoted
from cp_engine.readers.cells import Column
from cp_engine.readers.label_order import folded, natural, ordered
from cp_engine.readers.offers import MAX_ORDER

_MOST_CANDIDATES = 8
_LARGEST_EXACT = 2**53
"""Whole numbers past this may be equal as floats, and still differ."""
_SUMMARIES = {"total", "grand total", "sum", "mean", "average", "all"}


@dataclass(frozen=True, eq=False)
class Key:
    """A column read as a mode."""

    column: Column
    codes: np.ndarray
    """Equal for rows with the same label."""
    size: int

    @classmethod
    def of(cls, column: Column, as_typed: bool = False) -> "Key":
        """Unless `as_typed`, s2 and S2 are one label, and so are 250 and 250.0. But 1.1 and 1.10 are two."""
        if as_typed:
            return cls(column, column.codes, len(column.texts))
        if column.numeric_share == 1:
            places = np.unique(column.parsed, return_inverse=True)[1]
            is_whole = (np.round(column.parsed) == column.parsed) & (np.abs(column.parsed) < _LARGEST_EXACT)
            places = np.where(is_whole, places, len(places) + np.arange(len(places)))
        else:
            places = np.array([*map(folded, column.texts)], dtype=object)
        codes, levels = pd.factorize(places)
        return cls(column, codes[column.codes], len(levels))

    @property
    def holds_values(self) -> bool:
        return self.column.measured_share > 0.5

    def in_order(self) -> tuple[np.ndarray, list[str], list[str]]:
        """Each row's place, the labels as first typed, and any note on their order."""
        firsts = self.column.codes[np.unique(self.codes, return_index=True)[1]]
        labels, notes = [self.column.typed(code) for code in firsts], []
        if self.column.numeric_share < 1:
            order, is_unsure = ordered(labels)
            if is_unsure:
                notes = [
                    f"The dates in “{self.column.name}” read day first or month first, so they keep the file's order."
                ]
        elif len({*self.column.parsed[firsts].tolist()}) < len(labels) or _count_up_as_versions(labels):
            order = sorted(labels, key=natural)
        else:
            order = [labels[place] for place in np.argsort(self.column.parsed[firsts])]
        places = {label: place for place, label in enumerate(order)}
        return np.array([places[label] for label in labels])[self.codes], order, [*notes, *self._notes(firsts)]

    def _notes(self, firsts: np.ndarray) -> list[str]:
        column, notes = self.column, []
        kept = {*firsts.tolist()}
        if merged := [text for code, text in enumerate(column.texts) if code not in kept]:
            notes.append(f"In “{column.name}”, {quoted(merged)} counted as another spelling of a label.")
        if summaries := [text for text in column.texts if folded(text) in _SUMMARIES]:
            notes.append(
                f"In “{column.name}”, {quoted(summaries)} is kept as a slice. Drop it if it sums up the others."
            )
        return notes


def _count_up_as_versions(labels: list[str]) -> bool:
    """As 1.8, 1.9 and 1.10 do: a zero at the end that shorter labels lack, and in the file's own order."""
    decimals = [label.partition(".")[2] for label in labels]
    fewest = min(map(len, decimals))
    has_tens = any(len(digits) > fewest > 0 for digits in decimals if digits.endswith("0"))
    return has_tens and labels == sorted(labels, key=natural)


def cells(keys: Sequence[Key]) -> np.ndarray:
    """Equal numbers for rows with equal keys, counted from 0 in order of appearance."""
    found = np.zeros(len(keys[0].codes), dtype=np.int64)
    for key in keys:
        found = pd.factorize(found * key.size + key.codes)[0]
    return found


def distinct(keys: Sequence[Key]) -> int:
    return int(cells(keys).max()) + 1


def likely_keys(columns: list[Key]) -> list[Key]:
    """The columns that give each row its own cell in the tightest grid.

    A few rows may share a cell: they are then refused as duplicates, not explained away by a value column.
    """
    rows = len(columns[0].codes) if columns else 0
    places = {key.column: place for place, key in enumerate(columns)}
    numeric = {key.column for key in columns if key.holds_values}
    candidates = [key for key in columns if len(key.column.texts) > 1 and key.size <= 0.6 * rows]
    # In a wide table of counts, many a value column has fewer levels than the keys, which stand first.
    is_wide = len(candidates) > _MOST_CANDIDATES
    candidates.sort(key=lambda key: (key.column in numeric, places[key.column]) if is_wide else (False, key.size))

    def cost(keys: Sequence[Key]) -> tuple[float, int, int]:
        looseness = sum(math.log(key.size) + key.size / rows for key in keys) + 50 * (1 - distinct(keys) / rows)
        return round(looseness, 9), sum(key.column in numeric for key in keys), sum(places[key.column] for key in keys)

    loose = candidates[:_MOST_CANDIDATES]
    strict = [Key.of(key.column, as_typed=True) if key.size < len(key.column.texts) else key for key in loose]
    choices = [
        keys
        for spelling in dict.fromkeys([tuple(loose), tuple(strict)])
        for count in range(2, MAX_ORDER + 2)
        for keys in combinations(spelling, count)
        if numeric - {key.column for key in keys} and all(key.size > 1 for key in keys)
    ]
    best = [key.column for key in min(choices, key=cost, default=())]
    keys = [key for key in columns if key.column in best]
    if keys and rows < 0.3 * math.prod(key.size for key in keys):  # in so sparse a grid, rows differ by luck
        words = [key for key in candidates if key not in keys and key.column not in numeric]
        keys += [key for key in words if not any(distinct([other, key]) == other.size for other in keys)]
    return sorted(keys, key=columns.index)


def told_apart(keys: list[Key]) -> list[Key]:
    """Labels that differ only in spelling, such as Co and CO, are different where several rows would collide."""
    keys = list(keys)
    for place, key in enumerate(keys):
        strict = [*keys[:place], Key.of(key.column, as_typed=True), *keys[place + 1 :]]
        if key.size < len(key.column.texts) and distinct(strict) > distinct(keys) + 1:
            keys = strict
    return keys
