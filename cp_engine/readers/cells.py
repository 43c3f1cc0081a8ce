"""A grid of text cells -> named columns, each parsed as people write numbers."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from cp_engine.readers.offers import Refusal
from cp_engine.tensors import Array

MAX_COLUMNS = 200
_BLANKS = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—", "."}
_SPACES = str.maketrans({" ": "", "\xa0": "", "\u202f": "", "'": "", "’": ""})
_WRITTEN = {
    mark: re.compile(
        rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:[{other} \xa0\u202f'’]\d{{3}})+|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][+-]?\d+)?"
    )
    for mark, other in [(".", ","), (",", ".")]
}
"""Numbers with each decimal mark. The other mark may group thousands."""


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
        return {mark: np.array([_number(text, mark) for text in self.texts], dtype=float) for mark in ".,"}

    @cached_property
    def blank(self) -> np.ndarray:
        return np.array([text.lower() in _BLANKS for text in self.texts], dtype=bool)

    @cached_property
    def marks(self) -> list[str]:
        """The decimal marks under which the most cells are numbers."""
        counts = {mark: int((~np.isnan(values)).sum()) for mark, values in self.readings.items()}
        return [mark for mark, count in counts.items() if count == max(counts.values())]

    @cached_property
    def numeric_share(self) -> float:
        filled = ~self.blank[self.codes]
        return float((~np.isnan(self.readings[self.marks[0]]))[self.codes].sum() / max(filled.sum(), 1))

    def numbers(self) -> Array:
        """Each text's value, and NaN for a blank. A text that is neither, or that reads two ways, is refused."""
        values = self.readings[self.mark if self.mark in self.marks else self.marks[0]]
        if (stray := np.isnan(values) & ~self.blank).any():
            raise Refusal(f"{self.where(stray)} is not a number. Mend it, or leave the cell empty if it is missing.")
        if self.mark is None and len(self.marks) > 1 and (torn := (values != self.readings[","]) & ~self.blank).any():
            raise Refusal(f"{self.where(torn)} could hold decimals or thousands. Save it without thousands separators.")
        return values

    def where(self, flagged: np.ndarray) -> str:
        """Names the first cell whose text is flagged."""
        row = int(flagged[self.codes].argmax())
        return f"Line {self.lines[row]}: “{self.texts[self.codes[row]][:40]}” in column “{self.name}”"


def columns_of(grid: pd.DataFrame, separator: str) -> list[Column]:
    """Find the table among titles, blank rows and notes. Row i of the grid is line i + 1 of the file."""
    codes, texts = zip(*(_coded(grid[key].to_numpy(dtype=object)) for key in grid))
    filled = np.array([(np.array(t, dtype=object) != "")[c] for c, t in zip(codes, texts)]).T

    def cells(row: int) -> list[str]:
        return [t[c[row]] for c, t in zip(codes, texts)]

    rows = _table_rows(filled.sum(axis=1), cells)
    if not len(rows):
        return []
    top, used, sample = cells(rows[0]), np.flatnonzero(filled[rows].any(axis=0)), [*map(cells, rows[1:50])]
    numeric = [k for k in used if 2 * sum(_is_number(row[k]) for row in sample) >= sum(bool(row[k]) for row in sample)]
    names = [f"column {place}" for place in range(1, len(used) + 1)]
    if not numeric or any(top[k].lower() not in _BLANKS and not _is_number(top[k]) for k in numeric):
        names = [top[k] for k in used]
        if not names[-1] and len({row[used[0]] for row in sample}) == len(sample):
            names = ["", *names[:-1]]  # R's write.table gives its row names no heading
        rows = rows[~np.all([codes[k][rows] == codes[k][rows[0]] for k in used], axis=0)]  # joined files repeat it
    columns = []
    for name, k in zip(names, used):
        own, kept = pd.factorize(codes[k][rows])
        columns.append(
            Column(name, own, [texts[k][code] for code in kept], rows + 1, None if separator == ";" else ".")
        )
    _settle_marks(columns, separator)
    return columns


def _table_rows(counts: np.ndarray, cells: Callable[[int], list[str]]) -> np.ndarray:
    """The header and the data. `counts` is the number of filled cells in each row."""
    rows = np.flatnonzero(counts)
    usual = Counter(counts[rows[-1000:]].tolist()).most_common(1)[0][0] if len(rows) else 0

    def is_note(row: int) -> bool:
        first = next(filter(None, cells(row)))
        return bool(re.match(r"#[\s\w]|//|```", first)) or (counts[row] == 1 < usual and not _is_number(first))

    def is_title(row: int, below: int) -> bool:
        words = [cell for cell in cells(below) if cell.lower() not in _BLANKS and not _is_number(cell)]
        return is_note(row) or counts[row] < usual - 1 or len(words) >= max(usual, counts[below])

    while len(rows) > 1 and is_title(rows[0], rows[1]):
        rows = rows[1:]
    while len(rows) > 1 and is_note(rows[-1]) and re.search(r"[\s:#`]", "".join(cells(rows[-1]))):
        rows = rows[:-1]
    return rows


def _settle_marks(columns: list[Column], separator: str) -> None:
    """1.234 and 1,234 read either way. Another column may show the file's habit; else its separator suggests one."""
    shown = {column.marks[0] for column in columns if len(column.marks) == 1 and len(column.readings) > 1}
    for column in columns:
        if separator != "," and len(shown) == 1 and len(column.marks) > 1:
            (column.mark,) = shown
        elif separator != "," and any("," in text for text in column.texts):
            column.mark = "," if separator == ";" else None


def _coded(cells: np.ndarray) -> tuple[np.ndarray, list[str]]:
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    stripped = np.array([cell.strip() if isinstance(cell, str) else "" for cell in distinct], dtype=object)
    merged, texts = pd.factorize(stripped)
    return merged[codes], list(texts)


def _number(text: str, mark: str) -> float:
    text = text.replace("−", "-")
    if _WRITTEN[mark].fullmatch(text):
        return float(text.translate(_SPACES).replace("," if mark == "." else ".", "").replace(",", "."))
    return float(text) if text.lower().lstrip("+-") in ("inf", "infinity") else np.nan


def _is_number(text: str) -> bool:
    return any(not np.isnan(_number(text, mark)) for mark in ".,")
