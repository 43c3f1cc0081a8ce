"""One column of a table, parsed as people write numbers."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cp_engine.inputs.labelled import quoted
from cp_engine.inputs.questions import Answer, Question, Refusal
from cp_engine.readers.written_numbers import BLANKS, mark_shown_by, number_in
from cp_engine.support.caching import cached_property
from cp_engine.tensors import Array

_ADORNED = re.compile(r"(?:[<>≤≥~≈$€£¥(] ?|[A-Z]{3} )?[-+−]?[$€£¥]?\d[\d.,' ]*(?:[eE][-+]?\d+)?(?:[^\d]{1,8}[23]?)?")
"""A measurement with a sign, a currency or a unit. Its column holds values, even though they cannot be read."""
_ACCOUNTING_ZERO = "-   "
"""As Excel's accounting format saves a zero. It puts a single space after any other number."""
_MOST_CODES = 5
"""More distinct words than this among numbers are no code for a missing value."""


@dataclass(eq=False)
class Column:
    name: str
    codes: np.ndarray
    """Each row's place in `texts`."""
    texts: np.ndarray
    """The distinct cells, in order of appearance. Where pandas has parsed them, they are numbers."""
    lines: np.ndarray
    """Each row's line in the file."""
    missing: tuple[str, ...] = ()
    """Words that the user says stand for a missing value."""
    mark: str | None = "."
    """The decimal mark to take where no cell of its own shows one; None if nothing says."""

    @classmethod
    def of(cls, cells: pd.Series, lines: np.ndarray, missing: tuple[str, ...] = ()) -> "Column":
        if cells.dtype.kind in "iuf":
            return cls("", np.arange(len(cells)), cells.to_numpy(), lines, missing)
        codes, distinct = pd.factorize(cells.to_numpy(dtype=object))
        stripped = [*map(str.strip, distinct), *[""] * bool((codes < 0).any())]  # the code is -1 where a short row ends
        zeros = np.flatnonzero(distinct == _ACCOUNTING_ZERO)
        if len(zeros) and sum(text.endswith("  ") for text in distinct) == 1:
            stripped[zeros[0]] = "0"
        merged, texts = pd.factorize(np.array(stripped, dtype=object))
        return cls("", merged[codes], texts, lines, missing)

    @property
    def is_parsed(self) -> bool:
        return self.texts.dtype != object

    @cached_property
    def empty(self) -> np.ndarray:
        """Whether each row's cell is empty."""
        return (self.blank if self.is_parsed else self.texts == "")[self.codes]

    @cached_property
    def blank(self) -> np.ndarray:
        """For each text, whether it stands for no value."""
        if self.is_parsed:
            return np.isnan(self.texts)
        blanks = BLANKS | {word.strip().lower() for word in self.missing}
        return np.array([text.lower() in blanks for text in self.texts], dtype=bool)

    @property
    def has_marks(self) -> bool:
        return "." in self._joined or "," in self._joined

    @cached_property
    def shown_mark(self) -> str | None:
        return mark_shown_by(self.texts) if self.has_marks else None

    @property
    def decimal_mark(self) -> str:
        return self.shown_mark or self.mark or "."

    @cached_property
    def parsed(self) -> Array:
        """Each text's value; NaN if it has none."""
        if self.is_parsed:
            return self.texts.astype(float)
        values, texts = np.full(len(self.texts), np.nan), self.texts[~self.blank]
        with suppress(ValueError):
            if self.decimal_mark == "." and "_" not in self._joined:  # the common case, at speed
                values[~self.blank] = texts.astype(float)
                return values
        values[~self.blank] = [number_in(text, self.decimal_mark) for text in texts]
        return values

    @cached_property
    def is_numeric(self) -> bool:
        return bool((np.isnan(self.parsed) == self.blank).all() and not self.blank.all())

    @property
    def has_numbers(self) -> bool:
        return not np.isnan(self.parsed).all()

    @cached_property
    def is_measured(self) -> bool:
        """Whether most of the filled cells are numbers, or would be without a unit."""
        if self.is_numeric:
            return True
        adorned = ~np.isnan(self.parsed) | np.array([bool(_ADORNED.fullmatch(text)) for text in self.texts], bool)
        return bool(2 * adorned[self.codes].sum() > (~self.blank[self.codes]).sum())

    @property
    def is_percentage(self) -> bool:
        return "%" in self._joined

    @property
    def counts_rows(self) -> bool:
        """Whether it only numbers the rows, from 0 or from 1."""
        is_distinct = len(self.texts) == len(self.codes) > 0
        return is_distinct and self.parsed[0] in (0, 1) and bool((np.diff(self.parsed) == 1).all())

    def text(self, row: int) -> str:
        return "" if self.empty[row] else str(self.texts[self.codes[row]])

    def labels(self) -> list[str]:
        """Each text as it was typed, but for a decimal comma, so that it does not depend on the file's language."""
        if self.decimal_mark != ",":
            return [*map(str, self.texts)]
        pairs = zip(self.texts, np.isnan(self.parsed))
        return [text if is_word else text.replace(".", "").replace(",", ".") for text, is_word in pairs]

    def numbers(self) -> Array:
        """Each row's value, and NaN for a blank. A text that is neither, or that reads two ways, is refused."""
        values = self.parsed
        if (stray := np.isnan(values) & ~self.blank).any():
            problem, words = f"{self.where(stray)} is not a number.", self.texts[stray].tolist()
            if len(words) > _MOST_CODES:
                raise Refusal(f"{problem} Mend it, or leave the cell empty if it is missing.")
            raise Question(problem, [Answer(f"Count {quoted(words)} as missing", "missing", (*self.missing, *words))])
        if self.is_percentage and (bare := np.array(["%" not in t for t in self.texts]) & (np.abs(values) > 0)).any():
            raise Refusal(f"{self.where(bare)} has no %, and others there do. Write them all one way.")
        if not (self.shown_mark or self.mark) and re.search(r"\d[.,]\d", self._joined):
            torn = np.array([bool(re.search(r"\d[.,]\d", text)) for text in self.texts])
            text = self.texts[torn.argmax()]
            marks = {"point": ".", "comma": ","}
            answers = [Answer(f"Read it as {number_in(text, m):.9g}", "decimal", name) for name, m in marks.items()]
            raise Question(f"{self.where(torn)} could hold decimals or thousands.", answers)
        return values[self.codes]

    def taken(self, rows: np.ndarray) -> "Column":
        codes, kept = pd.factorize(self.codes[rows])
        return replace(self, codes=codes, texts=self.texts[kept], lines=self.lines[rows])

    def holding(self, cells: np.ndarray) -> "Column":
        """Return the column with these texts in place of its own."""
        codes, texts = pd.factorize(cells)
        return replace(self, codes=codes, texts=texts)

    def where(self, flagged: np.ndarray) -> str:
        """Names the first cell whose text is flagged."""
        row = int(flagged[self.codes].argmax())
        return f"Line {self.lines[row]}: “{self.text(row)[:40]}” in column “{self.name}”"

    @cached_property
    def _joined(self) -> str:
        return "" if self.is_parsed else " ".join(self.texts)
