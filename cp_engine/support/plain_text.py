"""Results as CSV, JSON and terminal text."""

import csv
import json
import math
import re
from collections.abc import Iterable
from types import SimpleNamespace
from typing import Any

_FORMULA = re.compile(r"'*\s*[-=+@]")
_NUMBER = re.compile(r"-?\d+\.?\d*(e[-+]?\d+)?")


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    lines: list[str] = []
    # The writer quotes a line break in a cell only if its own lines end with that character, so they end with both.
    csv.writer(SimpleNamespace(write=lines.append)).writerows([_cell(value) for value in row] for row in rows)
    return "".join(line.removesuffix("\r\n") + "\n" for line in lines)


def csv_bytes(rows: Iterable[Iterable[object]]) -> bytes:
    """With the mark by which Excel knows that labels are UTF-8."""
    return csv_text(rows).encode("utf-8-sig")


def json_text(value: object) -> str:
    return json.dumps(_finite(value), indent=1, allow_nan=False)


def printable(text: str) -> str:
    """One line with no control characters, so that a file's labels cannot drive a terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def as_typed(cell: str) -> str:
    """A text as it was before `csv_text` guarded it."""
    return cell[1:] if _cell(cell[1:]) == cell else cell


def _cell(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe, even if it has one already."""
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) and not _NUMBER.fullmatch(value) else value
    return value if isinstance(value, int) else _finite(value)


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
