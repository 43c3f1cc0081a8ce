"""Four settings to begin from."""

from typing import NamedTuple

from swampwatch.explore.state import ExploreState
from swampwatch.shell.page import OPENING

_OF_A_SCENE = (*ExploreState.of_the_fits, "tensor", "rank", "delta", "window", "column", "rule", "slope")


class Preset(NamedTuple):
    title: str
    words: str
    values: dict[str, str]

    @property
    def texts(self) -> dict[str, str]:
        return {name: ExploreState.defaults()[name] for name in _OF_A_SCENE} | self.values

    @property
    def state(self) -> ExploreState:
        state = ExploreState()
        state.apply(self.values)
        return state


SCENES = {
    "floor": Preset("Floor", "Flat, and finished", {"noise": "0.01", "cosine": "0.7", "spread": "3", "tensor": "1"}),
    "plateau": Preset("Plateau", "Flat, but far too high", OPENING),
    "slow": Preset("Slow fit", "Steady, but slow", {"spread": "1", "slope": "1"}),
    "swamp": Preset("Swamp", "No answer to reach", {"family": "swamp", "tensor": "1", "rank": "2"}),
}
