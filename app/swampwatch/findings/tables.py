"""A study's rows, and rates and means with their 95% intervals."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

Row = dict[str, Any]
_Z = 1.96


class StudyTable(list[Row]):
    def where(self, **values: object) -> "StudyTable":
        return StudyTable(row for row in self if all(row[column] == value for column, value in values.items()))

    def one(self, **values: object) -> Row:
        (row,) = self.where(**values)
        return row

    def column(self, name: str) -> list[Any]:
        return [row[name] for row in self]

    def distinct(self, name: str) -> list[Any]:
        return list(dict.fromkeys(self.column(name)))


def rate(name: str, flags: ArrayLike) -> Row:
    """The share of independent flags that are set, with Wilson's interval."""
    count, share = np.size(flags), float(np.mean(np.asarray(flags)))
    pull = _Z**2 / count
    centre, half = share + pull / 2, math.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return _interval(name, share, max(0, (centre - half) / (1 + pull)), min(1, (centre + half) / (1 + pull)))


def mean(name: str, values: ArrayLike) -> Row:
    """Return the columns for a mean, with its normal interval."""
    array = np.asarray(values, dtype=float)
    half = _Z * array.std(ddof=1) / math.sqrt(array.size)
    return _interval(name, array.mean(), array.mean() - half, array.mean() + half)


def spread(name: str, values: ArrayLike) -> Row:
    """The median, with the 5th and 95th percentiles. NaN if there are no values."""
    array = np.asarray(values, dtype=float)
    return _interval(name, *(np.percentile(array, [50, 5, 95]) if array.size else [math.nan] * 3))


def quantile(name: str, values: ArrayLike, share: float) -> Row:
    """Return the columns for a quantile, with the interval that the order statistics give."""
    half = _Z * math.sqrt(share * (1 - share) / np.size(values))
    return _interval(
        name, *np.quantile(np.asarray(values, dtype=float), np.clip([share, share - half, share + half], 0, 1))
    )


def _interval(name: str, value: float, low: float, high: float) -> Row:
    return {name: float(value), f"{name}_low": float(low), f"{name}_high": float(high)}
