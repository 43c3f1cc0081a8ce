"""Fit one rank after another until the errors can be read: as an exact fit, as an elbow, or as noise."""

from cp_engine.tensors import EXACT
from cp_engine.verdicts.advice import no_terms, undecided
from cp_engine.verdicts.elbows import DECISIVE, ELBOW, Elbows
from cp_engine.verdicts.exactness import beside_an_exact_fit, exact, rounded
from cp_engine.verdicts.naming import by_elbow
from cp_engine.verdicts.scan import Scan
from cp_engine.verdicts.soundness import LEAST_AGREEMENT
from cp_engine.verdicts.verdict import HIGHEST_RANK, Verdict

SHORT_SCAN, _LONG_SCAN = 8, 12
"""Terms of equal size look like noise until nearly all are fitted. So fit 8 ranks first, and 12 if still unclear."""


def read(scan: Scan, max_rank: int | None) -> Verdict:
    """Fit rising ranks until there is a verdict. `max_rank` only extends a scan that is still unclear."""
    is_small = scan.is_saturated(_LONG_SCAN)
    while True:
        scan.share = scan.top / (max(HIGHEST_RANK, max_rank or 0) + 3)
        scan.extend()
        is_full = scan.is_saturated(scan.top + 1)
        ended = is_full or not scan.search.can_fit(scan.top + 1)
        may_end = ended or (scan.top >= SHORT_SCAN and not is_small)
        verdict = rounded(scan) if may_end or scan.error(scan.top) <= EXACT else None
        if verdict := verdict or exact(scan):
            return verdict
        if not may_end:
            continue
        if verdict := _without_an_exact_fit(Elbows(scan, ended), max_rank):
            return beside_an_exact_fit(Elbows(scan, ended), verdict) if is_full else verdict


def _without_an_exact_fit(elbows: Elbows, max_rank: int | None) -> Verdict | None:
    """Return the verdict where no rank fits exactly, or None if more ranks should be fitted first."""
    if elbows.white_after == 0 and max(elbows.sharpness.values()) < ELBOW:
        return no_terms(elbows.scan)
    verdict = by_elbow(elbows, is_long=elbows.ended or elbows.scan.top >= _LONG_SCAN)
    if verdict and elbows.white_after:
        return verdict
    if not elbows.ended and _goes_on(elbows, verdict, max_rank):
        return None
    return verdict or undecided(elbows)


def _goes_on(elbows: Elbows, verdict: Verdict | None, max_rank: int | None) -> bool:
    """Past the long scan, only while terms gain and look like structure: they are found again, or gain ever more."""
    top, gains = elbows.scan.top, elbows.gains
    if top < _LONG_SCAN:
        return True
    if top >= max(HIGHEST_RANK, max_rank or 0) + 2 or elbows.white_after is not None:
        return False
    is_asked_for = top < (max_rank or 0) + 2
    awaits_sequel = any(elbows.sharpness[rank] >= ELBOW for rank in (top - 2, top - 1) if rank in elbows.gaining)
    gains_more = top in elbows.gaining and all(gains[top] > gains.get(top - back, 0) for back in (2, 3, 4))
    is_found = top in elbows.gaining and elbows.scan.agreement(top, finish=False) >= LEAST_AGREEMENT
    if verdict and verdict.sharpness >= DECISIVE:  # what follows it is most often scatter or drift
        return is_found and not elbows.flaw(top)
    return awaits_sequel or gains_more or is_found or (is_asked_for and not verdict)
