"""What `swampwatch precompute` writes."""

from cp_engine.experiments.essay_figures import EssayFiguresSpec
from cp_engine.experiments.gallery import GallerySpec, Kind
from cp_engine.experiments.grid import COSINES, GRID
from cp_engine.experiments.look_ahead import LookAheadSpec
from cp_engine.experiments.store import Spec
from cp_engine.experiments.story import FIGURES, StorySpec
from cp_engine.experiments.studies import NAMES, StudySpec
from cp_engine.experiments.studies.essays import SPREADS
from cp_engine.experiments.survey import stored_survey
from cp_engine.experiments.term_films import TermFilmsSpec

SHIPPED: tuple[Spec[object], ...] = (
    *map(stored_survey, GRID),
    *map(TermFilmsSpec, GRID),
    *map(LookAheadSpec, GRID),
    *dict.fromkeys(GallerySpec(kind, cosine) for kind in Kind for cosine in COSINES if cosine is not None),
    *map(StorySpec, FIGURES),
    *map(EssayFiguresSpec, SPREADS),
    *map(StudySpec, NAMES),
)
