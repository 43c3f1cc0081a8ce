"""The rank of a tensor that some terms fit exactly, if only to the digits stored."""

from cp_engine.notation import counted, number
from cp_engine.tensors import EXACT
from cp_engine.verdicts.fate import Fate
from cp_engine.verdicts.scan import Scan
from cp_engine.verdicts.verdict import Verdict

_CLIFF = 1000
"""A term that cuts the error this many times has left little but rounding."""
ROUNDED = 1e-5
"""The error of storing five significant digits, the fewest that count as exact."""
_ROUNDING_FALL = 3
"""No term was seen to cut an error of rounding this many times."""


def exact(scan: Scan) -> Verdict | None:
    rank, search = scan.top, scan.search
    if _is_cliff(scan, rank) and search.floor(rank) <= EXACT:
        scan.fate(rank)  # it may be on its way to an exact fit
    if not scan.is_exact(rank):
        return None
    while rank > 1 and search.floor(rank - 1) <= EXACT:  # nothing proves yet that fewer terms cannot do
        scan.press(rank - 1)
        scan.fate(rank - 1)
        if not scan.is_exact(rank - 1):
            break
        rank -= 1
    text = f"The rank is {rank}: {counted(rank, 'term fits', 'terms fit')} exactly"
    if rank == 1:
        return Verdict((1,), f"{text}.")
    if search.floor(rank - 1) <= EXACT and _is_cliff(scan, rank - 1) and scan.fate(rank - 1) is Fate.DIVERGES:
        return Verdict((rank,), f"{text}. {rank - 1} terms come arbitrarily close, but only by growing and cancelling.")
    return Verdict((rank,), f"{text}, and one fewer leaves an error of {number(scan.error(rank - 1))}.")


def rounded(scan: Scan) -> Verdict | None:
    """Rounding is far from white, so later terms seem to gain."""
    falls = (r for r in range(1, scan.top + 1) if _ROUNDING_FALL * scan.error(r) < scan.error(r - 1))
    rank = max(falls, default=scan.top)
    if rank == scan.top or not (EXACT < scan.error(rank) < ROUNDED and _is_cliff(scan, rank)):
        return None
    if scan.fate(rank) is not Fate.RESTS:
        return None
    fall = f"the error falls from {number(scan.error(rank - 1))} to {number(scan.error(rank))} there"
    return Verdict((rank,), f"The rank is {rank}: {fall}, which is the size of rounding, and no later term adds much.")


def _is_cliff(scan: Scan, rank: int) -> bool:
    return 0 < _CLIFF * scan.error(rank) < scan.error(rank - 1)
