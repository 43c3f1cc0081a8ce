"""One run as it happened: its error at every sweep, and its terms at sweeps that are close enough to be played."""

from dataclasses import dataclass

import numpy as np

from cp_engine.fitting import models_at, record
from cp_engine.store.grid import Setting
from cp_engine.store.packing import coarse
from cp_engine.support.progress import Progress, silent
from cp_engine.tensors import Array, Arrays
from cp_engine.trace import log_spaced

_FRAMES = 300
"""Over a whole budget of 6,000 sweeps, each frame is then at most 3% later than the one before."""


@dataclass(frozen=True)
class FilmSpec:
    setting: Setting
    tensor: int
    rank: int
    start: int
    """Which of the setting's starts, from 0."""

    def compute(self, progress: Progress = silent) -> Arrays:
        setting, problem = self.setting, self.setting.problem(self.tensor)
        tensor, start = problem.tensor(), setting.starts(problem, self.rank)[self.start]
        (trace,) = record([tensor], [start], setting.cap, ridge=setting.ridge, progress=progress)
        sweeps = np.unique(np.minimum(log_spaced(setting.cap, _FRAMES), len(trace)))
        (models,) = models_at([tensor], [start], sweeps.tolist(), setting.ridge)
        weights, factors = map(np.array, zip(*models))
        sizes = coarse(weights / np.linalg.norm(tensor))
        return {"errors": trace.error, "sweeps": sweeps, "sizes": sizes, "factors": coarse(factors)}

    def result(self, arrays: Arrays) -> "Film":
        return Film(self, **arrays)


@dataclass(frozen=True, eq=False)
class Film:
    spec: FilmSpec
    errors: Array
    """One for each sweep, until the usual test or the budget ends the run."""
    sweeps: np.ndarray
    """Those of the frames."""
    sizes: np.ndarray
    """By frame and term, over the tensor's size."""
    factors: np.ndarray
    """Unit columns, by frame, mode, entry and term."""

    def frame_at(self, sweep: int) -> int:
        """Return the last frame that is not later than this sweep."""
        return int(np.searchsorted(self.sweeps, sweep, side="right")) - 1
