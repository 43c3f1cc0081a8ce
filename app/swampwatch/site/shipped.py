"""All that `swampwatch precompute` writes."""

from collections.abc import Iterator
from dataclasses import replace

from cp_engine.store.best_fits import BestFitsSpec
from cp_engine.store.cache import Spec, Store
from cp_engine.store.film import FilmSpec
from cp_engine.store.grid import COSINES, GRID, LEANING_COSINES, NOISES, SPREADS, STARTS
from cp_engine.store.look_ahead import LookAheadSpec
from cp_engine.store.survey import stored_survey
from swampwatch.common.endings import Ending
from swampwatch.common.gallery import GallerySpec
from swampwatch.explore.scenes import SCENES
from swampwatch.findings.essay_runs import EssayFiguresSpec
from swampwatch.findings.studies import NAMES, StudySpec
from swampwatch.findings.studies.essays import SPREADS as ESSAY_SPREADS
from swampwatch.story import FIGURES
from swampwatch.swamps.plateaus import PlateausSpec


def _films() -> Iterator[FilmSpec]:
    """Each scene's starts, and its own run along the noise dial. The opening's is there along the other dials too."""
    for name, scene in SCENES.items():
        state = scene.state
        own = FilmSpec(state.setting, state.tensor - 1, state.rank, state.run - 1)
        yield from (replace(own, start=start) for start in range(STARTS))
        dials = {"noise": NOISES} | ({"cosine": COSINES, "spread": SPREADS} if name == "plateau" else {})
        for dial, positions in dials.items():
            yield from (replace(own, setting=replace(own.setting, **{dial: value})) for value in positions)  # type: ignore[arg-type]


def _first_pair() -> list[FilmSpec]:
    """Which runs those are is itself a shipped result. So after a change to it, precompute twice."""
    plateaus = Store().load(PlateausSpec())
    return plateaus.films(1) if plateaus else []


_WITH_REPEATS: tuple[Spec[object], ...] = (
    *map(stored_survey, GRID),
    *map(BestFitsSpec, GRID),
    *map(LookAheadSpec, GRID),
    *_films(),
    PlateausSpec(),
    *_first_pair(),
    *(GallerySpec(ending, cosine) for ending in Ending for cosine in LEANING_COSINES),
    *map(EssayFiguresSpec, ESSAY_SPREADS),
    *map(StudySpec, NAMES),
    *(spec for figure in FIGURES.values() for spec in figure.specs),
)
SHIPPED = tuple(dict.fromkeys(_WITH_REPEATS))
