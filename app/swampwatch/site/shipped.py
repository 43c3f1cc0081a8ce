"""All that `swampwatch precompute` writes."""

from cp_engine.store.cache import Spec
from cp_engine.store.film import FilmSpec
from cp_engine.store.grid import COSINES, GRID, STARTS
from cp_engine.store.look_ahead import LookAheadSpec
from cp_engine.store.survey import stored_survey
from swampwatch.common.endings import Ending
from swampwatch.common.gallery import GallerySpec
from swampwatch.explore.scenes import SCENES
from swampwatch.findings.essay_runs import EssayFiguresSpec
from swampwatch.findings.studies import NAMES, StudySpec
from swampwatch.findings.studies.essays import SPREADS
from swampwatch.story import FIGURES

_WITH_REPEATS: tuple[Spec[object], ...] = (
    *map(stored_survey, GRID),
    *(
        FilmSpec(state.setting, state.tensor - 1, state.rank, start)
        for state in (scene.state for scene in SCENES.values())
        for start in range(STARTS)
    ),
    *map(LookAheadSpec, GRID),
    *dict.fromkeys(GallerySpec(ending, cosine) for ending in Ending for cosine in COSINES if cosine is not None),
    *map(EssayFiguresSpec, SPREADS),
    *map(StudySpec, NAMES),
    *(spec for figure in FIGURES.values() for spec in figure.specs),
)
SHIPPED = tuple(dict.fromkeys(_WITH_REPEATS))
