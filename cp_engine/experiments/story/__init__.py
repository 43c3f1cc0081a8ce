"""The numbers behind the story's figures. Each figure has a function here, which gives its arrays."""

from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace

from cp_engine.experiments.story import boundary, mixture, race
from cp_engine.progress import Progress, silent
from cp_engine.tensors import Arrays

FIGURES: dict[str, Callable[[Progress], Arrays]] = {
    "sum": mixture.terms_under_noise,
    "solves": mixture.single_solves,
    "floor": mixture.spare_term,
    "plateau": mixture.plateau,
    "slow": mixture.alike_terms,
    "rank": mixture.named_ranks,
    "limit": boundary.limit,
    "wall": boundary.wall,
    "cure": race.races,
}


@dataclass(frozen=True)
class StorySpec:
    figure: str

    def compute(self, progress: Progress = silent) -> Arrays:
        return FIGURES[self.figure](progress)

    def result(self, arrays: Arrays) -> SimpleNamespace:
        return SimpleNamespace(**arrays)
