"""Look ahead from a fit: does it come to rest, or do its terms grow without end?"""

from enum import Enum, auto

from cp_engine.verdicts.search import Model, Search

_RUNAWAY = 100
"""A strain past this that does not ease is divergence: the terms are a hundred times what they add up to."""


class Fate(Enum):
    RESTS = auto()
    DIVERGES = auto()
    UNCLEAR = auto()


def follow(search: Search, model: Model) -> tuple[Model, Fate]:
    """Run Gauss-Newton on in stages, and compare the strain before and after each."""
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
