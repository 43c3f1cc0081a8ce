"""A grid of text cells -> named columns, each parsed as people write numbers."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from cp_engine.inputs.labelled import Refusal
from cp_engine.readers.layout import Layout
from cp_engine.readers.written_numbers import BLANKS, number_in
from cp_engine.tensors import Array

MAX_COLUMNS = 10_000
_ADORNED = re.compile(r"(?:[<>≤≥~≈$€£¥(] ?|[A-Z]{3} )?[-+−]?[$€£¥]?\d[\d.,' ]*(?:[eE][-+]?\d+)?(?:[^\d]{1,8}[23]?)?")
"""A measurement with a sign, a currency or a unit. Its column holds values, even though they cannot be read."""


@dataclass(frozen=True, eq=False)
class Grid:
    cells: pd.DataFrame
    """Texts. Row i is line i + 1 of the file."""
    separator: str


@dataclass(eq=False)
class Column:
    name: str
    codes: np.ndarray
    """Each row's place in `texts`."""
    texts: list[str]
    """The distinct cells."""
    lines: np.ndarray
    """Each row's line in the file."""
    mark: str | None
    """The decimal mark to assume where a cell reads either way; None if nothing in the file says."""

    @cached_property
    def readings(self) -> dict[str, Array]:
        """Each text's value under each decimal mark; NaN if it has none."""
        try:
            plain = np.array(self.texts, dtype=object).astype(float)
            if self.mark == "." and not any("_" in text for text in self.texts):  # the common case, at speed
                return {".": plain}
        except ValueError:
            pass
        return {mark: np.array([number_in(text, mark) for text in self.texts], dtype=float) for mark in ".,"}

    @cached_property
    def blank(self) -> np.ndarray:
        return np.array([text.lower() in BLANKS for text in self.texts], dtype=bool)

    @cached_property
    def marks(self) -> list[str]:
        """The decimal marks under which the most cells are numbers."""
        counts = {mark: int((~np.isnan(values)).sum()) for mark, values in self.readings.items()}
        return [mark for mark, count in counts.items() if count == max(counts.values())]

    @cached_property
    def numeric_share(self) -> float:
        filled = ~self.blank[self.codes]
        return float((~np.isnan(self.readings[self.marks[0]]))[self.codes].sum() / max(filled.sum(), 1))

    @cached_property
    def measured_share(self) -> float:
        """The share of the filled cells that are numbers, or would be without a unit."""
        if self.numeric_share == 1:
            return 1.0
        adorned = ~np.isnan(self.parsed) | np.array([bool(_ADORNED.fullmatch(text)) for text in self.texts], bool)
        return float(adorned[self.codes].sum() / max((~self.blank[self.codes]).sum(), 1))

    @property
    def decimal_mark(self) -> str:
        return self.mark if self.mark and self.mark in self.marks else self.marks[0]

    @property
    def parsed(self) -> Array:
        return self.readings[self.decimal_mark]

    @cached_property
    def is_percentage(self) -> bool:
        return any(text.endswith("%") for text in self.texts)

    def typed(self, code: int) -> str:
        """A label as it was typed, but for a decimal comma, so that it does not depend on the file's language."""
        text = self.texts[code]
        has_comma = self.numeric_share == 1 and self.decimal_mark == ","
        return text.replace(".", "").replace(",", ".") if has_comma else text

    def numbers(self) -> Array:
        """Each text's value, and NaN for a blank. A text that is neither, or that reads two ways, is refused."""
        values = self.parsed
        if (stray := np.isnan(values) & ~self.blank).any():
            raise Refusal(f"{self.where(stray)} is not a number. Mend it, or leave the cell empty if it is missing.")
        if self.is_percentage and (bare := np.array(["%" not in t for t in self.texts]) & (np.abs(values) > 0)).any():
            raise Refusal(f"{self.where(bare)} has no %, and others there do. Write them all one way.")
        if self.mark is None and len(self.marks) > 1 and (torn := (values != self.readings[","]) & ~self.blank).any():
            raise Refusal(f"{self.where(torn)} could hold decimals or thousands. Save it without thousands separators.")
        return values

    def taken(self, rows: np.ndarray) -> "Column":
        codes, kept = pd.factorize(self.codes[rows])
        return Column(self.name, codes, [self.texts[code] for code in kept], self.lines[rows], self.mark)

    def where(self, flagged: np.ndarray) -> str:
        """Names the first cell whose text is flagged."""
        row = int(flagged[self.codes].argmax())
        return f"Line {self.lines[row]}: “{self.texts[self.codes[row]][:40]}” in column “{self.name}”"


def columns_of(grid: Grid, is_matrix: bool = False) -> list[Column]:
    """Find the table among titles, blank rows and notes. A matrix's first row is its header, even if of numbers."""
    texts = Layout(grid.cells)
    if not len(rows := texts.table_rows()):
        return []
    used = np.flatnonzero(texts.filled[rows].any(axis=0))
    names = [f"column {place}" for place in range(1, len(used) + 1)]
    if is_matrix or texts.is_header(rows[0], rows[1:]):
        names, first = [texts.row(rows[0])[k] for k in used], texts.codes[used[0]][rows[1:]]
        if names[0] and not names[-1] and len({*first.tolist()}) == len(first) and texts.filled[rows, used[-1]].any():
            names = ["", *names[:-1]]  # R's write.table gives its row names no heading
        rows = rows[~np.all([texts.codes[k][rows] == texts.codes[k][rows[0]] for k in used], axis=0)]  # joined files
    columns, mark = [], None if grid.separator == ";" else "."
    for name, k in zip(names, used):
        codes, kept = pd.factorize(texts.codes[k][rows])
        columns.append(Column(name, codes, [texts.distinct[k][code] for code in kept], rows + 1, mark))
    _settle_marks(columns, grid.separator)
    return columns


def _settle_marks(columns: list[Column], separator: str) -> None:
    """1.234 and 1,234 read either way. Another column may show the file's habit; else its separator suggests one."""
    shown = {column.marks[0] for column in columns if len(column.marks) == 1 and len(column.readings) > 1}
    for column in columns:
        if separator != "," and len(shown) == 1 and len(column.marks) > 1:
            (column.mark,) = shown
        elif separator != "," and any("," in text for text in column.texts):
            column.mark = "," if separator == ";" else None
