"""Which of a table's labels are the same, and their order. Only an order that they state themselves is imposed."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from itertools import product

import numpy as np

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
_DURATION = re.compile(r"\d+(:\d\d)+")
_MOST_DATES = 100_000


def plain(label: str) -> str:
    """Without what is provably no difference: the Unicode form, and the .0 with which a program writes 250."""
    return re.sub(r"^(-?\d+)\.0+$", r"\1", label) if label.isascii() else unicodedata.normalize("NFC", label)


def spelling(label: str) -> str:
    """Without what may be only a way of writing: case, spacing, a full stop, nm, midnight, idle digits."""
    label = re.sub(r"(?<=\d)( ?nm|[ T]00:00(:00)?)$", "", label)
    if re.fullmatch(r"-?\d+\.\d{13,}", label):
        label = f"{float(label):.12f}"
    if number := re.fullmatch(r"(-?)0*(\d+)(?:\.(\d*?)0*)?", label):
        return f"{number[1]}{number[2]}.{number[3] or ''}"
    return "".join(unicodedata.normalize("NFKC", label).casefold().split()).removesuffix(".")


def natural(text: str) -> tuple[list[tuple[int, str]], str]:
    """Sorts s2 before s10."""
    parts = re.split(r"(\d+)", text.casefold())
    return [(len(part.lstrip("0")), part.lstrip("0")) if odd % 2 else (0, part) for odd, part in enumerate(parts)], text


def ordered(labels: Sequence[str]) -> tuple[list[str], bool]:
    """Numbers, dates and numbered names go in order, and other words stay as they come.

    Also says whether they are dates whose order could not be told.
    """
    with suppress(ValueError):
        values = np.array(
            [label.replace("−", "-").replace("_", "?").removesuffix("%") for label in labels], dtype=float
        )
        are_versions = len(np.unique(values)) < len(labels) or _count_up_as_versions(labels)
        return sorted(labels, key=natural) if are_versions else [labels[at] for at in values.argsort().tolist()], False
    if len(orders := _date_orders(labels)) > 1:
        return list(labels), tuple(labels) not in orders
    if orders:
        return list(orders.pop()), False
    return sorted(labels, key=natural) if _are_numbered(labels) else list(labels), False


def is_sequence(labels: Sequence[str]) -> bool:
    """Whether these words follow one another in time, so that a line may join them."""
    are_named = all(_CALENDAR_NAME.fullmatch(spelling(label)) or _DURATION.fullmatch(label) for label in labels)
    return are_named or bool(_date_orders(labels[:100]))


def _count_up_as_versions(labels: Sequence[str]) -> bool:
    """Whether they run as 1.8, 1.9 and 1.10 do, in the file's order, with a last zero that shorter labels lack."""
    decimals = [label.partition(".")[2] for label in labels]
    fewest = min(map(len, decimals))
    has_tens = any(len(digits) > fewest > 0 for digits in decimals if digits.endswith("0"))
    return has_tens and list(labels) == sorted(labels, key=natural)


def _are_numbered(labels: Sequence[str]) -> bool:
    """As s2 and s10 are, which are alike but for one whole number; and lengths of time such as 26:00:00."""
    if all(map(_DURATION.fullmatch, labels)):
        return len({label.count(":") for label in labels}) == 1
    parts = [re.split(r"((?<!\w)[-−]?\d[\d.,]*|\d[\d.,]*)", label) for label in labels]
    varying = [{*column} for column in zip(*parts) if len({*column}) > 1]
    return len({*map(len, parts)}) == 1 and len(varying) == 1 and all(map(str.isdecimal, varying[0]))


def _date_orders(labels: Sequence[str]) -> set[tuple[str, ...]]:
    """Their order under each way of writing a date that fits them all."""
    orders: set[tuple[str, ...]] = set()
    if len(labels) > _MOST_DATES or not re.search(r"\d", labels[0]):
        return orders
    bare = {label: " ".join(re.split(r"[\s,./:-]+|(?<=\d)[tT](?=\d)", label)).strip() for label in labels}
    for date, time in [*product(_DATES, _TIMES), ("", "%I %M %p"), ("", "%I %p")]:
        # A date with no year gets a leap year, so that 29 February is one.
        year, pattern = ("", date + time) if "y" in date.lower() else ("2000 ", f"%Y {date}{time}")
        with suppress(ValueError):
            times = {label: datetime.strptime(year + text, pattern) for label, text in bare.items()}
            orders.add(tuple(sorted(labels, key=times.__getitem__)))
    return orders
