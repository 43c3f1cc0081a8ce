"""What `swampwatch precompute` writes."""

from cp_engine.grid import GRID
from cp_engine.store import Spec
from cp_engine.survey import SurveySpec

SHIPPED: tuple[Spec[object], ...] = (*map(SurveySpec, GRID),)
