"""Name a tensor's rank, or say what to compare.

The tensor is read as it is. If some entries look like faults, it is read again without them. If its noise is uneven
and leaves a doubt, it is read again with its slices scaled alike.
"""

from dataclasses import replace

from cp_engine.support.notation import counted, listed
from cp_engine.verdicts.advice import MOST_CANDIDATES, unless_held_back
from cp_engine.verdicts.clipping import unclipped
from cp_engine.verdicts.elbows import DECISIVE, FAR_SHARPER
from cp_engine.verdicts.reading import read
from cp_engine.verdicts.scan import Scan
from cp_engine.verdicts.spikes import Entry, spike_suggestion, spikes_in, still_far_out, without
from cp_engine.verdicts.suspects import is_a_pattern, suspect_in
from cp_engine.verdicts.uneven_noise import scaled_to_equal_noise, with_scaling_noted
from cp_engine.verdicts.verdict import Verdict

_MOST_ROUNDS = 5
"""Of a scan that sets aside the entries which took its terms. Each round can find about ten."""
_FATES = {
    True: "This verdict and its fits leave such entries out.",
    False: "The fits keep such entries, unless you mark them as missing.",
}


def judge(scan: Scan, max_rank: int | None = None, keep_suspects: bool = False) -> tuple[Verdict, Scan]:
    """Return the verdict, and the scan whose fits it describes. That one lacks any entries which were set aside."""
    first = read(scan, max_rank)
    current, verdict, offers = scan, first, []
    if not keep_suspects and not verdict.is_exact and (suspect := suspect_in(scan.data)):
        current, offers = scan.of(suspect.values, suspect.suggestion.step), [suspect.suggestion]
        verdict = _weighed(verdict, read(current, max_rank), "without its suspect entries")
    spikes = list[Entry]()
    if not keep_suspects:
        current, verdict, spikes = _past_spikes(current, verdict, max_rank)
    has_only_the_same_doubts = not verdict.sharpness and set(verdict.candidates) == set(first.candidates)
    described = scan if verdict is first or has_only_the_same_doubts else current
    if verdict.sharpness < DECISIVE and (values := scaled_to_equal_noise(current, verdict)) is not None:
        even = with_scaling_noted(read(scan.of(values), max_rank))
        verdict = _weighed(verdict, even, "with its slices scaled to equal noise")
    verdict = _unless_clipping_took_a_term(scan, verdict, max_rank)
    offers += [spike_suggestion(scan.data, spikes)] if spikes else []
    verdict = unless_held_back(current, verdict)
    while described.top < max(verdict.candidates, default=0) and described.search.can_fit(described.top + 1):
        described.extend()  # each candidate needs its evidence
    warning = " ".join(f"{offer.reason} {_FATES[offer.step in described.set_aside]}" for offer in offers)
    explanation = f"{verdict.explanation} {warning}".strip()
    return replace(verdict, explanation=explanation, warning=warning, suggestions=tuple(offers)), described


def _unless_clipping_took_a_term(scan: Scan, verdict: Verdict, max_rank: int | None) -> Verdict:
    """A rank stands only if it is found again once clipped noise is made up for."""
    rank = next(iter(verdict.candidates), 0)
    may_be_one_too_high = 1 < rank <= scan.top and (verdict.clear or rank - 1 in verdict.candidates)
    if verdict.is_exact or not may_be_one_too_high or (values := unclipped(scan, rank - 1)) is None:
        return verdict
    if (lower := next(iter(read(scan.of(values), max_rank).candidates), rank)) >= rank:
        return verdict
    text = (
        f"The rank is {lower} or {rank}. The noise has been clipped, which leaves an offset that can take a term. "
        f"With that made up for, the tensor points to {lower}."
    )
    return Verdict((lower, rank), text, clear=False)


def _weighed(first: Verdict, second: Verdict, how: str) -> Verdict:
    """Merge the verdicts on the raw and the cleaned data. In a conflict, the cleaned one wins only if it is plain."""
    favoured, ranks = first.candidates[:1], second.candidates[:2]
    is_confirmed = bool(first.rank) and ranks[:1] == favoured
    if is_confirmed:
        return first if first.sharpness >= FAR_SHARPER and not second.clear else second
    is_plain = second.sharpness >= DECISIVE or (second.is_white and not first.rank)
    has_nothing_to_weigh = not (favoured and ranks) or not (first.rank or second.rank)
    if is_plain or has_nothing_to_weigh:
        return second
    both = tuple(dict.fromkeys([*ranks, *first.candidates]))[:MOST_CANDIDATES]
    text = (
        f"The rank is {listed(sorted(both), 'or')}. As it is, the tensor points to "
        f"{listed(sorted(first.candidates), 'or')}, and {how} to {listed(sorted(ranks), 'or')}."
    )
    return Verdict(both, text, clear=False)


def _past_spikes(scan: Scan, verdict: Verdict, max_rank: int | None) -> tuple[Scan, Verdict, list[Entry]]:
    """Set aside the entries that take a whole term, for as long as they may bear on the verdict."""
    given, first, entries = scan, verdict, list[Entry]()
    if _is_all_structure(scan, verdict):
        return scan, verdict, entries
    for rounds_left in reversed(range(_MOST_ROUNDS)):
        found, may_bear = spikes_in(scan, verdict)
        entries += found
        if not may_bear:
            break
        if not rounds_left:
            doubt = f"Undecided: after {counted(_MOST_ROUNDS, 'scan')}, single entries still take terms."
            return given, Verdict(verdict.candidates or (1,), doubt, clear=False), entries
        scan = scan.of(without(scan.values, found), spike_suggestion(scan.data, found).step)
        verdict = read(scan, max_rank)
    if scan is given:
        return scan, verdict, entries
    if all(map(scan.is_saturated, verdict.candidates)):  # nothing but noise is left without them
        doubt = "Undecided: only single entries stand above the noise. If they are real, each is a term."
        return given, Verdict((min(len(entries), given.top),), doubt, clear=False), entries
    far_out = (still_far_out(scan, verdict.rank, given.values, entries) if verdict.rank else []) or entries
    step = spike_suggestion(given.data, far_out).step
    if (step,) != scan.set_aside[len(given.set_aside) :]:
        scan = given.of(without(given.values, far_out), step)  # so that one step marks just the entries that are named
        verdict = read(scan, max_rank)
    if first.is_exact:
        whole = f"With every entry, it takes {first.rank} terms to fit exactly."
        verdict = replace(verdict, explanation=f"{verdict.explanation} {whole}")
    return scan, verdict, far_out


def _is_all_structure(scan: Scan, verdict: Verdict) -> bool:
    """Whether the spikes are meant, as in a textbook's tensor. That test sorts the data, so it awaits a spike."""
    if not spikes_in(scan, verdict)[0]:
        return False
    has_exact_fit = any(model.is_exact for model in scan.search.best.values())
    return (has_exact_fit and scan.is_written_by_hand) or is_a_pattern(scan.values)
