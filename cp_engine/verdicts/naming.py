"""Which elbow is the rank. One is named only if it is the one reading that stands."""

import math

from cp_engine.support.notation import counted, number, percent
from cp_engine.verdicts.elbows import DECISIVE, FAR_SHARPER, WHITE_GAIN, Elbows
from cp_engine.verdicts.evidence import CLEAR_GAIN
from cp_engine.verdicts.spikes import spikes
from cp_engine.verdicts.verdict import Verdict

_FAINT_ELBOW = 2
"""A sharpness that a term which fits white noise hardly ever has."""


def by_elbow(elbows: Elbows, is_long: bool) -> Verdict | None:
    """Only a long scan can tell that what is left is not white."""
    ranks = _ending_in_noise(elbows) or (_sharpest(elbows) if is_long else ())
    if not ranks or not _is_plain_enough(elbows, ranks[0]):
        return None
    if not elbows.is_proven(ranks[-1]) and elbows.scan.press(ranks[-1] - 1):
        return by_elbow(Elbows(elbows.scan, elbows.ended), is_long)
    return _named(elbows, *ranks) if len(ranks) == 1 else _both(elbows, *ranks)


def _ending_in_noise(elbows: Elbows) -> tuple[int, ...]:
    """Where white noise follows an elbow, that is the rank, however weak its last terms: so a trace is found."""
    last, sharpest = elbows.white_after, elbows.sharpest
    if not last or last not in elbows.ranks:
        return ()
    if sharpest and sharpest < last and elbows.shares_vectors(last):
        return ()  # its last terms only reshape the others
    # Terms that share a vector can be mixed in many ways, but a decisive elbow still counts them.
    is_the_only_one = all(elbows.sharpness[rank] < FAR_SHARPER for rank in elbows.ranks if 1 < rank < last)
    stands_alone = is_the_only_one and elbows.sharpness[last] >= DECISIVE
    is_counted = stands_alone and not (spikes(elbows.scan, last) or elbows.scan.cancels(last))
    if not is_counted and elbows.flaw(last):
        return ()
    return (last, last + 1) if _next_may_count(elbows, last) else (last,)


def _next_may_count(elbows: Elbows, last: int) -> bool:
    """It gains a little more than noise, and either the last term is weak too or it makes a faint elbow itself."""
    if elbows.gains.get(last + 1, 0) <= WHITE_GAIN:
        return False
    return elbows.gains[last] < FAR_SHARPER or elbows.sharpness[last + 1] >= _FAINT_ELBOW


def _sharpest(elbows: Elbows) -> tuple[int, ...]:
    """Otherwise the main structure ends at the sharpest elbow, and a later one is a rival if it comes near that."""
    main = elbows.sharpest
    if _is_more_than_the_mean(elbows) and (not main or elbows.flaw(main)):
        main = 1
    if not main or elbows.sharpness[main] < CLEAR_GAIN or elbows.flaw(main):  # the next term stands in for the noise
        return ()
    sharpness, later = elbows.sharpness, [rank for rank in elbows.ranks if rank > main]
    rivals = [rank for rank in later if _is_a_rival(elbows, rank, main)]
    if rivals:
        return main, rivals[-1]
    is_mild = main == 1 or sharpness[main] < FAR_SHARPER
    sound_terms_follow = is_mild and any(not elbows.flaw(r) for r in (main + 1, main + 2) if r in elbows.gaining)
    return () if sound_terms_follow or (is_mild and elbows.shares_vectors(main)) else (main,)


def _is_a_rival(elbows: Elbows, rank: int, main: int) -> bool:
    """Whether a later elbow competes with the main one.

    After a sharp one it must have no flaw, and be followed by white noise or reach the square root of that sharpness.
    """
    is_last, sharpness = rank == elbows.white_after, elbows.sharpness
    if sharpness[main] < FAR_SHARPER:
        return is_last or not elbows.flaw(rank)
    return (is_last or sharpness[rank] >= math.sqrt(sharpness[main])) and not elbows.flaw(rank)


def _is_more_than_the_mean(elbows: Elbows) -> bool:
    return 1 in elbows.ranks and elbows.sharpness[1] >= DECISIVE and max(elbows.later_gains(1), default=0) <= CLEAR_GAIN


def _is_plain_enough(elbows: Elbows, rank: int) -> bool:
    """A matrix's terms cannot be tested, and a tiny tensor hardly shows its noise, so their elbows must be plainer."""
    sharpness = elbows.sharpness
    if elbows.scan.space.is_matrix and sharpness[rank] < FAR_SHARPER:
        return False
    untested = (sharpness[r] for r in sharpness if r not in elbows.gains)
    return not elbows.ended or (elbows.gains[rank] >= CLEAR_GAIN and sharpness[rank] > max(untested, default=0))


def _named(elbows: Elbows, rank: int) -> Verdict:
    scan, later = elbows.scan, elbows.later_gains(rank)
    if rank == elbows.white_after:
        text = f"term {rank} gains {number(elbows.gains[rank])} times what noise would give"
        text += f", and the later terms at most {max(later):.1f} times" if later else ""
        text += f". The error left, {percent(scan.error(rank))}, is noise."
    else:
        text = (
            f"the error falls from {percent(scan.error(rank - 1))} to {percent(scan.error(rank))} there, and "
            f"term {rank} takes {number(elbows.sharpness[rank])} times as much from the squared error as any later "
            "one. What is left is not white noise: "
            f"later terms gain up to {number(max(later, default=0))} times what that would "
            "give, as they do from scatter, drift or uneven noise."
        )
    if flaw := elbows.flaw(rank):
        text += f" The number of terms is clear, but the best fit {flaw}, so do not read them one by one."
    if not scan.space.is_matrix and scan.grows_unseen(rank):
        text += " A term is growing where nothing was observed, so do not read its loadings there."
    is_white = rank == elbows.white_after
    return Verdict((rank,), f"The rank is {rank}: {text}", sharpness=elbows.sharpness[rank], is_white=is_white)


def _both(elbows: Elbows, main: int, rival: int) -> Verdict:
    scan, extra = elbows.scan, counted(rival - main, "more term")
    what = (
        "add no new direction in one mode, so they model shifts or changes of shape in the others"
        if elbows.shares_vectors(rival)
        else "are weaker, and may be minor components or flaws of the measurement"
    )
    return Verdict(
        (main, rival),
        f"The rank is {main} or {rival}. The error bends at {main}, where it is "
        f"{percent(scan.error(main))}, and {extra} would bring it to {percent(scan.error(rival))}. "
        f"The extra terms {what}.",
        clear=False,
        sharpness=elbows.sharpness[main],
    )
