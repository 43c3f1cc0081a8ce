"""A pivot table writes a label only at the head of its group, and sums each group up. This gives every label in full.

A total becomes a slice like any other, which `totals.py` leaves out once its values prove it to be one.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from cp_engine.readers.cells import Column
from cp_engine.readers.reading import MAX_ORDER
from cp_engine.readers.totals import names_a_total
from cp_engine.readers.written_numbers import REPEATS

_TOTAL = "Total"


def spelled_out(levels: list[np.ndarray]) -> list[np.ndarray]:
    """Fill in a pivot's labels from the outermost level in. “East Total” over a blank becomes East, then Total."""
    found, in_total = [], np.zeros(len(levels[0]), dtype=bool)
    for level, inner in zip(levels, [*levels[1:], None]):
        labels = np.where(in_total & (level == ""), _TOTAL, level)
        if inner is not None:
            opens = np.array([not below and names_a_total(label) for label, below in zip(level, inner)], dtype=bool)
            group = pd.Series(labels).mask((labels == "") | opens).ffill().fillna("").to_numpy(dtype=object)
            is_own = opens & np.array([bool(name) and name in label for name, label in zip(group, labels)], dtype=bool)
            labels, in_total = np.where((labels == "") | is_own, group, labels), in_total | opens
        found.append(labels)
    return found


def with_row_labels(columns: list[Column]) -> list[Column]:
    if len(columns) < 3 or columns[0].is_parsed:
        return columns
    if outer := _groups_in_one_column(columns):
        return [*outer, *columns[1:]]
    depth, last = 1, min(MAX_ORDER, len(columns) - 1)
    while depth < last and _heads_groups(columns[depth - 1], columns[depth], columns[: depth - 1]):
        depth += 1
    while depth < last and _is_empty_in_totals(columns[depth], columns[:depth]):
        depth += 1
    if depth == 1:
        return columns
    levels = spelled_out([column.texts[column.codes] for column in columns[:depth]])
    return [*(column.holding(level) for column, level in zip(columns, levels)), *columns[depth:]]


def _heads_groups(column: Column, inner: Column, outer: list[Column]) -> bool:
    """Whether its empty cells stand under a label that is written once for its whole group."""
    if inner.is_parsed or column.empty[0] or not (column.empty & ~inner.empty & ~_in_totals(outer)).any():
        return False
    heads = np.flatnonzero(~column.empty)
    is_new = np.diff(column.codes[heads]) != 0
    if outer:
        is_new |= ~outer[-1].empty[heads[1:]]
    # Values with gaps in them look the same, but the labels beside them do not begin again at each one.
    begins_again = inner.codes[heads] == inner.codes[0]
    are_labels = not column.is_numeric or (2 * len(heads) <= len(column.codes) and begins_again.mean() > REPEATS)
    return bool(is_new.all() and are_labels)


def _is_empty_in_totals(column: Column, outer: list[Column]) -> bool:
    holds_labels = not column.is_parsed and len(column.texts) <= REPEATS * len(column.codes) + 1
    return holds_labels and bool(column.empty.any() and (column.empty == _in_totals(outer)).all())


def _in_totals(columns: list[Column]) -> np.ndarray:
    return np.any([np.array([*map(names_a_total, column.texts)])[column.codes] for column in columns], axis=0)


def _groups_in_one_column(columns: list[Column]) -> list[Column]:
    """Excel's compact form: a group's label and its sum, and under them its members'. Gives a column for each."""
    first, *values = columns
    is_head = np.bincount(first.codes)[first.codes] == 1
    if not is_head[0] or is_head.all() or not all(column.is_numeric for column in values):
        return []
    groups, last = np.cumsum(is_head) - 1, values[-1].parsed[values[-1].codes]
    sums, sizes = np.bincount(groups, np.nan_to_num(last) * ~is_head), np.bincount(groups, ~is_head)
    stated = last[is_head]
    agrees = np.isnan(stated) | np.isclose(stated, sums, 1e-3) | np.isclose(stated * sizes, sums, 1e-3)
    if not (agrees.all() and sizes[:-1].all()):
        return []
    labels = first.texts[first.codes]
    levels = labels[is_head][groups], np.where(is_head, _TOTAL, labels)
    return [replace(first.holding(level), name=name) for level, name in zip(levels, ("group", "member"))]
