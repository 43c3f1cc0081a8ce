"""Five kinds of run, with the deadline test on every start: what the Swamps page shows."""

from dataclasses import dataclass, fields

import numpy as np

from cp_engine.fitting import record
from cp_engine.problems import BorderRank, Leaning, Problem, Random
from cp_engine.rules.deadline import Deadline, elasticity
from cp_engine.rules.window import Window
from cp_engine.store.grid import ELASTICITY_WINDOWS, STARTS, TENSORS, THRESHOLDS
from cp_engine.store.keys import Keyed
from cp_engine.support.progress import Progress, silent
from cp_engine.tensors import Arrays, Factors
from cp_engine.theory.pencil_test import pencil_test
from cp_engine.trace import COLUMNS, DEFAULT_CAP, FAR, Trace, log_spaced
from swampwatch.common.endings import Ending


@dataclass(frozen=True, repr=False)
class GallerySpec(Keyed):
    ending: Ending
    cosine: float = 0.9
    """Of the plateau."""
    ridge: float = 0.0
    seed: int = 0
    spread: float = Leaning.spread
    """Of the plateau and the stall."""
    thresholds: tuple[float, ...] = THRESHOLDS
    windows: tuple[int, ...] = ELASTICITY_WINDOWS

    def __post_init__(self) -> None:
        object.__setattr__(self, "cosine", float(self.cosine if self.ending is Ending.PLATEAU else GallerySpec.cosine))
        leans = self.ending in (Ending.PLATEAU, Ending.STALL)
        object.__setattr__(self, "spread", float(self.spread if leans else Leaning.spread))
        object.__setattr__(self, "ridge", float(self.ridge))

    @property
    def rank(self) -> int:
        return {Ending.FLOOR: 4, Ending.SWAMP: 2}.get(self.ending, 3)

    def run(self, number: int) -> tuple[Problem, Factors]:
        """The problem and the start of one of the runs."""
        index, start = divmod(number, STARTS)
        problem: Problem
        if self.ending is Ending.SWAMP:
            problem = BorderRank(seed=self.seed, index=index)
        elif self.ending in (Ending.PLATEAU, Ending.STALL):
            cosine = 0.99 if self.ending is Ending.STALL else self.cosine
            problem = Leaning(seed=self.seed, index=index, cosine=cosine, spread=self.spread)
        else:
            problem = Random(seed=self.seed, index=index, noise=0.01 if self.ending is Ending.FLOOR else 0.0)
        return problem, problem.start(self.rank, start)

    def compute(self, progress: Progress = silent) -> Arrays:
        problems, starts = zip(*map(self.run, range(TENSORS * STARTS)))
        tensors = [problem.tensor() for problem in problems]
        plain = record(tensors, starts, DEFAULT_CAP, progress=progress)
        traces = record(tensors, starts, DEFAULT_CAP, ridge=self.ridge, progress=progress) if self.ridge else plain
        pencils = [pencil_test(tensor, self.rank) for tensor in tensors[::STARTS]]
        return self.drawn(self._example(plain)) | {  # chosen without the ridge, so that its dial deforms one run
            "firings": np.array([[_firings(traces, t, w) for t in self.thresholds] for w in self.windows]),
            "errors": np.array([t.error[-1] for t in traces]),
            "lengths": np.array([len(t) for t in traces]),
            "boundaries": np.repeat([pencil.boundary is True for pencil in pencils], STARTS),
            "eigenvalues": np.repeat(
                [pencil.eigenvalues.tolist() or [np.nan] * self.rank for pencil in pencils], STARTS, 0
            ),
            "pencils": np.repeat([str(pencil.kind or "not clear") for pencil in pencils], STARTS),
        }

    def drawn(self, number: int, progress: Progress = silent) -> Arrays:
        """What is drawn of one run."""
        problem, start = self.run(number)
        (trace,) = record([problem.tensor()], [start], DEFAULT_CAP, ridge=self.ridge, progress=progress)
        sweeps = log_spaced(len(trace))
        return {
            "shown": np.array(number),
            "sweeps": sweeps,
            "columns": np.array([getattr(trace, column)[sweeps - 1] for column in COLUMNS], dtype=np.float32),
            "elasticities": np.array([elasticity(trace, w)[sweeps - 1] for w in self.windows], dtype=np.float32),
            "window_stop": np.array(Window(1e-2).stop(trace).sweep),
        }

    def result(self, arrays: Arrays) -> "Gallery":
        return Gallery(self, *(arrays[each.name] for each in fields(Gallery)[1:]))

    def _example(self, traces: list[Trace]) -> int:
        """A typical run: of those that get the deadline test's commonest answer, the one with the median final error.

        A plateau is taken from the runs that get off it, if any do. One that never does is what the stall shows.
        """
        test = Deadline()
        flagged = [bool(test.says_boundary(test.fires(trace))) for trace in traces]
        usual = [number for number, flag in enumerate(flagged) if flag == (2 * sum(flagged) > len(flagged))]
        if self.ending is Ending.PLATEAU:
            escapes = [n for n in usual if traces[n].excess(Window(1e-2).stop(traces[n]).sweep) > FAR]
            usual = escapes or usual
        return sorted(usual, key=lambda number: traces[number].error[-1])[len(usual) // 2]


def _firings(traces: list[Trace], threshold: float, window: int) -> list[int]:
    return [*map(Deadline(threshold, window).fires, traces)]


@dataclass(frozen=True, eq=False)
class Gallery:
    spec: GallerySpec
    shown: np.ndarray
    """The number of the one run that is drawn."""
    sweeps: np.ndarray
    columns: np.ndarray
    """Its trace columns at `sweeps`."""
    elasticities: np.ndarray
    """Its elasticity at `sweeps`, for each window."""
    window_stop: np.ndarray
    """Where the window test at δ = 10⁻² stops it."""
    firings: np.ndarray
    """By window, threshold and run; 0 where the test never fires."""
    errors: np.ndarray
    """Where each run ends."""
    lengths: np.ndarray
    boundaries: np.ndarray
    """Whether the pencil test says that a run's tensor has no best fit."""
    eigenvalues: np.ndarray
    pencils: np.ndarray
    """What those eigenvalues are, in words."""

    @property
    def trace(self) -> Trace:
        """The drawn run, thinned to `sweeps`."""
        return Trace(*self.columns)

    def elasticity(self, test: Deadline) -> np.ndarray:
        return self.elasticities[self.spec.windows.index(test.window)]

    def fired(self, test: Deadline) -> np.ndarray:
        return self.firings[self.spec.windows.index(test.window), self.spec.thresholds.index(test.threshold)]
