"""The numbers behind the story's figures. Each figure has a function here, which gives its arrays."""

from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace

from cp_engine.support.progress import Progress, silent
from cp_engine.tensors import Arrays


@dataclass(frozen=True)
class StorySpec:
    function: Callable[[Progress], Arrays]

    def __repr__(self) -> str:
        return f"StorySpec({self.function.__name__})"

    def compute(self, progress: Progress = silent) -> Arrays:
        return self.function(progress)

    def result(self, arrays: Arrays) -> SimpleNamespace:
        return SimpleNamespace(**arrays)
