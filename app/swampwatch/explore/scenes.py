"""Settings that one button makes: four scenes to begin from, and the kinds of data."""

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
        """The values that make this scene. It is still the same scene with another run in front."""
        return {name: self.values.get(name, ExploreState.defaults()[name]) for name in _OF_A_SCENE}

    @property
    def state(self) -> ExploreState:
        state = ExploreState()
        state.apply(self.values)
        return state


SCENES = {
    "floor": Preset("Floor", "Flat, and finished", OPENING | {"noise": "0.1", "spread": "1"}),
    "plateau": Preset("Plateau", "Flat, but far too high", OPENING),
    "slow": Preset("Slow fit", "Steady, but slow", OPENING | {"cosine": "0.9", "spread": "1"}),
    "swamp": Preset(
        "Swamp",
        "No answer to reach",
        {"family": "beyond", "size": "12", "noise": "0.001", "tensor": "1", "rank": "2", "run": "1"},
    ),
}

KINDS_OF_DATA = {
    "Peaks, 12×12×12": {name: OPENING[name] for name in ("family", "size", "cosine")},
    "The essays' leaning vectors, 6×6×6": {"family": "leaning", "size": "6", "cosine": "0.9"},
    "Their random vectors": {"family": "leaning", "size": "6", "cosine": "random"},
}
