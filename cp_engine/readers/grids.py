"""A grid of cells -> the named columns of the table that lies in it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cp_engine.inputs.questions import Answer, Question
from cp_engine.readers.cells import Column
from cp_engine.readers.layout import Header, header_of, is_comment
from cp_engine.readers.reading import Reading
from cp_engine.readers.written_numbers import REPEATS, is_number
from cp_engine.support.notation import span

MAX_COLUMNS = 10_000
SHORT_ROWS = "short-rows"
"""Among the words that stand for a missing value, it means the cells that a row ends without."""
HEAD_ROWS = 1000
"""Enough to see past an instrument's settings, and to see labels come again."""


@dataclass(frozen=True, eq=False)
class Grid:
    head: list[list[str]]
    """The opening rows, all of one length."""
    below: Callable[[int], pd.DataFrame]
    """Every row from this one on."""
    separator: str = ""
    """Empty if the numbers were stored as numbers, and we wrote them out."""
    lengths: Callable[[], Sequence[int]] | None = None
    """The number of cells in each row, where they can differ."""
    first_line: int = 1
    """The line of the file that its first row is."""

    @classmethod
    def of(cls, cells: np.ndarray) -> "Grid":
        return cls(cells[:HEAD_ROWS].tolist(), lambda first: pd.DataFrame(cells[first:], dtype=object))


@dataclass(frozen=True, eq=False)
class ParsedTable:
    columns: list[Column]
    header: Header
    left_out: tuple[str, ...] = ()
    """Notes on lines that `keep_all` would take in."""
    fault: str = ""
    """Why its cells cannot be given to their columns, if they cannot."""
    lengths: Callable[[], Sequence[int]] | None = None

    def check_short_rows(self, reading: Reading) -> None:
        """Among several value columns, a row that is short of cells may lack its last values, or any others."""
        last = self.columns[-1]
        if not self.lengths or SHORT_ROWS in reading.missing or last.empty.all() or not last.empty.any():
            return
        lengths = np.array(self.lengths())[last.lines - 1]
        if (short := lengths < (full := lengths[~last.empty].min())).any():
            problem = f"Line {last.lines[short][0]} has {lengths[short][0]} of its {full} cells, and may lack any."
            answer = Answer("Count the last cells of a short row as missing", "missing", (*reading.missing, SHORT_ROWS))
            raise Question(f"{problem} Mend it if it is a slip, or no part of the table.", [answer])


def table_of(grid: Grid, reading: Reading, is_matrix: bool = False) -> ParsedTable:
    """A matrix's first row is its header, even if it is of numbers."""
    if not (used := [k for k, cells in enumerate(zip(*grid.head)) if any(cells)]):
        return ParsedTable([], Header(0))
    header = header_of([row[used[0] :] for row in grid.head], is_matrix)
    body = grid.below(header.first).iloc[:, used[0] :]
    lines = header.first + grid.first_line + np.arange(len(body))
    columns = [Column.of(cells, lines, reading.missing) for _, cells in body.items()]
    for column, name in zip(columns, header.names):
        column.name = name
    columns, left_out = _entries(columns, reading)
    columns = [column for column in columns if column.name or not column.empty.all()]
    if not header.names:
        for place, column in enumerate(columns, 1):
            column.name = f"column {place}"
    elif _has_row_names(columns):
        columns = [replace(column, name=name) for column, name in zip(columns, ["", *(c.name for c in columns)])]
    _settle_marks(columns[is_matrix:], columns, grid.separator, reading)
    filled = columns if len(columns) and len(columns[0].codes) else []
    return ParsedTable(filled, header, left_out, _fault(columns, grid.separator), grid.lengths)


def _entries(columns: list[Column], reading: Reading) -> tuple[list[Column], tuple[str, ...]]:
    """Without blank rows, copies of the header in joined files, and what stands under the table."""
    counts = np.sum([~column.empty for column in columns], axis=0)
    is_copy = np.all([_holds_its_name(column) for column in columns], axis=0)
    rows, notes = np.flatnonzero((counts > 0) & ~is_copy), []

    def cells(row: int) -> list[str]:
        return [text for column in columns if (text := column.text(row))]

    wide = np.flatnonzero((counts[rows] > 2) | columns[0].empty[rows])
    gaps = wide[-1] + 1 + np.flatnonzero(np.diff(rows[wide[-1] :]) > 1) if len(wide) else []
    if len(gaps) and not reading.keep_all:  # settings, as names and values after a blank line
        rows, under = rows[: gaps[0]], rows[gaps[0] :]
        if (counts[under] > 1).any():
            first, last = columns[0].lines[under[[0, -1]]]
            notes.append(f"Left out, as standing apart under the table: line {span(first, last)}.")
    if len(rows) > 2 and not reading.keep_all and _holds_units(columns, rows[0], rows[1]):
        notes.append(f"Left out, as a row of units: line {columns[0].lines[rows[0]]}.")
        rows = rows[1:]
    while len(rows) > 1 and _is_footnote(cells(rows[-1]), counts[rows[0]]):
        rows = rows[:-1]
    return [column.taken(rows) for column in columns] if len(rows) < len(counts) else columns, tuple(notes)


def _holds_its_name(column: Column) -> np.ndarray:
    if column.is_parsed or not column.name:
        return column.empty & (not column.name)
    return (column.texts == column.name)[column.codes]


def _holds_units(columns: list[Column], row: int, below: int) -> bool:
    """It stands under the header with no number in it, and has no label or a word where the labels are numbers."""
    first = columns[0]
    lacks_label = first.empty[row] != first.empty[below] or is_number(first.text(below))
    return bool(len(columns) > 2 and lacks_label and not any(is_number(column.text(row)) for column in columns))


def _is_footnote(cells: list[str], width: int) -> bool:
    if len(cells) == 1:
        return is_comment(cells) or (width > 1 and not is_number(cells[0]) and bool(re.search(r"[\s:]", cells[0])))
    return is_comment(cells) and (cells[0] == "#" or not any(map(is_number, cells)))


def _has_row_names(columns: list[Column]) -> bool:
    """R's write.table gives them no heading, so each of the others stands one column too far to the left."""
    first, last = columns[0], columns[-1]
    return bool(first.name and not last.name and len(first.texts) == len(first.codes) and not last.empty.any())


def _fault(columns: list[Column], separator: str) -> str:
    if len(columns) < 3:
        return ""
    last = columns[-1]
    if separator == "," and columns[-2].name and not last.name and last.has_numbers and last.empty.any():
        line = last.lines[last.empty.argmin()]
        return f"Line {line} has more cells than the header. Put quotes around a number that has a comma in it."
    if separator == " " and last.empty.any():
        line = last.lines[last.empty.argmax()]
        return f"Line {line} has fewer cells than others, and spaces do not show which are empty. Write NA in those."
    return ""


def _settle_marks(witnesses: list[Column], columns: list[Column], separator: str, reading: Reading) -> None:
    """1.234 and 1,234 read either way, unless the user or another value says which. A label such as 01.03 does not."""
    shown = {column.shown_mark for column in witnesses if len(column.texts) > REPEATS * (~column.empty).sum()}
    shown -= {None} if separator else {None, "."}
    told = {"point": ".", "comma": ","}.get(reading.decimal or "")
    for column in (column for column in columns if column.has_marks and not column.shown_mark):
        numbers = [text for text in column.texts if re.search(r"[1-9]", text)]
        points = sum("." in text for text in numbers)
        if points and not separator:
            column.mark = "."
        elif told or len(shown) == 1:
            column.mark = told or next(iter(shown))
        else:  # where commas or spaces part the cells, a point in every one is no sign of thousands
            column.mark = "." if separator in (",", " ") and points == len(numbers) else None
