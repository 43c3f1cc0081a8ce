"""One run as it happened: its error at every sweep, and its terms at sweeps that are close enough to be played."""

from dataclasses import dataclass

import numpy as np

from cp_engine.problems import Problem
from cp_engine.store.filming import FilmedRun, filmed
from cp_engine.store.grid import Setting
from cp_engine.store.keys import Keyed
from cp_engine.store.packing import coarse
from cp_engine.support.progress import Progress, silent
from cp_engine.tensors import Array, Arrays
from cp_engine.trace import log_spaced


@dataclass(frozen=True, repr=False)
class FilmSpec(Keyed):
    setting: Setting
    tensor: int
    rank: int
    start: int
    """Which of the setting's starts, from 0."""
    until: int | None = None
    """A sweep soon after which the film may end, so that its first frames are ready sooner."""

    @property
    def problem(self) -> Problem:
        return self.setting.problem(self.tensor)

    def compute(self, progress: Progress = silent) -> Arrays:
        setting, start = self.setting, self.setting.starts(self.problem, self.rank)[self.start]
        sweeps = log_spaced(setting.cap)
        sweeps = sweeps[: np.searchsorted(sweeps, self.until or setting.cap) + 1]
        (run,) = filmed([self.problem.tensor()], [start], sweeps, setting.ridge, progress)
        return arrays_of(run)

    def result(self, arrays: Arrays) -> "Film":
        return Film(self, **arrays)


def arrays_of(run: FilmedRun) -> Arrays:
    return {"errors": run.trace.error, "sweeps": run.sweeps, "sizes": coarse(run.sizes), "factors": coarse(run.factors)}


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
        """Return the first frame that is not before this sweep.

        A run may move fast just before a rule stops it, and hardly at all just after. So that frame is the truer one.
        """
        return min(int(np.searchsorted(self.sweeps, sweep)), len(self.sweeps) - 1)
