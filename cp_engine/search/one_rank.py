"""The search as `fit` uses it: at one rank, with no neighbours to start from, and over as soon as it can be."""

from cp_engine.search.candidates import CANCELLING, Candidate, Core
from cp_engine.search.descents import STEPS
from cp_engine.search.fate import Fate, glance
from cp_engine.search.fresh_starts import FreshStarts
from cp_engine.search.nonnegative import NonNegativeDescent
from cp_engine.search.search import Search, is_exact
from cp_engine.search.spaces import Space
from cp_engine.solvers.gauss_newton_steps import unknowns

TOLERANCE = 1e-6
"""The share of the squared error that is no longer worth a step."""
_RANDOM_STARTS = 8
"""The most that follow the pencil's."""
_STARTS_A_ROUND, _FURTHER_ROUNDS = 2, 3
"""With holes, the starts are spread over rounds, since all those on one filling tend to be misled alike."""
_CHALLENGES = 4
"""Rounds of further starts for a fit that grows among holes, which is far more often the start's fault there."""
_DEAR_UNKNOWNS = 150
"""Under so many, a step takes a fraction of a millisecond, and all the starts together cost next to nothing."""
_AGREEING = 3
_SAME_ERROR = 1e-5
"""So many starts that end within this share of the lowest error have most likely found the best fit."""


def find(search: Search, rank: int) -> Candidate:
    """Return the best fit that is found."""
    if isinstance(search.descent, NonNegativeDescent):
        return _under_a_constraint(search, search.descent, rank)
    return _with_every_entry(search, rank) if search.space.missing is None else _among_holes(search, rank)


def is_enough(space: Space, core: Core, best: Candidate, errors: list[float]) -> bool:
    """No further start is drawn once a fit leaves only noise, or several starts have ended at the same error."""
    agreeing = sum(error <= (1 + _SAME_ERROR) * best.error for error in errors)
    if agreeing >= _AGREEING or is_exact(space, core, best, errors):
        return True
    return (not best.may_diverge or _has_dear_steps(core, best)) and space.leaves_only_noise(best, core)


def fate_of(search: Search, model: Candidate) -> tuple[Candidate, Fate]:
    """Follow a fit whose terms cancel.

    Where steps are dear and only noise is left, the weakest terms are fitting that noise, and could be followed for
    many times the cost of the whole search. Such a fit gets one short look.
    """
    descent = search.descent
    return glance(descent.refine, model) if _dearly_fits_noise(search.space, model) else descent.follow(model)


def _dearly_fits_noise(space: Space, model: Candidate) -> bool:
    rank = model.factors[0].shape[1]
    core = space.compressed(rank, ()) if space.missing is None else space.whole
    return not space.needs_sweeps(rank) and _has_dear_steps(core, model) and space.leaves_only_noise(model, core)


def _has_dear_steps(core: Core, model: Candidate) -> bool:
    return unknowns(sorted(core.values.shape), model.factors[0].shape[1], 0) > _DEAR_UNKNOWNS


def _with_every_entry(search: Search, rank: int) -> Candidate:
    """Where more than noise lies outside the core, the best fit inside it may not lead to the best of all."""
    best = search.attempt(rank, TOLERANCE, _RANDOM_STARTS, is_enough=is_enough)
    core = search.space.compressed(rank, ())
    if best.is_exact or best.error**2 < core.noise_floor or core.values.size == search.space.unit.size:
        return best
    if (rival := FreshStarts(search, rank, thorough=False).rival) is None:
        return best
    return search.keep(search.descent.refine(search.space.measured(rival), TOLERANCE, STEPS))


def _among_holes(search: Search, rank: int) -> Candidate:
    """The holes are filled afresh from the best fit, for as long as that leads to a better one."""
    space, best = search.space, search.attempt(rank, TOLERANCE, _STARTS_A_ROUND, is_enough=is_enough)
    for _ in range(_FURTHER_ROUNDS):
        if best.is_exact or _needs_no_round(space, best):
            break
        before, best = best, search.attempt(rank, TOLERANCE, _STARTS_A_ROUND, is_enough=is_enough)
        if before.error <= (1 + _SAME_ERROR) * best.error and best.strain < CANCELLING:
            break
    for _ in range(_CHALLENGES):
        if best.is_exact or not (space.may_mislead(best) and space.runs_wild(best)):
            break
        best = search.challenge(best, search.descent.regrown(best), TOLERANCE)
    return best


def _needs_no_round(space: Space, model: Candidate) -> bool:
    """A fit that leaves only noise will do. If it may diverge, it will do only where another round would be dear."""
    return _dearly_fits_noise(space, model) if model.may_diverge else space.leaves_only_noise(model, space.whole)


def _under_a_constraint(search: Search, descent: NonNegativeDescent, rank: int) -> Candidate:
    """The best free fit with its signs mended is one more start, and often the best."""
    free = find(Search(search.space, search.effort.again()), rank)
    mended = search.keep(descent.refine(descent.nearest_allowed(free), TOLERANCE, STEPS))
    if mended.is_exact or mended.error <= (1 + TOLERANCE) * free.error or _dearly_fits_noise(search.space, mended):
        return mended
    return search.attempt(rank, TOLERANCE, _RANDOM_STARTS)
