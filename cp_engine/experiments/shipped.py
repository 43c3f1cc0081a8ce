"""What `swampwatch precompute` writes."""

from cp_engine.experiments.gallery import GallerySpec, Kind
from cp_engine.experiments.grid import COSINES, GRID
from cp_engine.experiments.look_ahead import LookAheadSpec
from cp_engine.experiments.store import Spec
from cp_engine.experiments.studies import NAMES, StudySpec
from cp_engine.experiments.survey import SurveySpec

SHIPPED: tuple[Spec[object], ...] = (
    *map(SurveySpec, GRID),
    *map(LookAheadSpec, GRID),
    *dict.fromkeys(GallerySpec(kind, cosine) for kind in Kind for cosine in COSINES if cosine is not None),
    *map(StudySpec, NAMES),
)
