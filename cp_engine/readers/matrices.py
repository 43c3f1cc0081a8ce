"""A grid with labels in its first row and column -> a matrix; and such matrices, on one grid -> a tensor."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal, InvalidOperation
from itertools import compress

import numpy as np

from cp_engine.inputs.labelled import LabelledTensor, Refusal, labelled, quoted
from cp_engine.notation import shape
from cp_engine.readers.cells import Column, Grid, columns_of
from cp_engine.readers.label_order import folded
from cp_engine.readers.offers import Limits
from cp_engine.readers.written_numbers import is_number

_MOST_NOTES = 3


def matrix_of(grid: Grid) -> LabelledTensor | None:
    """None if it holds no block of numbers, as in a page of notes."""
    columns = [column for column in columns_of(grid, is_matrix=True) if column.name or not column.blank.all()]
    if len(columns) < 3 or len(columns[0].codes) < 2:
        return None
    if not is_number(columns[1].name) and is_number(columns[2].name) and _counts_rows(columns[0]):
        columns = columns[1:]
    rows, odd_rows = _numbers_among([columns[0].texts[code] for code in columns[0].codes])
    across_kept, odd_columns = _numbers_among([column.name for column in columns[1:]])
    first, *rest = (column.taken(rows) for column in (columns[0], *(columns[1 + place] for place in across_kept)))
    numeric = [column for column in rest if column.measured_share > 0.5 or column.blank.all()]
    describes_samples = len(numeric) < len(rest) and not first.numeric_share
    if 2 * len(numeric) <= len(rest) or describes_samples:
        return None
    has_commas = any(column.decimal_mark == "," for column in (first, *rest))
    across = [c.name.replace(",", ".") if has_commas and is_number(c.name) else c.name for c in rest]
    down = [first.typed(code) for code in first.codes]
    for kind, labels in (("row", down), ("column", across)):
        counts = Counter(map(_level, labels))
        if faulty := [label for label in labels if not label or counts[_level(label)] > 1]:
            fault = f"Two {kind}s are labelled “{faulty[0][:40]}”" if faulty[0] else f"A {kind} has no label"
            raise Refusal(f"{fault}. A sample's matrix needs labels of its own in its first row and first column.")
    values = np.column_stack([column.numbers()[column.codes] for column in rest])
    odd = odd_rows + odd_columns
    notes = [f"Left out of the matrices, since their other labels are numbers: {quoted(odd)}."] if odd else []
    return labelled(values, ["row", "column"], [down, across], notes)


def _counts_rows(column: Column) -> bool:
    return column.texts in ([*map(str, range(start, start + len(column.codes)))] for start in (0, 1))


def _numbers_among(labels: list[str]) -> tuple[np.ndarray, list[str]]:
    """The places to keep, and the labels left out. Among wavelengths, a word heads a setting, a unit or a mean."""
    odd = [not re.match(r"[-+−]?[.,]?\d", label) for label in labels]
    if 2 * sum(odd) >= len(labels):
        return np.arange(len(labels)), []
    return np.flatnonzero(np.logical_not(odd)), [label or "no label" for label in compress(labels, odd)]


def stacked(
    matrices: Iterable[tuple[str, str, LabelledTensor | None]], limits: Limits, others: Sequence[str] = ()
) -> LabelledTensor:
    """Each comes with its name for a message, and its label. `others` were not tried."""
    found, left_out, entries = [], [], 0
    for name, label, matrix in matrices:
        if matrix is None:
            left_out.append(name)
            continue
        found.append((name, label, matrix))
        if (entries := entries + matrix.values.size) > limits.entries:
            limits.check_shape((len(found), *max((each.shape for *_, each in found), key=np.prod)))
    if 2 * len(numbered := [each for each in found if each[2].numbers(0) is not None]) > len(found):
        left_out += [
            each[0] for each in found if not any(map(is_number, each[2].slice_labels(0))) and each not in numbered
        ]
        found = [each for each in found if each[0] not in left_out]  # a table that describes the samples
    if len(found) < 2:
        raise Refusal(
            "Fewer than two of these hold a matrix of numbers with labels in its first row and column. "
            "Give such a matrix for each sample, or one table alone."
        )
    grids = [_grid(matrix) for *_, matrix in found]
    model_name, _, model = found[grids.index(Counter(grids).most_common(1)[0][0])]
    for (name, _, matrix), grid in zip(found, grids):
        if [*map(set, grid)] != [*map(set, _grid(model))]:
            remedy = "or take that one out" if len({*grids}) < len(grids) else "since those are not read as data"
            raise Refusal(
                f"The grid of “{name}” differs from that of “{model_name}”: {_difference(matrix, model)}. "
                f"Give all samples the same labels in their first row and column, {remedy}."
            )
    values = np.stack([_aligned(matrix, model) for *_, matrix in found])
    notes = list(dict.fromkeys(note for *_, matrix in found for note in matrix.notes))[:_MOST_NOTES]
    notes += [f"Left out, as holding no sample's matrix: {quoted(left_out)}."] if left_out else []
    notes += [f"Left out, as files of another kind: {quoted(others)}."] if others else []
    modes = [name if labels else "" for name, labels in zip(model.modes, model.labels)]
    return labelled(values, ["sample", *modes], [[label for _, label, _ in found], *model.labels], notes)


def _level(label: str) -> object:
    """250 and 250.0 are one wavelength."""
    try:
        return Decimal(label) if is_number(label) else folded(label)
    except InvalidOperation:
        return label


def _grid(matrix: LabelledTensor) -> tuple[tuple[object, ...], ...]:
    return tuple(tuple(map(_level, matrix.slice_labels(axis))) for axis in range(2))


def _aligned(matrix: LabelledTensor, model: LabelledTensor) -> np.ndarray:
    values = matrix.values
    for axis in range(2):
        places = {_level(label): place for place, label in enumerate(matrix.slice_labels(axis))}
        values = values.take([places[_level(label)] for label in model.slice_labels(axis)], axis)
    return values


def _difference(matrix: LabelledTensor, model: LabelledTensor) -> str:
    if matrix.shape != model.shape:
        return f"it is {shape(matrix.shape)} and not {shape(model.shape)}"
    return next(
        f"it has a {matrix.modes[axis]} labelled “{label[:40]}”"
        for axis, levels in enumerate(_grid(model))
        for label in matrix.slice_labels(axis)
        if _level(label) not in levels
    )
