"""Name a tensor's rank, or say that the evidence does not.

Three kinds of evidence settle it, in this order: an exact fit, if only to the digits stored; a last
term that stands far above noise, with only noise after it; a sharp elbow, where the residual is not
white. How far the scan goes before one of them holds never depends on `max_rank`, so a clear answer
cannot move with it.
"""

import math
from dataclasses import dataclass
from statistics import median

from numpy.typing import ArrayLike

from cp_engine.blas_threads import one_thread
from cp_engine.notation import counted, listed, number, percent
from cp_engine.progress import Progress, silent
from cp_engine.summaries import Rows, Summarised
from cp_engine.tensors import EXACT, checked_count
from cp_engine.verdicts.evidence import Evidence, agreement, core_consistency, evidence_rows
from cp_engine.verdicts.fate import Fate
from cp_engine.verdicts.scan import Scan

NOISE_GAIN, CLEAR_GAIN = 1.8, 3.5
"""A term's gain over noise: white noise hardly ever passes the first, and a term must pass the second."""
_WHITE_MEDIAN_GAIN = 1.25
"""A term gains about 1 from white noise, by the gain's definition. This allows the median a quarter more."""
_STANDS_OUT = 3
"""The last real term must gain this many times any later one, so that a smooth decline names no rank."""
_MOST_AGREE = 0.5
"""The share of starts that must find the same terms, for those to be offered."""
_SHORT_SCAN, _LONG_SCAN = 8, 12
"""Equal terms each look like noise until the last few are in, so a scan goes to the first; to the second for elbows."""


@dataclass(frozen=True, eq=False, repr=False)
class RankChoice(Summarised):
    rank: int | None
    """None if undecided, or if nothing stands above the noise."""
    candidates: tuple[int, ...]
    """The rank, or up to three to choose from; empty for pure noise."""
    explanation: str
    evidence: dict[int, Evidence]
    """For every rank that was fitted."""
    missing: int
    steps: int
    """Gauss-Newton steps spent."""

    def summary(self) -> tuple[str, Rows]:
        """The table runs from two ranks under the candidates to two past them."""
        low, high = min(self.candidates, default=1) - 2, max(self.candidates, default=1) + 2
        return self.explanation, evidence_rows(each for rank, each in self.evidence.items() if low <= rank <= high)


@dataclass(frozen=True)
class Verdict:
    candidates: tuple[int, ...]
    explanation: str
    clear: bool = True


@one_thread()
def choose_rank(tensor: ArrayLike, max_rank: int | None = None, progress: Progress = silent) -> RankChoice:
    """Ranks up to 10 are found without help. `max_rank` extends the scan past that, and bounds the rank named."""
    limit = None if max_rank is None else checked_count("max_rank", max_rank)
    scan = Scan(tensor, progress)
    choice = rank_choice(scan, judge(scan, limit), limit)
    progress(1.0)
    return choice


def rank_choice(scan: Scan, verdict: Verdict, max_rank: int | None) -> RankChoice:
    if max_rank and any(rank > max_rank for rank in verdict.candidates):
        allowed = tuple(rank for rank in verdict.candidates if rank <= max_rank) or (max_rank,)
        beyond = (
            f"the evidence points to {listed(verdict.candidates, 'or')}, but the largest rank allowed is {max_rank}"
        )
        verdict = Verdict(allowed, f"Undecided: {beyond}. Raise it.", clear=False)
    missing = scan.search.unit.size - scan.search.observed
    note = f" {counted(missing, 'entry is', 'entries are')} missing and left out." if missing else ""
    return RankChoice(
        verdict.candidates[0] if verdict.clear and verdict.candidates else None,
        verdict.candidates,
        verdict.explanation + note,
        {rank: scan.evidence(rank) for rank in range(1, scan.top + 1)},
        missing,
        scan.search.steps,
    )


def judge(scan: Scan, max_rank: int | None = None) -> Verdict:
    """Extend the scan until the evidence is clear, or there is no more to be had."""
    last = max(_LONG_SCAN, (max_rank or 0) + 2)
    while True:
        scan.share = scan.top / (last + 1)
        scan.extend()
        ended = scan.is_saturated(scan.top + 1) or not scan.search.can_fit(scan.top + 1)
        may_end = ended or scan.top >= _SHORT_SCAN
        verdict = (_rounded(scan) if may_end or scan.error(scan.top) <= EXACT else None) or _exact(scan)
        if not verdict and may_end:
            verdict = _white(scan, ended)
        if not verdict and (ended or scan.top >= _LONG_SCAN):
            verdict = _elbow(scan)
        if verdict or ended or scan.top >= last:
            return verdict or _undecided(scan)


def _exact(scan: Scan) -> Verdict | None:
    rank, search = scan.top, scan.search
    if 0 < search.best[rank].error < 1e-3 * scan.error(rank - 1) and search.floor(rank) <= EXACT:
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
    fewer = scan.error(rank - 1)
    if search.floor(rank - 1) <= EXACT and fewer < 1e-3 * scan.error(rank - 2) and scan.fate(rank - 1) is Fate.DIVERGES:
        return Verdict((rank,), f"{text}. {rank - 1} terms come arbitrarily close, but only by growing and cancelling.")
    return Verdict((rank,), f"{text}, and one fewer leaves an error of {number(fewer)}.")


def _rounded(scan: Scan) -> Verdict | None:
    """An exact tensor stored with few digits. Its rounding is far from white, so later terms seem to gain."""
    rank = max((r for r in range(1, scan.top + 1) if 3 * scan.error(r) < scan.error(r - 1)), default=scan.top)
    is_cliff = EXACT < scan.error(rank) < min(1e-5, scan.error(rank - 1) / 1000)
    if rank == scan.top or not is_cliff or scan.fate(rank) is not Fate.RESTS:
        return None
    fall = f"the error falls from {number(scan.error(rank - 1))} to {number(scan.error(rank))} there"
    return Verdict((rank,), f"The rank is {rank}: {fall}, which is the size of rounding, and no later term adds much.")


def _white(scan: Scan, ended: bool) -> Verdict | None:
    gains = scan.gains()
    rank = max((r for r, gain in gains.items() if gain > NOISE_GAIN), default=0)
    later = [gain for r, gain in gains.items() if r > rank]
    # On a small tensor there may be no room for later terms. Then only an overwhelming gain will do.
    needed = (0 if gains.get(rank, 0) > 1000 else 1) if ended else 2
    if len(later) < needed or median(later or [0]) > _WHITE_MEDIAN_GAIN:
        return None
    if not rank:
        return Verdict((), "No rank: no term takes more from this tensor than it would from pure noise.")
    # Unless the floor proves that one term fewer is far worse, a missed fit there may be all that this term gains.
    proven = scan.search.floor(rank - 1) ** 2 - scan.error(rank) ** 2
    if proven * gains[rank] < CLEAR_GAIN * (scan.error(rank - 1) ** 2 - scan.error(rank) ** 2) and scan.press(rank - 1):
        return _white(scan, ended)
    if gains[rank] < max(CLEAR_GAIN, _STANDS_OUT * max(later, default=0)):
        return None
    text = f"term {rank} gains {number(gains[rank])} times what noise would give"
    text += f", and no later term more than {max(later):.1f} times" if later else ""
    if scan.fate(rank) is Fate.DIVERGES:
        advice = f"But no best fit of rank {rank} exists: its terms grow and cancel. Do not read them as components"
        return Verdict((rank, rank + 1), f"Undecided between {rank} and {rank + 1}: {text}. {advice}.", clear=False)
    return Verdict((rank,), f"The rank is {rank}: {text}. The error left, {number(scan.error(rank))}, is noise.")


def _elbow(scan: Scan) -> Verdict | None:
    """The residual is not white: either the error bends sharply, or the gains fall to a low, level floor."""
    gains, drops = scan.gains(), _drops(scan)
    for rank in sorted(drops, reverse=True)[3:]:
        later_drop = max(drop for r, drop in drops.items() if r > rank)
        following, rest = gains[rank + 1], max(gain for r, gain in gains.items() if r > rank + 1)
        level = max(following, rest) < min(2 * CLEAR_GAIN, gains[rank] / 20)
        if not level and (drops[rank] < max(math.log(3), 6 * later_drop) or gains[rank] < CLEAR_GAIN):
            continue
        if rank == 1 and max(following, rest) > CLEAR_GAIN:
            return None  # a large first term is often just the mean
        if rest < CLEAR_GAIN and following > max(NOISE_GAIN, 1.5 * rest):
            return None  # one more term, too weak to be sure of
        scan.press(rank)
        if scan.press(rank - 1):
            return _elbow(scan)
        sound = scan.fate(rank) is Fate.RESTS if level else _is_sound(scan, rank, 80)
        if not sound or agreement(scan.search, rank) < 0.3:
            return None
        return Verdict(
            (rank,),
            f"The rank is {rank}: the error falls from {number(scan.error(rank - 1))} to {number(scan.error(rank))} "
            f"there, and no later term cuts it by more than {percent(1 - math.exp(-later_drop))}. "
            "What is left is not white noise, so later terms still gain a little.",
        )
    return None


def _undecided(scan: Scan) -> Verdict:
    gains, drops = scan.gains(), _drops(scan)
    if len(gains) < 2:
        ranks = tuple(range(1, scan.top + 2))[-3:]
        return Verdict(
            ranks, f"Undecided: too few entries to tell a term from noise. Try {listed(ranks, 'or')}.", False
        )
    gaining = [rank for rank, gain in gains.items() if gain > NOISE_GAIN]
    sound = [rank for rank in gaining if _is_sound(scan, rank, 50)]
    # Core consistency is quick to fall on real data, so the next rank stays in if its starts agree.
    above = max(sound, default=0) + 1
    steady = []
    if above in gaining and agreement(scan.search, above) >= _MOST_AGREE and scan.fate(above) is Fate.RESTS:
        steady.append(above)
    bends = {r: drops[r] / max(*(d for k, d in drops.items() if k > r), 1e-9) for r in gaining if r + 1 in drops}
    bends |= {r: gains[r] / CLEAR_GAIN for r in gaining if r == max(gains) < _LONG_SCAN}  # the last that can be tested
    elbows = [rank for rank in sorted(bends, reverse=True) if bends[rank] > 2 and rank > 1]
    ranks = tuple(sorted(list(dict.fromkeys([*elbows[:2], *steady, *sound[::-1]]))[:3] or gaining[:3]))
    if not ranks:
        return Verdict(
            (), "Undecided: no term stands clearly above the noise, but the noise does not look white.", False
        )
    still = f" Terms still gain more than noise at rank {scan.top}." if scan.top in gaining else ""
    return Verdict(
        ranks,
        f"Undecided: the error has no sharp elbow and no clear floor. Try {listed(ranks, 'or')}, and keep the one "
        f"whose loadings make sense.{still}",
        clear=False,
    )


def _drops(scan: Scan) -> dict[int, float]:
    """The logarithm of the factor by which each term cuts the error."""
    return {rank: max(0.0, math.log(scan.error(rank - 1) / scan.error(rank))) for rank in scan.gains()}


def _is_sound(scan: Scan, rank: int, least_consistency: float) -> bool:
    model = scan.search.best[rank]
    consistency = core_consistency(scan.search, model)
    if consistency is None:
        return model.strain < 10 and agreement(scan.search, rank) >= _MOST_AGREE
    return consistency >= least_consistency and scan.fate(rank) is Fate.RESTS
