"""Four settings to begin from, each with a small picture of its curves."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cp_engine.store.error_curves import ErrorCurves
from cp_engine.store.survey import Survey, SurveySpec
from cp_engine.trace import LOWEST
from swampwatch.explore.state import ExploreState
from swampwatch.figure.marks import Line, Tone
from swampwatch.figure.plot import Axis, Plot

_EVERY = 5
"""Of a curve's points, the picture takes one in so many."""
_OF_A_SCENE = (*ExploreState.of_the_fits, "tensor", "rank", "delta", "window", "column", "rule", "sweep", "slope")


class Preset(NamedTuple):
    title: str
    words: str
    tone: Tone
    values: dict[str, str]

    @property
    def texts(self) -> dict[str, str]:
        return {name: ExploreState.defaults()[name] for name in _OF_A_SCENE} | self.values


SCENES = {
    "floor": Preset(
        "A noisy floor", "Flat, and finished", "good", {"noise": "0.01", "cosine": "random", "tensor": "1", "rank": "4"}
    ),
    "plateau": Preset("A plateau", "Flat, but far too high", "bad", {}),
    "slow": Preset("A slow fit", "Steady, but slow", "ink", {"spread": "1", "slope": "1"}),
    "swamp": Preset("A swamp", "No answer to reach", "swamp", {"family": "swamp", "tensor": "1", "rank": "2"}),
}


@lru_cache
def spec_of(name: str) -> SurveySpec:
    return _state(name).spec


@lru_cache
def picture(name: str, survey: Survey) -> Plot:
    state = _state(name)
    runs = ErrorCurves.from_survey(survey, state.tensor - 1, state.rank)
    curves = np.maximum(runs.curves[:, ::_EVERY], LOWEST)
    x = Axis("sweep", (1, runs.cap), not state.slope, (), shows="grid")
    y = Axis("error", (float(np.nanmin(curves)) / 2, runs.highest), True, (), shows="grid")
    return Plot(x, y, [Line(runs.sweeps[::_EVERY], curve, SCENES[name].tone, width="thin") for curve in curves])


def _state(name: str) -> ExploreState:
    state = ExploreState()
    state.apply(SCENES[name].values)
    return state
