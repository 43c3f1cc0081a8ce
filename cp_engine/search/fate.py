"""Look ahead from a fit: does it come to rest, or do its terms grow without end?"""

from collections.abc import Callable
from enum import Enum, auto

from cp_engine.search.candidates import Candidate
from cp_engine.support.notation import number
from cp_engine.tensors import unit_columns

Refine = Callable[[Candidate, float, int, float], Candidate]
"""From a fit, a tolerance, a limit on the steps and a damping."""
RUNAWAY = 100
"""A strain past this that does not ease is divergence: the terms are a hundred times what they add up to."""
_RESTING_GROWTH = 1.01
"""A term that grows by less than this in thousands of sweeps is at rest."""
_STAGES, _SLOW_STAGES = (30, 30, 60, 120, 240), (100, 400)
"""Steps. Each stage doubles the run, so a strain that grows as a power of it grows by the same factor in each."""
_GLANCE = 8
"""Steps. A fit that is at rest ends a descent in four."""
_TOLERANCE, _DAMPING = 1e-11, 1e-10
"""Both are near the digits that a step keeps, so that neither ends or slows a fit which is still moving."""
_ROUNDING = 1e-13
"""The error of an exact fit, for each unit of its strain: terms that cancel lose digits."""
_CANCELS = 10
"""A strain that costs a digit."""
_BREAKING_OUT = 10
"""An error that falls this many times in a stage may be leaving a plateau, however large the terms are."""
_STILL_STRAIN, _STILL_ERROR = 1e-3, 1 - 1e-6
"""A fit is at rest if a whole stage changes its strain by less than the first, and leaves this share of its error."""
_STEADY_GROWTH = 1.15
"""In the last stage. That is the fifth root of two, so the strain grows at least as the fifth root of the run."""


class Fate(Enum):
    RESTS = auto()
    DIVERGES = auto()
    UNCLEAR = auto()


def warnings_of(model: Candidate, fate: Fate) -> tuple[str, ...]:
    """Return what a reader of these terms must be told."""
    if fate is Fate.DIVERGES:
        return (
            "The terms diverge: they keep growing while the error hardly falls, so do not read them one by one. "
            f"`diagnose` says whether any best fit of rank {model.factors[0].shape[1]} exists.",
        )
    if fate is Fate.UNCLEAR:
        cancelling = f"they cancel to one part in {number(model.strain, 1)}"
        return (f"The terms may diverge: {cancelling}, and have not come to rest.",)
    return ()


def follow(refine: Refine, model: Candidate) -> tuple[Candidate, Fate]:
    """Run Gauss-Newton on in stages, and compare the strain before and after each."""
    for stage, limit in enumerate(_STAGES):
        before, model = model, refine(model, _TOLERANCE, limit, _DAMPING)
        growth = model.strain / before.strain
        if model.error < _ROUNDING * max(model.strain, _CANCELS) and model.strain < RUNAWAY**2:
            return model, Fate.RESTS
        is_easing = growth <= 1 / _RESTING_GROWTH or model.error <= before.error / _BREAKING_OUT
        if stage and model.strain > RUNAWAY and not is_easing:
            return model, Fate.DIVERGES
        if _is_still(before, model):
            return model, Fate.RESTS
    return model, Fate.DIVERGES if growth > _STEADY_GROWTH and model.strain > _CANCELS else Fate.UNCLEAR


def glance(refine: Refine, model: Candidate) -> tuple[Candidate, Fate]:
    """Take a few steps, which can show that a fit is at rest but not that it diverges."""
    after = refine(model, _TOLERANCE, _GLANCE, _DAMPING)
    return after, Fate.RESTS if _is_still(model, after) else Fate.UNCLEAR


def _is_still(before: Candidate, after: Candidate) -> bool:
    has_same_strain = after.strain <= RUNAWAY and abs(after.strain / before.strain - 1) < _STILL_STRAIN
    return has_same_strain and after.error > before.error * _STILL_ERROR


def follow_slowly(refine: Refine, model: Candidate) -> tuple[Candidate, Fate]:
    """For a solver that only crawls after a divergence: see whether the largest term still grows."""
    for limit in _SLOW_STAGES:
        before, model = model, refine(model, 10 * _TOLERANCE, limit, 0)
    size, earlier = (float(unit_columns(one.factors)[0].max()) for one in (model, before))
    if size < _RESTING_GROWTH * earlier:
        return model, Fate.RESTS
    return model, Fate.DIVERGES if size > RUNAWAY else Fate.UNCLEAR
