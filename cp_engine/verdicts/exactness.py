"""The rank of a tensor that some terms fit exactly, if only to the digits stored."""

import math
from dataclasses import replace
from functools import reduce

import numpy as np

from cp_engine.search.fate import Fate
from cp_engine.support.notation import counted, listed, percent
from cp_engine.tensors import EXACT, ROUNDED
from cp_engine.verdicts.elbows import DECISIVE, ELBOW, FAR_SHARPER, Elbows
from cp_engine.verdicts.evidence import CLEAR_GAIN
from cp_engine.verdicts.scan import SMALL, Scan
from cp_engine.verdicts.verdict import Verdict

_CLIFF = 1000
"""A term that cuts the error this many times has left little but rounding."""
_ROUNDING_FALL = 3
"""No term was seen to cut an error of rounding this many times."""
_FURTHER = 4
"""Ranks to try from the first that has parameters enough. The product of quaternions needs the second."""
_MOST_BY_HAND = 20
"""A textbook tensor may need far more non-negative terms than that, and is tried up to this rank."""
_MOST_ENTRIES = 2000
"""Past this, a fit with a parameter for each entry takes seconds, and only a tensor that is mostly missing has one."""


def exact(scan: Scan) -> Verdict | None:
    return _named(scan, rank) if (rank := _fewest_exact(scan)) else None


def beside_an_exact_fit(elbows: Elbows, verdict: Verdict) -> Verdict:
    """Once terms have parameters enough for every entry, an exact fit is near, and the data may be only noise."""
    scan = elbows.scan
    if not (rank := _first_exact(scan)):
        return verdict
    if not _fits_any_tensor(scan, rank) or any(_is_a_limit(scan, lower) for lower in range(rank)):
        return _named(scan, rank)
    if _stands_alone(elbows, verdict):
        exactly = f"{counted(rank, 'term fits', 'terms fit')} exactly, as they would fit random numbers in this shape."
        return replace(verdict, explanation=f"{verdict.explanation} {exactly}")
    caveat = "Random numbers in this shape would need about as many, so that alone shows no structure."
    bends = _bends(elbows, verdict)
    if scan.is_written_by_hand and not any(bend in elbows.gains for bend in bends):  # no noise can be seen after them
        return _named(scan, rank, caveat)
    if bends:
        ranks = (*bends, rank) if elbows.sharpness[bends[0]] >= FAR_SHARPER else (rank, *bends)
        errors = listed([f"{percent(scan.error(bend))} at rank {bend}" for bend in sorted(bends)])
        text = f"{_fits_exactly(scan, rank)} {caveat} The error bends earlier, leaving {errors}, which may be noise."
        doubt = f"If it is, the rank is {listed(sorted(bends), 'or')}."
        return Verdict(ranks, f"The exact rank is {rank}: {text} {doubt}", clear=False)
    text = f"The rank is {rank} if the values hold no noise: {_fits_exactly(scan, rank)} {caveat}"
    is_noise = verdict.clear and not verdict.candidates
    return Verdict((rank,), f"This looks like pure noise. {text}" if is_noise else text, clear=False)


def rounded(scan: Scan) -> Verdict | None:
    """Rounding is far from white, so later terms seem to gain."""
    falls = (r for r in range(1, scan.top + 1) if _ROUNDING_FALL * scan.error(r) < scan.error(r - 1))
    rank = max(falls, default=scan.top)
    if rank == scan.top or not (EXACT < scan.error(rank) < ROUNDED and _is_cliff(scan, rank)):
        return None
    if scan.fate(rank) is not Fate.RESTS:
        return None
    fall = f"the error falls from {percent(scan.error(rank - 1))} to {percent(scan.error(rank))} there"
    text = f"The rank is {rank}: {fall}, which is the size of rounding, and no later term adds much."
    return Verdict((rank,), text, is_exact=True, sharpness=math.inf)


def _named(scan: Scan, rank: int, *more: str) -> Verdict:
    text = " ".join([f"The rank is {rank}:", _fits_exactly(scan, rank), *more])
    return Verdict((rank,), text, is_exact=True, sharpness=math.inf)


def _stands_alone(elbows: Elbows, verdict: Verdict) -> bool:
    """Whether an elbow is the rank, though some higher rank fits exactly, as one does for any numbers.

    In a small tensor, chance makes elbows. So it must be more than the mean, and white noise must be seen to follow
    it. One such term is enough behind an overwhelming elbow. A clear one needs as many as it has terms of its own.
    """
    if elbows.scan.space.observed >= SMALL:
        return bool(verdict.candidates)
    if not (rank := verdict.rank) or rank == 1 or elbows.scan.is_written_by_hand:
        return False
    gain, followers = elbows.gains[rank], len(elbows.later_gains(rank))
    return verdict.is_white and ((gain >= DECISIVE and followers > 0) or (gain >= CLEAR_GAIN and followers >= rank))


def _bends(elbows: Elbows, verdict: Verdict) -> list[int]:
    """Return the two sharpest elbows that have a best fit. The first term is often just the mean, so it comes last."""
    least = FAR_SHARPER if elbows.scan.space.is_matrix else ELBOW
    sharp = [rank for rank, sharpness in elbows.sharpness.items() if sharpness >= least]
    sharp.sort(key=lambda rank: (rank != verdict.rank, rank == 1, -elbows.sharpness[rank]))
    return [rank for rank in sharp if elbows.scan.fate(rank) is not Fate.DIVERGES][:2]


def _first_exact(scan: Scan) -> int | None:
    shape = scan.space.shape
    always = min(_MOST_BY_HAND, math.prod(shape) // max(shape)) * scan.is_written_by_hand  # a term for each fibre
    for _ in range(max(_FURTHER, always - scan.top)):
        if scan.space.unit.size > _MOST_ENTRIES or not scan.search.can_fit(scan.top + 1):
            break
        scan.extend()
        scan.press(scan.top)
        if rank := _fewest_exact(scan):
            return rank
    return None


def _fewest_exact(scan: Scan) -> int | None:
    rank, search = scan.top, scan.search
    if _is_cliff(scan, rank) and search.space.floor(rank) <= EXACT:
        scan.fate(rank)  # it may be on its way to an exact fit
    if not scan.is_exact(rank):
        return None
    while rank > 1 and search.space.floor(rank - 1) <= EXACT:  # nothing proves yet that fewer terms cannot do
        scan.press(rank - 1)
        scan.fate(rank - 1)
        if not scan.is_exact(rank - 1):
            break
        rank -= 1
    return rank


def _fits_exactly(scan: Scan, rank: int) -> str:
    """Return whether this rank fits exactly, and what is known of the ranks below it.

    Following a fit to its end is dear, so a large tensor's is followed only if it could be exact.
    """
    text = f"{counted(rank, 'term fits', 'terms fit')} exactly"
    if rank == 1:
        return f"{text}."
    below = [r for r in range(2, rank) if scan.space.observed < SMALL or scan.space.floor(r) <= EXACT]
    boundaries = [r for r in below if scan.fate(r) is Fate.DIVERGES]
    if limits := [r for r in boundaries if _is_a_limit(scan, r)]:
        text += f". {limits[0]} terms come arbitrarily close, but only by growing and cancelling."
    else:
        text += f", and {rank - 1} {'does' if rank == 2 else 'do'} not, leaving {percent(scan.error(rank - 1))}."
    return f"{text} No best fit of rank {listed(boundaries, 'or')} exists." if boundaries else text


def _is_a_limit(scan: Scan, rank: int) -> bool:
    """Whether so many terms come arbitrarily close, as they do to no tensor of random numbers."""
    is_close = rank > 1 and scan.space.floor(rank) <= EXACT and _is_cliff(scan, rank)
    return is_close and scan.fate(rank) is Fate.DIVERGES


def _fits_any_tensor(scan: Scan, rank: int) -> bool:
    """Whether small moves of so many random terms can move every entry at will (Terracini's lemma)."""
    unit, rng = scan.space.unit, np.random.default_rng(0)
    shape = tuple(map(min, scan.space.shape_for(rank), unit.shape))
    terms = [[rng.standard_normal((size, 1)) for size in shape] for _ in range(rank)]
    moves = [
        reduce(lambda a, b: np.kron(a, b), [*term[:mode], np.eye(size), *term[mode + 1 :]])
        for term in terms
        for mode, size in enumerate(shape)
    ]
    seen = np.hstack(moves)[~np.isnan(unit).ravel()] if shape == unit.shape else np.hstack(moves)
    return bool(np.linalg.matrix_rank(seen) >= math.prod(shape) - np.isnan(unit).sum())


def _is_cliff(scan: Scan, rank: int) -> bool:
    return 0 < _CLIFF * scan.error(rank) < scan.error(rank - 1)
