"""What to say when the evidence names no rank."""

from dataclasses import replace

import numpy as np

from cp_engine.preparing.suggestions import is_nonnegative
from cp_engine.search.fate import Fate
from cp_engine.support.notation import listed, number
from cp_engine.verdicts.elbows import DECISIVE, ELBOW, WHITE_GAIN, Elbows
from cp_engine.verdicts.evidence import CLEAR_GAIN, noise_share
from cp_engine.verdicts.scan import Scan
from cp_engine.verdicts.spikes import has_heavy_tails
from cp_engine.verdicts.verdict import HIGHEST_RANK, Verdict

MOST_CANDIDATES = 3
"""A reader can compare so many fits side by side. A longer list would say no more than "undecided"."""
_SCALE = "If some slices are noisier than others, scale them alike and ask again."
FREE_A_MODE = "Terms with negative loadings would fit far better, so free a mode, or ask again without the constraint."


def no_terms(scan: Scan) -> Verdict:
    """No term gains more than it would from noise."""
    if scan.space.is_matrix:
        doubt = "this matrix's singular values have no gap, so it is either noise or of full rank"
        return Verdict((), f"Undecided: {doubt}. If it was unfolded, give it with all its modes.", clear=False)
    if 2 * scan.filled_entries < scan.space.observed and len(np.unique(np.abs(scan.values))) < scan.top:
        if not scan.search.constraint.may_cancel and np.nanmin(scan.values) < 0:
            return _held_back(Verdict((), ""))
        return Verdict(
            (),
            f"Undecided: no fit of up to {scan.top} terms is exact, and a pattern of a few values among zeros has no "
            f"noise to judge a term by. Its rank is at most {scan.filled_entries:,}, a term for each entry.",
            clear=False,
        )
    if has_heavy_tails(scan):
        wildest = scan.values.flat[np.nanargmax(np.abs(scan.values))]
        return Verdict(
            (),
            f"Undecided: a few entries, such as {number(float(wildest), 4)}, are so large that no term stands above "
            "them. If they are faults, or a code for a missing value, mark them as missing and ask again.",
            clear=False,
        )
    return Verdict((), "No rank: no term takes more from this tensor than it would from pure noise.")


def unless_held_back(scan: Scan, verdict: Verdict) -> Verdict:
    """Terms stop gaining where the data needs what their constraint forbids, and that is no elbow."""
    search = scan.search
    rank, falls = min(max(verdict.candidates, default=0), scan.top), scan.falls()
    if verdict.is_exact or not search.can_fit(rank + 1):
        return verdict
    if not (share := noise_share(search, rank + 1)):  # no noise to compare a gain with
        is_out_of_reach = not (verdict.rank or search.constraint.may_cancel or is_nonnegative(scan.values))
        return _held_back(verdict) if is_out_of_reach else verdict
    if (fall := search.free_fall(rank)) is None:
        return verdict
    later = max((falls[r] for r in falls if r > rank), default=0)
    # Noise also gains from each loading that was held at zero.
    freed = rank * sum(scan.space.shape) / 2 / scan.space.observed
    is_structure = fall > (CLEAR_GAIN * share + freed) * (scan.error(rank) ** 2 - fall)
    if not is_structure or fall < ELBOW * later:
        return verdict
    if rank > 1 and falls[rank] > DECISIVE * fall:
        return replace(verdict, explanation=f"{verdict.explanation} {FREE_A_MODE}", is_held_back=True)
    return _held_back(verdict)


def _held_back(verdict: Verdict) -> Verdict:
    ranks = verdict.candidates
    compare = f" {_compare(ranks)} with and without it." if ranks else ""
    text = f"Undecided: the constraint holds non-negative terms back.{compare} {FREE_A_MODE}"
    return Verdict(ranks, text, clear=False, is_held_back=True)


def undecided(elbows: Elbows) -> Verdict:
    scan = elbows.scan
    if len(elbows.gains) < 2 and not elbows.gaining:
        ranks = tuple(range(1, scan.top + 2))[-MOST_CANDIDATES:]
        return Verdict(ranks, f"Undecided: too few entries to tell a term from noise. {_compare(ranks)}.", False)
    ranks = _candidates(elbows)
    if not ranks:
        doubt = "no term stands clearly above the noise, but the noise does not look white"
        return Verdict((), f"Undecided: {doubt}. {_SCALE}", False)
    flaw = elbows.sharpest and elbows.flaw(elbows.sharpest)
    doubt = f"the error bends at rank {elbows.sharpest}, but that fit {flaw}" if flaw else "no elbow stands out enough"
    words = [f"Undecided: {doubt}.", f"{_compare(ranks)}, and see whose loadings make sense."]
    diverging = [r for r in sorted(ranks) if 1 < r <= scan.top and scan.fate(r) is Fate.DIVERGES]
    if cancelling := [rank for rank in diverging if not scan.grows_unseen(rank)]:
        words.append(f"But no best fit of rank {listed(cancelling, 'or')} exists: such terms grow and cancel.")
    if unseen := [rank for rank in diverging if rank not in cancelling]:
        words.append(f"At rank {listed(unseen)}, a term is growing where nothing was observed.")
    if scan.top in elbows.gaining and not elbows.ended:
        advice = (
            "so look at a higher rank if you expect one" if scan.top < HIGHEST_RANK else "so there may be no low rank"
        )
        words.append(f"Terms still gain more than noise at rank {scan.top}, {advice}.")
    if not elbows.ranks:
        words.append(f"There may be no low rank at all. {_SCALE}")
    return Verdict(ranks, " ".join(words), clear=False)


def _candidates(elbows: Elbows) -> tuple[int, ...]:
    """The sharp elbows, then the highest sound fits, then their neighbours. Those that are sound come first."""
    sharpness = elbows.sharpness
    gaining = [rank for rank in sharpness if elbows.gains.get(rank, 0) > WHITE_GAIN or sharpness[rank] >= DECISIVE]
    gaining = gaining or [rank for rank in sharpness if sharpness[rank] >= ELBOW]
    ranks = sorted((rank for rank in gaining if rank > 1), key=lambda rank: -sharpness[rank])
    sound = [rank for rank in ranks if not elbows.flaw(rank)]
    sharp = [rank for rank in ranks if rank in elbows.ranks or sharpness[rank] >= DECISIVE]
    highest = max(sound, default=1)
    chosen = dict.fromkeys([*sharp[:2], *sound[:1], *sorted(sound, reverse=True), highest + 1, 1, highest + 2])
    within = [rank for rank in chosen if gaining and rank <= max(gaining) + 1][:MOST_CANDIDATES]
    return tuple(sorted(within, key=lambda rank: (rank not in sound, rank != 1)))


def _compare(ranks: tuple[int, ...]) -> str:
    return f"Compare {'ranks' if len(ranks) > 1 else 'rank'} {listed(sorted(ranks), 'and')}"
