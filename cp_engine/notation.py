"""Numbers as a reader writes them: 10⁻³ and 0.1%, never 0.0010000000002."""

import math
from collections.abc import Sequence

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def power(value: float, digits: int = 2) -> str:
    """10⁻³, 2.5×10⁻¹³."""
    if value == 0:
        return "0"
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    lead = "" if float(mantissa) == 1 else f"{float(mantissa):g}×".replace("-", "−")
    return f"{lead}10{str(int(exponent)).translate(_RAISED)}"


def number(value: float, digits: int = 2) -> str:
    """Plain from 0.001 to a million, a power of ten outside."""
    if not math.isfinite(value):
        return "undefined"
    rounded = float(f"{value:.{digits}g}")
    if rounded and not 1e-3 <= abs(rounded) < 1e6:
        return power(value, digits)
    return f"{rounded:,g}".replace("-", "−")


def percent(share: float, digits: int = 2) -> str:
    return f"{number(100 * share, digits + (share >= 0.995))}%"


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
