"""Look ahead from a fit: does it come to rest, or do its terms grow without end?"""

from enum import Enum, auto

from cp_engine.tensors import unit_columns
from cp_engine.verdicts.search import Model, Search

_RUNAWAY = 100
"""A strain past this that does not ease is divergence: the terms are a hundred times what they add up to."""
_RESTING_GROWTH = 1.01
"""A term that grows by less than this in thousands of sweeps is at rest."""


class Fate(Enum):
    RESTS = auto()
    DIVERGES = auto()
    UNCLEAR = auto()


def follow(search: Search, model: Model) -> tuple[Model, Fate]:
    """Run Gauss-Newton on in stages, and compare the strain before and after each."""
    if search.is_nonnegative:
        return _follow_nonnegative(search, model)
    for stage, limit in enumerate((30, 30, 60, 120, 240)):
        before, model = model, search.refine(model, 1e-11, limit, damping=1e-10)
        growth = model.strain / before.strain
        if model.error < 1e-13 * max(model.strain, 10) and model.strain < _RUNAWAY**2:
            return model, Fate.RESTS
        if stage and model.strain > _RUNAWAY and growth > 0.99 and model.error > before.error / 10:
            return model, Fate.DIVERGES
        if model.strain <= _RUNAWAY and abs(growth - 1) < 1e-3 and model.error > before.error * (1 - 1e-6):
            return model, Fate.RESTS
    return model, Fate.DIVERGES if growth > 1.15 and model.strain > 10 else Fate.UNCLEAR


def _follow_nonnegative(search: Search, model: Model) -> tuple[Model, Fate]:
    """Such terms cannot cancel, so a best fit exists, unless one can grow where entries are missing."""
    for limit in (100, 400):
        before, model = model, search.refine(model, 1e-10, limit)
    size, earlier = (float(unit_columns(one.factors)[0].max()) for one in (model, before))
    if search.missing is None or size < _RESTING_GROWTH * earlier:
        return model, Fate.RESTS
    return model, Fate.DIVERGES if size > _RUNAWAY else Fate.UNCLEAR
