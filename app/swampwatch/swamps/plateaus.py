"""Plateaus as they come, with no choosing, and for each a swamp whose error is flat at the same height."""

from dataclasses import dataclass, fields, replace
from itertools import count, islice

import numpy as np

from cp_engine.fitting import record, run
from cp_engine.problems import PLANTED_RANK
from cp_engine.rules.rule import Budget
from cp_engine.rules.window import Window
from cp_engine.store.film import FilmSpec
from cp_engine.store.grid import Setting
from cp_engine.store.substances import Status, substances_of
from cp_engine.support.progress import Progress, silent
from cp_engine.tensors import Arrays

MIXTURES = Setting(family="peaks", size=12, cosine=0.6, spread=5, noise=0.003)
"""At this spread a plateau lies near 10%, where a swamp soon goes flat too."""
SWAMPS = Setting(family="beyond", size=MIXTURES.size, noise=MIXTURES.noise)
SWAMP_RANK = 2
PAUSE = 80
"""The sweep at which the two are compared. A swamp of that height has gone flat by then."""
COUNTED, PAIRS = 100, 12
"""So many plateaus are counted, and the first so many of them can be seen."""
CANCELLING = -0.7
"""Two terms with a triple cosine under this are drawn as near mirror images."""
_RULE = Window(1e-2)
_ROUNDS = 8


@dataclass(frozen=True, eq=False)
class Plateaus:
    tensors: np.ndarray
    """Which of the mixtures each one is."""
    cancels: np.ndarray
    """Whether two of its terms cancel at some sweep from the pause on."""
    depths: np.ndarray
    """Those of the swamps that are paired with the first few."""

    def films(self, number: int) -> list[FilmSpec]:
        """Return this pair's two runs in the order in which they stand. The side is drawn, so that it gives no clue."""
        plateau = FilmSpec(MIXTURES, int(self.tensors[number - 1]), PLANTED_RANK, 0)
        swamp = FilmSpec(replace(SWAMPS, depth=float(self.depths[number - 1])), number - 1, SWAMP_RANK, 0)
        return [swamp, plateau] if np.random.default_rng(number).random() < 0.5 else [plateau, swamp]


@dataclass(frozen=True)
class PlateausSpec:
    def compute(self, progress: Progress = silent) -> Arrays:
        tensors = [*islice(filter(_is_on_a_plateau, count()), COUNTED)]
        problems = [*map(MIXTURES.problem, tensors)]
        traces = record([p.tensor() for p in problems], [p.start(PLANTED_RANK, 0) for p in problems], progress=progress)
        return {
            "tensors": np.array(tensors),
            "cancels": np.array([trace.cosine[PAUSE - 1 :].min() < CANCELLING for trace in traces]),
            "depths": np.array([_depth_for(trace.error[PAUSE - 1], at) for at, trace in enumerate(traces[:PAIRS])]),
        }

    def result(self, arrays: Arrays) -> Plateaus:
        return Plateaus(*(arrays[field.name] for field in fields(Plateaus)))


def _is_on_a_plateau(tensor: int) -> bool:
    """Whether this mixture's first start is flat at the pause, with a substance missing."""
    problem = MIXTURES.problem(tensor)
    data = problem.tensor()
    fit = run(data, PLANTED_RANK, init=problem.start(PLANTED_RANK, 0), max_sweeps=PAUSE, stop=Budget())
    statuses = substances_of(problem).statuses(fit.weights / np.linalg.norm(data), np.array(fit.factors))
    return bool(_RULE.measure(fit.trace)[-1] < _RULE.delta and Status.MISSING in statuses)


def _depth_for(error: float, tensor: int) -> float:
    """Return the depth at which a swamp has this error at the pause. Its error is a little over its depth."""
    depth = error
    for _ in range(_ROUNDS):
        problem = replace(SWAMPS, depth=depth).problem(tensor)
        fit = run(problem.tensor(), SWAMP_RANK, init=problem.start(SWAMP_RANK, 0), max_sweeps=PAUSE, stop=Budget())
        depth += error - fit.error
    return round(depth, 4)
