"""Where a table lies in a grid of text: its rows among titles and notes, and whether the first is a header."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from cp_engine.readers.written_numbers import BLANKS, is_number

_SAMPLE = 50
"""Rows that show what kind a column is."""


class Layout:
    def __init__(self, cells: pd.DataFrame) -> None:
        self.codes, self.distinct = zip(*map(_coded, cells.to_numpy(dtype=object).T))
        """For each column, each row's place among its distinct texts; and those texts."""
        self.filled = np.array([(np.array(t, dtype=object) != "")[c] for c, t in zip(self.codes, self.distinct)]).T
        self._counts = self.filled.sum(axis=1)

    def row(self, row: int) -> list[str]:
        return [texts[codes[row]] for codes, texts in zip(self.codes, self.distinct)]

    def table_rows(self) -> np.ndarray:
        """The header and the data."""
        counts = self._counts
        rows = np.flatnonzero(counts)
        usual = Counter(counts[rows[-1000:]].tolist()).most_common(1)[0][0] if len(rows) else 0

        def is_note(row: int) -> bool:
            first = next(filter(None, self.row(row)))
            return bool(re.match(r"#[\s\w]|//|```", first)) or (counts[row] == 1 < usual and not is_number(first))

        def is_title(row: int, below: np.ndarray) -> bool:
            if is_note(row) or counts[row] < usual - 1:
                return True
            if 2 * sum(map(is_number, self.row(row))) > counts[row]:  # wavelengths, above a row of units
                return False
            words = [*filter(_is_word, self.row(below[0]))]
            return len(words) >= max(usual, counts[below[0]]) and not self._is_entry(below[0], below[1:])

        while len(rows) > 1 and is_title(rows[0], rows[1:]):
            rows = rows[1:]
        while len(rows) > 1 and is_note(rows[-1]) and re.search(r"[\s:#`]", "".join(self.row(rows[-1]))):
            rows = rows[:-1]
        return rows

    def is_header(self, row: int, below: np.ndarray) -> bool:
        """A header has words above numbers, or words that name columns of labels and are not among those."""
        if self._is_entry(row, below):
            return False
        top, numeric = self.row(row), self._numeric(below)
        if not numeric or any(_is_word(top[k]) for k in numeric):
            return True
        return any(
            _is_word(top[k]) and self._repeats(k, below) and not self._recurs(k, row, below) for k in range(len(top))
        )

    def _is_entry(self, row: int, below: np.ndarray) -> bool:
        """Whether its labels come again in the rows below, even though its value may be a word, such as "about 12"."""
        top, numeric = self.row(row), self._numeric(below)
        again = [k for k, cell in enumerate(top) if cell and self._repeats(k, below) and self._recurs(k, row, below)]
        odd = [k for k, cell in enumerate(top) if _is_word(cell) and k not in again]
        if any(_is_word(top[k]) for k in again):
            return len(again) >= len(odd)
        return len(again) > 1 and len(odd) == 1 and odd[0] in numeric and (odd[0] > 0 or bool(re.search(r"\d", top[0])))

    def _numeric(self, rows: np.ndarray) -> list[int]:
        columns = zip(*map(self.row, rows[:_SAMPLE]))
        return [k for k, cells in enumerate(columns) if 2 * sum(map(is_number, cells)) >= sum(map(bool, cells)) > 0]

    def _repeats(self, column: int, rows: np.ndarray) -> bool:
        return len(self.distinct[column]) <= 0.6 * len(rows) + 2

    def _recurs(self, column: int, row: int, rows: np.ndarray) -> bool:
        """In a row that is not a copy of this one, as the header of a joined file is."""
        same = rows[self.codes[column][rows] == self.codes[column][row]]
        return any(self.row(other) != self.row(row) for other in same[:_SAMPLE])


def _is_word(cell: str) -> bool:
    return cell.lower() not in BLANKS and not is_number(cell)


def _coded(cells: np.ndarray) -> tuple[np.ndarray, list[str]]:
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    stripped = np.array([cell.strip() if isinstance(cell, str) else "" for cell in distinct], dtype=object)
    merged, texts = pd.factorize(stripped)
    return merged[codes], list(texts)
