"""Study tables -> plain answers and checked claims. Every "yes" and every grade is computed from the table."""

from collections.abc import Mapping

from cp_engine.support.notation import percent
from swampwatch.findings.tables import Row, StudyTable

Tables = Mapping[str, StudyTable]
Answer = tuple[str, str]
"""A study's answer in a sentence, and the figures behind it."""


def share(row: Row, name: str) -> str:
    """A rate with its interval: 22% (13 to 34%)."""
    low, high = (round(100 * row[f"{name}_{side}"]) for side in ("low", "high"))
    return f"{percent(row[name])} ({low} to {high}%)"


def tally(row: Row, name: str) -> str:
    """A rate as a count: 13 of 60."""
    return f"{round(row[name] * row['tensors'])} of {row['tensors']}"


def clearly_above(a: Row, b: Row, name: str) -> bool:
    """Whether a's interval lies wholly above b's."""
    return bool(a[f"{name}_low"] > b[f"{name}_high"])
