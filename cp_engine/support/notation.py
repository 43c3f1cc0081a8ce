"""Numbers as a reader writes them: 10⁻³ and 0.1%, never 0.0010000000002."""

import math
import re
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context
from functools import lru_cache
from typing import NamedTuple

PLAIN = (1e-3, 1e6)
"""Magnitudes from the first up to the second are written out. The browser's read-outs are given these, and a test
holds them to the same texts as `number`."""

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Typing(NamedTuple):
    """How a typed number is read. It is data, so that an exported page reads one in the same way."""

    refused: str
    rewrites: Sequence[tuple[str, str]]
    units: dict[str, float]
    grouped: str
    """The numbers whose commas stand between thousands."""


_UP = "⁻⁰¹²³⁴-⁹"
_POWER_OF_ANOTHER_BASE = rf"(?<!10)(?<![m{_UP}])[{_UP}]|[\d.,]10[{_UP}]"
TYPING = Typing(
    refused=rf"_|\d\s+\d|{_POWER_OF_ANOTHER_BASE}",
    rewrites=[
        (r"[\s±]|(nm|cm⁻¹|cm-1|sweeps?)\s*$", ""),
        ("−", "-"),
        (rf"(^|(?<=^-))10(?=[{_UP}])", "1e"),
        (rf"[×x]10(?=[{_UP}])", "e"),
        *((chr(raised), chr(plain)) for plain, raised in _RAISED.items()),
    ],
    units={"%": 0.01, "k": 1000},
    grouped=r"^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$",
)


def power(value: float, digits: int = 2) -> str:
    """10⁻³, 2.5×10⁻¹³."""
    if value == 0:
        return "0"
    mantissa, exponent = f"{_rounded(float(value), digits):.{digits - 1}e}".split("e")
    lead = "" if float(mantissa) == 1 else f"{float(mantissa):.15g}×".replace("-", "−")
    return f"{lead}10{str(int(exponent)).translate(_RAISED)}"


def number(value: float, digits: int = 2) -> str:
    """Written out where that is short, and as a power of ten elsewhere."""
    if not math.isfinite(value):
        return "undefined"
    rounded = _rounded(float(value), digits)
    if rounded and not PLAIN[0] <= abs(rounded) < PLAIN[1]:
        return power(value, digits)
    return f"{rounded + 0.0:,.15g}".replace("-", "−")


def typed_number(text: str) -> float:
    """Whatever this module prints, and a decimal comma where it cannot be ours: 3,400 is 3400, and 3,4 is 3.4."""
    if re.search(TYPING.refused, text):
        raise ValueError(f"“{text}” is not one number.")
    for pattern, replacement in TYPING.rewrites:
        text = re.sub(pattern, replacement, text)
    bare, unit = (text[:-1], TYPING.units[text[-1]]) if text[-1:] in TYPING.units else (text, None)
    value = float(bare.replace(",", "" if re.search(TYPING.grouped, bare) else "."))
    return float(f"{value * unit:.12g}") if unit else value


def percent(share: float, digits: int = 2) -> str:
    return f"{number(100 * share, digits + 1 if share >= 0.995 else digits)}%"


def explained_share(error: float) -> str:
    """What a fit with this relative error explains of the sum of squares: 77.4%, 99.94%."""
    left = 100 * error**2
    decimals = 1 if left >= 1 else max(2, -math.floor(math.log10(max(left, 1e-9))))
    return f"{100 - left:.{decimals}f}%".replace("-", "−") if decimals <= 4 else "over 99.9999%"


def thousands(count: float) -> str:
    """870, 4.2k, 96k."""
    return f"{count:.0f}" if count < 1000 else f"{count / 1000:,.{int(count < 9950)}f}k"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def span(low: int, high: int) -> str:
    return f"{low:,}" if low == high else f"{low:,} to {high:,}"


def listed(items: Sequence[object], last: str = "and") -> str:
    *rest, final = map(str, items)
    return f"{', '.join(rest)} {last} {final}" if rest else final


def shape(sizes: Sequence[int]) -> str:
    return "×".join(map(str, sizes))


@lru_cache(maxsize=4096)
def _rounded(value: float, digits: int) -> float:
    """To so many significant digits, with halves rounded up as at school."""
    return float(Context(prec=digits, rounding=ROUND_HALF_UP).create_decimal_from_float(value))
