"""A grid with labels in its first row and column -> one sample's matrix."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from cp_engine.inputs.labelled import WAVELENGTHS, LabelledTensor, labelled, quoted
from cp_engine.inputs.questions import Refusal
from cp_engine.readers.cells import Column
from cp_engine.readers.grids import Grid, table_of
from cp_engine.readers.label_order import plain
from cp_engine.readers.reading import KEEP_ALL, Reading
from cp_engine.readers.written_numbers import is_number, number_in

_EXCITATION = re.compile(r"_EX_(\d+(?:[.,]\d+)?)$", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class SampleMatrix:
    """What may be one. Whether it is depends on its labels, so a refusal of its values waits until that is known."""

    name: str
    """For a message."""
    label: str
    labels: tuple[tuple[str, ...], ...] = ((), ())
    matrix: LabelledTensor | Refusal | None = None

    @classmethod
    def of(cls, name: str, label: str, matrix: LabelledTensor | None) -> "SampleMatrix":
        return (
            cls(name, label, (matrix.slice_labels(0), matrix.slice_labels(1)), matrix) if matrix else cls(name, label)
        )


def sample_of(name: str, label: str, grid: Grid, reading: Reading) -> SampleMatrix:
    excitations = _pairs_of_columns(grid)
    table = table_of(_first_block(grid) if excitations else grid, reading, is_matrix=True)
    columns = table.columns
    if len(columns) < 3:
        labels = (tuple(columns[0].labels()), tuple(c.name for c in columns[1:])) if columns else ((), ())
        return SampleMatrix(name, label, labels, Refusal("It has one column of values or none, and so is no matrix."))
    wavelengths = columns[::2] if excitations else columns[:1]
    if excitations:
        columns = [columns[0], *(replace(column, name=text) for column, text in zip(columns[1::2], excitations))]
    elif columns[0].counts_rows and not columns[1].has_numbers and len(columns[1].texts) == len(columns[1].codes):
        columns = columns[1:]
    columns, not_wavelengths = (columns, ()) if reading.keep_all or excitations else _only_wavelengths(columns)
    first, *rest = columns
    has_commas = any(column.decimal_mark == "," for column in columns)
    across = tuple(c.name.replace(",", ".") if has_commas and is_number(c.name) else c.name for c in rest)
    down = tuple(np.array(first.labels(), dtype=object)[first.codes])
    try:
        if table.fault:
            raise Refusal(table.fault)
        table.check_short_rows(reading)
        _check_row_labels_are_there(first, rest, grid)
        _check_labels(down, across, wavelengths)
        values = np.column_stack([column.numbers() for column in rest])
    except Refusal as refusal:
        return SampleMatrix(name, label, (down, across), refusal)
    matrix = labelled(values, ["emission", "excitation"] if excitations else ["row", "column"], [down, across])
    left_out = (*table.left_out, *not_wavelengths)
    return SampleMatrix.of(name, label, matrix.noted(*left_out, alternatives=[KEEP_ALL] * bool(left_out)))


def _only_wavelengths(columns: list[Column]) -> tuple[list[Column], tuple[str, ...]]:
    """An instrument may put a row such as “Normalized by” among its wavelengths, or a column. Leave those out."""
    first, *rest = columns
    down = np.array([*map(_wavelength, first.labels())])[first.codes]
    across = np.array([_wavelength(column.name) for column in rest])
    if not (_are_wavelengths(down) and _are_wavelengths(across)):
        return columns, ()
    is_word = np.isnan(down) & ~first.empty
    names = [
        *map(first.text, np.flatnonzero(is_word).tolist()),
        *(column.name for column, number in zip(rest, across) if column.name and np.isnan(number)),
    ]
    kept = [first, *(column for column in rest if column.name not in names)]
    notes = (f"Left out, as no wavelength: {quoted(names)}.",) if names else ()
    return [column.taken(np.flatnonzero(~is_word)) for column in kept] if names else columns, notes


def _wavelength(label: str) -> float:
    """Return the number in “300” or “300 nm”, or NaN."""
    return number_in(label.removesuffix("nm").strip(), "." if "." in label else ",")


def _are_wavelengths(labels: np.ndarray) -> bool:
    """Whether most are numbers, and all of those lie where a spectrometer reaches."""
    numbers, (low, high) = labels[~np.isnan(labels)], WAVELENGTHS
    return 2 * len(numbers) > len(labels) and bool(low <= numbers.min() and numbers.max() <= high)


def _check_row_labels_are_there(first: Column, rest: list[Column], grid: Grid) -> None:
    """A blank first column may be a margin. But if the next is headed like the others, the labels are what is blank."""
    if any(row[0] for row in grid.head) or not first.name or not first.is_measured:
        return
    steps = np.diff(first.parsed[first.codes])
    is_headed_alike = is_number(first.name) and all(is_number(column.name) for column in rest)
    if is_headed_alike or not ((steps > 0).all() or (steps < 0).all()):
        raise Refusal("Its first column is blank, so its rows have no labels. Put a label at the start of each row.")


def _pairs_of_columns(grid: Grid) -> list[str]:
    """The excitations of a Cary Eclipse's file, which has a column of wavelengths and one of intensities for each."""
    top = next((row for row in grid.head if any(row)), [])
    found = [_EXCITATION.search(cell) for cell in top[::2] if cell]
    return [match[1] for match in found if match] if all(found) and not any(top[1::2]) else []


def _first_block(grid: Grid) -> Grid:
    """From the second row of its header to the blank line, after which the instrument lists its settings."""
    top = next(place for place, row in enumerate(grid.head) if any(row))
    cells = grid.below(0).fillna("").to_numpy(dtype=object, copy=True)
    ends = [row for row in range(top + 2, len(cells)) if not is_number(cells[row, 0].strip())]
    cells[: top + 1] = ""
    return replace(Grid.of(cells[: min(ends, default=len(cells))]), separator=grid.separator)


def _check_labels(down: tuple[str, ...], across: tuple[str, ...], wavelengths: list[Column]) -> None:
    for kind, labels in (("row", down), ("column", across)):
        counts = Counter(map(plain, labels))
        if faulty := [label for label in labels if not label or counts[plain(label)] > 1]:
            fault = f"Two {kind}s are labelled “{faulty[0][:40]}”" if faulty[0] else f"A {kind} has no label"
            raise Refusal(
                f"{fault}. A sample's matrix needs labels of its own in its first row and first column. "
                "If these are long tables, join them into one, with a column that names the sample."
            )
    if any(not np.array_equal(other.numbers(), wavelengths[0].numbers()) for other in wavelengths[1:]):
        raise Refusal("Its pairs of columns have different emission wavelengths. Export them on one grid.")
