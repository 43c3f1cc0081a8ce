"""Which of a table's columns are its modes, and each row's place along them."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from cp_engine.inputs.labelled import quoted
from cp_engine.inputs.questions import Answer, Question
from cp_engine.readers.cells import Column
from cp_engine.readers.label_order import plain, spelling
from cp_engine.readers.reading import MAX_ORDER, Reading
from cp_engine.readers.written_numbers import REPEATS

ONE_LABEL = Answer("Count them as one label", "spellings", "same")
_TWO_LABELS = Answer("Keep them apart", "spellings", "different")
_MOST_CANDIDATES = 8
_MOST_FLAGS = 100_000_000
"""A grid of up to this many cells is counted with a flag for each, which is quicker than hashing."""


@dataclass(frozen=True, eq=False)
class KeyColumn:
    """A column read as a mode."""

    column: Column
    codes: np.ndarray
    """Each row's place in `labels`."""
    labels: Sequence[str] | np.ndarray

    @classmethod
    def of(cls, column: Column) -> "KeyColumn":
        return cls(column, column.codes, column.texts)

    @property
    def size(self) -> int:
        return len(self.labels)

    def merged(self, names: Sequence[object]) -> "KeyColumn":
        """Labels with the same name become one, which is the first of them."""
        codes, _ = pd.factorize(np.array(names, dtype=object))
        firsts = np.unique(codes, return_index=True)[1]
        return KeyColumn(self.column, codes[self.codes], [self.labels[first] for first in firsts])


def cells(keys: Sequence[KeyColumn]) -> np.ndarray:
    """Equal numbers for rows with equal keys."""
    found, room = np.zeros(len(keys[0].codes), dtype=np.int64), 1
    for key in keys:
        found, room = found * key.size + key.codes, room * key.size
        if room > _MOST_FLAGS:
            found, room = pd.factorize(found)[0], len(found)
    return found


def distinct(keys: Sequence[KeyColumn]) -> int:
    places = cells(keys)
    flags = np.zeros(places.max() + 1, dtype=bool)
    flags[places] = True
    return int(np.count_nonzero(flags))


def determines(key: KeyColumn, other: KeyColumn) -> bool:
    return other.size <= key.size == distinct([key, other])


def likely_keys(columns: list[KeyColumn]) -> list[KeyColumn]:
    """The columns that give each row its own cell in the tightest grid.

    A few rows may share a cell: they are then refused as duplicates, not explained away by a value column.
    """
    rows = len(columns[0].codes) if columns else 0
    places = {key: place for place, key in enumerate(columns)}
    numeric = {key for key in columns if key.column.is_measured}
    numeric = numeric or {key for key in columns if key.column.has_numbers}
    # A column in which only one label comes again is a flag on a few rows, such as those that were measured twice.
    candidates = [key for key in columns if 1 < key.size <= REPEATS * rows and (np.bincount(key.codes) > 1).sum() > 1]
    # In a wide table of counts, many a value column has fewer levels than the keys, which stand first.
    is_wide = len(candidates) > _MOST_CANDIDATES
    candidates.sort(key=lambda key: (key in numeric, places[key]) if is_wide else (False, key.size))

    def cost(keys: Sequence[KeyColumn], told_apart: int) -> tuple[float, int, int]:
        looseness = sum(math.log(key.size) + key.size / rows for key in keys) + 50 * (1 - told_apart / rows)
        return round(looseness, 9), len(numeric & {*keys}), sum(places[key] for key in keys)

    sets = (keys for count in range(2, MAX_ORDER + 2) for keys in combinations(candidates[:_MOST_CANDIDATES], count))
    at_best = {keys: cost(keys, min(rows, math.prod(key.size for key in keys))) for keys in sets if numeric - {*keys}}
    costs: dict[tuple[KeyColumn, ...], tuple[float, int, int]] = {}
    for choice in sorted(at_best, key=at_best.__getitem__):
        if not costs or at_best[choice] < min(costs.values()):
            costs[choice] = cost(choice, distinct(choice))
    keys = list(min(costs, key=costs.__getitem__, default=()))
    if keys and rows < 0.3 * math.prod(key.size for key in keys):  # in so sparse a grid, rows differ by luck
        words = [key for key in candidates if key not in keys and key not in numeric]
        keys += [key for key in words if not any(determines(other, key) for other in keys)]
    return sorted(keys, key=places.__getitem__)


def with_spellings_settled(key: KeyColumn, others: list[KeyColumn], reading: Reading) -> tuple[KeyColumn, list[str]]:
    """And the labels that are kept apart, though they differ only as typing makes labels differ.

    Co and CO are two if rows would otherwise collide, or if each site keeps to one of them. Mixed freely, s2 and S2
    may be either, so the user is asked.
    """
    typed = KeyColumn(key.column, key.codes, key.column.labels())
    if key.column.is_numeric and len(np.unique(key.column.parsed.round(12))) == key.size:
        return typed, []
    typed = typed.merged([*map(plain, typed.labels)])
    alike = defaultdict(list)
    for label in typed.labels:
        alike[spelling(label)].append(label)
    twins = [label for labels in alike.values() if len(labels) > 1 for label in labels]
    if not twins or reading.spellings == "different":
        return typed, []
    loose = typed.merged([*map(spelling, typed.labels)])
    if reading.spellings == "same":
        return loose, []
    if distinct([loose, *others]) < distinct([typed, *others]):
        return typed, []
    if any(distinct([loose, other]) == distinct([typed, other]) for other in others):
        return typed, twins
    problem = f"In column “{key.column.name}”, {quoted(twins)} differ only in how they are typed."
    raise Question(problem, [ONE_LABEL, _TWO_LABELS])
