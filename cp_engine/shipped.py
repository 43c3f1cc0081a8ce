"""What `swampwatch precompute` writes."""

from cp_engine.gallery import GallerySpec, Kind
from cp_engine.grid import COSINES, GRID
from cp_engine.opinions import OpinionsSpec
from cp_engine.store import Spec
from cp_engine.studies import NAMES, StudySpec
from cp_engine.survey import SurveySpec

SHIPPED: tuple[Spec[object], ...] = (
    *map(SurveySpec, GRID),
    *map(OpinionsSpec, GRID),
    *dict.fromkeys(GallerySpec(kind, cosine) for kind in Kind for cosine in COSINES if cosine is not None),
    *map(StudySpec, NAMES),
)
