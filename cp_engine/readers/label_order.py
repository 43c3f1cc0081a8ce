"""The order of a table's labels: dates by time, months and weekdays as the file has them, other words sorted."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from itertools import product

_CALENDAR_NAME = re.compile(
    r"(jan|j[äa]n|ene|gen|f[eé][bv]|m[aä]r|mrt|maa|a[pbv]r|ma[iyg]|mei|ju[ni]|jul|giu|lug|aug|a[og][oû]|se[pt]|o[cktu]t"
    r"|nov|d[eéi][cz]|mon|tue|wed|thu|fri|sat|sun|die|mit|don|fre|sam|son|lun|m[ei][eér]|j[eu][ue]|ven|vie|s[aá]b"
    r"|d[io]m|gio)[^\W\d]{0,7}|mo|tu|we|th|fr|sa|su|di|mi|do|so|[qh][1-4]\W*\d*"
)
"""How months and weekdays begin in the larger western European languages; and quarters."""
_DAYS = ("%d %m", "%m %d", "%d %b", "%d %B", "%b %d", "%B %d")
_DATES = (
    *("%Y %m %d", "%Y %b %d", "%m %Y", "%b %Y", "%B %Y", "%Y %b", "%Y %B", "%b %y"),
    *(f"{day} {year}" for day, year in product(_DAYS, ("%Y", "%y"))),
    *_DAYS[2:],
)
_TIMES = ("", " %H %M", " %H %M %S", " %I %M %p", " %I %M %S %p")
_MOST_DATES = 100_000


def folded(text: str) -> str:
    """Without the differences that typing makes: case, spacing, a full stop, the Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".")


def natural(text: str) -> tuple[list[tuple[int, str]], str]:
    """Sorts s2 before s10."""
    parts = re.split(r"(\d+)", text.casefold())
    return [(len(part.lstrip("0")), part.lstrip("0")) if odd % 2 else (0, part) for odd, part in enumerate(parts)], text


def ordered(labels: Sequence[str]) -> tuple[list[str], bool]:
    """The labels, which come in the file's order; and whether they are dates whose order could not be told."""
    if _are_calendar_names(labels):
        return list(labels), False
    orders = _date_orders(labels)
    if len(orders) > 1:
        return list(labels), tuple(labels) not in orders
    return list(orders.pop()) if orders else sorted(labels, key=lambda text: (natural(folded(text)), text)), False


def is_sequence(labels: Sequence[str]) -> bool:
    """Whether these words follow one another in time, so that a line may join them."""
    return _are_calendar_names(labels) or bool(_date_orders(labels[:100]))


def _are_calendar_names(labels: Sequence[str]) -> bool:
    return all(_CALENDAR_NAME.fullmatch(folded(label)) for label in labels)


def _date_orders(labels: Sequence[str]) -> set[tuple[str, ...]]:
    """Their order under each way of writing a date that fits them all."""
    orders: set[tuple[str, ...]] = set()
    if len(labels) > _MOST_DATES or not re.search(r"\d", labels[0]):
        return orders
    plain = {label: " ".join(re.split(r"[\s,./:-]+|(?<=\d)[tT](?=\d)", label)).strip() for label in labels}
    for date, time in [*product(_DATES, _TIMES), ("", "%I %M %p"), ("", "%I %p")]:
        # A date with no year gets a leap year, so that 29 February is one.
        year, pattern = ("", date + time) if "y" in date.lower() else ("2000 ", f"%Y {date}{time}")
        with suppress(ValueError):
            times = {label: datetime.strptime(year + text, pattern) for label, text in plain.items()}
            orders.add(tuple(sorted(labels, key=times.__getitem__)))
    return orders
