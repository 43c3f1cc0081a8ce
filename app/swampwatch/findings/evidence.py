"""What an essay reports, and whether our measurement could well have given it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from cp_engine.support.notation import number, percent
from swampwatch.findings.tables import Row

UNLIKELY = 0.05
"""The customary level. A count is at odds with our rate if one so far out, on its side, has a smaller chance."""


class EssayResult(Protocol):
    """A row holds our `value`, with `value_low` and `value_high`, from `count` cases."""

    @property
    def text(self) -> str: ...

    def agrees(self, row: Row) -> bool: ...

    def ours(self, row: Row) -> str: ...


class _OfRate:
    def ours(self, row: Row) -> str:
        return f"{percent(row['value'])} of {row['count']}"


@dataclass(frozen=True)
class Count(_OfRate):
    """A number of cases that show something, out of those that were tried."""

    hits: int
    of: int
    or_more: bool = False
    """Whether a higher count would bear the claim out just as well."""

    @property
    def text(self) -> str:
        return f"{self.hits} of {self.of}"

    def agrees(self, row: Row) -> bool:
        share = row["value"]
        chances = [math.comb(self.of, k) * share**k * (1 - share) ** (self.of - k) for k in range(self.of + 1)]
        so_few, so_many = sum(chances[: self.hits + 1]), sum(chances[self.hits :])
        return bool(so_many >= UNLIKELY and (self.or_more or so_few >= UNLIKELY))


@dataclass(frozen=True)
class Happens(_OfRate):
    """That a thing happens in more than this share of cases. To reject a claim of "never", once is enough."""

    text: str
    share: float = 0.0

    def agrees(self, row: Row) -> bool:
        return bool(row["value"] > self.share)


@dataclass(frozen=True)
class Seldom(_OfRate):
    """That a thing is not the rule, where the essay gives no count."""

    text: str = "not as a rule"

    def agrees(self, row: Row) -> bool:
        return bool(row["value"] < 0.5)


@dataclass(frozen=True)
class Value:
    """A figure from one run or a few, which must lie between our 5th and 95th percentiles.

    One that the essay rounds, or gives as a range, may miss them by `within`.
    """

    value: float
    within: float = 0.0
    write: Callable[..., str] = number

    @property
    def text(self) -> str:
        if self.within > self.value / 2:
            return f"{self.write(self.value - self.within)} to {self.write(self.value + self.within)}"
        return self.write(self.value, 4)

    def agrees(self, row: Row) -> bool:
        return bool(row["value_low"] - self.within <= self.value <= row["value_high"] + self.within)

    def ours(self, row: Row) -> str:
        middle, low, high = (self.write(row[f"value{end}"]) for end in ("", "_low", "_high"))
        return f"{middle} ({low} to {high})"
