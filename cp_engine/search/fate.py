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
    for stage, limit in enumerate((30, 30, 60, 120, 240)):
        before, model = model, refine(model, 1e-11, limit, 1e-10)
        growth = model.strain / before.strain
        if model.error < 1e-13 * max(model.strain, 10) and model.strain < RUNAWAY**2:
            return model, Fate.RESTS
        if stage and model.strain > RUNAWAY and growth > 0.99 and model.error > before.error / 10:
            return model, Fate.DIVERGES
        if model.strain <= RUNAWAY and abs(growth - 1) < 1e-3 and model.error > before.error * (1 - 1e-6):
            return model, Fate.RESTS
    return model, Fate.DIVERGES if growth > 1.15 and model.strain > 10 else Fate.UNCLEAR


def follow_slowly(refine: Refine, model: Candidate) -> tuple[Candidate, Fate]:
    """For a solver that only crawls after a divergence: see whether the largest term still grows."""
    for limit in (100, 400):
        before, model = model, refine(model, 1e-10, limit, 0)
    size, earlier = (float(unit_columns(one.factors)[0].max()) for one in (model, before))
    if size < _RESTING_GROWTH * earlier:
        return model, Fate.RESTS
    return model, Fate.DIVERGES if size > RUNAWAY else Fate.UNCLEAR
