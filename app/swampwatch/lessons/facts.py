"""The numbers that a lesson's text may quote and its questions may ask about."""

from collections.abc import Mapping, Sequence
from typing import Any

from swampwatch.lessons.file_format import not_among

Facts = dict[str, Any]


def study_row(table: Sequence[Facts], name: str, columns: Mapping[str, object]) -> Facts:
    """Return the one row of a study that has these values."""
    for column in columns.keys() - table[0].keys():
        raise ValueError(not_among(f"column of “{name}” called", column, table[0]))
    rows = [row for row in table if all(row[column] == value for column, value in columns.items())]
    if len(rows) != 1:
        raise ValueError(f"{len(rows)} rows of the study “{name}” have those values, and one is needed.")
    return rows[0]
