"""Name a tensor's rank, or say what to try.

An exact fit settles it. Otherwise the rank is the last elbow whose terms are sound, unless that is only a ripple behind
a far sharper one. How far the scan goes before that holds never depends on `max_rank`, so a clear answer cannot move.
"""

from dataclasses import replace

import numpy as np

from cp_engine.notation import counted, listed, number
from cp_engine.tensors import EXACT
from cp_engine.verdicts.advice import no_terms, undecided, unless_held_back
from cp_engine.verdicts.elbows import CLEAR_GAIN, DECISIVE, ELBOW, ELBOW_IF_NOT_WHITE, FAR_SHARPER, Elbows
from cp_engine.verdicts.exactness import ROUNDED, exact, rounded
from cp_engine.verdicts.nonnegative import NonNegativeSearch
from cp_engine.verdicts.scan import Scan
from cp_engine.verdicts.spikes import Entry, spikes, still_far_out
from cp_engine.verdicts.verdict import Verdict

_SHORT_SCAN, _LONG_SCAN = 8, 12
"""Equal terms each look like noise until the last few are in, so a scan goes to the first; to the second if it must."""
_ENTRIES_NAMED = 5
_MOST_ROUNDS = 5
"""Of a scan that sets aside the entries which took its terms. Each round can find about ten."""


def judge(scan: Scan, max_rank: int | None = None) -> Verdict:
    """If single entries take terms that bear on the verdict, it is that of the tensor without them."""
    entries: list[Entry] = []
    current, aside = scan, ""
    for rounds_left in reversed(range(_MOST_ROUNDS)):
        verdict, elbows = _scanned(current, max_rank)
        found, bears = _spikes_of(elbows, verdict)
        entries += found
        if not bears:
            break
        if not rounds_left:
            verdict = None
            break
        values, aside = current.values.copy(), " This verdict is of the other entries, but each fit has them all."
        values[tuple(np.transpose(found))] = np.nan
        current = Scan(replace(scan.data, values=values), lambda _: scan.search.tick(), scan.search.is_nonnegative)
    verdict = verdict or undecided(elbows)
    if isinstance(current.search, NonNegativeSearch):
        verdict = unless_held_back(current, current.search, verdict)
    if current is not scan and verdict.clear and verdict.candidates:
        entries = still_far_out(current, verdict.candidates[0], scan.values, entries)
    while scan.top < max(verdict.candidates, default=0) and scan.search.can_fit(scan.top + 1):
        scan.extend()  # each candidate needs its evidence
    if not entries:
        return verdict
    warning = _named(scan, entries)
    explanation, warnings = f"{verdict.explanation} {warning}{aside}", f"{verdict.warning} {warning}".strip()
    return replace(verdict, explanation=explanation, warning=warnings, spikes=tuple(entries))


def _spikes_of(elbows: Elbows, verdict: Verdict | None) -> tuple[list[Entry], bool]:
    """The entries that take a term of a scan, and whether they may bear on its verdict.

    They do if they come before an elbow. They may if they fill the scan to its end, since structure can lie behind.
    """
    scan = elbows.scan
    reach = scan.top if scan.error(scan.top) <= EXACT else max(elbows.gaining, default=0)
    found = {rank: spikes(scan, rank) for rank in range(1, reach + 1)}
    last = max([*elbows.ranks, *(verdict.candidates if verdict else [reach])], default=0)
    entries = list(dict.fromkeys(entry for each in found.values() for entry in each))
    fill_the_scan = 2 * len(found.get(scan.top, ())) > scan.top - last > 0 and scan.error(last) > ROUNDED
    return entries, fill_the_scan or any(found.get(rank) for rank in range(last + 1))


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
