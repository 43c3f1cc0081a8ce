"""Name a tensor's rank, or say what to try.

An exact fit settles it. Otherwise the rank is the last elbow whose terms are sound, unless that is only a ripple behind
a far sharper one. How far the scan goes before that holds never depends on `max_rank`, so a clear answer cannot move.
"""

from dataclasses import replace

import numpy as np

from cp_engine.notation import counted, listed, number
from cp_engine.tensors import EXACT
from cp_engine.verdicts.advice import no_terms, undecided
from cp_engine.verdicts.elbows import CLEAR_GAIN, DECISIVE, ELBOW, ELBOW_IF_NOT_WHITE, FAR_SHARPER, Elbows
from cp_engine.verdicts.exactness import exact, rounded
from cp_engine.verdicts.scan import Scan
from cp_engine.verdicts.spikes import Entry, spikes
from cp_engine.verdicts.verdict import Verdict

_SHORT_SCAN, _LONG_SCAN = 8, 12
"""Equal terms each look like noise until the last few are in, so a scan goes to the first; to the second if it must."""
_ENTRIES_NAMED = 5


def judge(scan: Scan, max_rank: int | None = None) -> Verdict:
    """If single entries take terms that bear on the verdict, it is that of the tensor without them."""
    verdict, elbows = _scanned(scan, max_rank)
    reach = scan.top if scan.error(scan.top) <= EXACT else max(elbows.gaining, default=0)
    found = {rank: spikes(scan, rank) for rank in range(1, reach + 1)}
    entries = list(dict.fromkeys(entry for each in found.values() for entry in each))
    if not entries:
        return verdict or undecided(elbows)
    last, aside = max([*elbows.ranks, *(verdict.candidates if verdict else [reach])], default=0), ""
    if any(found.get(rank) for rank in range(last + 1)):
        values, aside = scan.values.copy(), " The verdict and its figures are for the other entries."
        values[tuple(np.transpose(entries))] = np.nan
        verdict, elbows = _scanned(Scan(replace(scan.data, values=values), lambda _: scan.search.tick()), max_rank)
    verdict, warning = verdict or undecided(elbows), _named(scan, entries)
    while scan.top < min(max(verdict.candidates, default=0), elbows.scan.top):  # each candidate needs its evidence
        scan.extend()
    return replace(verdict, explanation=f"{verdict.explanation} {warning}{aside}", warning=warning)


def _scanned(scan: Scan, max_rank: int | None) -> tuple[Verdict | None, Elbows]:
    """Extend the scan until the evidence is clear, or there is no more to be had."""
    last = max(_LONG_SCAN, (max_rank or 0) + 2)
    while True:
        scan.share = scan.top / (last + 1)
        scan.extend()
        ended = scan.is_saturated(scan.top + 1) or not scan.search.can_fit(scan.top + 1)
        may_end = ended or scan.top >= _SHORT_SCAN
        verdict = (rounded(scan) if may_end or scan.error(scan.top) <= EXACT else None) or exact(scan)
        if not verdict and may_end:
            verdict = _by_elbow(Elbows(scan, ended), is_long=ended or scan.top >= _LONG_SCAN)
        if verdict or ended or scan.top >= last:
            return verdict, Elbows(scan, ended)


def _by_elbow(elbows: Elbows, is_long: bool) -> Verdict | None:
    scan, white = elbows.scan, elbows.white_after
    if white == 0 and max(elbows.sharpness.values()) < ELBOW:
        return no_terms(scan)
    if not (is_long or white):
        return None
    if not (rank := _main_elbow(elbows)) or not (is_long or rank == white):
        return None
    if not _is_enough(elbows, rank):
        return None
    if not elbows.is_proven(rank) and scan.press(rank - 1):
        return _by_elbow(Elbows(scan, elbows.ended), is_long)
    later = elbows.later_gains(rank)
    if rank == white:
        text = f"term {rank} gains {number(elbows.gains[rank])} times what noise would give"
        text += f", and the later terms at most {max(later):.1f} times" if later else ""
        return Verdict((rank,), f"The rank is {rank}: {text}. The error left, {number(scan.error(rank))}, is noise.")
    return Verdict(
        (rank,),
        f"The rank is {rank}: the error falls from {number(scan.error(rank - 1))} to {number(scan.error(rank))} there, "
        f"and term {rank} takes {number(elbows.sharpness[rank])} times as much from the squared error "
        "as any later one. "
        "What is left is not white noise: later terms still gain a little, as from scatter, drift or uneven noise.",
    )


def _main_elbow(elbows: Elbows) -> int | None:
    sharpness, white = elbows.sharpness, elbows.white_after
    if white and not elbows.flaw(white):  # sound terms and then noise: nothing is left to doubt but the last of them
        return white if white in elbows.ranks else None
    passed_over = 0.0
    for rank in reversed(elbows.ranks):
        earlier = max((sharpness[r] for r in elbows.ranks if 1 < r < rank), default=0)
        is_ripple = sharpness[rank] < min(FAR_SHARPER, earlier / FAR_SHARPER)
        if is_ripple or elbows.flaw(rank):
            passed_over = max(passed_over, sharpness[rank])
            continue
        is_only_the_mean = rank == 1 and (sharpness[1] < DECISIVE or max(elbows.later_gains(1), default=0) > CLEAR_GAIN)
        # A mild elbow is only a bend in the main structure, if sound terms follow it.
        is_mild = rank == 1 or sharpness[rank] < FAR_SHARPER
        goes_on = is_mild and any(not elbows.flaw(r) for r in (rank + 1, rank + 2) if r in elbows.gaining)
        stands_out = sharpness[rank] >= max(ELBOW_IF_NOT_WHITE, passed_over)
        return rank if stands_out and not is_only_the_mean and not goes_on else None
    return None


def _is_enough(elbows: Elbows, rank: int) -> bool:
    """A matrix's terms cannot be tested, and a tiny tensor hardly shows its noise, so their elbows must be plainer."""
    sharpness = elbows.sharpness
    if elbows.scan.search.is_matrix and sharpness[rank] < FAR_SHARPER:
        return False
    untested = (sharpness[r] for r in sharpness if r not in elbows.gains)
    return not elbows.ended or (elbows.gains[rank] >= CLEAR_GAIN and sharpness[rank] > max(untested, default=0))


def _named(scan: Scan, entries: list[Entry]) -> str:
    places = [scan.data.entry_name(entry) for entry in entries[:_ENTRIES_NAMED]]
    places += [f"{len(entries) - _ENTRIES_NAMED} more"] * (len(entries) > _ENTRIES_NAMED)
    return (
        f"{counted(len(entries), 'entry lies', 'entries lie')} so far out as to take a whole term: "
        f"{listed(places, 'and')}, counting from 0. "
        "Check such entries, or mark them as missing, before you fit."
    )
